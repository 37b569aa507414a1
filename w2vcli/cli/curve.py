"""A loss curve drawn in block characters."""

from collections.abc import Sequence
from itertools import pairwise

_BLOCKS = " ▁▂▃▄▅▆▇█"


def loss_curve(losses: Sequence[float], width: int = 60, height: int = 4) -> str:
    """Draw one bar an epoch, or a group of epochs, with the highest and lowest loss beside them."""
    columns = min(width, len(losses))
    edges = [len(losses) * column // columns for column in range(columns + 1)]
    means = [sum(losses[a:b]) / (b - a) for a, b in pairwise(edges)]
    low, high = min(means), max(means)
    eighths = [1 + round((height * 8 - 1) * (mean - low) / (high - low or 1)) for mean in means]
    bar_width = min(3, width // columns)
    labels = {height - 1: f"{high:.4f}", 0: f"{low:.4f}"}
    return "\n".join(
        f"{labels.get(row, ''):>8} │"
        + "".join(_BLOCKS[max(0, min(8, bar - row * 8))] * bar_width for bar in eighths)
        for row in reversed(range(height))
    )
