"""The part of a long text that matched a query, for showing a hit."""

from bisect import bisect_left
from collections.abc import Sequence

from w2vcli.searching.folding import as_typed, fold
from w2vcli.searching.query import find_loosely

_CHARACTERS = 240
_LEAD_IN = 40


def excerpt(text: str, query: str, words: Sequence[str]) -> tuple[str, list[tuple[int, int]]]:
    """The stretch of a text that has most of what was looked for, and where that stands in it.

    The whole query counts most, and each of `words` more than all those after it.
    """
    wanted = dict.fromkeys(fold(as_typed(each)).replace(" ", "") for each in [query, *words])
    found = sorted(
        (start, end, rank)
        for rank, word in enumerate(filter(None, wanted))
        for start, end in find_loosely(word, text)
    )

    def worth(first: int) -> float:
        last = bisect_left(found, (found[first][0] + _CHARACTERS - 2 * _LEAD_IN,))
        return sum(0.5**rank for rank in {rank for *_, rank in found[first:last]})

    place = found[max(range(len(found)), key=worth)][0] if found else 0
    start = max(0, min(place - _LEAD_IN, len(text) - _CHARACTERS))
    end, before = start + _CHARACTERS, "…" * (start > 0)
    shift = len(before) - start
    spans = [(a + shift, min(b, end) + shift) for a, b, _ in found if start <= a < end]
    return before + text[start:end] + "…" * (end < len(text)), spans
