"""The `search` stage: the records that fit a query best, by shared words and by similar ones.

Each word of the query finds its best match in the record: 1 for the word itself, and at most 0.6,
by cosine, for another. Their mean, in which rare words weigh most, is the recall. The precision is
the same from the record's side. The score is recall × (0.6 + 0.4 × precision), so a long record
that has the query's word still ranks above every record that has only a synonym.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from w2vcli.errors import UsageError
from w2vcli.model.embeddings import Embeddings
from w2vcli.model.lookup import QueryError
from w2vcli.model.neighbors import Doubles
from w2vcli.model.pooling import WordSpace
from w2vcli.model.token_index import Tokens
from w2vcli.progress import Report, ignore
from w2vcli.text.aligned import Inputs, check_aligned, cut_records, cut_texts, record_sources
from w2vcli.text.settings import TextSettings
from w2vcli.text.strings import Texts, as_texts
from w2vcli.text.tokenizer import Tokenizer

MOST_QUERY_WORDS = 1000
_BEST_NEAR_MATCH = 0.6
_WEIGHT_POWER = 1.5


class Hit(NamedTuple):
    """A record that fits. `record` counts from 1 in each file; strings have no file."""

    score: float
    file: str | None
    record: int
    text: str


def search(
    model: Embeddings,
    query: str,
    inputs: Inputs | None = None,
    text: TextSettings | None = None,
    *,
    texts: Texts | None = None,
    k: int = 10,
    all_words: bool = False,
    workers: int | None = None,
    report: Report = ignore,
) -> list[Hit]:
    """Find the records that fit a query best, best first. Of equals, the earlier comes first.

    Args:
        model: The word vectors.
        query: A word, or a raw text.
        inputs: A file or folder to search, or a list of them.
        text: How files are read. They are cut as the model's corpus was, and by these options.
        texts: Raw strings to search, in place of `inputs`.
        k: The most records to return.
        all_words: Keep only the records that have every word of the query as a token.
        workers: The processes that cut text; by default one for each core.
        report: Is called with notes and progress.
    """
    if (inputs is None) == (texts is None):
        raise UsageError("Give either the names of files, or strings as texts=.")
    if k < 1:
        raise UsageError("k must be at least 1.")
    text = text or TextSettings()
    tokenizer = model.tokenizer(text)
    matcher = Matcher(model.word_space, _query_words(tokenizer, query), all_words)
    if inputs is None:
        check_aligned(text, has_files=False)
        groups = cut_texts(as_texts(() if texts is None else texts), text, tokenizer, workers)
    else:
        groups = cut_records(record_sources(inputs, text), text, tokenizer, workers, report)

    best: list[Hit] = []
    bar = 0.0
    for group in groups:
        scores, file = matcher.scores(group.lines), None if inputs is None else group.source.name
        better = np.flatnonzero(scores > bar).tolist()
        best += [Hit(float(scores[n]), file, group.first + n, group.records[n]) for n in better]
        if len(best) >= 2 * k:
            best = _ranked(best)[:k]
            bar = best[-1].score
    return _ranked(best)[:k]


def _ranked(hits: list[Hit]) -> list[Hit]:
    return sorted(hits, key=lambda hit: -hit.score)


def _query_words(tokenizer: Tokenizer, query: str) -> list[bytes]:
    words = list(dict.fromkeys(tokenizer.cut(query)))
    if not words:
        raise QueryError(f'The query "{query[:40]}" has no words.')
    if len(words) > MOST_QUERY_WORDS:
        raise QueryError(f"The query has over {MOST_QUERY_WORDS:,} different words. Shorten it.")
    return [word.encode() for word in words]


class Matcher:
    """Scores lines of tokens against the distinct words of one query."""

    def __init__(self, space: WordSpace, query: list[bytes], all_words: bool = False) -> None:
        self._space = space
        self._query = Tokens.of_words(query)
        self._all_words = all_words
        self._weights, self._directions = self._describe(self._query)

    def scores(self, lines: Sequence[bytes]) -> Doubles:
        """From 0 to 1 for each line. It is 0 for one that is empty or lacks a required word."""
        (tokens, edges), scores = Tokens.of_lines(lines), np.zeros(len(lines))
        if not len(tokens):
            return scores
        filled = np.diff(edges) > 0
        starts = edges[:-1][filled]
        words, places = tokens.distinct()
        weights, directions = self._describe(words)
        recall, has_all = np.zeros(len(starts)), np.ones(len(starts), bool)
        best_for_word = np.zeros(len(words))
        for key, weight, direction in zip(
            self._query.keys, self._weights, self._directions, strict=True
        ):
            matches = _BEST_NEAR_MATCH * np.clip(directions @ direction, 0, 1)
            matches[words.keys == key] = 1
            best_in_line = np.maximum.reduceat(matches[places], starts)
            recall += weight * best_in_line
            has_all &= best_in_line == 1
            np.maximum(best_for_word, matches, out=best_for_word)
        recall /= self._weights.sum()
        precision = np.add.reduceat((weights * best_for_word)[places], starts)
        precision /= np.add.reduceat(weights[places], starts)
        if self._all_words:
            recall *= has_all
        scores[filled] = recall * (_BEST_NEAR_MATCH + (1 - _BEST_NEAR_MATCH) * precision)
        return scores.round(9)  # Equal records then tie, whichever lines they are scored with.

    def _describe(self, words: Tokens) -> tuple[Doubles, Doubles]:
        """The weight and direction of each word. An unknown word weighs as much as the rarest."""
        space, rows = self._space, self._space.index.rows(words)
        unknown = np.flatnonzero(rows < 0)
        stand_ins = rows.copy()
        stand_ins[unknown] = space.index.stems(words[unknown])
        vectors = space.vectors[stand_ins] * (stand_ins >= 0)[:, None]
        composed, composed_vectors = space.composed(words[unknown])
        vectors[unknown[composed]] = composed_vectors
        weights = np.where(rows < 0, 1, space.weights[rows]) ** _WEIGHT_POWER
        return weights, space.directions(vectors)
