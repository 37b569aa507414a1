"""JSON Lines, with one record a line, and JSON documents of any size, which are streamed."""

import io
import itertools
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from w2vcli.errors import W2VError
from w2vcli.inputs.decoding import (
    DEEPEST_NESTING,
    LONGEST_RECORD,
    nested_too_deeply,
    record_too_long,
)
from w2vcli.inputs.formats.fields import DEFAULT_FIELD, Tree, is_field
from w2vcli.inputs.sources import Source

# Numbers stay as they were written. Scrapers leave raw tabs inside strings.
_DECODER = json.JSONDecoder(
    parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False
)
_OBJECTS_IN_LINES = re.compile(r"\s*\{[^\n]*\}[ \t]*\n\s*\{")
# Half of an emoji, which is left where a post was shortened. The parser would refuse or garble it.
_SURROGATES = re.compile(
    r"(\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2})|\\ud[89a-f][0-9a-f]{2}", re.IGNORECASE
)
# Python and pandas write these for missing values, though JSON has no such words.
_NOT_A_NUMBER = re.compile(r'"(?<!\\"): ?(?:NaN|-?Infinity)\b')
_OPENS = ("start_map", "start_array")
_CLOSES = ("end_map", "end_array")

_Event = tuple[str, Any]


def is_json_lines(head: str) -> bool:
    return bool(_OBJECTS_IN_LINES.match(head))


def line_trees(lines: Iterable[str], fields: Sequence[str], source: Source) -> Iterator[Tree]:
    """The record on each line that is not blank."""
    for number, line in enumerate(lines, 1):
        if not (line := line.lstrip("\ufeff").strip()):
            continue
        try:
            record = _DECODER.decode(line)
        except json.JSONDecodeError as error:
            cause = f"not valid JSON ({error.msg}: column {error.colno})"
            raise _not_json_lines(source, number, cause) from None
        except RecursionError:
            raise nested_too_deeply(source, number) from None
        if line.count("[") + line.count("{") > DEEPEST_NESTING and _is_too_deep(record):
            raise nested_too_deeply(source, number)
        if isinstance(record, list) and record and isinstance(record[0], dict):
            raise _not_json_lines(source, number, "not a JSON object")
        yield _tree(record, fields, number)


def _not_json_lines(source: Source, line: int, cause: str) -> W2VError:
    return W2VError(
        f"{source.name}, line {line}: {cause}. JSON Lines has one whole object on each line. "
        "For any other JSON, add --input-format json."
    )


def _is_too_deep(record: Any) -> bool:
    level = [record]
    for _ in range(DEEPEST_NESTING):
        containers = (item.values() if isinstance(item, dict) else item for item in level)
        level = [inner for each in containers for inner in each if isinstance(inner, dict | list)]
    return bool(level)


def _tree(record: Any, paths: Sequence[str], line: int) -> Tree:
    """Where no field is named, a bare string or a list of strings is the text itself."""
    is_bare = not isinstance(record, dict) and list(paths) == [DEFAULT_FIELD]
    has_objects = isinstance(record, list) and any(isinstance(item, dict) for item in record)
    return Tree(record, [""] if is_bare and not has_objects else paths, f"line {line}")


def document_trees(chunks: Iterable[str], fields: Sequence[str], source: Source) -> Iterator[Tree]:
    """The items of the outermost array on the way to all `fields`, or else each top-level value."""
    stream = _Stream(chunks, source)
    for event in stream.events:
        yield from stream.trees(event, fields)


class _Stream:
    """Builds one record at a time from the parser's events."""

    def __init__(self, chunks: Iterable[str], source: Source) -> None:
        self._source = source
        self._line = 1
        self._record_length = 0
        self.events = self._parse(chunks)

    def trees(self, first: _Event, paths: Sequence[str]) -> Iterator[Tree]:
        """The records in the value that begins with the event `first`."""
        if first[0] == "start_array":
            while (event := next(self.events))[0] != "end_array":
                yield self._finished(self._build(event), paths)
            return
        if first[0] != "start_map":
            yield self._finished(first[1], paths)
            return
        record, went_inside = {}, False
        while (event := next(self.events))[0] != "end_map":
            key, event = event[1], next(self.events)
            steps = [path.partition(".") for path in paths]
            if event[0] in _OPENS and all(rest and is_field(key, step) for step, _, rest in steps):
                went_inside = True
                yield from self.trees(event, [rest for _, _, rest in steps])
            else:
                is_wanted = any(is_field(key, step) for step, _, _ in steps) or key in paths
                record[key] = self._build(event, is_wanted)
        if not went_inside:
            yield self._finished(record, paths)

    def _finished(self, record: Any, paths: Sequence[str]) -> Tree:
        self._record_length = 0
        return _tree(record, paths, self._line)

    def _build(self, first: _Event, is_wanted: bool = True) -> Any:
        """A whole value. Of an unwanted one only the start is kept, for listing its keys."""
        if first[0] not in _OPENS:
            return first[1]
        from ijson import ObjectBuilder

        builder, depth, count = ObjectBuilder(), 0, 0
        event = first
        while True:
            if is_wanted or (count := count + 1) < 100:
                builder.event(*event)
            else:
                self._record_length = 0
            depth += (event[0] in _OPENS) - (event[0] in _CLOSES)
            if depth > DEEPEST_NESTING:
                raise nested_too_deeply(self._source, self._line)
            if not depth:
                return builder.value
            event = next(self.events)

    def _mended(self, chunks: Iterable[str]) -> Iterator[str]:
        """The text without what Python's own parser allows and ijson does not."""
        held = ""
        for chunk in itertools.chain(chunks, [None]):
            text = held + (chunk or "")
            # What follows the last comma may be half of a pattern, so it waits for the rest.
            end = len(text) if chunk is None else max(text.rfind(","), text.rfind("\n")) + 1
            text, held = _NOT_A_NUMBER.sub('": null', text[:end]), text[end:]
            yield _SURROGATES.sub(lambda found: found[1] or " ", text) if "\\u" in text else text
            if len(held) > LONGEST_RECORD:
                raise record_too_long(self._source, self._line)

    def _parse(self, chunks: Iterable[str]) -> Iterator[_Event]:
        import ijson

        events, is_empty = ijson.sendable_list(), True
        parser = ijson.basic_parse_coro(events, multiple_values=True)
        try:
            for chunk in self._mended(chunks):
                is_empty = is_empty and not chunk.strip()
                # The parser does not say where an error is, so it gets a line at a time.
                for line in io.StringIO(chunk, newline="\n"):
                    if self._record_length > LONGEST_RECORD:
                        raise record_too_long(self._source, self._line)
                    self._record_length += len(line)
                    parser.send(line.encode(errors="replace"))
                    yield from events
                    events.clear()
                    self._line += line.endswith("\n")
            if not is_empty:
                parser.close()
                yield from events
        except (ijson.JSONError, ValueError, ArithmeticError) as error:
            message = error.args[0] if isinstance(error, ijson.JSONError) else "a bad number"
            text = message.decode(errors="replace") if isinstance(message, bytes) else str(message)
            raise W2VError(
                f"{self._source.name}, line {self._line}: not valid JSON "
                f"({' '.join(text.split())[:160].removesuffix(' (right here) ------^')})."
            ) from None
