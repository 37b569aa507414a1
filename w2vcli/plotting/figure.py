"""A figure for a paper: chosen words as labelled dots, in an SVG file."""

import math
import os
from collections.abc import Mapping
from pathlib import Path
from xml.sax.saxutils import escape

import numpy as np
import regex

from w2vcli.arrays import Doubles, Floats
from w2vcli.errors import UsageError, W2VError
from w2vcli.files.atomic import atomic_file
from w2vcli.files.replacing import check_marked_output
from w2vcli.model.embeddings import Embeddings
from w2vcli.model.formats.loading import as_model
from w2vcli.model.word_groups import ChosenWord, WordGroups, as_groups, find_words, stand_ins
from w2vcli.options import PathLike
from w2vcli.plotting.labels import FONT_SIZE, Label, place_labels, text_size
from w2vcli.plotting.layouts import TITLES, Layout, lay_out, possible_layouts
from w2vcli.plotting.neighbor_table import directions
from w2vcli.progress import Report, ignore

MOST_WORDS = 500
DEFAULT_TOP = 100
SIGNATURE = b"<!-- Drawn by w2v plot -->"

_FONTS = (
    "Arial, Helvetica, 'Noto Sans Thai', 'Leelawadee UI', Thonburi, "
    "'Noto Sans Bengali', 'Nirmala UI', sans-serif"
)
_INK, _QUIET = "#1d2430", "#626d7d"
_RULED = ' fill="none" stroke="#b8bfc9" stroke-width="0.6"'
# A white outline of the words, which hides the lines beneath them and follows any edit.
_HALOS = '<use xlink:href="#words" stroke="#fff" stroke-width="2" stroke-linejoin="round"/>'
# After Okabe and Ito's colours for colour-blind readers, darkened to be legible as text. Groups
# differ in shape too, for print in grey. 7 and 5 are coprime, so 35 groups have 35 markers.
_COLOURS = ["#0068a5", "#c45000", "#007f5c", "#ad4f87", "#8f6a00", "#5b4bb5", "#3d3d3d"]
_SHAPES = [
    "m-2.1 0a2.1 2.1 0 1 0 4.2 0a2.1 2.1 0 1 0-4.2 0z",
    "m-1.9-1.9h3.8v3.8h-3.8z",
    "m0-3l2.8 5h-5.6z",
    "m0-3l3 3l-3 3l-3-3z",
    "m0 3l2.8-5h-5.6z",
]
MOST_GROUPS = len(_COLOURS) * len(_SHAPES)
_LONGEST_LABEL = 40
_MARGIN = 8.0
_LINE = 15.0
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
        words: Up to 500 words, or a mapping from each word to the name of its group. Without it,
            the 100 most frequent words. Those that the model lacks are left out.
        layout: "tsne", "pca" or "vectors". Without it, t-SNE wherever that is possible.
        report: Is called with progress, and with a note that names each word left out.
    """
    model = as_model(model)
    path = Path(path)
    groups = as_groups(model.words[:DEFAULT_TOP] if words is None else words)
    if not 1 <= len(groups) <= MOST_WORDS:
        raise UsageError(f"A figure holds 1 to {MOST_WORDS} words, not {len(groups):,}.")
    if (count := len(set(groups.values()) - {""})) > MOST_GROUPS:
        raise W2VError(f"A figure can tell up to {MOST_GROUPS} groups apart, not {count}.")
    if path.suffix.lower() != ".svg":
        raise UsageError(f"A figure is SVG, so it cannot be named {path}. Use .svg.")
    check_marked_output(path, SIGNATURE)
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
    texts = [_label_text(word.label) for word in chosen]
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

    names = dict.fromkeys(word.group for word in chosen if word.group)
    markers = {
        name: (_COLOURS[number % len(_COLOURS)], _SHAPES[number % len(_SHAPES)])
        for number, name in enumerate(names)
    }
    notes = _notes(chosen)
    widest = max(text_size(t)[0] for t in [method, *notes, *map(_label_text, names)]) + _MARGIN
    extra = max(0, widest - (right - left)) / 2
    left, right = left - extra, right + extra
    legend, baseline = _legend(markers, left, right, bottom)
    footnotes, baseline = _footnotes(notes, left, right, baseline)
    shapes = [f'<path d="M{left:.1f} {top:.1f}H{right:.1f}V{bottom:.1f}H{left:.1f}z"{_RULED}/>']
    if has_axes:
        shapes += [f'<path d="M{left:.1f} 0H{right:.1f}M0 {top:.1f}V{bottom:.1f}"{_RULED}/>']
    leaders, words = [], []
    for word, text, (x, y), label in zip(chosen, texts, dots, labels, strict=True):
        colour, shape = markers.get(word.group, (_INK, _SHAPES[0]))
        marker = _marker(x, y, colour, shape, is_hollow=word.entry.composed)
        style = ' font-style="italic"' if word.entry.composed else ""
        words.append(f"<g{style}>{marker}{_label(text, label, colour)}</g>")
        if end := label.leader_end:
            path = f"M{x:.1f} {y:.1f}L{end[0]:.1f} {end[1]:.1f}"
            leaders.append(f'<path d="{path}" stroke="{colour}" stroke-width="0.4"/>')
    x, y, width, height = left - 2, top - 2, right - left + 4, baseline + 8 - top
    lines = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        SIGNATURE.decode(),
        '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" '
        f'width="{width:.1f}pt" height="{height:.1f}pt" '
        f'viewBox="{x:.1f} {y:.1f} {width:.1f} {height:.1f}" '
        f'font-family="{_FONTS}" font-size="{FONT_SIZE:g}">',
        f'<rect x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}" fill="#fff"/>',
        *_group("frame", [*shapes, *numbers]),
        *_group("leaders", leaders),
        _HALOS,
        *_group("words", words),
        *_group("legend", legend),
        *_group("notes", footnotes),
        *_group("method", [_text(method, right, baseline, "end", _QUIET, small=True)]),
        "</svg>\n",
    ]
    return "\n".join(lines)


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
    power = 10.0 ** math.floor(math.log10(50 / scale))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor * scale >= 50)
    shapes, boxes = [], []
    for axis in range(2):
        low, high = dots[:, axis].min() / scale / step, dots[:, axis].max() / scale / step
        for tick in filter(None, range(math.ceil(low), math.floor(high) + 1)):
            place = tick * step * scale
            text = f"{-tick * step if axis else tick * step:g}".replace("-", "\N{MINUS SIGN}")
            half = text_size(text)[0] * 0.4
            x, y = (-4 - half, place) if axis else (place, 8)
            mark = f"M-2 {place:.1f}h4" if axis else f"M{place:.1f} -2v4"
            shapes += [f'<path d="{mark}"{_RULED}/>', _text(text, x, y, "middle", _QUIET, True)]
            boxes.append([x - half, y - 5, x + half, y + 5])
    return shapes, np.array(boxes).reshape(-1, 4)


def _legend(
    markers: Mapping[str, tuple[str, str]], left: float, right: float, top: float
) -> tuple[list[str], float]:
    """Rows of group names under the frame, and the y of the line that follows them."""
    shapes, x, y = [], left, top + _LINE * 0.7
    for name, (colour, shape) in markers.items():
        text = _label_text(name)
        width = 10 + text_size(text)[0]
        if x > left and x + width > right:
            x, y = left, y + _LINE
        shapes += [_marker(x + 3, y, colour, shape), _text(text, x + 9, y, "start", colour)]
        x += width + 10
    return shapes, y + _LINE * 0.9 if markers else y - 2


def _notes(chosen: list[ChosenWord]) -> list[str]:
    """What the reader must know about the words that the model does not have as they are shown."""
    notes = [_label_text(f"Drawn: {stand_in}.") for stand_in in stand_ins(chosen)]
    if any(word.entry.composed for word in chosen):
        notes.insert(0, "Hollow: composed from subwords.")
    return notes


def _footnotes(notes: list[str], left: float, right: float, y: float) -> tuple[list[str], float]:
    """Rows of notes from `y` down, and the y of the line that follows them."""
    shapes, x = [], left
    for note in notes:
        width = 0.8 * text_size(note)[0]
        if x > left and x + width > right:
            x, y = left, y + _LINE * 0.8
        shapes.append(_text(note, x, y, "start", _QUIET, small=True))
        x += width + 8
    return shapes, y + _LINE * 0.8 if notes else y


def _label(text: str, label: Label, colour: str) -> str:
    left, top, right, bottom, anchor, _ = label
    x = {"start": left, "middle": (left + right) / 2, "end": right}[anchor]
    return _text(text, x, (top + bottom) / 2, anchor, colour)


def _marker(x: float, y: float, colour: str, shape: str, is_hollow: bool = False) -> str:
    paint = f'fill="#fff" stroke="{colour}" stroke-width="0.8"' if is_hollow else f'fill="{colour}"'
    return f'<path d="M{x:.1f} {y:.1f}{shape}" {paint}/>'


def _text(text: str, x: float, y: float, anchor: str, colour: str, small: bool = False) -> str:
    """Text whose middle is at `y`. The baseline is set by number, which all programs read alike."""
    size = FONT_SIZE - 2 * small
    place = f'x="{x:.1f}" y="{y + 0.35 * size:.1f}" text-anchor="{anchor}"'
    return f'<text {place} font-size="{size:g}" fill="{colour}">{escape(text)}</text>'


def _group(name: str, shapes: list[str]) -> list[str]:
    return [f'<g id="{name}">', *shapes, "</g>"] if shapes else []


def _label_text(word: str) -> str:
    """A long word is cut between letters, and what XML forbids is replaced."""
    allowed = regex.sub(r"[\p{Cc}\p{Cs}\ufffe\uffff]", "\ufffd", word[: 10 * _LONGEST_LABEL])
    letters = regex.findall(r"\X", allowed)
    return "".join(letters[:_LONGEST_LABEL]) + "…" * (len(letters) > _LONGEST_LABEL)
