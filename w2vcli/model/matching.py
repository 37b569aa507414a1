"""Fitting tokens to the vocabulary of a model, where its recipe does not settle them."""

import math
import re
from collections.abc import Mapping
from functools import cached_property
from itertools import accumulate, pairwise

from w2vcli.tokenizing.cleaning.normalize import lower, normalize
from w2vcli.tokenizing.recipe import Recipe
from w2vcli.tokenizing.scripts import HAN, Variants

# Costs are surprises, -log p. An unknown word costs this much more than the rarest known one, and
# any word this much more if it is not the engine's own.
_UNKNOWN_COST, _CHANGE_COST = 10.0, 2.0
_LONGEST_WORD = 30


class Fitter:
    """Mends cuts, spellings and phrases by the `counts` of words, the most frequent first."""

    def __init__(self, counts: Mapping[str, float], recipe: Recipe) -> None:
        self._counts, self._is_recorded = counts, recipe.origin == "recorded"
        self._variants = Variants(counts) if recipe.merges_variants else None

    def recut(self, spaced: str) -> str:
        """The likeliest way to make a run of known words, given how its engine cut it."""
        tokens, costs = spaced.split(" "), self._costs
        run, edges = "".join(tokens), list(accumulate(map(len, tokens), initial=0))
        token_ends = dict(pairwise(edges))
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

    def respelt(self, token: str) -> str:
        """The token as the vocabulary spells it, if that differs only by case or by typing."""
        if token in self._counts:
            return token
        if self._variants and (variant := self._variants.find(token)):
            return variant
        if self._is_recorded:
            return token
        plain = lower(token)
        return plain if plain in self._counts else self._spellings.get(plain, token)

    def with_known_variants(self, tokens: str) -> str:
        """Respell the Chinese words in lines of tokens, and nothing else."""
        return re.sub(rf"(?<!\S)[{HAN}]\S*", lambda word: self.respelt(word[0]), tokens)

    @cached_property
    def _spellings(self) -> dict[str, str]:
        # An imported word may hold a space, which a token cannot.
        words = [word for word in reversed(list(self._counts)) if word.split() == [word]]
        pairs = zip(lower(normalize("\n".join(words))).split("\n"), words, strict=False)
        return {plain: word for plain, word in pairs if plain != word}

    @cached_property
    def phrase_starts(self) -> set[str]:
        """What a longer phrase of the vocabulary starts with, in lower case."""
        if self._is_recorded:
            return set()
        phrases = (lower(word).split("_") for word in self._counts if "_" in word)
        return {"_".join(parts[:end]) for parts in phrases for end in range(1, len(parts))}

    def joined(self, tokens: list[str]) -> list[str]:
        """Join the longest known phrase at each place, from the left."""
        joined, start = [], 0
        while start < len(tokens):
            best = phrase = tokens[start]
            end = start = start + 1
            while end < len(tokens) and phrase.lower() in self.phrase_starts:
                phrase, end = f"{phrase}_{tokens[end]}", end + 1
                if phrase in self._counts or phrase.lower() in self._counts:
                    best, start = self.respelt(phrase), end
            joined.append(best)
        return joined
