"""Ranking the documents of an index, which are its distinct texts or else its files.

A score is the mean of three parts: whether a document holds the query's letters in a row, whether
it has every word of the query, and its BM25 for the query's words, n-grams and near words.
"""

import math
import re
from itertools import islice

import numpy as np

from w2vcli.searching.index_file import IndexFile
from w2vcli.searching.terms import folded, terms
from w2vcli.tokenizing.cleaning.normalize import lower, normalize

_K1, _B, _NEAR_WEIGHT = 0.9, 0.75, 0.5


def rank(
    index: IndexFile, query: str, near: dict[str, float], k: int, all_words: bool, per_file: bool
) -> list[tuple[float, int]]:
    """The score and a record of each of the best documents. `near` has words and their cosines."""
    (letters,) = folded([query], index.recipe)
    bm25, has_words, has_ngrams = _match(index, letters, near, per_file)
    scores = (bm25 + has_words) * (has_words if all_words else 1)
    record_texts, file_edges = index.arrays["record_texts"], index.arrays["file_edges"]
    if per_file:
        record_scores = np.sum(_match(index, letters, near, per_file=False), axis=0)[record_texts]

    def record(document: int) -> int:
        """A file is shown by its best record, and a text by its first."""
        if per_file:
            start, end = file_edges[document : document + 2]
            return int(start + record_scores[start:end].argmax())
        return int((record_texts == int(document)).argmax())

    def holds_letters(document: int) -> bool:
        (text,) = folded([lower(normalize(index.text(record(document))))], index.recipe)
        return bool(re.search(r"\W*".join(map(re.escape, letters.split())), text))

    # The n-grams may lie apart, so texts are read, until there are enough to fill the list.
    scores[list(islice(filter(holds_letters, best(scores * has_ngrams, len(scores))), k))] += 1
    return [(float(scores[document]) / 3, record(document)) for document in best(scores, k)]


def _match(
    index: IndexFile, letters: str, near: dict[str, float], per_file: bool
) -> tuple[np.ndarray, ...]:
    """Each document's share of the highest BM25, and if it has all the words, and all n-grams."""
    lengths = index.file_sums(index.arrays["lengths"]) if per_file else index.arrays["lengths"]
    size = len(lengths)
    norms = np.float32(lengths) * float(_K1 * _B * size / max(lengths.sum(), 1)) + _K1 * (1 - _B)
    scores, (has_words, has_ngrams) = np.zeros(size, np.float32), np.ones((2, size), bool)
    words, *ngrams = (np.unique(keys) for keys, _ in terms([letters], is_query=True))
    near_keys, owners = next(terms(folded(near, index.recipe)))
    # The query's own terms come first, each with the mask that it narrows.
    masks = [has_words] * len(words) + [has_ngrams] * sum(map(len, ngrams))
    weights = [1.0] * len(masks) + (_NEAR_WEIGHT * np.take([*near.values()], owners)).tolist()
    keys = np.concatenate([words, *ngrams, near_keys])
    for term, (documents, counts) in enumerate(index.counts(keys, per_file)):
        weights[term] *= math.log((size + 1) / (len(documents) + 0.5))
        np.add.at(scores, documents, weights[term] * counts / (counts + norms.take(documents)))
        if term < len(masks) and (mask := masks[term]).any():
            kept = documents[mask.take(documents)]
            mask[:], mask[kept] = False, True
    return scores / sum(weights), has_words, has_ngrams


def best(scores: np.ndarray, k: int) -> np.ndarray:
    """The places of the `k` highest scores above zero. Of equals, the earlier comes first."""
    places = np.flatnonzero(scores > 0)
    if len(places) > k:
        places = places[scores[places] >= np.partition(scores[places], -k)[-k]]
    return places[np.argsort(-scores[places], kind="stable")[:k]]
