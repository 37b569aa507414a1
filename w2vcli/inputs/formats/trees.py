"""The text in records of objects and lists, as JSON, Parquet and Arrow have them."""

import statistics
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from w2vcli.errors import W2VError
from w2vcli.files.tables import Untyped
from w2vcli.inputs.decoding import unify_line_ends
from w2vcli.inputs.formats.fields import MOST_LISTED, FieldTexts, Request, is_field

Tree = tuple[Any, Sequence[str]]
"""A record, and what is left of each field's dotted name there. "" means the record itself."""

_ABSENT = object()
_RECORDS_TO_FIND_A_FIELD = 10_000
_LONGEST_USUAL_WORD = 12


def rows(trees: Iterable[Tree], request: Request) -> FieldTexts:
    """The text of the fields in each record. A dotted name goes into objects, and through lists."""
    fields = request.fields
    unseen, count, lacking = set(fields), 0, 0
    keys: dict[str, None] = {}
    for count, (record, paths) in enumerate(trees, 1):
        values = [_look_up(record, path) for path in paths]
        lacking += values.count(_ABSENT) == len(values)
        if unseen:
            unseen -= {f for f, value in zip(fields, values, strict=True) if value is not _ABSENT}
            if unseen and len(keys) <= MOST_LISTED:
                keys |= {name: None for name, _ in leaves(record, fields[0].removesuffix(paths[0]))}
            if count == _RECORDS_TO_FIND_A_FIELD:
                request.lacks(unseen, "key", keys)
                unseen.clear()
        try:
            texts = len(request.text_fields)
            row = [*map(_text, values[:texts], fields), *map(_cell, values[texts:], fields[texts:])]
            row = list(map(unify_line_ends, row))
        except ValueError as error:
            raise W2VError(f"{request.source.name}, record {count}: {error}.") from None
        if request.keeps_rows:
            request.whole_row = list(record.items()) if isinstance(record, dict) else []
        yield row
    if count:
        request.lacks(unseen, "key", keys)
    if lacking:
        request.note(f"{lacking:,} records have no '{fields[0]}'.")


def inside(key: str, paths: Iterable[str]) -> list[str]:
    """What is left of the dotted names that lead to `key` or through it."""
    steps = ((path, *path.partition(".")) for path in paths)
    return [
        "" if is_field(key, path) else rest
        for path, first, _, rest in steps
        if is_field(key, path) or is_field(key, first)
    ]


def leaves(value: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """The plain values by their dotted names. The first item of a list stands for all."""
    if isinstance(value, list) and value:
        yield from leaves(value[0], prefix)
    elif isinstance(value, dict):
        for key, inner in value.items():
            is_row_number = prefix and str(key).isdecimal()
            yield from leaves(inner, prefix if is_row_number else f"{prefix}{key}.")
    else:
        yield prefix.removesuffix("."), value


def _look_up(value: Any, path: str) -> Any:
    if not path:
        return value
    if isinstance(value, list):
        found = [each for item in value if (each := _look_up(item, path)) is not _ABSENT]
        return found if found or not value else _ABSENT
    if not isinstance(value, dict):
        return _ABSENT
    if path in value:
        return value[path]
    for key in value:
        if is_field(str(key), path):
            return value[key]
    outer, _, inner = path.partition(".")
    return _look_up(_look_up(value, outer), inner) if outer and inner else _ABSENT


def _text(value: Any, field: str) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, bytes):  # Older Parquet writers do not mark their columns as text.
        return value.decode()
    if value and isinstance(value, dict):
        raise ValueError(
            f"'{field}' holds objects, not text. Go inside with --field {field}.KEY. "
            f"Found: {', '.join(map(str, list(value)[:MOST_LISTED]))}"
        )
    if not isinstance(value, list):
        return "" if value in (None, _ABSENT, {}) or value != value else str(value)
    kinds = set(map(type, value))
    # Telegram parts a message into plain strings and formatted ones: ["a ", {"text": "b"}].
    if dict in kinds and (kinds & {str, Untyped} or field.lower().endswith("text")):
        parts = (part.get("text", part) if isinstance(part, dict) else part for part in value)
        return "".join(_text(part, field) for part in parts)
    return list_text([_text(item, field) for item in value], is_nested=list in kinds)


def _cell(value: Any, field: str) -> str:
    items = value if isinstance(value, list) else [value]
    return "\n".join(filter(None, (_text(item, field) for item in items)))


def list_text(items: list[str], is_nested: bool = False) -> str:
    """A list of words is one sentence. In any other list, each item is one."""
    texts = list(filter(None, map(str.strip, items)))
    spaced = sum(" " in text for text in texts)
    are_words = (
        spaced < len(texts) / 2 and statistics.median(map(len, texts)) <= _LONGEST_USUAL_WORD
    )
    return (" " if are_words and not is_nested else "\n").join(texts)
