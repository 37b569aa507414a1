"""One word for the traditional and the simplified spelling, in a corpus that has both scripts.

Only a simplified spelling is joined with another, so 髮 and 發 stay apart although both give 发.
"""

from collections.abc import Container

import numpy as np

from w2vcli.corpus.encoded import CountedCorpus
from w2vcli.tokenizing.scripts import converted, has_han

# Below this share, Chinese is a mere quotation in a corpus, and so is one script in the other.
_LEAST_SHARE = 0.02
_FIRST_BYTES = range(0xE3, 0xEA)  # of the usual Han characters in UTF-8


def merge_variants(corpus: CountedCorpus, base: Container[str] = ()) -> bool:
    """Give two spellings the id of the commoner, and tell whether the corpus has both scripts.

    A `base` is a vocabulary whose variants were merged. Its words keep their spellings.
    """
    counts = corpus.counter.counts
    ids = corpus.counter.beginning_with(_FIRST_BYTES)
    if not base and counts[ids].sum() <= _LEAST_SHARE * corpus.tokens:
        return False
    ids = ids[np.argsort(-counts[ids], kind="stable")]
    chinese = {
        w: i for w, i in zip(corpus.counter.words(ids), ids.tolist(), strict=True) if has_han(w)
    }
    if not chinese:
        return bool(base)
    words = list(chinese)
    commonest: dict[str, str] = {}  # The traditional word for each simplified spelling.
    simplified = []
    for word, simple, full in zip(
        words, converted(words, "t2s"), converted(words, "s2t"), strict=True
    ):
        if simple != word:
            commonest.setdefault(simple, word)
        elif full != word:
            simplified.append(word)
    # Traditional text has 台 and 后 too, so only letters outside Big5 prove simplified text.
    only_simplified = [word for word in simplified if b"?" in word.encode("big5", "replace")]
    tokens = [
        sum(counts[chinese[w]] for w in each) for each in (only_simplified, commonest.values())
    ]
    is_chinese = sum(tokens) > _LEAST_SHARE * corpus.tokens
    if not (base or (is_chinese and min(tokens) > _LEAST_SHARE * sum(tokens))):
        return False
    for word in commonest.keys() & simplified:
        pair = sorted((commonest[word], word), key=lambda w: (w not in base, -counts[chinese[w]]))
        if pair[1] not in base:
            corpus.merge(chinese[pair[1]], into=chinese[pair[0]])
    return True
