"""JSON Lines, and JSON documents of any size, whose records the json module reads one by one."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from w2vcli.errors import W2VError
from w2vcli.files.tables import Untyped
from w2vcli.inputs.decoding import (
    DEEPEST_NESTING,
    LONGEST_RECORD,
    nested_too_deeply,
    record_too_long,
)
from w2vcli.inputs.formats.fields import DEFAULT_FIELD, Request
from w2vcli.inputs.formats.trees import Tree, inside
from w2vcli.inputs.sources import Source

# Numbers stay as they were written. Scrapers leave raw tabs inside strings.
_DECODER = json.JSONDecoder(
    parse_int=Untyped, parse_float=Untyped, parse_constant=lambda _: None, strict=False
)
OBJECTS_IN_LINES = re.compile(r"\s*\{[^\n]*\}[ \t]*\n\s*\{")
_NOT_BLANK = re.compile(r"\S")
_ESCAPED_BYTES = re.compile(r"\\\\|((?:\\u00[89a-f][0-9a-f])+)")
_LONGEST_LITERAL = len(r"\ud83d\ude00")  # Nearer than this to a chunk's end, one may be cut off.


def line_trees(lines: Iterable[str], request: Request) -> Iterator[Tree]:
    """The record on each line that is not blank."""
    advice = "JSON Lines has one object on each line; any other JSON needs --input-format json."
    for number, line in enumerate(lines, 1):
        if not (line := line.lstrip("\ufeff").strip()):
            continue
        try:
            record, end = _decode(line, 0)
            if end < len(line):
                raise json.JSONDecodeError("Extra data", line, end)
        except json.JSONDecodeError as error:
            request.bad_row(number, f"not valid JSON ({error.msg}: column {error.colno}). {advice}")
            continue
        except RecursionError:
            raise nested_too_deeply(request.source, number) from None
        if isinstance(record, list) and record and isinstance(record[0], dict):
            request.bad_row(number, f"not a JSON object. {advice}")
        else:
            yield _tree(record, request.fields)


def document_trees(chunks: Iterator[str], request: Request) -> Iterator[Tree]:
    """The items of the outermost array on the way to all fields, or else each top-level value."""
    document = _Document(chunks, request.source, request.keeps_rows)
    try:
        while document.peek():
            yield from document.trees(request.fields)
    except RecursionError:
        raise nested_too_deeply(request.source, document.line) from None


def unescape_bytes(line: str) -> str:
    """Facebook and Instagram escape each byte of UTF-8 as if it were a character."""

    def decoded(found: re.Match[str]) -> str:
        digits = found[0].replace(r"\u00", "")
        return bytes.fromhex(digits).decode(errors="replace") if found[1] else found[0]

    return _ESCAPED_BYTES.sub(decoded, line)


def _decode(text: str, start: int) -> tuple[Any, int]:
    value, end = _DECODER.raw_decode(text, start)
    if text.count("[", start, end) + text.count("{", start, end) > DEEPEST_NESTING:
        level = [value]
        for _ in range(DEEPEST_NESTING):
            members = (item.values() if isinstance(item, dict) else item for item in level)
            level = [inner for each in members for inner in each if isinstance(inner, dict | list)]
        if level:
            raise RecursionError
    return value, end


def _tree(record: Any, paths: Sequence[str]) -> Tree:
    """Where no field is named, a bare string or a list of strings is the text itself."""
    is_bare = not isinstance(record, dict) and list(paths) == [DEFAULT_FIELD]
    has_objects = isinstance(record, list) and any(isinstance(item, dict) for item in record)
    return record, [""] if is_bare and not has_objects else paths


def _records_in(table: dict[str, Any], paths: Sequence[str]) -> Iterable[Any]:
    """The rows of an object that holds a table by its columns or by its index, or else itself."""
    members = list(table.values())
    kinds = set(map(type, members))
    if not any(inside(key, paths) for key in table):
        has_rows = kinds == {dict} and any(inside(key, paths) for key in members[0])
        return members if has_rows else [table]
    if kinds == {dict}:
        index = {row: None for column in members for row in column}
        if "".join(index).isdecimal() or all(len(column) == len(index) for column in members):
            return ({name: column.get(row) for name, column in table.items()} for row in index)
    if kinds == {list} and len(set(map(len, members))) == 1:
        return (dict(zip(table, row, strict=True)) for row in zip(*members, strict=True))
    return [table]


class _Document:
    """Steps through the arrays and objects around the records, holding little of the text."""

    def __init__(self, chunks: Iterator[str], source: Source, keeps_all: bool) -> None:
        self._chunks, self._source, self._keeps_all = chunks, source, keeps_all
        self._text, self._position, self._first_line = "", 0, 1
        self._values_begun = 0

    @property
    def line(self) -> int:
        return self._first_line + self._text.count("\n", 0, self._position)

    def peek(self) -> str:
        """The next character that is not blank, or "" at the end."""
        while not (found := _NOT_BLANK.search(self._text, self._position)):
            self._position = len(self._text)
            if not self._read_on():
                return ""
        self._position = found.start()
        return found[0]

    def trees(self, paths: Sequence[str]) -> Iterator[Tree]:
        """The records in the value that comes next."""
        self._values_begun += 1
        if self.peek() != "{":
            values = self._items() if self.peek() == "[" else [self._value()]
            yield from (_tree(value, paths) for value in values)
            return
        record: dict[str, Any] = {}
        went_inside = False
        for key in self._members():
            rests = inside(key, paths)
            if len(rests) == len(paths) and all(rests) and self.peek() in "[{":
                went_inside = True
                yield from self.trees(rests)
            elif key == "data" and not rests and record.keys() & {"columns", "schema"}:
                went_inside = True  # These are pandas' orients "split" and "table".
                for row, _ in self.trees(paths):
                    if isinstance(row, list) and isinstance(record.get("columns"), list):
                        row = dict(zip(map(str, record["columns"]), row, strict=False))
                    yield row, paths
            else:
                is_wanted = self._keeps_all or bool(rests) or key == "columns"
                record[key] = self._large_value(paths, is_wanted)
        if not went_inside:
            is_whole_file = self._values_begun == 1 and not self.peek()
            records = _records_in(record, paths) if is_whole_file else [record]
            yield from ((each, paths) for each in records)

    def _large_value(self, paths: Sequence[str], is_wanted: bool) -> Any:
        """A value of any size. An unwanted list keeps only its length and its first item."""
        if self.peek() == "[":
            return [item if is_wanted or not n else None for n, item in enumerate(self._items())]
        if self.peek() == "{":
            return {
                key: self._large_value(paths, is_wanted or bool(inside(key, paths)))
                for key in self._members()
            }
        return self._value()

    def _items(self) -> Iterator[Any]:
        return (self._value() for _ in self._members())

    def _members(self) -> Iterator[str]:
        """Stop before each value of an array or object, with its key, for the caller to read."""
        closing = "]" if self._take("[{") == "[" else "}"
        is_open = self.peek() != closing or not self._take(closing)
        while is_open:
            key = ""
            if closing == "}":
                key = str(self._value())
                self._take(":")
            yield key
            is_open = self._take("," + closing) == ","

    def _take(self, expected: str) -> str:
        if not (character := self.peek()) or character not in expected:
            raise self._invalid(f"Expecting {' or '.join(map(repr, expected))}")
        self._position += 1
        return character

    def _value(self) -> Any:
        self.peek()
        while True:
            try:
                value, end = _decode(self._text, self._position)
                if end < len(self._text) - _LONGEST_LITERAL or not self._read_on():
                    self._position = end
                    return value
            except json.JSONDecodeError as error:
                is_near_end = error.pos > len(self._text) - _LONGEST_LITERAL
                if not ((is_near_end or "Unterminated" in error.msg) and self._read_on()):
                    self._position = error.pos
                    raise self._invalid(error.msg.removesuffix(" at")) from None

    def _read_on(self) -> bool:
        """Double the unread text, so that a long record is parsed only a few times."""
        unread = self._text[self._position :]
        if len(unread) > LONGEST_RECORD:
            raise record_too_long(self._source, self.line)
        more = ""
        for chunk in self._chunks:
            if len(more := more + chunk) > len(unread):
                break
        if more:
            self._first_line, self._text, self._position = self.line, unread + more, 0
        return bool(more)

    def _invalid(self, cause: str) -> W2VError:
        rest = self._text[self._position : self._position + 20]
        return W2VError(
            f"{self._source.name}, line {self.line}: not valid JSON ({cause}: {rest!r})."
        )
