"""Where words lie between two poles, and WEAT (Caliskan, Bryson and Narayanan, 2017).

Each function takes the cosines of some words, in rows, with the words of both poles, in columns.
The first `in_a` columns are pole A. `resampled` has the same table from each model of half the
corpus, with NaN for a word that one lacks.
"""

import warnings
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr, stdtrit

from w2vcli.arrays import Doubles

_DRAWS = 2000


class Weat(NamedTuple):
    """The effect size with its 95% interval, and a two-sided p-value.

    `p` is the largest of the others, so an effect counts only if no resampling explains it.
    """

    effect: float
    low: float
    high: float
    p: float
    p_targets: float
    p_attributes: float
    p_corpus: float | None


def positions(cosines: Doubles, in_a: int, resampled: Sequence[Doubles]) -> Doubles:
    """For each word: its mean cosine with A less that with B, and the ends of a 95% interval.

    The interval is Welch's, with the choice of each pole's words and of the text as its parts.
    """
    poles = cosines[:, :in_a], cosines[:, in_a:]
    parts = [(pole.var(axis=1, ddof=1) / pole.shape[1], pole.shape[1] - 1) for pole in poles]
    if resampled:
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            spread = np.nanvar([_gaps(table, in_a) for table in resampled], axis=0, ddof=1)
        # A word that hardly any half has is as unsure as the least sure of the others.
        parts.append((np.nan_to_num(spread, nan=np.nanmax([*spread, 0])), len(resampled) - 1))
    variance = sum(part for part, _ in parts) + 1e-30
    freedom = variance**2 / (sum(part**2 / degrees for part, degrees in parts) + 1e-60)
    margin, middle = stdtrit(freedom, 0.975) * np.sqrt(variance), _gaps(cosines, in_a)
    return np.column_stack([middle, middle - margin, middle + margin])


def weat(cosines: Doubles, in_x: int, in_a: int, resampled: Sequence[Doubles]) -> Weat:
    """The first `in_x` rows are the target X, and the others Y."""
    generator, (targets, attributes) = np.random.default_rng(0), cosines.shape
    signs = np.where(np.arange(attributes) < in_a, 1 / in_a, -1 / (attributes - in_a))
    leanings = cosines @ signs
    effect = float(_effects(leanings[None], in_x)[0])

    def share_as_large(by_chance: Doubles) -> float:
        """As in the paper, the statistic is the gap itself, and not the effect size."""
        gaps = np.abs(_gaps(np.vstack([leanings, by_chance]), in_x))
        return float((gaps >= gaps[0] - 1e-12).mean())

    def shuffled(values: Doubles) -> Doubles:
        return generator.permuted(np.tile(values, (_DRAWS, 1)), axis=1)

    def drawn(first: int, count: int) -> np.ndarray:
        """Indexes with replacement, within the first group and within the second."""
        parts = [generator.integers(a, b, (_DRAWS, b - a)) for a, b in ((0, first), (first, count))]
        return np.hstack(parts)

    p_targets = share_as_large(shuffled(leanings))
    p_attributes = share_as_large(shuffled(signs) @ cosines.T)
    weights = np.zeros((_DRAWS, attributes))
    np.add.at(weights, (np.arange(_DRAWS)[:, None], drawn(in_a, attributes)), signs)
    draws = _effects(np.take_along_axis(weights @ cosines.T, drawn(in_x, targets), axis=1), in_x)
    p_corpus = None
    if resampled:
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            halves = _effects(np.array([_gaps(table, in_a) for table in resampled]), in_x)
        halves = halves[np.isfinite(halves)]
        # With too few halves that have the words, the effect may be anywhere in its range.
        spread, degrees = (halves.std(ddof=1), len(halves) - 1) if len(halves) > 1 else (2.0, 1)
        draws = (draws + spread * generator.standard_t(degrees, _DRAWS)).clip(-2, 2)
        p_corpus = float(2 * stdtr(degrees, -abs(effect) / max(spread, 1e-12)))
    low, high = np.percentile(draws, [2.5, 97.5]).tolist()
    p = max(p_targets, p_attributes, p_corpus or 0)
    return Weat(effect, low, high, p, p_targets, p_attributes, p_corpus)


def _gaps(values: Doubles, first: int) -> Doubles:
    """For each row, the mean of its `first` columns less that of the others."""
    return np.asarray(np.nanmean(values[:, :first], 1) - np.nanmean(values[:, first:], 1))


def _effects(leanings: Doubles, in_x: int) -> Doubles:
    """Each row's gap, over the standard deviation of X and Y together."""
    spreads = np.maximum(np.nanstd(leanings, axis=1, ddof=1), 1e-12)
    return np.asarray(_gaps(leanings, in_x) / spreads)
