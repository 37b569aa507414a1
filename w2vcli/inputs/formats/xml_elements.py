"""XML, streamed. Entities that a file declares are refused, so none expands or reads a file."""

import functools
import html
import itertools
from collections import defaultdict
from collections.abc import Callable, Iterator
from xml.parsers import expat

from w2vcli.errors import W2VError
from w2vcli.inputs.decoding import (
    DEEPEST_NESTING,
    LONGEST_RECORD,
    nested_too_deeply,
    record_too_long,
)
from w2vcli.inputs.formats.fields import FieldTexts, Request, is_field
from w2vcli.inputs.sources import Source
from w2vcli.quoting import shell_words

# What a tag inside the field stands for. Any other one parts two words.
_TAGS = {
    **dict.fromkeys(["a", "b", "em", "hi", "i", "span", "strong", "sub", "sup", "u"], ""),
    **dict.fromkeys(["br", "div", "l", "li", "p", "s"], "\n"),
}
Element = tuple[int, str, str, str | None]
"""Its depth from 1, its parent's name, its own, and its text if that is wanted."""


def rows(chunks: Iterator[str], request: Request) -> FieldTexts:
    """All the text inside the elements that the fields name, with or without a namespace prefix.

    A record ends when one of its fields comes again, or with the element around them.
    An element like that one, but without any field, is an empty record.
    """
    fields, unseen = request.fields, set(request.fields)
    named_by = functools.lru_cache(
        lambda tag: {f for f in fields if is_field(tag, f) or is_field(_local(tag), f)}
    )
    row: dict[str, str] = {}
    parent = 0, ""
    ended: dict[tuple[int, str], int] = defaultdict(int)  # by depth and name
    reader = XmlReader(request.source, lambda tag, _: named_by(tag))
    for depth, around, tag, text in reader.read(chunks):
        if row and (depth <= parent[0] if text is None else not named_by(tag).isdisjoint(row)):
            yield [row.pop(field, "") for field in fields]
        if text is None:
            ended[depth, tag] += 1
            continue
        if not row or depth <= parent[0]:
            parent = depth - 1, around
        if not row and ended[parent] > 0:
            yield from ([""] * len(fields) for _ in range(ended[parent]))
        ended[parent] = -1  # Its own end is not that of an empty record.
        for field in named_by(tag):
            row[field] = text
            unseen.discard(field)
    request.lacks(unseen, "element", [_local(name) for depth, name in sorted(ended) if depth])
    if row:
        yield [row.get(field, "") for field in fields]
    yield from ([""] * len(fields) for _ in range(ended[parent]))


class XmlReader:
    """Gives each element as it ends, apart from those inside one whose text `is_wanted`."""

    def __init__(self, source: Source, is_wanted: Callable[[str, dict[str, str]], object]) -> None:
        self._source, self._is_wanted = source, is_wanted
        self._ended: list[Element] = []
        self._path = [""]
        self._parts: list[str] = []
        self._wanted_depth = self._length = 0
        # The text is decoded already, whatever its declaration says.
        self._parser = parser = expat.ParserCreate("utf-8")
        parser.buffer_text = True
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.EntityDeclHandler = self._refuse_entity
        # HTML's entities, such as &nbsp;, are taken for those of a DTD, which is never read.
        parser.UseForeignDTD(True)
        parser.SkippedEntityHandler = lambda name, _: self._add_text(html.unescape(f"&{name};"))

    def read(self, chunks: Iterator[str]) -> Iterator[Element]:
        parser, fed = self._parser, 0
        try:
            for chunk in itertools.chain([next(chunks).lstrip()], chunks):
                data = chunk.encode(errors="replace")
                parser.Parse(data)
                fed += len(data)
                # The parser holds back an unfinished tag or comment. On Windows its index has
                # only 32 bits.
                held_back = (fed - parser.CurrentByteIndex) % (1 << 32)
                if held_back > 4 * LONGEST_RECORD or self._length > LONGEST_RECORD:
                    raise record_too_long(self._source, parser.CurrentLineNumber)
                yield from self._ended
                self._ended.clear()
            parser.Parse(b"", True)
        except expat.ExpatError as error:
            raise W2VError(
                f"{self._source.name}, line {error.lineno}: not well-formed XML "
                f"({expat.ErrorString(error.code)}). Mend it, or read all the text between its "
                f"tags with --input-format text {shell_words(['--drop', '<[^>]*>'])}"
            ) from None
        yield from self._ended

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if len(self._path) > DEEPEST_NESTING:
            raise nested_too_deeply(self._source, self._parser.CurrentLineNumber)
        if self._wanted_depth:
            self._add_text(_TAGS.get(_local(tag), " "))
        elif self._is_wanted(tag, attributes):
            self._wanted_depth = len(self._path)
            self._parser.CharacterDataHandler = self._add_text
        self._path.append(tag)

    def _end(self, tag: str) -> None:
        self._path.pop()
        depth = len(self._path)
        if not self._wanted_depth:
            self._ended.append((depth, self._path[-1], tag, None))
        elif depth == self._wanted_depth:
            self._ended.append((depth, self._path[-1], tag, "".join(self._parts).strip()))
            self._parts, self._wanted_depth, self._length = [], 0, 0
            self._parser.CharacterDataHandler = None
        elif tag != "br":
            self._add_text(_TAGS.get(_local(tag), " "))

    def _add_text(self, text: str) -> None:
        if self._wanted_depth:
            self._parts.append(text)
            self._length += len(text)

    def _refuse_entity(self, name: str, *_details: object) -> None:
        raise W2VError(
            f"{self._source.name}, line {self._parser.CurrentLineNumber}: it declares the entity "
            f"'{name}', which is not expanded, for safety. Write its text in its place."
        )


def _local(tag: str) -> str:
    return tag.rpartition(":")[2]
