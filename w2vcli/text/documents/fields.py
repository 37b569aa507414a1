"""Finding the key, column or element that `--field` names."""

from collections.abc import Iterable

from w2vcli.errors import W2VError
from w2vcli.text.normalize import normalize_word
from w2vcli.text.sources import Source

DEFAULT_FIELD = "text"
_MOST_LISTED = 20


def is_field(name: str, field: str) -> bool:
    """Case, and spaces around a name, make no difference."""
    return name == field or normalize_word(name) == normalize_word(field)


def missing_field(source: Source, kind: str, field: str, found: Iterable[str]) -> W2VError:
    names = [name[:40] for name in dict.fromkeys(found) if name.strip()]
    listed = ", ".join(names[:_MOST_LISTED]) + (", ..." if names[_MOST_LISTED:] else "")
    return W2VError(
        f"{source.name} has no {kind} '{field}'. Name one with --field. Found: {listed or 'none'}."
    )
