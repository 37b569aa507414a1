"""Training on from an earlier model or a vector file (`--from`).

Only the words of the new text are trained. The others rejoin them afterwards, unchanged.
"""

from collections.abc import Sequence

import numpy as np

from w2vcli.corpus.vocabulary import Vocabulary
from w2vcli.model.embeddings import Embeddings
from w2vcli.model.search import Floats
from w2vcli.model.subwords import SCHEME
from w2vcli.training.weights import Weights

_LARGE_CORPUS = 100_000_000


def tokens_seen(base: Embeddings) -> int:
    """How much text the model has behind it. A vector file does not say, and is taken for large."""
    return int(0 if base.counts is None else base.counts.sum()) or _LARGE_CORPUS


def copy_known_rows(base: Embeddings, vocabulary: Vocabulary, start: Weights) -> None:
    """Overwrite the starting weights with those that the base model has."""
    old = Weights.of_model(base)
    mine, theirs = _shared(vocabulary.words, base.words)
    start.inputs[mine] = old.inputs[theirs]
    if start.outputs is not None and old.outputs is not None:
        start.outputs[mine] = old.outputs[theirs]
    if start.output_bias is not None and old.output_bias is not None:
        start.output_bias[mine] = old.output_bias[theirs]
    if start.hidden_bias is not None and old.hidden_bias is not None:
        start.hidden_bias[:] = old.hidden_bias
    if start.ngram_names and base.subwords and base.subwords.scheme == SCHEME:
        mine, theirs = _shared(start.ngram_names, old.ngram_names)
        start.ngrams[mine] = old.ngrams[theirs]


def rejoin(base: Embeddings, vocabulary: Vocabulary, new: Weights) -> tuple[Vocabulary, Weights]:
    """The trained words and the base model's others, as one vocabulary with summed counts."""
    old = Weights.of_model(base)
    old_counts = np.zeros(len(base), np.int64) if base.counts is None else base.counts
    counts = dict(zip(base.words, old_counts.tolist(), strict=True))
    for word, count in zip(vocabulary.words, vocabulary.counts.tolist(), strict=True):
        counts[word] = counts.get(word, 0) + count
    # A vector file has no counts, so its own order of frequency is kept among ties.
    by_spelling = sorted(counts) if old_counts.any() else counts
    words = sorted(by_spelling, key=lambda word: -counts[word])

    def by_word(before: Floats | None, after: Floats | None) -> Floats | None:
        return (
            None if after is None else _overlay(words, base.words, before, vocabulary.words, after)
        )

    ngrams = list(dict.fromkeys([*new.ngram_names, *old.ngram_names])) if new.ngram_names else []
    weights = Weights(
        _overlay(words, base.words, old.inputs, vocabulary.words, new.inputs),
        by_word(old.outputs, new.outputs),
        new.hidden_bias,
        by_word(old.output_bias, new.output_bias),
        ngrams,
        _overlay(ngrams, old.ngram_names, old.ngrams, new.ngram_names, new.ngrams),
    )
    return Vocabulary(words, np.array([counts[word] for word in words])), weights


def _overlay(
    names: Sequence[str],
    old_names: Sequence[str],
    old_rows: Floats | None,
    new_names: Sequence[str],
    new_rows: Floats,
) -> Floats:
    rows = np.zeros((len(names), *new_rows.shape[1:]), np.float32)
    for source_names, source in ((old_names, old_rows), (new_names, new_rows)):
        mine, theirs = _shared(names, source_names)
        if source is not None and mine:
            rows[mine] = source[theirs]
    return rows


def _shared(mine: Sequence[str], theirs: Sequence[str]) -> tuple[list[int], list[int]]:
    """The places, in each list, of the names that are in both."""
    places = {name: place for place, name in enumerate(theirs)}
    found = [place for place, name in enumerate(mine) if name in places]
    return found, [places[mine[place]] for place in found]
