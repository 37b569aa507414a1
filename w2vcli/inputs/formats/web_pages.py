"""HTML: the text that a browser shows, with each paragraph, heading or cell as a record."""

import re
from collections.abc import Iterable, Iterator
from html.parser import HTMLParser

from w2vcli.errors import W2VError
from w2vcli.inputs.decoding import LONGEST_RECORD, record_too_long
from w2vcli.inputs.sources import Source

_INLINE = {
    *("a", "abbr", "b", "big", "cite", "code", "del", "em", "font", "i", "ins", "mark", "q", "s"),
    *("small", "span", "strike", "strong", "sub", "sup", "tt", "u", "wbr"),
    "bdi",
    "bdo",
    "data",
    "dfn",
    "kbd",
    "label",
    "nobr",
    "ruby",
    "samp",
    "time",
    "var",
}
_UNSEEN = {"script", "style", "template", "noscript", "title", "svg", "select", "rt", "rp"}
_EMPTY = {
    "area",
    "base",
    "br",
    "col",
    "embed",
    "hr",
    "img",
    "input",
    "link",
    "meta",
    "source",
    "wbr",
}
# These may go without an end tag, so there is no telling where a hidden one ends.
_OPEN_ENDED = {"p", "li", "dd", "dt", "td", "th", "tr", "option", "html", "body"}
_HIDDEN_STYLE = re.compile(r"display\s*:\s*none")
_LONGEST_CUT_OFF_TAG = 2000


def records(chunks: Iterable[str], source: Source) -> Iterator[str]:
    page = _Page()
    for chunk in chunks:
        page.feed(chunk)
        # The parser holds back an unfinished tag, comment or script.
        if max(len(page.rawdata), page.length) > LONGEST_RECORD:
            raise record_too_long(source, page.getpos()[0])
        yield from page.take()
    if not (page.rawdata.startswith("<") or page.cdata_elem):
        page.close()
    elif len(page.rawdata) > _LONGEST_CUT_OFF_TAG:
        raise W2VError(
            f"{source.name}, line {page.getpos()[0]}: a tag, comment or script begins here and "
            "never ends. Mend it, or use --input-format text."
        )
    page.end_record()
    yield from page.take()


class _Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.length = 0
        self._finished: list[str] = []
        self._parts: list[str] = []
        self._unseen_tag, self._unseen_depth = "", 0
        self._keeps_lines = self._after_inline = False

    def take(self) -> list[str]:
        finished, self._finished = self._finished, []
        return finished

    def end_record(self) -> None:
        lines = (" ".join(line.split()) for line in "".join(self._parts).split("\n"))
        if record := "\n".join(filter(None, lines)):
            self._finished.append(record)
        self._parts, self.length = [], 0

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if self._unseen_depth:
            self._unseen_depth += tag == self._unseen_tag
        elif tag in _UNSEEN or (tag not in _EMPTY | _OPEN_ENDED and _is_hidden(dict(attrs))):
            self._unseen_tag, self._unseen_depth = tag, 1
        elif tag in ("br", "img"):
            self._parts.append("\n" if tag == "br" else " ")
        elif tag not in _INLINE:
            self.end_record()
            self._keeps_lines |= tag == "pre"
        elif tag == "sup" or (tag == "a" and self._after_inline):
            self._parts.append(" ")  # a footnote mark, or a row of links

    def handle_endtag(self, tag: str) -> None:
        if self._unseen_depth:
            # Pages leave out the end of an annotation, which its <ruby> then ends.
            ends_annotation = tag == "ruby" and self._unseen_tag in ("rt", "rp")
            self._unseen_depth -= self._unseen_depth if ends_annotation else tag == self._unseen_tag
        elif tag in _INLINE:
            self._after_inline = True
        elif tag not in _EMPTY:
            self.end_record()
            self._keeps_lines &= tag != "pre"

    def handle_data(self, data: str) -> None:
        if not self._unseen_depth:
            self._parts.append(data if self._keeps_lines else data.replace("\n", " "))
            self.length += len(data)
            self._after_inline = False

    def parse_marked_section(self, i: int, report: bool = True) -> int:
        # Browsers take <![...> for a comment. Before Python 3.13, an unknown one is an exception.
        end = self.rawdata.find(">", i)
        return end + 1 if end >= 0 else -1


def _is_hidden(attributes: dict[str, str | None]) -> bool:
    return "hidden" in attributes or bool(_HIDDEN_STYLE.search(attributes.get("style") or ""))
