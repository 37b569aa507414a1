"""Building the explorer: the page's code and a model's words in one HTML file."""

import base64
import hashlib
import json
import math
import os
import re
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any

import numpy as np
from numpy.typing import NDArray

from w2vcli.arrays import Floats
from w2vcli.errors import UsageError
from w2vcli.files.atomic import atomic_file
from w2vcli.files.replacing import check_marked_output
from w2vcli.inputs.folders import PLOT_SIGNATURE
from w2vcli.model.embeddings import Embeddings
from w2vcli.model.formats.loading import as_model
from w2vcli.model.lookup import is_number
from w2vcli.model.neighbors import TILE_QUERIES, nearest
from w2vcli.options import PathLike
from w2vcli.plotting.layouts import TITLES, Layout, lay_out, possible_layouts
from w2vcli.plotting.lookup_tables import lookup_tables
from w2vcli.plotting.neighbor_table import NeighborTable, directions, neighbor_table
from w2vcli.progress import Progress, Report, ignore

MOST_WORDS = 50_000  # The page numbers its words in 16 bits.
DEFAULT_TOP = 3000
NEIGHBORS = 12
PAGE_SUFFIXES = (".html", ".htm", "")

_IMPORT = re.compile(r'^import [^;]+ from "\./(\w+\.js)";\n', re.MULTILINE)


def write_explorer(
    model: Embeddings | PathLike,
    path: str | os.PathLike[str],
    top: int = DEFAULT_TOP,
    title: str = "Word map",
    report: Report = ignore,
    layout: Layout | None = None,
) -> int:
    """Write the explorer, one offline HTML page, and return how many words it maps.

    The page holds every word of the model, up to 50,000, with its count and its neighbours.

    Args:
        model: The vectors to draw.
        path: The page to write.
        top: The map shows so many of the most frequent words. Others appear when chosen.
        title: The page's heading.
        report: Is called with progress.
        layout: The layout that the page opens in: "tsne", "pca" or "vectors".
    """
    model = as_model(model)
    path, mapped = Path(path), min(top, len(model))
    if not 1 <= mapped <= MOST_WORDS:
        raise UsageError(f"A map holds 1 to {MOST_WORDS:,} words. Change --top.")
    if path.suffix.lower() not in PAGE_SUFFIXES:
        raise UsageError(f"The explorer is a web page, so it cannot be named {path}. Use .html.")
    check_marked_output(path, PLOT_SIGNATURE)
    model.check_finite()
    layouts = possible_layouts(model.vectors[:mapped], layout)
    rows, exact = _page_rows(model, mapped, report)
    vectors = model.vectors[rows]
    words, points = [model.words[row] for row in rows], directions(vectors)
    neighbors = neighbor_table(points, NEIGHBORS, report)
    if model.sets_numbers_apart:
        _list_no_numbers(neighbors, words, points, report)
    data: dict[str, Any] = {
        "title": title,
        "vocabulary": len(model),
        "dim": model.dim,
        "mapped": mapped,
        "exact": exact,
        "words": words,
        "counts": None if model.counts is None else model.counts[rows].tolist(),
        "zeros": np.flatnonzero(~vectors.any(axis=1)).tolist(),
        "losses": [float(f"{loss:.6g}") for loss in model.losses if math.isfinite(loss)],
        "neighbors": _packed(neighbors.rows, "<u2"),
        "thousandths": _packed(np.rint(neighbors.cosines.astype(np.float64) * 1000), "<i2"),
        "layouts": {
            name: {
                "title": TITLES[name],
                "points": _packed(lay_out(name, vectors, report, mapped, neighbors).T, "<f4"),
            }
            for name in layouts
        },
        **lookup_tables(words, model.recipe),
    }
    # A link's view means something only on the map that it was made on.
    data["mapId"] = hashlib.sha256(json.dumps([words, data["layouts"]]).encode()).hexdigest()[:6]
    with atomic_file(path) as file:
        file.write(_page(data).encode(errors="backslashreplace"))
    return mapped


def _list_no_numbers(
    table: NeighborTable, words: list[str], points: Floats, report: Report
) -> None:
    """Find other neighbours for the words that have a number among theirs."""
    numbers, listed = np.array(list(map(is_number, words))), table.rows.shape[1]
    others, crowded = (
        np.flatnonzero(~numbers),
        np.flatnonzero(~numbers & numbers[table.rows].any(axis=1)),
    )
    if len(others) > listed:
        # Each word is its own nearest one.
        rows, cosines = neighbor_table(points[others], listed + 1, report, points[crowded])
        table.rows[crowded], table.cosines[crowded] = others[rows[:, 1:]], cosines[:, 1:]


def _page_rows(model: Embeddings, mapped: int, report: Report) -> tuple[list[int], int]:
    """The rows that the page holds, and how many of the first have all their neighbours in it.

    If not all fit, the mapped words come first, then their neighbours, then the commonest.
    """
    if len(model) <= MOST_WORDS:
        return list(range(len(model))), len(model)
    rows, exact = set(range(mapped)), 0
    while exact < mapped:
        targets = model.vectors[exact : min(mapped, exact + TILE_QUERIES)].astype(np.float64)
        found, _ = nearest(model.vectors, model.norms, targets, NEIGHBORS + 1, "cosine")
        new = set(found.ravel().tolist()) - rows
        if len(rows) + len(new) > MOST_WORDS:
            break
        rows |= new
        exact += len(targets)
        report(Progress("Choosing the words", exact, mapped, "words"))
    commonest = [row for row in range(MOST_WORDS) if row not in rows]
    return sorted([*rows, *commonest[: MOST_WORDS - len(rows)]]), exact


def _packed(numbers: NDArray[Any], dtype: str) -> str:
    return base64.b64encode(numbers.astype(dtype).tobytes()).decode()


def _page(data: dict[str, Any]) -> str:
    script = '"use strict";\n' + _bundle("main.js", set())
    # With no "<" in the data, no word can close its element or open a comment.
    words = json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
    return Template(_read("index.html")).substitute(
        style=_read("style.css"),
        data=words,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _bundle(module: str, bundled: set[str]) -> str:
    """A module as a plain script, after those that it imports. All share one scope."""
    if module in bundled:
        return ""
    bundled.add(module)
    source = _read(module)
    imported = "".join(_bundle(name, bundled) for name in _IMPORT.findall(source))
    return imported + re.sub("(?m)^export ", "", _IMPORT.sub("", source))


def _read(name: str) -> str:
    return (files("w2vcli.plotting") / "page" / name).read_text(encoding="utf-8")
