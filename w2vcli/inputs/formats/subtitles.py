"""The spoken text of subtitles: SRT, WebVTT, SubStation Alpha and SAMI."""

import functools
import html
import math
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from w2vcli.errors import W2VError
from w2vcli.inputs.decoding import split_lines
from w2vcli.inputs.formats import web_pages
from w2vcli.inputs.formats.fields import Request
from w2vcli.inputs.formats.paragraphs import paragraphs
from w2vcli.inputs.sources import Source

_SAMI = re.compile(r"\s*(?:<!--[^<>]*-->\s*)*<sami\b", re.IGNORECASE)
_SUBSTATION = re.compile(r"^\[(?:Script Info|Events)\]", re.MULTILINE)
_USUAL_FIELDS = "Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text"
_BRACES = re.compile(r"\{([^{}]*)\}")
_DRAWING_SCALE = re.compile(r"\\p(\d)")
_LINES_REMEMBERED = 1000
_MOST_ROLLED_LINES = 15  # Television's captions have so many rows.
_CUE_TIMES = re.compile(r"\s*(-?\d+:[\d:.,]+)\s*-+>\s*(-?\d+:[\d:.,]+)")
_VTT_BLOCK = re.compile(r"(?:WEBVTT|NOTE|STYLE|REGION)\b")
_MARKUP = re.compile(
    r"<rt\b[^<>]*+>[^<]*+"  # a reading above a word
    r"|</?[A-Za-z0-9][^<>\n]{0,200}>"  # <i>, <v Anna>, <00:01.500>
    r"|\{[^{}]*\\p[1-9][^{}]*+\}[^{]*+|\{\\[^{}]*+\}"  # a drawing, and overrides such as {\an8}
)
_ESCAPED_BLANK = re.compile(r"\\[Nnh]")


def cues(head: str, chunks: Iterator[str], request: Request) -> Iterator[str]:
    """The text of each cue. Its lines were broken to fit the screen, so they are joined."""
    if _SAMI.match(head):
        return (cue.replace("\n", " ") for cue in web_pages.records(chunks, request))
    lines = split_lines(chunks, request.source)
    if _SUBSTATION.search(head):
        return _without_layers(_substation_cues(lines))
    return _without_rolled_lines(_timed_cues(lines, request.source))


class _Cue(NamedTuple):
    """Some lines, and the seconds at which they appear and go."""

    start: float
    end: float
    lines: list[str]

    def touches(self, other: "_Cue") -> bool:
        return self.start <= other.end and other.start <= self.end


def _seconds(time: str) -> float:
    """A damaged time is NaN, so that its cue touches no other."""
    try:
        parts = [float(part) for part in time.replace(",", ".").split(":")]
    except ValueError:
        return math.nan
    return functools.reduce(lambda total, part: 60 * total + part, parts)


def _substation_cues(lines: Iterable[str]) -> Iterator[_Cue]:
    """The `Format:` line names the fields. The last is the text, which alone may hold commas."""
    names = _field_names(_USUAL_FIELDS)
    for line in lines:
        kind, _, values = line.strip().partition(":")
        if kind == "Format" and _field_names(values)[-1] == "text":  # Styles have such a line too.
            names = _field_names(values)
        elif kind == "Dialogue":
            cells = values.split(",", len(names) - 1)
            fields = dict(zip(names, cells, strict=False))
            start, end = (_seconds(fields.get(name, "")) for name in ("start", "end"))
            yield _Cue(start, end, [_without_overrides(cells[-1])])


def _field_names(format_line: str) -> list[str]:
    return format_line.lower().replace(" ", "").split(",")


def _without_overrides(text: str) -> str:
    r"""Whatever is in braces is not shown. From {\p1} to {\p0}, the text is a drawing's outline."""
    first, *parts = _BRACES.split(text)
    shown, is_drawing = [first], False
    for overrides, following in zip(parts[::2], parts[1::2], strict=True):
        if scales := _DRAWING_SCALE.findall(overrides):
            is_drawing = scales[-1] != "0"
        if not is_drawing:
            shown.append(following)
    return " ".join(_ESCAPED_BLANK.sub(" ", "".join(shown)).split())


def _without_layers(cues: Iterable[_Cue]) -> Iterator[str]:
    """A sign is drawn in several layers, and again for each frame in which it moves."""
    latest: dict[str, _Cue] = {}
    for cue in cues:
        [text] = cue.lines
        before = latest.pop(text, None)
        if before and cue.touches(before):
            latest[text] = _Cue(min(cue.start, before.start), max(cue.end, before.end), cue.lines)
            yield ""
            continue
        latest[text] = cue
        if len(latest) > _LINES_REMEMBERED:
            del latest[next(iter(latest))]
        yield text


def _timed_cues(lines: Iterable[str], source: Source) -> Iterator[_Cue]:
    cue: _Cue | None = None
    for first, paragraph in paragraphs(lines, source):
        times = [_CUE_TIMES.match(line) for line in paragraph]
        if not any(times) and _VTT_BLOCK.match(paragraph[0]):
            continue
        for index, line in enumerate(paragraph):
            if found := times[index]:
                if cue:
                    yield cue
                cue = _Cue(_seconds(found[1]), _seconds(found[2]), [])
            elif (index == 0 or line.isdecimal()) and any(times[index + 1 : index + 2]):
                continue  # the cue's name or number
            elif not cue or ("-->" in line and line[0].isdecimal()):
                raise W2VError(
                    f"{source.name}, line {first + index}: expected the times of a subtitle, "
                    "such as 00:00:01,000 --> 00:00:03,500."
                )
            else:
                cue.lines.append(line)
    if cue:
        yield cue


def _without_rolled_lines(cues: Iterable[_Cue]) -> Iterator[str]:
    """Live captions roll up: the lines that stay on the screen begin the next cue too."""
    before = _Cue(math.nan, math.nan, [])
    for cue in cues:
        staying = 0
        if cue.touches(before):
            old = [_spoken(line) for line in before.lines[-_MOST_ROLLED_LINES:]]
            new = [_spoken(line) for line in cue.lines[:_MOST_ROLLED_LINES]]
            staying = max((n for n in range(1, len(old) + 1) if old[-n:] == new[:n]), default=0)
        yield _spoken(" ".join(cue.lines[staying:]))
        before = cue


def _spoken(text: str) -> str:
    if "<" in text or "\\" in text:
        text = _ESCAPED_BLANK.sub(" ", _MARKUP.sub("", text))
    return " ".join(html.unescape(text).split())
