"""A query: its words, and how closely a text holds it."""

import re
import string
from collections.abc import Iterator
from enum import IntEnum
from functools import cached_property

import numpy as np

from w2vcli.model.lookup import QueryError
from w2vcli.searching.folding import as_typed, fold, fold_letters, words_of
from w2vcli.tokenizing.letters import as_letters, as_text

MOST_WORDS = 1000
_FEWEST_LETTERS_INSIDE = 3
_ALPHABET = "0-9a-z\xc0-\xd6\xd8-\xf6\xf8-\u05ff\u0620-\u06d3\u1e00-\u1fff"
"""The letters of scripts whose words always have spaces around them, and no endings stuck on."""


class Match(IntEnum):
    """How closely a text holds a query. A closer match always ranks first."""

    NONE = 0
    SCATTERED = 1  # Every word somewhere, or the query inside a longer word.
    LOOSE = 2  # The query, but for what a search ignores.
    TYPED = 3  # The query as it was typed.
    WORDS = 4  # The same, and the engine has cut its words alike there.


class Query:
    """`tokens` are the query's, and `kept` are those of them that are no stop words."""

    def __init__(self, text: str, tokens: list[str], kept: list[str]) -> None:
        self.typed = " ".join(as_typed(text).split())
        self.folded = fold(self.typed)
        has_stop_words = 0 < len(kept) < len(tokens)
        self.tokens = kept if has_stop_words else tokens
        folded_tokens = fold(as_typed("\n".join(self.tokens)))
        self.scored = folded_tokens if has_stop_words else self.folded
        """The lines whose n-grams count in the score. A stop word ends a line."""
        self.words = list(dict.fromkeys(" ".join(words_of(self.scored, folded_tokens)).split()))
        if not self.folded.strip() or len(self.words) > MOST_WORDS:
            limit = f"over {MOST_WORDS:,} different" if self.words else "no"
            raise QueryError(f'The query "{text[:40]}" has {limit} words.')
        self._letters = self.folded.replace(" ", "")

    def match(self, text: str, has_words: bool) -> Match:
        """`has_words` is whether the index lists every word of the query for this text."""
        typed = as_typed(text)
        folded = fold(typed).replace("\n", " ")
        if self._letters in folded.replace(" ", ""):
            if self._typed_pattern.search(typed):
                return Match.WORDS if has_words else Match.TYPED
            if self._loose_pattern.search(folded):
                return Match.LOOSE
            if self._inside_pattern and self._inside_pattern.search(folded):
                return Match.SCATTERED
        return Match.SCATTERED if has_words else Match.NONE

    def holds_word(self, word: str, text: str) -> bool:
        """Whether a text loosely holds one of `words`, however the engine would cut it there."""
        return bool(_loosely(word).search(fold(as_typed(text)).replace("\n", " ")))

    @cached_property
    def _typed_pattern(self) -> re.Pattern[str]:
        body = r"\s+".join(map(re.escape, self.typed.split()))
        # 500 is not typed in 12,500, nor 12 in 12.5.
        before = r"(?<!\d[.,])" if self.typed[0].isdecimal() else ""
        after = r"(?![.,]\d)" if self.typed[-1].isdecimal() else ""
        return _whole(self.typed, before + body + after)

    @cached_property
    def _loose_pattern(self) -> re.Pattern[str]:
        return _loosely(self._letters)

    @cached_property
    def _inside_pattern(self) -> re.Pattern[str] | None:
        """A short word would be found inside too many others, and a number is another number."""
        if len(self._letters) < _FEWEST_LETTERS_INSIDE:
            return None
        return _inside(self.folded)


def one_slip_away(word: str) -> list[str]:
    """The spellings with a letter left out, added or changed, or with two letters swapped."""
    letters = sorted({*string.ascii_lowercase, *word})
    spellings = []
    for place in range(len(word) + 1):
        before, after = word[:place], word[place:]
        spellings += [before + after[1:], before + after[1::-1] + after[2:]]
        spellings += [before + new + rest for new in letters for rest in (after, after[1:])]
    return spellings


def find_loosely(word: str, text: str) -> Iterator[tuple[int, int]]:
    """Where a raw text has a folded word, for showing it."""
    letters = fold_letters(as_letters(text))
    places = np.append(np.flatnonzero(letters), len(text))
    pattern = _loosely(word)
    if len(word) > _FEWEST_LETTERS_INSIDE:
        pattern = re.compile(f"{pattern.pattern}|{_inside(word).pattern}")
    for found in pattern.finditer(as_text(letters[places[:-1]])):
        yield int(places[found.start()]), int(places[found.end()])


def _inside(folded: str) -> re.Pattern[str]:
    letters = folded.strip()
    before = r"(?<!\d)" if letters[0].isdecimal() else ""
    after = r"(?!\d)" if letters[-1].isdecimal() else ""
    return re.compile(before + " *".join(map(re.escape, letters.split())) + after)


def _loosely(letters: str) -> re.Pattern[str]:
    return _whole(letters, " *".join(map(re.escape, letters)))


def _whole(letters: str, pattern: str) -> re.Pattern[str]:
    """A pattern for these letters that matches no part of a number, or of an alphabet's word."""

    def neighbours(letter: str) -> str:
        is_alphabet = re.match(f"[{_ALPHABET}]", letter)
        return r"\d" if letter.isdecimal() else f"[{_ALPHABET}]" if is_alphabet else "(?!)."

    return re.compile(f"(?<!{neighbours(letters[0])}){pattern}(?!{neighbours(letters[-1])})")
