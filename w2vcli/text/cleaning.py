"""`--drop`: removing what a pattern matches from a record."""

from collections.abc import Callable
from functools import partial

import regex

from w2vcli.errors import UsageError


def dropper(pattern: str | None) -> Callable[[str], str]:
    """A space takes the place of each match, so that the words around it do not fuse."""
    if not pattern:
        return str
    try:
        return partial(regex.compile(pattern).sub, lambda found: " " if found[0] else "")
    except regex.error as error:
        raise UsageError(f"--drop '{pattern}' is not a regular expression: {error}.") from None
