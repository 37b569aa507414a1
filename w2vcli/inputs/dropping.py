"""`--drop`: removing the matches of the user's patterns from a record."""

from collections.abc import Callable, Sequence

import regex

from w2vcli.errors import UsageError


def dropper(patterns: Sequence[str], gap: str = "") -> Callable[[str], str]:
    """A space takes the place of each match, so that the words around it do not fuse.

    With `gap`, that token marks the place too.
    """
    compiled = [_compile(pattern) for pattern in patterns if pattern]
    blank = f" {gap} " if gap else " "

    def drop(record: str) -> str:
        for pattern in compiled:
            record = pattern.sub(lambda found: blank if found[0] else "", record)
        return record

    return drop


def _compile(pattern: str) -> "regex.Pattern[str]":
    try:
        return regex.compile(pattern)
    except (regex.error, ValueError, RecursionError) as error:  # Clashing flags give a ValueError.
        raise UsageError(f"--drop '{pattern}' is not a regular expression: {error}.") from None
