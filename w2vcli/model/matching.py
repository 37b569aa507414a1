"""Matching tokens to a model's vocabulary, where its recipe alone does not settle them.

Any model may need a Chinese word in the other script. For imported vectors and for tokens from a
pipe, the recipe is only a guess, so the tokens are also joined, parted and cased to fit.
"""

import math
import re
from collections.abc import Mapping
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any

from w2vcli.model.parts import ModelParts
from w2vcli.tokenizing.batches import Batch
from w2vcli.tokenizing.chinese import Variants
from w2vcli.tokenizing.cleaning.normalize import lower, normalize
from w2vcli.tokenizing.recipe import Recipe
from w2vcli.tokenizing.router import Router
from w2vcli.tokenizing.scripts import HAN
from w2vcli.tokenizing.tokenizer import Tokenizer

# A cost is -log p. An unknown word costs this much more than the rarest known one, and a word costs
# this much more if the engine did not cut it so.
_UNKNOWN_COST, _CHANGE_COST = 10.0, 2.0
_LONGEST_WORD = 30


def tokenizer_for(model: ModelParts, recipe: Recipe) -> Tokenizer:
    """What cuts text by `recipe` and, if need be, then matches it to the model's words."""
    is_complete = recipe.origin == "recorded" and not (
        recipe.already_cut or recipe.merges_variants or recipe.stopwords.short_digests
    )
    if is_complete:
        return Tokenizer(recipe)
    counts = dict(zip(model.words, model.estimated_counts().tolist(), strict=True))
    return MatchingTokenizer(recipe, counts)


class MatchingTokenizer(Tokenizer):
    """After each step of a `Tokenizer`, matches its result to the `counts` of a vocabulary."""

    def __init__(self, recipe: Recipe, counts: Mapping[str, float]) -> None:
        super().__init__(recipe)
        self._counts, self._is_recorded = counts, recipe.origin == "recorded"
        self._variants = Variants(counts) if recipe.merges_variants else None
        if recipe.origin == "assumed" or recipe.already_cut:
            self._router = Router(recipe, self._filter_lines, matcher=self)

    def __reduce__(self) -> tuple[Any, ...]:
        return MatchingTokenizer, (self.recipe, self._counts)

    def cut_batch(self, batch: Batch) -> bytes:
        block = super().cut_batch(batch)
        if batch.needs_cutting or not self.recipe.merges_variants:
            return block
        return re.sub(rf"(?<!\S)[{HAN}]\S*", lambda w: self._respelt(w[0]), block.decode()).encode()

    def is_word(self, run: str) -> bool:
        """Whether the corpus had this token, alone or in a phrase, or else removed it."""
        word = self._respelt(run)
        return word in self._counts or run in self._parts_of_phrases or run in self.recipe.stopwords

    @cached_property
    def _parts_of_phrases(self) -> set[str]:
        return {part for pairs in self.recipe.phrases for pair in pairs for part in pair.split(" ")}

    def recut(self, spaced: str, as_written: str) -> str:
        """The likeliest way to make a run of known words, given how its engine cut it."""
        tokens, costs = spaced.split(" "), self._costs
        run = "".join(tokens)
        if self.recipe.already_cut and all(map(self.is_word, tokens)):
            return spaced  # A raw line of the corpus keeps the cuts that it was trained with.
        token_ends = dict(pairwise(accumulate(map(len, tokens), initial=0)))
        # Viterbi: the lowest cost of the run up to each place, and where its last word starts.
        best, starts = [0.0] + [math.inf] * len(run), [0] * (len(run) + 1)
        for start in range(len(run)):
            if (before := best[start]) == math.inf:
                continue
            own_end = token_ends.get(start)
            if own_end and (cost := before + self._unknown_cost) < best[own_end]:
                best[own_end], starts[own_end] = cost, start
            end = start + 1
            while end <= len(run) and (cost := costs.get(run[start:end], 0)):
                cost += before + (0 if end == own_end else _CHANGE_COST)
                if cost < best[end]:
                    best[end], starts[end] = cost, start
                end += 1
        # The engine may have respelt a word that the vocabulary has as it is written.
        if as_written != run and costs.get(as_written, math.inf) + _CHANGE_COST < best[-1]:
            return as_written
        words, end = [], len(run)
        while end:
            words.append(run[starts[end] : end])
            end = starts[end]
        return " ".join(reversed(words))

    @cached_property
    def _costs(self) -> dict[str, float]:
        """The cost of each word. What only begins a word costs infinitely much."""
        counts = {
            w: n for w, n in self._counts.items() if not w.isascii() and len(w) <= _LONGEST_WORD
        }
        costs = {word[:end]: math.inf for word in counts for end in range(1, len(word))}
        total = sum(self._counts.values()) + 1
        return costs | {word: math.log(total / count) for word, count in counts.items()}

    @cached_property
    def _unknown_cost(self) -> float:
        return math.log(sum(self._counts.values()) / min(self._counts.values())) + _UNKNOWN_COST

    def _changes_words(self) -> bool:
        return True

    def _finish_words(self, tokens: list[str]) -> list[str]:
        tokens = super()._finish_words(tokens)
        if self.recipe.stopwords.short_digests:
            tokens = [self.gap if self._was_stop_word(token) else token for token in tokens]
        # The corpus's phrases were joined before its spellings merged, and so they are here.
        is_too_early = (
            self._is_recorded and self.recipe.phrases and not self.recipe.respells_before_phrases
        )
        return tokens if is_too_early else list(map(self._respelt, tokens))

    def _was_stop_word(self, token: str) -> bool:
        """Known words match a short digest only by chance, since the corpus lost its stop words."""
        word = self._respelt(token)
        is_known = word in self._counts or word in self._parts_of_words
        return not is_known and self.recipe.stopwords.matches_short_digest(token)

    @cached_property
    def _parts_of_words(self) -> set[str]:
        entries = {entry.replace(" ", "_") for entry in self.recipe.dictionary}
        return entries.union(*(word.split("_") for word in self._counts if "_" in word))

    def _respelt(self, token: str) -> str:
        """The token as the vocabulary spells it, if they differ only in script, case or typing."""
        if token in self._counts:
            return token
        if self._variants and (variant := self._variants.find(token)):
            return variant
        if self._is_recorded:
            return token
        plain = lower(token)
        return plain if plain in self._counts else self._spellings.get(plain, token)

    @cached_property
    def _spellings(self) -> dict[str, str]:
        # An imported word may hold a space, which a token cannot.
        words = [word for word in reversed(list(self._counts)) if word.split() == [word]]
        pairs = zip(lower(normalize("\n".join(words))).split("\n"), words, strict=False)
        return {plain: word for plain, word in pairs if plain != word}

    @cached_property
    def _phrase_starts(self) -> set[str]:
        """What a longer phrase of the vocabulary starts with, in lower case."""
        if self._is_recorded:
            return set()
        phrases = (lower(word).split("_") for word in self._counts if "_" in word)
        return {"_".join(parts[:end]) for parts in phrases for end in range(1, len(parts))}

    def _has_phrases(self) -> bool:
        return super()._has_phrases() or bool(self._phrase_starts)

    def _joined(self, tokens: list[str]) -> list[str]:
        """After the recipe's phrases, join the longest known one at each place, from the left."""
        tokens = super()._joined(tokens)
        if self._is_recorded:
            return (
                tokens if self.recipe.respells_before_phrases else list(map(self._respelt, tokens))
            )
        joined, start = [], 0
        while start < len(tokens):
            best = phrase = tokens[start]
            end = start = start + 1
            while end < len(tokens) and phrase.lower() in self._phrase_starts:
                phrase, end = f"{phrase}_{tokens[end]}", end + 1
                if phrase in self._counts or phrase.lower() in self._counts:
                    best, start = self._respelt(phrase), end
            joined.append(best)
        return joined
