"""The integer corpus: a file of int32 word ids, with BREAK after each sentence.

It is read a stretch at a time and never mapped, so memory does not follow its length.
"""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from w2vcli.errors import W2VError
from w2vcli.kernels.examples import Ids

Counts = NDArray[np.int64]
_STRETCH = 1 << 18


@dataclass(frozen=True)
class Vocabulary:
    """Words by falling count, ties by code point. A word's id is its place."""

    words: list[str]
    counts: Counts
    # Only the user's own pairs can have a word in one column and not in the other.
    column_counts: Counts | None = None

    def __len__(self) -> int:
        return len(self.words)


@dataclass(frozen=True)
class IntegerCorpus:
    """With `longest_example`, each sentence is explicit: a word, and then its contexts."""

    path: Path
    length: int
    vocabulary: Vocabulary
    longest_example: int | None = None

    def read(self, start: int, stop: int) -> Ids:
        """A fresh array of the ids from `start` up to `stop`."""
        ids = np.empty(stop - start, np.int32)
        with self.path.open("rb", buffering=0) as file:
            file.seek(4 * start)
            if file.readinto(ids.data) != ids.nbytes:
                raise W2VError(f"{self.path} was cut short while in use.")
        return ids

    def checksum(self) -> int:
        value = 0
        with self.path.open("rb") as file:
            for ids in stretches(file):
                value = zlib.crc32(ids.data, value)
        return value


def stretches(file: BinaryIO) -> Iterator[Ids]:
    """All the ids of an open file, through one buffer. The caller may seek between two."""
    buffer, position = np.empty(_STRETCH, np.int32), 0
    while file.seek(position) == position and (size := file.readinto(buffer.data)):  # type: ignore[attr-defined]
        position += size
        yield buffer[: size // 4]
