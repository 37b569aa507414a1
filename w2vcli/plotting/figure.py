"""A figure for a paper: chosen words as labelled dots, in an SVG file."""

import math
import os
from pathlib import Path

import numpy as np

from w2vcli.arrays import Doubles, Floats
from w2vcli.errors import UsageError
from w2vcli.files.atomic import atomic_file
from w2vcli.model.embeddings import Embeddings
from w2vcli.model.formats.loading import as_model
from w2vcli.model.word_groups import ChosenWord, WordGroups, as_groups, find_words, without_rejected
from w2vcli.options import PathLike
from w2vcli.plotting.labels import Label, place_labels, text_size
from w2vcli.plotting.layouts import TITLES, Layout, lay_out, possible_layouts
from w2vcli.plotting.neighbor_table import directions
from w2vcli.plotting.svg import (
    PLAIN_MARKER,
    QUIET,
    RULED,
    check_figure,
    document,
    footnote_rows,
    group_markers,
    label_text,
    layer,
    legend_rows,
    marker_at,
    round_step,
    stand_in_notes,
    text_at,
)
from w2vcli.progress import Report, ignore

MOST_WORDS = 500
DEFAULT_TOP = 100
# A white outline of the words, which hides the lines beneath them and follows any edit.
_HALOS = '<use xlink:href="#words" stroke="#fff" stroke-width="2" stroke-linejoin="round"/>'
_MARGIN = 8.0
_SMALLEST_AREA = 240 * 170  # With its labels, about one column of a paper.
_SPREADS = (3.5, 11)  # The dots take between so many times the area of their labels.


def write_figure(
    model: Embeddings | PathLike,
    path: str | os.PathLike[str],
    words: WordGroups | None = None,
    layout: Layout | None = None,
    report: Report = ignore,
) -> int:
    """Draw words as an SVG figure in which every word has a label, and return how many.

    Args:
        model: The vectors to draw.
        path: The file to write.
        words: Up to 500 words, a mapping from each to its group, or a word list's file. Without it,
            the 100 most frequent words. Those that the model lacks are left out.
        layout: "tsne", "pca" or "vectors". Without it, t-SNE wherever that is possible.
        report: Is called with progress, and with a note that names each word left out.
    """
    model = as_model(model)
    path = Path(path)
    listed = as_groups(model.words[:DEFAULT_TOP] if words is None else words)
    groups = without_rejected(listed, report)
    if not 1 <= len(groups) <= MOST_WORDS:
        raise UsageError(f"A figure holds 1 to {MOST_WORDS} words, not {len(groups):,}.")
    check_figure(path, groups.values())
    chosen = find_words(model, groups, report)
    vectors = np.array([word.entry.vector for word in chosen])
    if not np.isfinite(vectors).all():
        model.check_finite()
    layout = possible_layouts(vectors, layout)[0]
    points = lay_out(layout, vectors, report)
    svg = _svg(chosen, points, layout == "vectors", _method(layout, vectors, points))
    with atomic_file(path) as file:
        file.write(svg.encode())
    return len(chosen)


def _method(layout: Layout, vectors: Floats, points: Doubles) -> str:
    """The line under the figure, which says how to read it."""
    if layout == "vectors":
        return "The vectors as they are"
    method = f"{TITLES[layout]} of {vectors.shape[1]:,} dimensions"
    variance = directions(vectors).var(axis=0, dtype=np.float64).sum()
    if layout != "pca" or variance < 1e-10:
        return method
    across, up = points.var(axis=0) / variance
    return f"{method}: {across:.0%} of the variance across, {up:.0%} up"


def _svg(chosen: list[ChosenWord], points: Doubles, has_axes: bool, method: str) -> str:
    texts = [label_text(word.label) for word in chosen]
    sizes = np.array([text_size(text) for text in texts])
    spanned = np.vstack([points, [0, 0]]) if has_axes else points
    scale = _scale(spanned, sizes)
    dots, spanned = points * [scale, -scale], spanned * [scale, -scale]
    numbers, reserved = _axis_numbers(spanned, scale) if has_axes else ([], np.empty((0, 4)))
    labels = place_labels(dots, sizes, reserved)
    corners = np.vstack([[label[:4] for label in labels], reserved]).reshape(-1, 2)
    covered = np.vstack([corners, spanned])
    left, top = covered.min(axis=0) - _MARGIN
    right, bottom = covered.max(axis=0) + _MARGIN

    markers = group_markers(word.group for word in chosen)
    notes = stand_in_notes(chosen)
    widest = max(text_size(t)[0] for t in [method, *notes, *map(label_text, markers)]) + _MARGIN
    extra = max(0, widest - (right - left)) / 2
    left, right = left - extra, right + extra
    legend, baseline = legend_rows(markers, left, right, bottom)
    footnotes, baseline = footnote_rows(notes, left, right, baseline)
    shapes = [f'<path d="M{left:.1f} {top:.1f}H{right:.1f}V{bottom:.1f}H{left:.1f}z"{RULED}/>']
    if has_axes:
        shapes += [f'<path d="M{left:.1f} 0H{right:.1f}M0 {top:.1f}V{bottom:.1f}"{RULED}/>']
    leaders, words = [], []
    for word, text, (x, y), label in zip(chosen, texts, dots, labels, strict=True):
        colour, shape = markers.get(word.group, PLAIN_MARKER)
        marker = marker_at(x, y, colour, shape, is_hollow=word.entry.composed)
        style = ' font-style="italic"' if word.entry.composed else ""
        words.append(f"<g{style}>{marker}{_label(text, label, colour)}</g>")
        if end := label.leader_end:
            path = f"M{x:.1f} {y:.1f}L{end[0]:.1f} {end[1]:.1f}"
            leaders.append(f'<path d="{path}" stroke="{colour}" stroke-width="0.4"/>')
    lines = [
        *layer("frame", [*shapes, *numbers]),
        *layer("leaders", leaders),
        _HALOS,
        *layer("words", words),
        *layer("legend", legend),
        *layer("notes", footnotes),
        *layer("method", [text_at(method, right, baseline, "end", QUIET, small=True)]),
    ]
    return document(lines, left - 2, top - 2, right + 2, baseline + 6)


def _scale(points: Doubles, sizes: Doubles) -> float:
    """Points on the page for one unit. It is the same across and up, so distances stay true."""
    across, up = np.ptp(points, axis=0)
    longer = max(across, up)
    if longer < 1e-6 * np.abs(points).max() or longer == 0:
        return 100 / float(np.abs(points).max() or 1)
    label_areas = (sizes + 4).prod(axis=1)
    areas = np.maximum(_SMALLEST_AREA, label_areas.sum() * np.array(_SPREADS))
    least, most = np.sqrt(areas / (longer * max(min(across, up), longer / 2)))
    # Four dots in five should have at most one other within the side of a label.
    distances = np.sort(np.linalg.norm(points[:, None] - points, axis=2))
    crowded = np.quantile(distances[:, min(2, len(points) - 1)], 0.2)
    return float(np.clip(math.sqrt(label_areas.mean()) / (crowded or 1e-300), least, most))


def _axis_numbers(dots: Doubles, scale: float) -> tuple[list[str], Doubles]:
    """The ticks of axes through the origin, and the boxes that their numbers take."""
    step = round_step(50 / scale)
    shapes, boxes = [], []
    for axis in range(2):
        low, high = dots[:, axis].min() / scale / step, dots[:, axis].max() / scale / step
        for tick in filter(None, range(math.ceil(low), math.floor(high) + 1)):
            place = tick * step * scale
            text = f"{-tick * step if axis else tick * step:g}".replace("-", "\N{MINUS SIGN}")
            half = text_size(text)[0] * 0.4
            x, y = (-4 - half, place) if axis else (place, 8)
            mark = f"M-2 {place:.1f}h4" if axis else f"M{place:.1f} -2v4"
            shapes += [f'<path d="{mark}"{RULED}/>', text_at(text, x, y, "middle", QUIET, True)]
            boxes.append([x - half, y - 5, x + half, y + 5])
    return shapes, np.array(boxes).reshape(-1, 4)


def _label(text: str, label: Label, colour: str) -> str:
    left, top, right, bottom, anchor, _ = label
    x = {"start": left, "middle": (left + right) / 2, "end": right}[anchor]
    return text_at(text, x, (top + bottom) / 2, anchor, colour)
