"""NumPy's .npy files of float32 rows, written as the rows come."""

from collections.abc import Iterable, Iterator
from io import BytesIO
from pathlib import Path
from tokenize import TokenError
from typing import BinaryIO

import numpy as np

from w2vcli.arrays import Floats
from w2vcli.inputs.compression import uncompressed

SLICE_BYTES = 1 << 20
NPY_ERRORS = (ValueError, OverflowError, TypeError, SyntaxError, TokenError)
"""What a damaged file raises. NumPy parses the header as Python, with that parser's errors."""


def _header(*shape: int) -> bytes:
    """NumPy pads the header, so that its length does not depend on the number of rows."""
    header = BytesIO()
    layout = {"descr": "<f4", "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(header, layout)
    return header.getvalue()


def npy_slices(matrix: Floats) -> Iterator[bytes]:
    """A whole file in slices. `np.save` is slow on a view, and hides why a write failed."""
    yield _header(*matrix.shape)
    step = max(1, SLICE_BYTES // max(1, matrix[:1].nbytes))
    for start in range(0, len(matrix), step):
        yield np.ascontiguousarray(matrix[start : start + step], dtype="<f4").tobytes()


def write_npy(blocks: Iterable[Floats], dim: int, file: BinaryIO) -> int:
    """Write blocks of rows to a seekable file, and return the number of rows."""
    rows = 0
    file.write(_header(0, dim))
    for block in blocks:
        file.write(block.astype("<f4", copy=False).tobytes())
        rows += len(block)
    file.seek(0)
    file.write(_header(rows, dim))
    return rows


def word_list_path(matrix: Path) -> Path:
    """Where `export` lists the words of a matrix."""
    return uncompressed(matrix).with_suffix(".words.txt")
