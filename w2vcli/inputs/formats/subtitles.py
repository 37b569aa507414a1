"""The spoken text of subtitles: SRT, WebVTT, SubStation Alpha and SAMI."""

import html
import re
from collections.abc import Iterable, Iterator

from w2vcli.errors import W2VError
from w2vcli.inputs.decoding import split_lines
from w2vcli.inputs.formats import web_pages
from w2vcli.inputs.formats.fields import Request
from w2vcli.inputs.formats.paragraphs import paragraphs
from w2vcli.inputs.sources import Source

_SAMI = re.compile(r"\s*(?:<!--[^<>]*-->\s*)*<sami\b", re.IGNORECASE)
_SUBSTATION = re.compile(r"^\[(?:Script Info|Events)\]", re.MULTILINE)
_DIALOGUE = re.compile(r"Dialogue:(?:[^,]*,){,9}(.*)")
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
        return (_spoken(found[1]) for found in map(_DIALOGUE.match, lines) if found)
    return _once_each(_timed_cues(lines, request.source))


_Cue = tuple[re.Match[str], list[str]]  # its two times, and its lines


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
                cue = found, []
            elif (index == 0 or line.isdecimal()) and any(times[index + 1 : index + 2]):
                continue  # the cue's name or number
            elif not cue or ("-->" in line and line[0].isdecimal()):
                raise W2VError(
                    f"{source.name}, line {first + index}: expected the times of a subtitle, "
                    "such as 00:00:01,000 --> 00:00:03,500."
                )
            else:
                cue[1].append(line)
    if cue:
        yield cue


def _once_each(timed: Iterable[_Cue]) -> Iterator[str]:
    """Automatic captions roll: a line that stays on the screen begins the next cue too."""
    end = last_line = ""
    for times, lines in timed:
        stays = times[1] == end and lines and _spoken(lines[0]) == _spoken(last_line)
        yield _spoken(" ".join(lines[1:] if stays else lines))
        end, last_line = times[2], "".join(lines[-1:])


def _spoken(text: str) -> str:
    if "<" in text or "\\" in text:
        text = _ESCAPED_BLANK.sub(" ", _MARKUP.sub("", text))
    return " ".join(html.unescape(text).split())
