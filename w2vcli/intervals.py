"""How sure a score is: 95% intervals, by a formula for shares and otherwise by the bootstrap."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from w2vcli.arrays import Doubles, Flags, Rows

Interval = tuple[float, float]
Statistic = Callable[[Rows], float | None]
"""The score over the items with these indexes, or None where it has no value."""

_RESAMPLES = 1000
_MOST_DRAWN = 5000
_Z = 1.96
_CROSS_VALIDATION_VARIANCE = 1.5
"""Rows that train each other's classifiers err together, so their score varies more than that of
independent rows (Bates, Hastie and Tibshirani 2024)."""


def wilson_interval(right: Any, trials: Any) -> tuple[Any, Any]:
    """For the share of right answers. The arguments may be arrays."""
    centre = (right + _Z**2 / 2) / (trials + _Z**2)
    margin = _Z * np.sqrt(right * (trials - right) / trials + _Z**2 / 4) / (trials + _Z**2)
    return centre - margin, centre + margin


def share_interval(is_right: Flags, groups: Rows, is_cross_validated: bool = False) -> Interval:
    """Items of one group, such as copies of a text, are no independent evidence."""
    trials = len(groups) ** 2 / (np.bincount(groups) ** 2).sum()
    if is_cross_validated:
        trials /= _CROSS_VALIDATION_VARIANCE
    low, high = wilson_interval(is_right.mean() * trials, trials)
    return float(max(low, 0)), float(min(high, 1))


def paired_interval(gains: np.ndarray, groups: Rows) -> Interval:
    """For the mean of gains that are 1, 0 or -1.

    One win and one loss are added, which keeps the interval honest where few items differ.
    """
    items = len(gains) + 2
    mean = gains.sum() / items
    deviations = np.append(np.bincount(groups, gains - mean), [1 - mean, -1 - mean])
    margin = _Z * np.sqrt(deviations @ deviations) / items
    return float(mean - margin), float(mean + margin)


def intervals(
    statistics: Sequence[Statistic], items: int
) -> list[tuple[Interval | None, Interval | None]]:
    """For each statistic, the interval of its score, and of that score minus the first one's.

    All are scored on the same resamples, so a difference is surer than two intervals suggest.
    """
    if items < 2:
        return [(None, None)] * len(statistics)
    generator, drawn = np.random.default_rng(0), min(items, _MOST_DRAWN)

    def scores(sample: Rows) -> Doubles:
        return np.array([statistic(sample) for statistic in statistics], np.float64)

    whole = scores(np.arange(items))
    resampled = np.array([scores(generator.integers(items, size=drawn)) for _ in range(_RESAMPLES)])
    if drawn < items:  # The error of a score falls with the square root of the number of items.
        resampled = whole + (resampled - whole) * np.sqrt(drawn / items)
    return [
        (_middle(column), _middle(column - resampled[:, 0]) if number else None)
        for number, column in enumerate(resampled.T)
    ]


def _middle(values: Doubles) -> Interval | None:
    values = values[~np.isnan(values)]
    if not len(values):
        return None
    low, high = np.percentile(values, [2.5, 97.5]).tolist()
    return low, high
