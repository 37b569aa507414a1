"""Memory for weights: rows padded to whole vectors, and a check that they will fit."""

import numpy as np
import psutil

from w2vcli.errors import W2VError
from w2vcli.kernels.rows import Matrix
from w2vcli.kernels.simd import LANES

_LINE_FLOATS = 16


def padded(dim: int) -> int:
    return -(-dim // LANES) * LANES


def zeros(rows: int, width: int) -> Matrix:
    """A matrix that starts on a cache line. numpy asks for huge pages where it is large."""
    memory = np.empty(rows * width + _LINE_FLOATS, np.float32)
    memory.fill(0)
    start = -(memory.ctypes.data // 4) % _LINE_FLOATS
    return memory[start : start + rows * width].reshape(rows, width)


def fill_uniform(matrix: Matrix, bound: float, random: np.random.Generator) -> None:
    """Fill with numbers in ±bound, a slice at a time, so that no second copy is needed."""
    step = max(1, (1 << 18) // matrix.shape[1])
    for start in range(0, len(matrix), step):
        part = matrix[start : start + step]
        part[:] = (2 * random.random(part.shape, np.float32) - 1) * np.float32(bound)


def check_memory(rows: int, dim: int, words: int) -> None:
    needed, free = 4 * rows * padded(dim), psutil.virtual_memory().available
    if needed > free:
        raise W2VError(
            f"{words:,} words at --dim {dim:,} need {needed / 10**9:,.1f} GB of memory, and "
            f"{free / 10**9:,.1f} GB are free. Lower --dim or --max-vocab."
        )
