"""The words that two corpora use differently, at a stated rate of false finds."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from w2vcli.arrays import Flags, Rows, top_k
from w2vcli.comparing.block_test import Contexts, measure_gaps
from w2vcli.comparing.evidence import Evidence
from w2vcli.comparing.sides import Line, Sides
from w2vcli.corpus.blocks import equal_blocks
from w2vcli.errors import TooLittleTextError
from w2vcli.model.lookup import QueryError, is_number
from w2vcli.model.stand_ins import StandIn
from w2vcli.progress import Report

FALSE_RATE = 0.1
MOST_TESTED = 50_000
_MIN_COUNT, _LISTED, _ONE_SIDED = 10, 20, 10


@dataclass(frozen=True)
class UseChange:
    """How one word's use differs between two corpora.

    `change` is the gap between its contexts on the two sides, less twice what chance varies it by.
    It `differs` if its `false_rate` is at most 0.1: that is the expected share of false finds
    among the words that differ at least as surely.
    """

    word: str
    change: float
    differs: bool
    false_rate: float
    count_a: int
    count_b: int
    contexts_a: list[str]
    contexts_b: list[str]
    lines_a: list[Line] = field(default_factory=list)
    lines_b: list[Line] = field(default_factory=list)
    stand_in: StandIn | None = None


class CorpusComparison:
    """Every word that both sides have often enough, tested."""

    def __init__(self, sides: Sides, min_count: int | None, threads: int, report: Report) -> None:
        self._sides, self._min_count = sides, min_count or _MIN_COUNT
        corpus, self._counts = sides.corpus, sides.counts()
        self._words = corpus.vocabulary.words
        shuns_numbers = sides.model.sets_numbers_apart
        self._is_listable: Flags = np.array(
            [not (shuns_numbers and is_number(word)) for word in self._words]
        )
        self._tested = np.flatnonzero(np.minimum(*self._counts) >= self._min_count)[:MOST_TESTED]
        if not self._is_listable[self._tested].any():
            raise TooLittleTextError(
                f"No word is seen {self._min_count:,} times on both sides, so none can be tested. "
                "Check that both are cut alike, or lower --min-count."
            )
        self._blocks = equal_blocks(sides.border, corpus.length - sides.border)
        self._contexts = Contexts.of(sides.model, corpus)
        gaps = measure_gaps(corpus, self._contexts, self._tested, self._blocks, threads, report)
        # Gaps are small numbers. In hundredths, they read well with two decimals.
        self._changes = 100 * (gaps.gaps - 2 * gaps.spreads)
        self._is_candidate = self._is_listable[self._tested]
        self._false_rates = gaps.false_rates(self._is_candidate)
        self._listed = np.flatnonzero(self._is_candidate & (self._false_rates <= FALSE_RATE))

    def summary(self) -> dict[str, Any]:
        """What the list is."""
        differing = len(self._listed)
        return {
            "tested": int(self._is_candidate.sum()),
            "differing": differing,
            "expected_false": differing * float(self._false_rates[self._listed].max(initial=0)),
            "tokens_a": self._sides.tokens[0],
            "tokens_b": self._sides.tokens[1],
            "only_a": self._only_in(0),
            "only_b": self._only_in(1),
        }

    def _only_in(self, side: int) -> dict[str, int]:
        """The commonest words that the other side lacks, with their counts."""
        own, other = self._counts[side], self._counts[1 - side]
        ids = np.flatnonzero((own >= self._min_count) & (other == 0) & self._is_listable)
        return {self._words[id]: int(own[id]) for id in ids[top_k(own[ids], _ONE_SIDED)]}

    def ranked(self, k: int | None = None) -> list[UseChange]:
        """The first of the words that differ."""
        places = self._listed[top_k(self._changes[self._listed], k or _LISTED)]
        return self._describe(places, with_lines=False)

    def of_words(self, words: Sequence[str]) -> list[UseChange | QueryError]:
        found = [self._find(word) for word in words]
        places = np.unique([each[0] for each in found if isinstance(each, tuple)]).astype(np.intp)
        described = dict(zip(places.tolist(), self._describe(places, with_lines=True), strict=True))
        return [
            replace(described[each[0]], stand_in=each[1]) if isinstance(each, tuple) else each
            for each in found
        ]

    def _find(self, word: str) -> tuple[int, StandIn | None] | QueryError:
        """The word's place among the tested ones, or why it has none."""
        if (entry := self._sides.model.find(word)) is None:
            return self._sides.model.spellings.error(word)
        id = self._words.index(entry.word)
        if len(places := np.flatnonzero(self._tested == id)):
            return int(places[0]), entry.stand_in
        a, b = (int(counts[id]) for counts in self._counts)
        return QueryError(
            f'"{entry.word}" is seen {a:,} times in A and {b:,} in B. The test takes the '
            f"{MOST_TESTED:,} commonest words that each side has {self._min_count:,} times."
        )

    def _describe(self, places: Rows, with_lines: bool) -> list[UseChange]:
        if not len(places):
            return []
        ids = self._tested[places]
        evidence = Evidence(self._sides, self._contexts, ids, self._blocks)
        lines = evidence.typical_lines() if with_lines else [([], []) for _ in ids]
        return [
            UseChange(
                word=self._words[id],
                change=float(self._changes[place]),
                differs=bool(self._false_rates[place] <= FALSE_RATE),
                false_rate=float(self._false_rates[place]),
                count_a=int(self._counts[0][id]),
                count_b=int(self._counts[1][id]),
                contexts_a=evidence.typical_contexts(number, 0),
                contexts_b=evidence.typical_contexts(number, 1),
                lines_a=lines[number][0],
                lines_b=lines[number][1],
            )
            for number, (place, id) in enumerate(zip(places, ids, strict=True))
        ]
