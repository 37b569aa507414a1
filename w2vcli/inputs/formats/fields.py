"""Finding the key, column or element that `--field` names, and the text in its value."""

import functools
import statistics
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from w2vcli.errors import W2VError
from w2vcli.inputs.decoding import unify_line_ends
from w2vcli.inputs.sources import Source
from w2vcli.progress import Note, Report

DEFAULT_FIELD = "text"
Rows = Iterator[list[str]]
"""For each record, the text of each field that was asked for."""

_ABSENT = object()
_RECORDS_TO_FIND_A_FIELD = 10_000
_LONGEST_USUAL_WORD = 12
_MOST_LISTED = 20


class Tree(NamedTuple):
    """A record of objects and lists, as JSON and Parquet have them."""

    value: Any
    paths: Sequence[str]
    """What is left of each field's dotted name from here. An empty one means the value itself."""
    place: str
    """Where it is, for an error: "line 7"."""


@functools.lru_cache(maxsize=1024)
def is_field(name: str, field: str) -> bool:
    """Case, and spaces around a name, make no difference."""
    return name == field or _folded(name) == _folded(field)


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).strip().casefold()


def missing_field(source: Source, kind: str, field: str, found: Iterable[str]) -> W2VError:
    names = [name[:60] for name in dict.fromkeys(found) if name.strip()]
    listed = ", ".join(names[:_MOST_LISTED]) + (", ..." if names[_MOST_LISTED:] else "")
    return W2VError(
        f"{source.name} has no {kind} '{field}'. Name one with --field. Found: {listed or 'none'}."
    )


def tree_rows(trees: Iterable[Tree], fields: Sequence[str], source: Source, report: Report) -> Rows:
    """The text of `fields` in each record. A dotted name goes inside objects, and through lists."""
    unseen, count, lacking = set(fields), 0, 0
    keys: dict[str, None] = {}
    for record, paths, place in trees:
        values = [_look_up(record, path) for path in paths]
        count += 1
        lacking += all(value is _ABSENT for value in values)
        if unseen:
            unseen -= {f for f, value in zip(fields, values, strict=True) if value is not _ABSENT}
            if unseen and len(keys) <= _MOST_LISTED:
                keys.update(dict.fromkeys(_names(record, fields[0].removesuffix(paths[0]))))
            if unseen and count == _RECORDS_TO_FIND_A_FIELD:
                break
        for field, value in zip(fields, values, strict=True):
            if not isinstance(value, str) and (inner := _first_object(value)):
                raise W2VError(
                    f"{source.name}, {place}: '{field}' holds objects, not text. Go inside with "
                    f"--field {field}.KEY. Found: {', '.join(list(inner)[:_MOST_LISTED])}."
                )
        yield [unify_line_ends(_text(value)) for value in values]
    if count and unseen:
        raise missing_field(source, "key", next(f for f in fields if f in unseen), keys)
    if lacking:
        report(Note(f"{source.name}: {lacking:,} records have no '{fields[0]}'."))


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
        if is_field(key, path):
            return value[key]
    outer, _, inner = path.partition(".")
    return _look_up(_look_up(value, outer), inner) if outer and inner else _ABSENT


def _names(value: Any, prefix: str) -> Iterator[str]:
    """The dotted names that lead to something other than an object."""
    if isinstance(value, list) and value:
        yield from _names(value[0], prefix)
    elif isinstance(value, dict):
        for key, inner in value.items():
            yield from _names(inner, f"{prefix}{key}.")
    else:
        yield prefix.removesuffix(".")


def _first_object(value: Any) -> dict[str, Any] | None:
    if isinstance(value, list):
        return next(filter(None, map(_first_object, value)), None)
    return value if isinstance(value, dict) else None


def _text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if not isinstance(value, list):
        return "" if value in (None, _ABSENT, {}) else str(value)
    texts = [text for item in value if (text := _text(item).strip())]
    is_nested = any(isinstance(item, list) for item in value)
    return (" " if not is_nested and _are_words(texts) else "\n").join(texts)


def _are_words(texts: list[str]) -> bool:
    """A list of words is one sentence. In any other list, each item is one."""
    spaced = sum(" " in text for text in texts)
    return spaced < len(texts) / 2 and statistics.median(map(len, texts)) <= _LONGEST_USUAL_WORD
