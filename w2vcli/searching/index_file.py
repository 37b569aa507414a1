"""The index file: a line with its version, the distinct texts, arrays, and a last line of JSON."""

import hashlib
import json
import mmap
from array import array
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from tempfile import SpooledTemporaryFile
from typing import IO, Any

import numpy as np

from w2vcli.arrays import Floats, Rows
from w2vcli.errors import W2VError
from w2vcli.model.parts import ModelParts
from w2vcli.searching.terms import Keys, folded, terms
from w2vcli.tokenizing.feed import STRINGS
from w2vcli.tokenizing.recipe import Recipe
from w2vcli.tokenizing.records import CutRecords

SIGNATURE = b"w2v index 1\n\0"  # The zero byte tells other programs that this is no text file.
# A posting is a text's number and a term's count in it. For sorting, it replaces a key's low bits.
_POSTING_BITS, _COUNT_BITS, _MOST_COUNT, MOST_TEXTS = 28, 4, 15, 1 << 24
# Postings wait on disk in 64 ranges of keys, so that only one range at a time is in memory.
_RANGE_STARTS = np.arange(64, dtype=np.uint64) << 58


class IndexFile:
    """A mapped index. A damaged one raises a ValueError, a LookupError or a TypeError."""

    def __init__(self, file: IO[bytes]) -> None:
        self._bytes = data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        if data[: len(SIGNATURE)] != SIGNATURE:
            raise ValueError("unknown version")
        self.facts = json.loads(data[data.rfind(b"\n") :])
        self.arrays = {name: np.frombuffer(data, *at) for name, at in self.facts["arrays"].items()}
        self.recipe = Recipe.from_json(self.facts["recipe"])

    def text(self, record: int) -> str:
        start, end = self.arrays["text_edges"][self.arrays["record_texts"][record] :][:2]
        return self._bytes[start:end].decode(errors="surrogatepass")

    def counts(self, keys: Keys, per_file: bool = False) -> Iterator[tuple[Rows, Floats]]:
        """For each term, the numbers of the texts or files that have it, and how often they do."""
        known, edges = self.arrays["keys"], self.arrays["key_edges"]
        starts, ends = (known.searchsorted(keys >> _POSTING_BITS, s) for s in ("left", "right"))
        for start, end in zip(edges[starts], edges[ends], strict=True):
            postings = self.arrays["postings"][start:end]
            numbers, counts = postings >> _COUNT_BITS, postings & _MOST_COUNT
            if per_file:
                sums = self.file_sums(np.bincount(numbers, counts, len(self.arrays["lengths"])))
                numbers, counts = np.flatnonzero(sums), sums[sums > 0]
            yield numbers.astype(np.intp), counts.astype(np.float32)

    def file_sums(self, values: np.ndarray) -> np.ndarray:
        """From a value for each text, the sum over the records of each file."""
        return np.add.reduceat(values[self.arrays["record_texts"]], self.arrays["file_edges"][:-1])


def write_index(
    file: IO[bytes], groups: Iterable[CutRecords], model: ModelParts, recipe: Recipe, **facts: Any
) -> None:
    """Store the records of `groups`, which of the model's words they have, and the `facts`."""
    numbers: dict[bytes, int] = {}
    file_starts: dict[str | None, int] = {}
    record_texts, lengths, text_edges = array("I"), array("I"), array("q", [file.write(SIGNATURE)])
    words: set[str] = set()
    keys_and_sizes, places = [], {}

    def sorted_postings(waiting: IO[bytes]) -> Keys:
        waiting.seek(0)
        postings = np.sort(np.frombuffer(waiting.read(), np.uint64))
        keys_and_sizes.append(np.unique(postings >> _POSTING_BITS, return_counts=True))
        return postings & np.uint64((1 << _POSTING_BITS) - 1)

    def store(name: str, kind: str, parts: Iterable[Any]) -> None:
        file.write(bytes(-file.tell() % 8))
        size = sum(file.write(np.asarray(part, kind).data) for part in parts)
        places[name] = kind, size // np.dtype(kind).itemsize, file.tell() - size

    with ExitStack() as stack:
        ranges = [stack.enter_context(SpooledTemporaryFile(1 << 16)) for _ in _RANGE_STARTS]
        for group in groups:
            name = None if group.source is STRINGS else group.source.name
            file_starts.setdefault(name, len(record_texts))
            first, lines = len(numbers), []
            for record, line in zip(group.records, group.lines, strict=True):
                text = record.encode(errors="surrogatepass")
                record_texts.append(numbers.setdefault(hashlib.sha256(text).digest(), len(numbers)))
                if len(numbers) > len(lengths):
                    text_edges.append(text_edges[-1] + file.write(text))
                    lengths.append(len(line))
                    lines.append(line.decode())
            words.update(" ".join(lines).split(" "))
            for waiting, postings in zip(ranges, _postings(lines, first, recipe), strict=True):
                waiting.write(postings.data)
        store("postings", "<u4", map(sorted_postings, ranges))
    keys, sizes = zip(*keys_and_sizes, strict=True)
    store("keys", "<u8", keys)
    store("key_edges", "<i8", [[0], np.concatenate(sizes).cumsum()])
    store("text_edges", "<i8", [text_edges])
    store("lengths", "<u4", [lengths])
    store("record_texts", "<u4", [record_texts])
    store("file_edges", "<i8", [[*file_starts.values(), len(record_texts)]])
    store("word_rows", "<u4", [sorted(model.index[word] for word in words & model.index.keys())])
    facts |= {"recipe": recipe.to_json(), "stop_words": []}
    file.write(b"\n" + json.dumps({**facts, "files": [*file_starts], "arrays": places}).encode())
    file.flush()


def _postings(lines: list[str], first: int, recipe: Recipe) -> list[Keys]:
    """For each range, the keyed postings of some texts whose numbers begin at `first`."""
    if first + len(lines) > MOST_TEXTS:
        raise W2VError(f"A search takes at most {MOST_TEXTS:,} different texts. Name fewer.")
    # A paragraph tends to open with its subject: its first tenth, up to 4 words, counts thrice.
    texts = [" ".join([*t.split(" ", 4)[: min(t.count(" ") // 10, 4)] * 2, t]) for t in lines]
    keys, owners = map(np.concatenate, zip(*terms(folded(texts, recipe)), strict=True))
    keyed = keys >> _POSTING_BITS << _POSTING_BITS | np.uint64(first + owners) << _COUNT_BITS
    postings, counts = np.unique(keyed, return_counts=True)
    postings |= np.uint64(counts.clip(max=_MOST_COUNT))
    return np.split(postings, postings.searchsorted(_RANGE_STARTS[1:]))
