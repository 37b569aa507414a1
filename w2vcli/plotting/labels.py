"""Where a figure's labels go.

No label overlaps another or covers a dot. A label either touches its dot and is nearer to it than
to any other, or a leader line joins the two. page/labels.js keeps the same rules in the explorer.
Lengths are in points, and y grows downwards.
"""

import unicodedata
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2vcli.arrays import Doubles

Anchor = Literal["start", "middle", "end"]

FONT_SIZE = 9.0
_GAP = 4.0  # from the centre of a dot to the label that touches it
_DOT_ROOM = 3.0
_AMBIGUOUS_WITHIN = 6.5
_SPACE = 4.0  # Between labels. Without it, two Thai words in a row would read as one.
# Costs are in points of leader line.
_CROSSING_A_LABEL = 250
_CROSSING_A_LEADER = 35
_PASSING_A_DOT = 50
_ANCHORS: dict[float, Anchor] = {0: "start", 0.5: "middle", 1: "end"}
# Beside a dot is best, then above or below it, then at a corner.
_TOUCHING = np.radians([0, 180, 270, 90, 315, 45, 225, 135])
_AROUND = np.radians(np.arange(0, 360, 10))

# Upper bounds, in ems, on the widths of letters in Arial and Helvetica.
_WIDTHS = {
    **dict.fromkeys("fijlt.,:;'!|I/[] ", 0.29),
    **dict.fromkeys("r-()", 0.34),
    **dict.fromkeys("cksvxyzJ", 0.5),
    **dict.fromkeys("abdeghnopquL0123456789_", 0.56),
    **dict.fromkeys("mM%", 0.89),
    **dict.fromkeys("W@", 1.02),
    **dict.fromkeys("เ", 0.36),
    **dict.fromkeys("าำะๆโใไรงจวธ", 0.58),
    **dict.fromkeys("ฌญฒณ", 0.95),
    **dict.fromkeys("ািীে", 0.42),
}


class Label(NamedTuple):
    """A label's box, the side that its text keeps to, and the end of its leader line."""

    left: float
    top: float
    right: float
    bottom: float
    anchor: Anchor
    leader_end: tuple[float, float] | None


def text_size(text: str) -> tuple[float, float]:
    """A generous width and height, since the fonts that will draw the text are not known."""
    # Thai and Bengali need room for the marks above and below their letters.
    has_marks = any("\u0900" <= letter <= "\u0fff" for letter in text)
    height = 1.55 if has_marks else 1.2 if text.isascii() else 1.45
    return FONT_SIZE * sum(map(_letter_width, text)), FONT_SIZE * height


def _letter_width(letter: str) -> float:
    if letter in _WIDTHS:
        return _WIDTHS[letter]
    if unicodedata.category(letter) in ("Mn", "Me", "Cf"):
        return 0
    if unicodedata.east_asian_width(letter) in "WF":
        return 1.02 if letter.isalpha() else 1.3
    if "\u0e01" <= letter <= "\u0e5b":
        return 0.68
    return 0.78 if letter < "\u0600" else 0.85 if "\u0980" <= letter <= "\u09ff" else 1.05


def place_labels(dots: Doubles, sizes: Doubles, reserved: Doubles) -> list[Label]:
    """A label of the given size for each dot, clear of the `reserved` boxes."""
    sheet = _Sheet(dots, sizes, reserved)
    crowding = (1 / (15 + np.linalg.norm(dots[:, None] - dots, axis=2))).sum(axis=1)
    labels = {dot: sheet.place(dot) for dot in np.argsort(-crowding, kind="stable").tolist()}
    return [labels[dot] for dot in range(len(dots))]


class _Sheet:
    """The labels so far. A box is left, top, right, bottom, and a line is x, y, x, y."""

    def __init__(self, dots: Doubles, sizes: Doubles, reserved: Doubles) -> None:
        self._dots, self._sizes = dots, sizes
        self._boxes, self._leaders = reserved, np.empty((0, 4))

    def place(self, dot: int) -> Label:
        """Give a dot the cheapest free label in ever wider rings around it."""
        reach, least = _GAP, np.inf
        while reach < least:
            boxes, lines, shifts = self._ring(dot, reach)
            costs = self._costs(dot, boxes, lines, reach)
            if costs[best := costs.argmin()] < least:
                least, (left, top, right, bottom) = costs[best], boxes[best].tolist()
                end = None if reach == _GAP else (lines[best, 2], lines[best, 3])
                label = Label(left, top, right, bottom, _ANCHORS[shifts[best]], end)
            reach += 7 + reach / 8
        self._boxes = np.vstack([self._boxes, label[:4]])
        if label.leader_end:
            self._leaders = np.vstack([self._leaders, [*self._dots[dot], *label.leader_end]])
        return label

    def _ring(self, dot: int, reach: float) -> tuple[Doubles, Doubles, Doubles]:
        """The boxes at `reach` from a dot, their leaders, and how far left each is shifted."""
        angles = _TOUCHING if reach == _GAP else _AROUND
        (x, y), (width, height) = self._dots[dot], self._sizes[dot]
        dx, dy = np.cos(angles), np.sin(angles)
        shifts = np.where(dx > 0.3, 0, np.where(dx < -0.3, 1, 0.5))
        leans = np.where(shifts == 0.5, np.sign(dy), dy * (1.0 if reach == _GAP else 0.6))
        left, top = x + reach * dx - width * shifts, y + reach * dy - height * (1 - leans) / 2
        lines = np.broadcast_arrays(x, y, x + (reach - 1) * dx, y + (reach - 1) * dy)
        boxes = np.column_stack([left, top, left + width, top + height])
        return boxes, np.column_stack(lines), shifts

    def _costs(self, dot: int, boxes: Doubles, lines: Doubles, reach: float) -> Doubles:
        """The cost of each box and its leader, or infinity if the box is not free."""
        others = np.delete(self._dots, dot, axis=0)
        spaced = boxes[:, None] + [-_SPACE, 0, _SPACE, 0]
        free = ~_overlap(spaced, self._boxes).any(axis=1)
        free &= ~_overlap(boxes[:, None], _around(others, _AMBIGUOUS_WITHIN)).any(axis=1)
        costs = np.full(len(boxes), np.inf)
        boxes, lines = boxes[free, None], lines[free, None]
        costs[free] = reach + _CROSSING_A_LABEL * _enters(self._leaders, boxes).sum(axis=1)
        if reach > _GAP and len(boxes):
            apart = others[np.linalg.norm(others - self._dots[dot], axis=1) > 1.5 * _DOT_ROOM]
            costs[free] += (
                _CROSSING_A_LABEL * _enters(lines, self._boxes).sum(axis=1)
                + _CROSSING_A_LEADER * _cross(lines, self._leaders).sum(axis=1)
                + _PASSING_A_DOT * _enters(lines, _around(apart, _DOT_ROOM)).sum(axis=1)
            )
        return costs


def _around(points: Doubles, reach: float) -> Doubles:
    return np.hstack([points - reach, points + reach])


def _overlap(a: Doubles, b: Doubles) -> NDArray[np.bool_]:
    across = (a[..., 0] < b[..., 2]) & (b[..., 0] < a[..., 2])
    return across & (a[..., 1] < b[..., 3]) & (b[..., 1] < a[..., 3])


def _separates(line: Doubles, ends: Doubles) -> NDArray[np.bool_]:
    """Whether the endless `line` passes between the two `ends`."""
    dx, dy = line[..., 2] - line[..., 0], line[..., 3] - line[..., 1]
    first = dx * (ends[..., 1] - line[..., 1]) - dy * (ends[..., 0] - line[..., 0])
    second = dx * (ends[..., 3] - line[..., 1]) - dy * (ends[..., 2] - line[..., 0])
    return first * second < 0


def _cross(a: Doubles, b: Doubles) -> NDArray[np.bool_]:
    return _separates(a, b) & _separates(b, a)


def _enters(line: Doubles, box: Doubles) -> NDArray[np.bool_]:
    starts, ends = line[..., :2], line[..., 2:]
    bounds = np.concatenate([np.minimum(starts, ends), np.maximum(starts, ends)], axis=-1)
    other_diagonal = box[..., [0, 3, 2, 1]]
    return _overlap(bounds, box) & (_separates(line, box) | _separates(line, other_diagonal))
