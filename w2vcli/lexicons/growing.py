"""Growing groups of seed words with the words that are most like them.

A word's score for a group is the cosine of its centred unit vector with the group's centroid, less
some of that with the rejected words', and scaled down where few uses back the vector. Uncentred,
rare words would win every list, since their vectors all lie near the mean.
"""

from typing import NamedTuple

import numpy as np

from w2vcli.arrays import Doubles, Flags, Rows, top_k, unit
from w2vcli.errors import W2VError
from w2vcli.model.embeddings import Embeddings
from w2vcli.model.lookup import is_number
from w2vcli.model.word_groups import REJECTED, ChosenWord
from w2vcli.progress import Note, Report

_HALF_TRUSTED_COUNT = 8
_PUSH = 0.15
"""How much the rejected words' centroid counts against a word."""
_FEWEST_TO_HOLD_OUT = 3
_RIVALS = 2000
"""A held-out seed competes with so many of the words that are best for its whole group."""
_FITTING_SHARE = 0.1


class ListedWord(NamedTuple):
    """A row of a word list. A word that the model lacks has no score."""

    word: str
    group: str
    score: float | None
    count: int | None  # type: ignore[assignment]  # It hides a tuple's method of that name.
    is_new: bool = False


class GroupCheck(NamedTuple):
    """How a group's seeds fare when each is held out in turn.

    `found` of them would have been among the new words. The `misfits` are nearer to another group,
    or no nearer to their own than a tenth of all words are.
    """

    seeds: int
    found: int
    misfits: list[str]


class _CentredSpace:
    """Cosines of centred unit vectors, without a copy of the matrix."""

    def __init__(self, model: Embeddings) -> None:
        self._vectors = model.vectors
        self._scales = (1 / np.where(model.norms > 0, model.norms, np.inf)).astype(np.float32)
        self._centre = self._scales @ model.vectors / len(model)
        squares = (
            1 - 2 * self._scales * (model.vectors @ self._centre) + self._centre @ self._centre
        )
        self._lengths = np.sqrt(np.maximum(squares, 1e-12))

    def directions(self, rows: Rows) -> Doubles:
        return unit(unit(self._vectors[rows]) - self._centre)

    def cosines(self, direction: Doubles) -> Doubles:
        products = self._scales * (self._vectors @ direction.astype(np.float32))
        return np.asarray((products - self._centre @ direction) / self._lengths)


def grow(
    model: Embeddings, listed: dict[str, str], chosen: list[ChosenWord], k: int, report: Report
) -> tuple[list[ListedWord], dict[str, GroupCheck]]:
    """Each group's listed words and then its `k` new ones, with the rejected words last."""
    rows_of: dict[str, list[int]] = {}
    for word in chosen:
        assert word.entry.row is not None
        rows_of.setdefault(word.group, []).append(word.entry.row)
    label_of = {word.entry.row: word.label for word in chosen}
    rejected = rows_of.pop(REJECTED, [])
    if not rows_of:
        raise W2VError(f"The model has no word of the list outside the group {REJECTED}.")
    for group in dict.fromkeys(listed.values()).keys() - {*rows_of, REJECTED}:
        report(Note(f"The model has no word of the group '{group}', so that cannot grow."))

    space, counts = _CentredSpace(model), model.estimated_counts()
    trust = counts / (counts + _HALF_TRUSTED_COUNT)
    seeds = {group: space.directions(np.array(rows)) for group, rows in rows_of.items()}
    centroids = {group: unit(directions.sum(axis=0)) for group, directions in seeds.items()}
    pushes = np.zeros(len(model))
    if rejected:
        pushes = _PUSH * space.cosines(unit(space.directions(np.array(rejected)).sum(axis=0)))
    is_free: Flags = model.norms > 0
    is_free[[row for row in label_of if row is not None]] = False

    # A word can be in only one group, so each goes to the one that scores it highest.
    best, owners = np.full(len(model), -np.inf), np.zeros(len(model), np.intp)
    checks: dict[str, GroupCheck] = {}
    score_of: dict[str, float] = {}
    for number, (group, centroid) in enumerate(centroids.items()):
        cosines, rows = space.cosines(centroid), np.array(rows_of[group])
        scores = (cosines - pushes) * trust
        owners[scores > best] = number
        np.maximum(best, scores, out=best)
        score_of |= {label_of[row]: float(scores[row]) for row in rows.tolist()}
        if len(rows) < _FEWEST_TO_HOLD_OUT:
            continue
        without = unit(seeds[group].sum(axis=0) - seeds[group])
        own = (without * seeds[group]).sum(axis=1)
        rivals = top_k(np.where(is_free, scores, -np.inf), min(_RIVALS + k, int(is_free.sum())))
        rival_scores = (without @ space.directions(rivals).T - pushes[rivals]) * trust[rivals]
        ahead = (rival_scores > ((own - pushes[rows]) * trust[rows])[:, None]).sum(axis=1)
        bar = np.full(len(rows), np.quantile(cosines, 1 - _FITTING_SHARE))
        for other in centroids.keys() - {group}:
            bar = np.maximum(bar, seeds[group] @ centroids[other])
        misfits = [label_of[row] for row in rows[own < bar].tolist()]
        checks[group] = GroupCheck(len(rows), int((ahead < k).sum()), misfits)

    def count_of(row: int | None) -> int | None:
        return None if row is None or model.counts is None else int(model.counts[row])

    row_of, result = {label: row for row, label in label_of.items()}, []
    for group in sorted(dict.fromkeys(listed.values()), key=REJECTED.__eq__):
        words = (word for word in listed if listed[word] == group)
        result += [ListedWord(w, group, score_of.get(w), count_of(row_of.get(w))) for w in words]
        if group in centroids:
            free = np.flatnonzero(is_free & (owners == list(centroids).index(group)))
            for row in _best_words(model, free, best, k):
                result.append(ListedWord(model.words[row], group, best[row], count_of(row), True))
    return result, checks


def _best_words(model: Embeddings, rows: Rows, scores: Doubles, k: int) -> list[int]:
    """The `k` best of these rows.

    Numbers in raw text are passed over, as they are by `neighbors`.
    """
    wanted = k
    while True:
        best = rows[top_k(scores[rows], wanted)].tolist()
        kept = [r for r in best if not (model.sets_numbers_apart and is_number(model.words[r]))]
        if len(kept) >= k or wanted >= len(rows):
            return kept[:k]
        wanted *= 8
