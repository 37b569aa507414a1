"""A figure of words on an axis: a row for each, with its position and its interval."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from w2vcli.files.atomic import atomic_file
from w2vcli.model.word_groups import ChosenWord
from w2vcli.plotting.labels import text_size
from w2vcli.plotting.svg import (
    INK,
    PLAIN_MARKER,
    QUIET,
    RULED,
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

_WIDTH, _ROW, _MARGIN = 240.0, 12.0, 8.0


def write_axis_figure(
    path: Path,
    words: Sequence[ChosenWord],
    spans: Sequence[tuple[float, float, float]],
    poles: tuple[str, str],
    method: str,
) -> None:
    """`spans` has each word's low end, position and high end.

    The first pole is the positive one.
    """
    low, high = min(0, np.min(spans)), max(0, np.max(spans))
    scale = (_WIDTH - 2 * _MARGIN) / ((high - low) or 1)

    def x_of(value: float) -> float:
        return float(_MARGIN + (value - low) * scale)

    markers, bottom = group_markers(word.group for word in words), _ROW * (len(words) + 1)
    rows = []
    for number, (word, span) in enumerate(zip(words, spans, strict=True), 1):
        colour, shape = markers.get(word.group, PLAIN_MARKER)
        (start, middle, end), y = map(x_of, span), number * _ROW
        whisker = f'<path d="M{start:.1f} {y:.1f}H{end:.1f}" stroke="{colour}" stroke-width="0.8"/>'
        label = text_at(label_text(word.label), -4, y, "end", colour)
        rows.append(f"<g>{whisker}{marker_at(middle, y, colour, shape)}{label}</g>")

    frame = [f'<path d="M0 0H{_WIDTH}V{bottom}H0zM{x_of(0):.1f} 0V{bottom}"{RULED}/>']
    step = round_step(40 / scale)
    for tick in range(int(np.ceil(low / step)), int(np.floor(high / step)) + 1):
        x, number_text = x_of(tick * step), f"{tick * step:g}".replace("-", "\N{MINUS SIGN}")
        frame.append(f'<path d="M{x:.1f} {bottom}v3"{RULED}/>')
        frame.append(text_at(number_text, x, bottom + 9, "middle", QUIET, small=True))
    frame.append(text_at(f"← {label_text(poles[1])}", 0, -8, "start", INK))
    frame.append(text_at(f"{label_text(poles[0])} →", _WIDTH, -8, "end", INK))

    left = -max(text_size(label_text(word.label))[0] for word in words) - _MARGIN
    left = min(left, _WIDTH - 0.8 * text_size(method)[0])
    legend, baseline = legend_rows(markers, 0, _WIDTH, bottom + 14)
    notes, baseline = footnote_rows(stand_in_notes(list(words)), left, _WIDTH, baseline)
    shapes = [
        *layer("frame", frame),
        *layer("words", rows),
        *layer("legend", legend),
        *layer("notes", notes),
        *layer("method", [text_at(method, _WIDTH, baseline, "end", QUIET, small=True)]),
    ]
    with atomic_file(path) as file:
        file.write(document(shapes, left - 2, -18, _WIDTH + _MARGIN, baseline + 6).encode())
