"""XML, streamed. Entities that a file declares are refused, so none expands or reads a file."""

import functools
import html
import itertools
from collections.abc import Iterator, Sequence
from xml.parsers import expat

from w2vcli.errors import W2VError
from w2vcli.inputs.decoding import (
    DEEPEST_NESTING,
    LONGEST_RECORD,
    nested_too_deeply,
    record_too_long,
)
from w2vcli.inputs.formats.fields import Rows, is_field, missing_field
from w2vcli.inputs.sources import Source

# What a tag inside the field stands for. Any other one parts two words.
_TAGS = {
    **dict.fromkeys(["a", "b", "em", "hi", "i", "span", "strong", "sub", "sup", "u"], ""),
    **dict.fromkeys(["br", "div", "l", "li", "p", "s"], "\n"),
}
_MOST_NAMES = 100


def rows(chunks: Iterator[str], fields: Sequence[str], source: Source) -> Rows:
    """All the text inside the elements named `fields`, with or without their namespace prefix.

    A record ends when it has every field, when one comes again, or with the element around them.
    """
    reader = _FieldReader(fields, source)
    yield from reader.read(chunks)
    for field, is_found in zip(fields, reader.found, strict=True):
        if not is_found:
            raise missing_field(source, "element", field, reader.names)


class XmlReader:
    """Streams a file through the handlers of a subclass, which add to `finished`."""

    def __init__(self, source: Source) -> None:
        self.finished: list[list[str]] = []
        self.depth = 0
        """The number of elements around the one that starts or ends."""
        self._source = source
        self._parts: list[str] | None = None
        self._length = 0
        # The text is decoded already, whatever its declaration says.
        self._parser = parser = expat.ParserCreate("utf-8")
        parser.buffer_text = True
        parser.StartElementHandler = self._on_start
        parser.EndElementHandler = self._on_end
        parser.CharacterDataHandler = self.add_text
        parser.EntityDeclHandler = self._refuse_entity
        # HTML's entities, such as &nbsp;, are taken for those of a DTD, which is never read.
        parser.UseForeignDTD(True)
        parser.SkippedEntityHandler = lambda name, _: self.add_text(html.unescape(f"&{name};"))

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        raise NotImplementedError

    def end(self, tag: str) -> None:
        raise NotImplementedError

    def read(self, chunks: Iterator[str]) -> Rows:
        parser, fed = self._parser, 0
        try:
            for chunk in itertools.chain([next(chunks).lstrip()], chunks):
                data = chunk.encode(errors="replace")
                parser.Parse(data)
                fed += len(data)
                # The parser holds back an unfinished tag or comment. On Windows its index has
                # only 32 bits.
                if (fed - parser.CurrentByteIndex) % (1 << 32) > 4 * LONGEST_RECORD:
                    raise record_too_long(self._source, parser.CurrentLineNumber)
                finished, self.finished = self.finished, []
                yield from finished
            parser.Parse(b"", True)
        except expat.ExpatError as error:
            raise W2VError(
                f"{self._source.name}, line {error.lineno}: not well-formed XML "
                f"({expat.ErrorString(error.code)}). Mend it, or read all the text between its "
                "tags with --input-format html."
            ) from None
        yield from self.finished

    def begin_text(self) -> None:
        self._parts, self._length = [], 0

    def add_text(self, text: str) -> None:
        if self._parts is not None:
            self._parts.append(text)
            self._length += len(text)
            if self._length > LONGEST_RECORD:
                raise record_too_long(self._source, self._parser.CurrentLineNumber)

    def take_text(self) -> str:
        """The text since `begin_text`."""
        text, self._parts = "".join(self._parts or ()).strip(), None
        return text

    def _on_start(self, tag: str, attributes: dict[str, str]) -> None:
        if self.depth == DEEPEST_NESTING:
            raise nested_too_deeply(self._source, self._parser.CurrentLineNumber)
        self.start(tag, attributes)
        self.depth += 1

    def _on_end(self, tag: str) -> None:
        self.depth -= 1
        self.end(tag)

    def _refuse_entity(self, name: str, *_details: object) -> None:
        raise W2VError(
            f"{self._source.name}, line {self._parser.CurrentLineNumber}: it declares the entity "
            f"'{name}', which is not expanded, for safety. Write its text in its place."
        )


class _FieldReader(XmlReader):
    def __init__(self, fields: Sequence[str], source: Source) -> None:
        super().__init__(source)
        self.found = [False] * len(fields)
        self.names: dict[str, None] = {}
        self._columns_of = functools.lru_cache(
            lambda tag: [
                column
                for column, field in enumerate(fields)
                if is_field(tag, field) or is_field(_local(tag), field)
            ]
        )
        self._row: dict[int, str] = {}
        self._row_depth = 0
        self._field_depth: int | None = None

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if self._field_depth is not None:
            self.add_text(_TAGS.get(_local(tag), " "))
        elif columns := self._columns_of(tag):
            if columns[0] in self._row:
                self._end_row()
            self._row_depth = min(self._row_depth, self.depth) if self._row else self.depth
            self._field_depth = self.depth
            self.begin_text()
        elif len(self.names) < _MOST_NAMES:
            self.names[_local(tag)] = None

    def end(self, tag: str) -> None:
        if self.depth == self._field_depth:
            self._field_depth, text = None, self.take_text()
            for column in self._columns_of(tag):
                self._row[column], self.found[column] = text, True
        elif tag != "br":
            self.add_text(_TAGS.get(_local(tag), " "))
        if len(self._row) == len(self.found) or (self._row and self.depth < self._row_depth):
            self._end_row()

    def _end_row(self) -> None:
        self.finished.append([self._row.get(column, "") for column in range(len(self.found))])
        self._row = {}


def _local(tag: str) -> str:
    return tag.rpartition(":")[2]
