"""Reading an index file: a line with its version, the texts, arrays, and a header at its end."""

import json
import mmap
import zlib
from collections.abc import Callable, Iterator
from typing import IO, NamedTuple

import numpy as np

from w2vcli.arrays import Flags, Floats, Rows
from w2vcli.searching.terms import Keys, single_keys
from w2vcli.tokenizing.recipe import Recipe

SIGNATURE = b"w2v index 2\n\0"  # The zero byte tells other programs that this is no text file.
# A posting has a text's number, one bit for whether the term is in its opening, and a count.
TEXT_SHIFT, IN_OPENING, MOST_COUNT = 4, 8, 7
MOST_TEXTS = 1 << 24
VECTOR_SCALE = 127
"""A text's unit vector is stored in bytes, with its largest component scaled to this."""
_VECTORS_AT_ONCE, _MOST_FLOATS_KEPT = 4096, 1 << 26


class Postings(NamedTuple):
    """The texts or files that have a term, how often they do, and whether they open with it."""

    documents: Rows
    counts: Floats
    in_opening: Flags


class IndexFile:
    """A mapped index. A damaged one raises a ValueError, a LookupError or a TypeError."""

    def __init__(self, file: IO[bytes]) -> None:
        self._bytes = data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        end = data.rfind(b"\n")
        header = data[data.rfind(b"\n", 0, end) + 1 : end]
        if data[: len(SIGNATURE)] != SIGNATURE or data[end + 1 :] != b"%08x" % zlib.crc32(header):
            raise ValueError("its header has changed")
        self.header = json.loads(header)
        self._arrays = {
            name: np.frombuffer(data, *at) for name, at in self.header["arrays"].items()
        }
        self.recipe = Recipe.from_json(self.header["recipe"])
        self.record_texts, self.file_edges = (
            self._arrays["record_texts"],
            self._arrays["file_edges"],
        )
        self.lengths, self.hubness = self._arrays["lengths"], self._arrays["hubness"]
        self.word_rows = self._arrays["word_rows"]
        self._queries = 0

    def text(self, number: int) -> str:
        """One of the distinct texts."""
        start, end = self._arrays["text_edges"][number : number + 2]
        return self._bytes[start:end].decode(errors="surrogatepass")

    def cells(self, record: int) -> dict[str, str]:
        """A record's values of the columns that were stored for showing."""
        if not (columns := self.header["columns"]):
            return {}
        start, end = self._arrays["cell_edges"][record : record + 2]
        stored = self._arrays["cells"][start:end].tobytes().decode(errors="surrogatepass")
        return dict(zip(columns, json.loads(stored), strict=True))

    def postings(self, ranges: Keys) -> Iterator[Postings]:
        """For each range of keys, the texts that have a term in it."""
        for stored, keys in self._stored_postings(ranges):
            texts = (stored >> TEXT_SHIFT).astype(np.intp)
            found = Postings(
                texts, (stored & MOST_COUNT).astype(np.float32), stored & IN_OPENING > 0
            )
            yield found if keys < 2 else _added_up(found, lambda values: values)

    def holders(self, ranges: Keys) -> Iterator[Rows]:
        """Only the texts of `postings`, which is quicker. A text may be listed twice."""
        return (
            (stored >> TEXT_SHIFT).astype(np.intp) for stored, _ in self._stored_postings(ranges)
        )

    def frequencies(self, keys: Keys) -> Rows:
        """How many texts have each term."""
        edges = self._arrays["key_edges"][self._arrays["keys"].searchsorted(single_keys(keys))]
        return np.diff(edges)[:, 0]

    def _stored_postings(self, ranges: Keys) -> Iterator[tuple[np.ndarray, int]]:
        places = self._arrays["keys"].searchsorted(ranges)
        edges, keys = self._arrays["key_edges"][places].tolist(), np.diff(places)[:, 0].tolist()
        for (start, end), count in zip(edges, keys, strict=True):
            yield self._arrays["postings"][start:end], count

    def by_file(self, postings: Postings) -> Postings:
        return _added_up(postings, self.file_sums, len(self.lengths))

    def texts_of(self, file: int) -> Rows:
        start, end = self.file_edges[file : file + 2]
        return np.unique(self.record_texts[start:end]).astype(np.intp)

    def file_sums(self, values: np.ndarray) -> np.ndarray:
        """From a value for each text, the sum over the records of each file."""
        return np.add.reduceat(values[self.record_texts], self.file_edges[:-1])

    def file_maxima(self, values: np.ndarray) -> np.ndarray:
        return np.maximum.reduceat(values[self.record_texts], self.file_edges[:-1])

    def cosines(self, vector: Floats) -> Floats:
        """The cosine of each text's vector with a unit vector."""
        self._queries += 1
        if self._queries == 2 and self._arrays["vectors"].size <= _MOST_FLOATS_KEPT:
            # More queries will follow, so convert the bytes once.
            self._arrays["vectors"] = self._arrays["vectors"].astype(np.float32)
        stored = self._arrays["vectors"].reshape(-1, len(vector))
        cosines = np.empty(len(stored), np.float32)
        for start in range(0, len(stored), _VECTORS_AT_ONCE):
            part = slice(start, start + _VECTORS_AT_ONCE)
            cosines[part] = stored[part].astype(np.float32, copy=False) @ vector
        cosines *= self._arrays["vector_scales"]
        return cosines


def _added_up(
    postings: Postings, regroup: Callable[[np.ndarray], np.ndarray], texts: int = 0
) -> Postings:
    """One posting for each document, from several for a text. `regroup` maps texts to documents."""
    counts = regroup(np.bincount(postings.documents, postings.counts, texts))
    openings = regroup(np.bincount(postings.documents, postings.in_opening, texts))
    documents = np.flatnonzero(counts)
    return Postings(documents, counts[documents].astype(np.float32), openings[documents] > 0)
