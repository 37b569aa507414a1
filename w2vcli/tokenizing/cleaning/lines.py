"""Mending only the lines that need it. Most need nothing, and a pattern reads every letter."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from w2vcli.tokenizing.scripts import SHORT_TEXT

if TYPE_CHECKING:
    from w2vcli.tokenizing.letters import Letters, Places


def mend_lines_at(text: str, places: Iterable[int], mend: Callable[[str], str]) -> str:
    """Mend each line that holds one of these rising places."""
    parts, done = [], 0
    for at in places:
        if at < done:
            continue
        start = text.rfind("\n", done, at) + 1 or done
        end = text.find("\n", at) + 1 or len(text)
        parts += [text[done:start], mend(text[start:end])]
        done = end
    return "".join([*parts, text[done:]])


def mend_lines(
    text: str, suspects: Callable[["Letters"], "Places"], mend: Callable[[str], str]
) -> str:
    """The same as `mend(text)`, if `suspects` finds a place in each line that it would change."""
    if len(text) <= SHORT_TEXT:
        return mend(text)
    from w2vcli.tokenizing.letters import as_letters  # A query does without numpy.

    return mend_lines_at(text, suspects(as_letters(text)).tolist(), mend)
