"""One word for the traditional and the simplified spelling, in a corpus that has both scripts."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from w2vcli.arrays import Rows
from w2vcli.corpus.counted import CountedCorpus
from w2vcli.tokenizing.chinese import (
    Variants,
    chinese_converter,
    is_traditional_too,
    usual_spellings,
)
from w2vcli.tokenizing.scripts import KANA, has_han, is_japanese

# Below this share, Chinese is a mere quotation in a corpus, and so is one script in the other.
_LEAST_SHARE = 0.02
_FIRST_BYTES = range(0xE3, 0xEA)  # of kana and the usual Han characters in UTF-8


def merge_variants(corpus: CountedCorpus, base: Sequence[str] = ()) -> bool:
    """Make one word of its spellings, in the commoner script. Tells whether the corpus has both.

    A `base` is a vocabulary whose variants were merged. It keeps its spellings and its script.
    """
    ids = corpus.counter.beginning_with(_FIRST_BYTES)
    if not base and corpus.counter.counts[ids].sum() <= _LEAST_SHARE * corpus.tokens:
        return False
    try:
        return _merge_if_mixed(corpus, ids, base)
    finally:
        chinese_converter.cache_clear()  # Its tables would add to the peak memory of training.


def _merge_if_mixed(corpus: CountedCorpus, ids: Rows, base: Sequence[str]) -> bool:
    ids, words = corpus.by_falling_count(ids)
    id_of = dict(zip(words, ids.tolist(), strict=True))
    counts = dict(zip(words, corpus.counter.counts[ids].tolist(), strict=True))
    chinese = list(filter(has_han, words))
    usual = dict(zip(chinese, usual_spellings(chinese), strict=True))
    if base:
        of_base = list(filter(has_han, base))
        spellings = dict(zip(of_base, usual_spellings(of_base), strict=True))
        simple, traditional = _tokens_by_script(spellings, dict.fromkeys(of_base, 1))
    else:
        simple, traditional = _tokens_by_script(usual, counts)
        kana = sum(counts[word] for word in filter(re.compile(f"[{KANA}]").match, words))
        if (
            is_japanese(kana, sum(map(counts.__getitem__, chinese)))
            or simple + traditional <= _LEAST_SHARE * corpus.tokens
            or min(simple, traditional) <= _LEAST_SHARE * (simple + traditional)
        ):
            return False

    groups = defaultdict(list)
    for word in chinese:
        groups[usual[word]].append(word)
    names = [_name(seen, each, simple > traditional) for each, seen in groups.items()]
    known, in_base = set(base), Variants(base)
    for (each, seen), name, leads_to in zip(
        groups.items(), names, usual_spellings(names), strict=True
    ):
        name = name if leads_to == each else seen[0]  # New text must find the word by its name.
        if base:
            name = in_base.find(seen[0]) or name
        _merge(corpus, [w for w in seen if w == name or w not in known], name, id_of)
    return True


def _merge(corpus: CountedCorpus, words: list[str], name: str, id_of: Mapping[str, int]) -> None:
    if not words:
        return
    kept = name if name in words else words[0]
    for word in words:
        if word != kept:
            corpus.merge(id_of[word], into=id_of[kept])
    if kept != name:
        corpus.renamed[kept] = name


def _tokens_by_script(
    usual: Mapping[str, tuple[str, ...]], counts: Mapping[str, int]
) -> tuple[int, int]:
    """How many tokens can only be simplified, and how many only traditional."""
    simple = traditional = 0
    for word, spellings in usual.items():
        if word != spellings[0]:
            traditional += counts[word]
        elif word != spellings[-1] and not is_traditional_too(word):
            simple += counts[word]
    return simple, traditional


def _name(seen: list[str], usual: tuple[str, ...], is_simplified: bool) -> str:
    """The spelling that the model shows, given those that were `seen`, commonest first."""
    simple, of_taiwan = usual[0], usual[-1]
    if is_simplified:
        return simple
    traditional = [word for word in seen if word != simple or simple == of_taiwan]
    return traditional[0] if traditional else simple if is_traditional_too(simple) else of_taiwan
