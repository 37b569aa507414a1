"""JSON Lines: one object a line."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from w2vcli.errors import W2VError
from w2vcli.progress import Note, Report
from w2vcli.text.documents.fields import is_field, missing_field
from w2vcli.text.sources import Source

_RECORDS_TO_FIND_THE_FIELD = 10_000
_ABSENT = object()
# Numbers stay as they were written. Scrapers leave raw tabs inside strings.
_DECODER = json.JSONDecoder(
    parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False
)


def records(lines: Iterable[str], field: str, source: Source, report: Report) -> Iterator[str]:
    """The value of `field` in each object. A dotted name such as `post.body` goes inside."""
    found, lacking = False, 0
    keys: dict[str, None] = {}
    for number, line in enumerate(lines, 1):
        if not (line := line.lstrip("\ufeff").strip()):
            continue
        record = _parse(line, source, number)
        value = _look_up(record, field)
        if value is _ABSENT:
            lacking += 1
            if not found:
                keys.update(dict.fromkeys(record))
                if lacking == _RECORDS_TO_FIND_THE_FIELD:
                    break
            continue
        found = True
        for text in value if isinstance(value, list) else [value]:
            if isinstance(text, dict | list):
                raise W2VError(
                    f"{source.name}, line {number}: '{field}' holds objects or lists, not text. "
                    f"To go inside an object, use --field {field}.KEY."
                )
            if text and isinstance(text, str):
                yield text.replace("\r\n", "\n").replace("\r", "\n")
    if lacking and not found:
        raise missing_field(source, "key", field, keys)
    if lacking:
        report(Note(f"{source.name}: left out {lacking:,} records that have no '{field}'."))


def _parse(line: str, source: Source, number: int) -> dict[str, Any]:
    try:
        record = _DECODER.decode(line)
    except json.JSONDecodeError as error:
        cause = f"not valid JSON ({error.msg}: column {error.colno})"
    except RecursionError:
        cause = "nested too deeply"
    else:
        if isinstance(record, dict):
            return record
        cause = "not a JSON object"
    raise W2VError(
        f"{source.name}, line {number}: {cause}. "
        "JSON Lines has one whole object on each line; jq -c '.[]' makes that of an array."
    )


def _look_up(record: Any, field: str) -> Any:
    if not isinstance(record, dict):
        return _ABSENT
    if field in record:
        return record[field]
    for key in record:
        if is_field(key, field):
            return record[key]
    outer, _, inner = field.partition(".")
    return _look_up(_look_up(record, outer), inner) if inner else _ABSENT
