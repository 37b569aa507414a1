"""One word for the traditional and the simplified spelling, in a corpus that has both scripts."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np

from w2vcli.corpus.counted import CountedCorpus
from w2vcli.corpus.vocabulary import Counts
from w2vcli.tokenizing.chinese import (
    Variants,
    converting_briefly,
    is_traditional_too,
    usual_spellings,
)
from w2vcli.tokenizing.scripts import KANA, has_han, is_japanese

# Below this share, Chinese is a mere quotation in a corpus, and so is one script in the other.
_LEAST_SHARE = 0.02
_FIRST_BYTES = range(0xE3, 0xEA)  # of kana and the usual Han characters in UTF-8
_SAMPLED_TOKENS = 30_000


def merge_variants(corpus: CountedCorpus, base: Sequence[str] = ()) -> bool:
    """Make one word of its spellings, in the commoner script. Tells whether the corpus has both.

    A `base` is a vocabulary whose variants were merged. It keeps its spellings and its script.
    """
    ids = corpus.counter.beginning_with(_FIRST_BYTES)
    if not base and corpus.counter.counts[ids].sum() <= _LEAST_SHARE * corpus.tokens:
        return False
    ids, words = corpus.by_falling_count(ids)
    with converting_briefly():
        counts = dict.fromkeys(base, 1) if base else _sample(words, corpus.counter.counts[ids])
        tokens = _Tokens.of(counts)
        if not (base or tokens.are_mixed(corpus.tokens)):
            return False
        id_of = dict(zip(words, ids.tolist(), strict=True))
        known = set(base)
        for name, seen in _named_groups(words, tokens.simple > tokens.traditional, base):
            _merge(corpus, [w for w in seen if w == name or w not in known], name, id_of)
    return True


def _sample(words: list[str], counts: Counts) -> dict[str, int]:
    """Counts as estimated from evenly spaced tokens, which leaves most rare words unconverted."""
    step = 1 + int(counts.sum()) // _SAMPLED_TOKENS
    estimates = step * np.diff(counts.cumsum() // step, prepend=0)
    return {words[place]: int(estimates[place]) for place in np.flatnonzero(estimates).tolist()}


class _Tokens(NamedTuple):
    """How many tokens have kana, have Han, can only be simplified, and can only be traditional."""

    kana: int
    han: int
    simple: int
    traditional: int

    @classmethod
    def of(cls, counts: Mapping[str, int]) -> Self:
        kana = sum(counts[word] for word in filter(re.compile(f"[{KANA}]").match, counts))
        chinese = list(filter(has_han, counts))
        simple = traditional = 0
        for word, spellings in zip(chinese, usual_spellings(chinese), strict=True):
            if word != spellings[0]:
                traditional += counts[word]
            elif word != spellings[-1] and not is_traditional_too(word):
                simple += counts[word]
        return cls(kana, sum(counts[word] for word in chinese), simple, traditional)

    def are_mixed(self, in_all: int) -> bool:
        """Whether a corpus of so many tokens is Chinese in both scripts."""
        in_one_script = self.simple + self.traditional
        return (
            not is_japanese(self.kana, self.han)
            and in_one_script > _LEAST_SHARE * in_all
            and min(self.simple, self.traditional) > _LEAST_SHARE * in_one_script
        )


def _named_groups(
    words: list[str], is_simplified: bool, base: Sequence[str]
) -> Iterator[tuple[str, list[str]]]:
    """Each Chinese word's name in the model, and its spellings among `words`, in their order."""
    chinese = list(filter(has_han, words))
    usual = dict(zip(chinese, usual_spellings(chinese), strict=True))
    groups = defaultdict(list)
    for word, spellings in usual.items():
        groups[spellings].append(word)
    names = [_name(seen, spellings, is_simplified) for spellings, seen in groups.items()]
    unseen = [name for name in names if name not in usual]
    usual.update(zip(unseen, usual_spellings(unseen), strict=True))
    in_base = Variants(base)
    for (spellings, seen), name in zip(groups.items(), names, strict=True):
        name = name if usual[name] == spellings else seen[0]  # New text must find it by its name.
        yield (in_base.find(seen[0]) or name) if base else name, seen


def _merge(corpus: CountedCorpus, words: list[str], name: str, id_of: Mapping[str, int]) -> None:
    if not words:
        return
    kept = name if name in words else words[0]
    for word in words:
        if word != kept:
            corpus.merge(id_of[word], into=id_of[kept])
    if kept != name:
        corpus.renamed[kept] = name


def _name(seen: list[str], usual: tuple[str, ...], is_simplified: bool) -> str:
    """The spelling that the model shows, given those that were `seen`, commonest first."""
    simple, of_taiwan = usual[0], usual[-1]
    if is_simplified:
        return simple
    traditional = [word for word in seen if word != simple or simple == of_taiwan]
    return traditional[0] if traditional else simple if is_traditional_too(simple) else of_taiwan
