"""Ranking the documents of an index, which are its distinct texts or else its files.

Documents are ordered by how closely they hold the query (`Match`), and then by their relevance.
That is a weighted sum of four signs: two from shared letters, and two from the vectors.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from w2vcli.arrays import Flags, Floats, Rows, top_k
from w2vcli.searching.folding import FIRST_INDIC
from w2vcli.searching.index_file import IndexFile, Postings
from w2vcli.searching.query import Match, Query, one_slip_away
from w2vcli.searching.terms import Keys, query_ranges, single_keys, word_terms

_K1, _B = 1.1, 0.85  # BM25's
_OPENING_WEIGHT, _NEAR_WEIGHT, _COSINE_WEIGHT, _HUBNESS_SHARE = 0.35, 0.22, 0.3, 0.75
_PLACES_FOR_MEANING = (3, 5)
"""The lowest places of the two texts that are nearest in meaning, unless others hold the query."""
_SHORTEST_MISSPELT = 5


class NearWords(NamedTuple):
    """The words of the texts that lie nearest to one word of a query, nearest first."""

    words: list[str]
    keys: Keys
    cosines: Floats


class Ranked(NamedTuple):
    score: float
    record: int
    """Counted from 0, through all files."""


class Ranking:
    """One query against one index.

    Args:
        index: The texts.
        query: What was typed.
        cosines: Of each text with the query, or None if the query has no vector.
        near: For each token of the query, its near words.
        known_share: The share of the query's tokens whose meaning the model has learnt.
        per_file: Whether the documents are files.
    """

    def __init__(
        self,
        index: IndexFile,
        query: Query,
        cosines: Floats | None,
        near: Sequence[NearWords],
        known_share: float,
        per_file: bool,
    ) -> None:
        self._index, self._query, self._per_file = index, query, per_file
        self._cosines, self._near, self._known_share = cosines, near, known_share
        self._words = single_keys(word_terms(" ".join(query.words)).keys)

    def by_words_and_meaning(self, k: int, all_words: bool) -> list[Ranked]:
        """The best documents. A score is the match plus the relevance, scaled to at most 1."""
        index = self._index
        relevance = self._relevance(by_file=False)
        has_words = self._has_all(self._words, by_file=False)
        # A text that has all the query's n-grams may hold it. Only reading the text can tell.
        ngrams = query_ranges(self._query.folded)
        may_hold = self._has_all(ngrams, by_file=False) if len(ngrams) else has_words
        matches = has_words * np.float32(Match.SCATTERED)

        def read(texts: Rows, wanted: int) -> None:
            """Find the matches of these texts, until so many cannot be beaten by an unread one."""
            texts = texts[may_hold[texts]]
            for text in texts[top_k(has_words[texts] + relevance[texts], len(texts))].tolist():
                matches[text] = self._query.match(index.text(text), has_words[text])
                wanted -= matches[text] == (Match.WORDS if has_words[text] else Match.TYPED)
                if not wanted:
                    return

        if not self._per_file:
            read(np.arange(len(matches)), k)
            scores = self._with_places_for_meaning(matches + relevance)
            return self._best(scores / len(Match), scores, k, all_words)
        for file in np.flatnonzero(index.file_maxima(may_hold)).tolist():
            read(index.texts_of(file), 1)
        scattered = self._has_all(self._words, by_file=True) * Match.SCATTERED
        scores = np.maximum(index.file_maxima(matches), scattered) + self._relevance(by_file=True)
        return self._best(scores / len(Match), matches + relevance, k, all_words)

    def _with_places_for_meaning(self, scores: np.ndarray) -> np.ndarray:
        """A paraphrase may share no word with the query, and so lose to texts that share one."""
        if self._cosines is None or self._known_share <= 0.5:
            return scores
        nearest = top_k(self._cosines, len(_PLACES_FOR_MEANING))
        for text, place in zip(nearest, _PLACES_FOR_MEANING, strict=False):
            best = top_k(scores, place)
            above, displaced = scores[best[-2:]] if len(best) == place else (0, 0)
            if text not in best and 0 < displaced < Match.SCATTERED:
                scores[text] = (min(above, Match.SCATTERED) + displaced) / 2
        return scores

    def by_meaning(self, k: int, all_words: bool) -> list[Ranked]:
        """The best documents. A score is the cosine, and a file has that of its best record."""
        assert self._cosines is not None
        scores = self._index.file_maxima(self._cosines) if self._per_file else self._cosines
        return self._best(scores.clip(max=1), self._cosines, k, all_words)

    def _best(
        self, scores: np.ndarray, text_scores: np.ndarray, k: int, all_words: bool
    ) -> list[Ranked]:
        """A text is shown by its first record, and a file by the record with the best text."""
        index = self._index
        documents: Iterable[int] = top_k(scores, min(k, int((scores > 0).sum()))).tolist()
        if all_words:
            documents = islice(self._with_all_words(scores), k)
        ranked = []
        for document in documents:
            if self._per_file:
                start, end = index.file_edges[document : document + 2]
                record = start + text_scores[index.record_texts[start:end]].argmax()
            else:
                record = (index.record_texts == document).argmax()
            ranked.append(Ranked(float(scores[document]), int(record)))
        return ranked

    def _with_all_words(self, scores: np.ndarray) -> Iterator[int]:
        """The documents that hold each word of the query, best first."""
        index, query = self._index, self._query
        may_hold = []
        for word, key in zip(query.words, self._words, strict=True):
            ngrams = query_ranges(word)
            may_hold.append(self._has_all(ngrams if len(ngrams) else key[None], by_file=False))
        by_document = map(index.file_maxima, may_hold) if self._per_file else may_hold
        candidates = np.flatnonzero(np.all(list(by_document), axis=0))
        for document in candidates[top_k(scores[candidates], len(candidates))].tolist():
            texts = index.texts_of(document) if self._per_file else np.array([document])
            if all(
                any(query.holds_word(word, index.text(text)) for text in texts[mask[texts]])
                for word, mask in zip(query.words, may_hold, strict=True)
            ):
                yield document

    def _relevance(self, by_file: bool) -> np.ndarray:
        """From 0 to 1 for each document."""
        index = self._index
        by_vectors = _NEAR_WEIGHT * self._near_words(by_file)
        if self._cosines is not None:
            meaning = self._cosines - _HUBNESS_SHARE * index.hubness
            by_vectors += _COSINE_WEIGHT * (index.file_maxima(meaning) if by_file else meaning)
        # The vector of a misspelt word or a name is a guess, which would drown its few n-grams.
        total = self._shared_letters(by_file) + self._known_share * by_vectors
        highest = 1 + _OPENING_WEIGHT + _NEAR_WEIGHT + _COSINE_WEIGHT
        return np.asarray(total / highest).clip(0, 0.999)

    def _shared_letters(self, by_file: bool) -> np.ndarray:
        """BM25 on words and n-grams, as a share of its highest value, with a bonus for openings."""
        lengths = (
            self._index.file_sums(self._index.lengths.astype(np.int64))
            if by_file
            else self._index.lengths
        )
        mean_length = max(int(lengths.sum()), 1) / max(len(lengths), 1)
        norms = _K1 * (1 - _B) + _K1 * _B / mean_length * lengths.astype(np.float32)
        scores, all_weight = np.zeros(len(lengths), np.float32), 1e-9
        respelt = "\n".join(filter(None, map(self._respelt, self._query.words)))
        ngrams = query_ranges(f"{self._query.scored}\n{respelt}".strip())
        ranges = np.concatenate([self._words, single_keys(word_terms(respelt).keys), ngrams])
        for documents, counts, in_opening in self._postings(ranges, by_file):
            weight = self._idf(len(documents), by_file)
            saturated = counts / (counts + norms.take(documents))
            np.add.at(
                scores, documents, weight * (saturated + np.float32(_OPENING_WEIGHT) * in_opening)
            )
            all_weight += weight
        return scores / all_weight

    def _respelt(self, word: str) -> str | None:
        """For a word that no text has, the commonest of their words that is one slip away."""
        if not (
            word.isalpha() and _SHORTEST_MISSPELT <= len(word) <= 30 and ord(word[0]) < FIRST_INDIC
        ):
            return None
        if self._index.frequencies(word_terms(word).keys)[0]:
            return None
        spellings = one_slip_away(word)
        frequencies = self._index.frequencies(word_terms(" ".join(spellings)).keys)
        return spellings[frequencies.argmax()] if frequencies.any() else None

    def _near_words(self, by_file: bool) -> np.ndarray:
        """Each query word's best cosine in a document, averaged with the words' IDF as weights."""
        scores, all_weight = np.zeros(self._count(by_file), np.float32), 1e-9
        for _, keys, cosines in self._near:
            holders = list(self._holders(single_keys(keys), by_file))
            best = np.zeros_like(scores)
            for documents, cosine in reversed(list(zip(holders, cosines, strict=True))):
                best[documents] = cosine
            weight = self._idf(len(holders[0]), by_file)
            scores += weight * best
            all_weight += weight
        return scores / all_weight

    def _has_all(self, ranges: Keys, by_file: bool) -> Flags:
        has_all = np.full(self._count(by_file), len(ranges) > 0)
        for documents in self._holders(ranges, by_file):
            left = documents[has_all.take(documents)]
            has_all[:], has_all[left] = False, True
            if not len(left):
                break
        return has_all

    def _holders(self, ranges: Keys, by_file: bool) -> Iterator[Rows]:
        if by_file:
            return (postings.documents for postings in self._postings(ranges, by_file))
        return self._index.holders(ranges)

    def _postings(self, ranges: Keys, by_file: bool) -> Iterator[Postings]:
        postings = self._index.postings(ranges)
        return map(self._index.by_file, postings) if by_file else postings

    def _count(self, by_file: bool) -> int:
        return len(self._index.file_edges) - 1 if by_file else len(self._index.lengths)

    def _idf(self, documents: int, by_file: bool) -> float:
        return math.log((self._count(by_file) + 1) / (documents + 0.5))
