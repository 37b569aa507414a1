"""The parts that all SVG figures share: the document, text, markers, a legend and footnotes."""

import math
from collections.abc import Iterable, Mapping
from pathlib import Path
from xml.sax.saxutils import escape

import regex

from w2vcli.errors import UsageError, W2VError
from w2vcli.files.replacing import check_marked_output
from w2vcli.model.word_groups import ChosenWord, stand_ins
from w2vcli.plotting.labels import FONT_SIZE, text_size

SIGNATURE = b"<!-- Drawn by w2v plot -->"

_FONTS = (
    "Arial, Helvetica, 'Noto Sans Thai', 'Leelawadee UI', Thonburi, "
    "'Noto Sans Bengali', 'Nirmala UI', sans-serif"
)
INK, QUIET = "#1d2430", "#626d7d"
RULED = ' fill="none" stroke="#b8bfc9" stroke-width="0.6"'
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
_LINE = 15.0
PLAIN_MARKER = INK, _SHAPES[0]


def check_figure(path: Path, groups: Iterable[str]) -> None:
    if (count := len(set(groups) - {""})) > MOST_GROUPS:
        raise W2VError(f"A figure can tell up to {MOST_GROUPS} groups apart, not {count}.")
    if path.suffix.lower() != ".svg":
        raise UsageError(f"A figure is SVG, so it cannot be named {path}. Use .svg.")
    check_marked_output(path, SIGNATURE)


def document(shapes: list[str], left: float, top: float, right: float, bottom: float) -> str:
    """The shapes on a white page with these edges."""
    width, height = right - left, bottom - top
    lines = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        SIGNATURE.decode(),
        '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" '
        f'width="{width:.1f}pt" height="{height:.1f}pt" '
        f'viewBox="{left:.1f} {top:.1f} {width:.1f} {height:.1f}" '
        f'font-family="{_FONTS}" font-size="{FONT_SIZE:g}">',
        f'<rect x="{left:.1f}" y="{top:.1f}" width="{width:.1f}" height="{height:.1f}" '
        'fill="#fff"/>',
        *shapes,
        "</svg>\n",
    ]
    return "\n".join(lines)


def round_step(least: float) -> float:
    """The smallest step between ticks, of 1, 2 or 5 times a power of ten, that is this large."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)


def group_markers(groups: Iterable[str]) -> dict[str, tuple[str, str]]:
    """The colour and the shape of each group that has a name."""
    return {
        name: (_COLOURS[number % len(_COLOURS)], _SHAPES[number % len(_SHAPES)])
        for number, name in enumerate(dict.fromkeys(filter(None, groups)))
    }


def legend_rows(
    markers: Mapping[str, tuple[str, str]], left: float, right: float, top: float
) -> tuple[list[str], float]:
    """Rows of group names under the frame, and the y of the line that follows them."""
    shapes, x, y = [], left, top + _LINE * 0.7
    for name, (colour, shape) in markers.items():
        text = label_text(name)
        width = 10 + text_size(text)[0]
        if x > left and x + width > right:
            x, y = left, y + _LINE
        shapes += [marker_at(x + 3, y, colour, shape), text_at(text, x + 9, y, "start", colour)]
        x += width + 10
    return shapes, y + _LINE * 0.9 if markers else y - 2


def stand_in_notes(chosen: list[ChosenWord]) -> list[str]:
    """What the reader must know about the words that the model does not have as they are shown."""
    notes = [label_text(f"Drawn: {stand_in}.") for stand_in in stand_ins(chosen)]
    if any(word.entry.composed for word in chosen):
        notes.insert(0, "Hollow: composed from subwords.")
    return notes


def footnote_rows(notes: list[str], left: float, right: float, y: float) -> tuple[list[str], float]:
    """Rows of notes from `y` down, and the y of the line that follows them."""
    shapes, x = [], left
    for note in notes:
        width = 0.8 * text_size(note)[0]
        if x > left and x + width > right:
            x, y = left, y + _LINE * 0.8
        shapes.append(text_at(note, x, y, "start", QUIET, small=True))
        x += width + 8
    return shapes, y + _LINE * 0.8 if notes else y


def marker_at(x: float, y: float, colour: str, shape: str, is_hollow: bool = False) -> str:
    paint = f'fill="#fff" stroke="{colour}" stroke-width="0.8"' if is_hollow else f'fill="{colour}"'
    return f'<path d="M{x:.1f} {y:.1f}{shape}" {paint}/>'


def text_at(text: str, x: float, y: float, anchor: str, colour: str, small: bool = False) -> str:
    """Text whose middle is at `y`. The baseline is set by number, which all programs read alike."""
    size = FONT_SIZE - 2 * small
    place = f'x="{x:.1f}" y="{y + 0.35 * size:.1f}" text-anchor="{anchor}"'
    return f'<text {place} font-size="{size:g}" fill="{colour}">{escape(text)}</text>'


def layer(name: str, shapes: list[str]) -> list[str]:
    return [f'<g id="{name}">', *shapes, "</g>"] if shapes else []


def label_text(word: str) -> str:
    """A long word is cut between letters, and what XML forbids is replaced."""
    allowed = regex.sub(r"[\p{Cc}\p{Cs}\ufffe\uffff]", "\ufffd", word[: 10 * _LONGEST_LABEL])
    letters = regex.findall(r"\X", allowed)
    return "".join(letters[:_LONGEST_LABEL]) + "…" * (len(letters) > _LONGEST_LABEL)
