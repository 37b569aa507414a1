"""Training on from a model that has its network (`--from`). `adapting.py` takes any other.

Training sees only the new text, so by itself it would forget the old. Each word therefore ends at
the average of its old and its retrained rows, weighted by how often each text has the word.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from w2vcli.arrays import Doubles, Floats
from w2vcli.corpus.vocabulary import Vocabulary
from w2vcli.model.embeddings import Embeddings
from w2vcli.training.loop import Learner
from w2vcli.training.weights import Weights


def start_from_base(learner: Learner, base: Embeddings, words: Sequence[str]) -> None:
    """Overwrite the learner's starting weights for `words` with the rows that the base has."""
    old, start = Weights.of_model(base), learner.get_weights()
    mine, theirs = _shared(words, base.words)
    for name in ("inputs", "outputs", "output_bias"):
        if getattr(start, name) is not None and getattr(old, name) is not None:
            getattr(start, name)[mine] = getattr(old, name)[theirs]
    if not start.ngram_names:  # Without n-grams of its own, a new word starts from its spelling.
        new = np.setdiff1d(np.arange(len(words)), mine)
        is_found, composed = base.compose_all([words[place] for place in new.tolist()])
        start.inputs[new[is_found]] = composed[is_found]
    mine, theirs = _shared(start.ngram_names, old.ngram_names)
    if mine:
        start.ngrams[mine] = old.ngrams[theirs]
    has_bias = start.hidden_bias is not None and old.hidden_bias is not None
    learner.set_weights(replace(start, hidden_bias=old.hidden_bias) if has_bias else start)


def merge_with_base(
    base: Embeddings, vocabulary: Vocabulary, new: Weights, base_weight: float
) -> tuple[Vocabulary, Weights]:
    """The words of both texts with their summed counts, and their averaged weights."""
    old = Weights.of_model(base)
    old_counts = base.estimated_counts()
    counts = dict(zip(base.words, np.rint(old_counts).astype(int).tolist(), strict=True))
    for word, count in zip(vocabulary.words, vocabulary.counts.tolist(), strict=True):
        counts[word] = counts.get(word, 0) + count
    words = sorted(sorted(counts), key=lambda word: -counts[word])

    seen = base_weight * old_counts
    mine, theirs = _shared(vocabulary.words, base.words)
    word_shares = vocabulary.counts[mine] / (vocabulary.counts[mine] + seen[theirs])
    text_share = vocabulary.counts.sum() / (vocabulary.counts.sum() + seen.sum())

    def by_word(before: Floats | None, after: Floats) -> Floats:
        return _average(words, base.words, before, vocabulary.words, after, word_shares)

    ngrams = list(dict.fromkeys([*new.ngram_names, *old.ngram_names])) if new.ngram_names else []
    hidden_bias = new.hidden_bias
    if hidden_bias is not None and old.hidden_bias is not None:
        hidden_bias = old.hidden_bias + np.float32(text_share) * (hidden_bias - old.hidden_bias)
    weights = Weights(
        by_word(old.inputs, new.inputs),
        None if new.outputs is None else by_word(old.outputs, new.outputs),
        hidden_bias,
        None if new.output_bias is None else by_word(old.output_bias, new.output_bias),
        ngrams,
        _average(ngrams, old.ngram_names, old.ngrams, new.ngram_names, new.ngrams, text_share),
    )
    return Vocabulary(words, np.array([counts[word] for word in words])), weights


def _average(
    names: Sequence[str],
    old_names: Sequence[str],
    old_rows: Floats | None,
    new_names: Sequence[str],
    new_rows: Floats,
    new_shares: Doubles | float,
) -> Floats:
    """A row for each of `names`. One that is both old and new takes its share of the change."""
    rows = np.zeros((len(names), *new_rows.shape[1:]), np.float32)
    places, kept = _shared(names, old_names)
    if old_rows is not None and kept:
        rows[places] = old_rows[kept]
    retrained, known = _shared(new_names, old_names)
    if old_rows is not None and known:
        undone = ((new_rows[retrained] - old_rows[known]).T * (1 - new_shares)).T
        # Retraining also shifts all rows together. Averaging undoes that for old words, so undo it
        # for new words too, or they would all be each other's nearest neighbours.
        shift = undone.mean(axis=0)
        new_rows = new_rows - shift.astype(np.float32)
        new_rows[retrained] -= undone - shift
    rows[_shared(new_names, names)[1]] = new_rows
    return rows


def _shared(mine: Sequence[str], theirs: Sequence[str]) -> tuple[list[int], list[int]]:
    """The places, in each list, of the names that are in both."""
    places = {name: place for place, name in enumerate(theirs)}
    found = [place for place, name in enumerate(mine) if name in places]
    return found, [places[mine[place]] for place in found]
