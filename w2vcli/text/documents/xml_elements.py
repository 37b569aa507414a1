"""XML, streamed. Entities that a file declares are refused, so none expands or reads a file."""

import functools
import html
import itertools
from collections.abc import Iterator
from xml.parsers import expat

from w2vcli.errors import W2VError
from w2vcli.text.decoding import LONGEST_RECORD, record_too_long
from w2vcli.text.documents.fields import is_field, missing_field
from w2vcli.text.sources import Source

# What a tag inside the field stands for. Any other one parts two words.
_TAGS = {
    **dict.fromkeys(["a", "b", "em", "hi", "i", "span", "strong", "sub", "sup", "u"], ""),
    **dict.fromkeys(["br", "div", "l", "li", "p", "s"], "\n"),
}
_MOST_NAMES = 100


def records(chunks: Iterator[str], field: str, source: Source) -> Iterator[str]:
    """All the text inside each element named `field`, with or without its namespace prefix."""
    collector = _Collector(field, source)
    parser = collector.parser
    fed = 0
    try:
        for chunk in itertools.chain([next(chunks).lstrip()], chunks):
            data = chunk.encode(errors="replace")
            parser.Parse(data)
            fed += len(data)
            # The parser holds back an unfinished tag or comment.
            if fed - parser.CurrentByteIndex > 4 * LONGEST_RECORD:
                raise record_too_long(source, parser.CurrentLineNumber)
            yield from collector.take()
        parser.Parse(b"", True)
    except expat.ExpatError as error:
        raise W2VError(
            f"{source.name}, line {error.lineno}: not well-formed XML "
            f"({expat.ErrorString(error.code)}). Mend it, or use --input-format text."
        ) from None
    yield from collector.take()
    if not collector.found:
        raise missing_field(source, "element", field, collector.names)


class _Collector:
    def __init__(self, field: str, source: Source) -> None:
        self.found = False
        self.names: dict[str, None] = {}
        self._source = source
        self._is_field = functools.lru_cache(
            lambda tag: is_field(tag, field) or is_field(_local(tag), field)
        )
        self._finished: list[str] = []
        self._parts: list[str] = []
        self._length = self._depth = 0
        # The text is decoded already, whatever its declaration says.
        self.parser = expat.ParserCreate("utf-8")
        self.parser.buffer_text = True
        self.parser.StartElementHandler = self._start
        self.parser.EndElementHandler = self._end
        self.parser.CharacterDataHandler = self._add
        self.parser.EntityDeclHandler = self._refuse_entity
        # Entities of an outside DTD, which is never read, such as &nbsp;
        self.parser.SkippedEntityHandler = lambda name, _: self._add(html.unescape(f"&{name};"))

    def take(self) -> list[str]:
        finished, self._finished = self._finished, []
        return finished

    def _start(self, tag: str, _attributes: object) -> None:
        if self._depth:
            self._add(_TAGS.get(_local(tag), " "))
            self._depth += 1
        elif self._is_field(tag):
            self.found, self._depth = True, 1
        elif len(self.names) < _MOST_NAMES:
            self.names[_local(tag)] = None

    def _end(self, tag: str) -> None:
        if self._depth == 1:
            self._finished.append("".join(self._parts).strip())
            self._parts, self._length = [], 0
        elif tag != "br":
            self._add(_TAGS.get(_local(tag), " "))
        self._depth = max(self._depth - 1, 0)

    def _add(self, text: str) -> None:
        if self._depth:
            self._parts.append(text)
            self._length += len(text)
            if self._length > LONGEST_RECORD:
                raise record_too_long(self._source, self.parser.CurrentLineNumber)

    def _refuse_entity(self, name: str, *_details: object) -> None:
        raise W2VError(
            f"{self._source.name}, line {self.parser.CurrentLineNumber}: it declares the entity "
            f"'{name}', which is not expanded, for safety. Write its text in its place."
        )


def _local(tag: str) -> str:
    return tag.rpartition(":")[2]
