"""From a query as it was typed to rows: its spellings, its sums, and why a word is missing."""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from w2vcli.errors import W2VError


def normalized(word: str, keep_case: bool = False) -> str:
    """The spelling that the tokenizer gives a word. Its tables load only when they are needed."""
    if word.isascii():
        return word if keep_case else word.lower()
    from w2vcli.text.normalize import normalize_word

    return normalize_word(word, keep_case=keep_case)


class Spellings:
    """An index of a vocabulary that forgives case and the several ways to type one word."""

    def __init__(self, words: list[str]) -> None:
        self._words = words

    @cached_property
    def exact(self) -> dict[str, int]:
        return dict(zip(self._words, range(len(self._words)), strict=True))

    @cached_property
    def _unnormalized(self) -> dict[str, list[int]]:
        """The words that normalising would change, as in cased or imported vectors."""
        from w2vcli.text.normalize import lower, normalize

        # One long text is normalised several times as fast as its words one by one.
        text = "\n".join(word.replace("\n", " ") for word in self._words)
        spellings = map(str.strip, lower(normalize(text)).split("\n"))
        variants: dict[str, list[int]] = {}
        for row, (word, plain) in enumerate(zip(self._words, spellings, strict=True)):
            if plain and plain != word:
                variants.setdefault(plain, []).append(row)
        return variants

    def variants(self, word: str) -> list[int]:
        """The rows that `word` may mean: its own, its normalised form's, or all that share that."""
        if word in self.exact:
            return [self.exact[word]]
        for keep_case in (True, False):
            if (spelling := normalized(word, keep_case)) in self.exact:
                return [self.exact[spelling]]
        return self._unnormalized.get(normalized(word), [])

    def row(self, word: str) -> int | None:
        """The row of `word`, or None if it has none or could mean several."""
        rows = self.variants(word)
        return rows[0] if len(rows) == 1 else None


_SIGNS = {"+": 1, "-": -1, "\N{MINUS SIGN}": -1, "\N{EN DASH}": -1}
_OPERATOR = re.compile(f"([{re.escape(''.join(_SIGNS))}])")


class QueryError(W2VError):
    """A query that has no answer. Other queries can still be asked."""


def join_arguments(arguments: Iterable[str]) -> list[str]:
    """Make queries of a command's arguments: a bare operator joins those on either side of it."""
    queries: list[list[str]] = []
    for argument in arguments:
        if queries and (argument in _SIGNS or queries[-1][-1] in _SIGNS):
            queries[-1].append(argument)
        else:
            queries.append([argument])
    return [" ".join(parts) for parts in queries]


def parse(query: str, is_word: Callable[[str], bool]) -> list[tuple[int, str]]:
    """The sign and word of each term. What the vocabulary holds, such as `c++`, is never split."""
    parts = query.split()
    for whole in dict.fromkeys([query, " ".join(parts), "_".join(parts)]):
        if is_word(whole):
            return [(1, whole)]
    if not parts:
        raise QueryError("The query is empty. Give a word, or a sum such as: king - man + woman")
    if len(parts) > 1 or "+" in query:
        parts = [token for part in parts for token in _split_unspaced(part, is_word)]
    if len(parts) == 1:
        return [(1, parts[0])]
    if parts[0] not in _SIGNS:
        parts.insert(0, "+")
    operators, words = parts[::2], parts[1::2]
    if (
        len(operators) != len(words)
        or any(operator not in _SIGNS for operator in operators)
        or any(word in _SIGNS and not is_word(word) for word in words)
    ):
        raise QueryError(
            f'"{query}" is not a word or a sum. Put one + or - between every two words, '
            "as in: king - man + woman"
        )
    return [(_SIGNS[operator], word) for operator, word in zip(operators, words, strict=True)]


def _split_unspaced(part: str, is_word: Callable[[str], bool]) -> list[str]:
    """Split `king-man+woman` or `-man`, but leave `well-known` whole even if it is unseen."""
    tokens = [token for token in _OPERATOR.split(part) if token]
    is_sum = len(tokens) > 1 and ("+" in part or part[0] in _SIGNS) and tokens[-1] not in _SIGNS
    return tokens if is_sum and not is_word(part) else [part]


if TYPE_CHECKING:
    from w2vcli.text.tokenizer import Tokenizer

_SUGGESTIONS = 5
_LONGEST_EXPLAINED = 200


class UnknownWordError(QueryError, KeyError):
    """A word with no vector. It is a KeyError too, as `model[word]` suggests."""

    def __str__(self) -> str:
        return str(self.args[0])


class UnknownWords:
    """Explains why a model lacks a word. The tokenizer that this may need is loaded once."""

    def __init__(self, words: list[str], spellings: Spellings, info: Mapping[str, Any]) -> None:
        self._words = words
        self._spellings = spellings
        self._info = info
        self._text_settings = info.get("text") or {}

    def error(self, word: str) -> UnknownWordError:
        if len(word) > _LONGEST_EXPLAINED:
            return UnknownWordError(f'"{word[:40]}…" is not in the model.')
        if rows := self._spellings.variants(word):
            choices = ", ".join(self._words[row] for row in rows)
            return UnknownWordError(f'"{word}" could be any of: {choices}. Type one exactly.')
        near = self._near_spellings(word)
        advice = f" Near spellings: {', '.join(near)}." if near else ""
        cuts = self._cuts(word)
        if cuts and len(cuts) > 1 and all(self._spellings.variants(cut) for cut in cuts):
            return UnknownWordError(
                f'"{word}" is not in the model: it is cut into {" | ".join(cuts)}. '
                f'Ask for one of those, or for "{" + ".join(cuts)}".{advice}'
            )
        if cuts == [] and self._info.get("corpus", {}).get("input") == "text":
            reason = ": the tokenizer drops it (--keep-punctuation)"
        elif cuts and len(cuts) > 1:
            reason = f": it is cut into {' | '.join(cuts)}"
        else:
            reason = self._vocabulary_limits()
            if stopwords := self._text_settings.get("stopwords"):
                reason += f", or it is a stop word in {stopwords}"
        return UnknownWordError(f'"{word}" is not in the model{reason}.{advice}')

    def _vocabulary_limits(self) -> str:
        settings = self._info.get("settings", {})
        distinct = self._info.get("corpus", {}).get("distinct_words")
        if distinct is None:
            return ""
        if distinct <= len(self._words):
            return ": it is not in the corpus"
        if settings.get("max_vocab") == len(self._words):
            return f", which kept the {len(self._words):,} most frequent words (--max-vocab)"
        if (settings.get("min_count") or 1) > 1:
            return f": the corpus has it fewer than {settings['min_count']} times (--min-count)"
        return ""

    def _near_spellings(self, word: str) -> list[str]:
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        matches = process.extract(
            normalized(word),
            self._words,
            scorer=OSA.normalized_similarity,
            limit=_SUGGESTIONS,
            score_cutoff=0.5,
        )
        return [match for match, score, _ in matches if score >= matches[0][1] - 0.15]

    @cached_property
    def _tokenizer(self) -> "Tokenizer":
        from w2vcli.text.record import recorded_settings
        from w2vcli.text.tokenizer import Tokenizer

        return Tokenizer(recorded_settings(self._text_settings))

    def _cuts(self, word: str) -> list[str] | None:
        try:
            return self._tokenizer.cut(word)
        except W2VError:
            # The model may come from a machine that had another segmenter installed.
            return None
