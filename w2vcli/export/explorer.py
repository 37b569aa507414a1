"""Building the explorer: the page's code and a model's words in one HTML file."""

import base64
import hashlib
import json
import os
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any

import numpy as np

from w2vcli.errors import UsageError, W2VError
from w2vcli.export.layouts import layouts
from w2vcli.files import atomic_file, check_output_file
from w2vcli.model.embeddings import Embeddings
from w2vcli.model.search import TILE_QUERIES, Doubles, nearest
from w2vcli.progress import Progress, Report, ignore
from w2vcli.text.sources import PLOT_SIGNATURE

MOST_WORDS = 50_000
NEIGHBORS = 12
_SCRIPTS = ("map.js", "panel.js")


def check_default_place(path: Path) -> None:
    """A name that the user did not choose may replace only an earlier map."""
    if path.is_file():
        with path.open("rb") as file:
            if PLOT_SIGNATURE not in file.read(1024):
                raise W2VError(f"{path} exists, and w2v did not write it. Name the page with -o.")


def write_explorer(
    model: Embeddings,
    path: str | os.PathLike[str],
    top: int = 3000,
    title: str = "Word map",
    report: Report = ignore,
) -> int:
    """Write the explorer, one offline HTML page, and return how many words it maps.

    Args:
        model: The vectors to draw.
        path: The page to write.
        top: The map shows so many of the most frequent words.
        title: The page's heading.
        report: Is called with progress.
    """
    count = min(top, len(model))
    if not 1 <= count <= MOST_WORDS:
        raise UsageError(f"A map holds 1 to {MOST_WORDS:,} words. Change --top.")
    check_output_file(Path(path))
    data = {
        "title": title,
        "vocabulary": len(model),
        "dim": model.dim,
        "counts": None if model.counts is None else model.counts[:count].tolist(),
        "losses": [float(f"{loss:.6g}") for loss in model.losses],
        **_neighbors(model, count, report),
        "layouts": {
            name: _fitted(points) for name, points in layouts(model.vectors[:count], report).items()
        },
    }
    with atomic_file(Path(path)) as file:
        file.write(_page(data).encode(errors="backslashreplace"))
    return count


def _neighbors(model: Embeddings, count: int, report: Report) -> dict[str, Any]:
    """Each mapped word's neighbours in the whole model. Those off the map follow it in `words`."""
    ids = {row: row for row in range(count)}
    neighbors, scores = [], []
    for start in range(0, count, TILE_QUERIES):
        targets = model.vectors[start : min(count, start + TILE_QUERIES)].astype(np.float64)
        found = nearest(model.vectors, model.norms, targets, NEIGHBORS + 1, "cosine")
        for own, (rows, cosines) in enumerate(zip(*found, strict=True), start):
            kept = np.flatnonzero(rows != own)[: NEIGHBORS if model.norms[own] else 0]
            neighbors.append([ids.setdefault(row, len(ids)) for row in rows[kept].tolist()])
            scores.append(cosines[kept].round(3).tolist())
        report(Progress("Finding neighbours", len(neighbors), count, "words"))
    return {"words": [model.words[row] for row in ids], "neighbors": neighbors, "scores": scores}


def _fitted(points: Doubles) -> list[list[float]]:
    """The x and y coordinates, centred, and scaled alike so that the longer side is 1."""
    low, high = points.min(axis=0), points.max(axis=0)
    fitted = (points - (low + high) / 2) / ((high - low).max() or 1)
    return [axis.round(5).tolist() for axis in fitted.T]


def _page(data: dict[str, Any]) -> str:
    def read(name: str) -> str:
        return (files("w2vcli.export") / "page" / name).read_text(encoding="utf-8")

    script = "\n".join(map(read, _SCRIPTS))
    # With no "<" in the data, no word can close its element or open a comment.
    words = json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
    return Template(read("index.html")).substitute(
        style=read("style.css"),
        data=words,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
