"""JSON Lines: one object a line."""

import json
from collections.abc import Iterable, Iterator, Sequence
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


def rows(
    lines: Iterable[str], fields: Sequence[str], source: Source, report: Report
) -> Iterator[list[str]]:
    """The values of `fields` in each object. A dotted name such as `post.body` goes inside."""
    unseen, lacking, count = list(fields), 0, 0
    keys: dict[str, None] = {}
    for number, line in enumerate(lines, 1):
        if not (line := line.lstrip("\ufeff").strip()):
            continue
        record = _parse(line, source, number)
        values = [_look_up(record, field) for field in fields]
        count += 1
        lacking += all(value is _ABSENT for value in values)
        if unseen:
            unseen = [field for field in unseen if _look_up(record, field) is _ABSENT]
            keys.update(dict.fromkeys(record))
            if unseen and count == _RECORDS_TO_FIND_THE_FIELD:
                break
        yield [
            _text(value, field, source, number) for value, field in zip(values, fields, strict=True)
        ]
    if count and unseen:
        raise missing_field(source, "key", unseen[0], keys)
    if lacking:
        report(Note(f"{source.name}: {lacking:,} records have no '{fields[0]}'."))


def _text(value: Any, field: str, source: Source, number: int) -> str:
    texts = value if isinstance(value, list) else [value]
    if any(isinstance(text, dict | list) for text in texts):
        raise W2VError(
            f"{source.name}, line {number}: '{field}' holds objects or lists, not text. "
            f"To go inside an object, use --field {field}.KEY."
        )
    text = "\n".join(text for text in texts if text and isinstance(text, str))
    return text.replace("\r\n", "\n").replace("\r", "\n")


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
