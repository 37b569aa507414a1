"""How sure a score is: 95% intervals from resampling the items (the bootstrap)."""

from collections.abc import Callable, Sequence

import numpy as np

from w2vcli.arrays import Doubles, Rows

Interval = tuple[float, float]
Statistic = Callable[[Rows], float | None]
"""The score over the items with these indexes, or None where it has no value."""

_RESAMPLES = 1000
_MOST_DRAWN = 5000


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
