"""Why a word has no vector, and what to ask for instead."""

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from w2vcli.errors import W2VError
from w2vcli.model.expressions import QueryError
from w2vcli.model.spelling import Spellings, normalized

if TYPE_CHECKING:
    from w2vcli.text.tokenizer import Tokenizer

_SUGGESTIONS = 5
_LONGEST_EXPLAINED = 200


class UnknownWordError(QueryError, KeyError):
    """A word with no vector. It is a KeyError too, as `model[word]` suggests."""

    def __str__(self) -> str:
        return str(self.args[0])


class Explainer:
    """Words the errors of one model, and keeps its tokenizer once that has been needed."""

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
        from w2vcli.text.settings import TextSettings
        from w2vcli.text.tokenizer import Tokenizer

        # A model records only the names of its word lists, so they cannot be read again.
        stored = {**self._text_settings, "dictionary": None, "stopwords": None}
        return Tokenizer(TextSettings.from_json(stored))

    def _cuts(self, word: str) -> list[str] | None:
        try:
            return self._tokenizer.cut(word)
        except W2VError:
            # The model may come from a machine that had another segmenter installed.
            return None
