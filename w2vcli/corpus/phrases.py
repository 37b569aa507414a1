"""The `phrases` stage: joins the neighbours that occur together far more often than by chance.

Counts are exact, yet only the vocabulary and the phrases stay in memory. The corpus waits on
disk, and its pairs are spread over buckets there, which are counted one at a time.
"""

import itertools
import math
import os
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import IO

import numpy as np
from numpy.typing import NDArray

from w2vcli import files
from w2vcli.errors import UsageError
from w2vcli.inputs.options import InputFormat
from w2vcli.inputs.sources import find_sources
from w2vcli.progress import Note, Progress, Report, ignore
from w2vcli.text.cleaning import GAP
from w2vcli.text.reading import is_raw, joined
from w2vcli.text.recipe import Recipe
from w2vcli.text.settings import TextSettings
from w2vcli.text.tokenize import Output, check_token_suffix, corpus_feed, token_file
from w2vcli.text.tokenizer import Tokenizer

Integers = NDArray[np.int64]

_THRESHOLDS = {"npmi": 0.5, "word2vec": 10.0}
_PAIRS_IN_MEMORY = 1 << 21
_NO_PAIR = -1
_GAP = GAP.encode()


def write_phrases(
    inputs: str | Path | Sequence[str | Path],
    output: Output,
    text: TextSettings | None = None,
    *,
    score: str | None = None,
    threshold: float | None = None,
    min_count: int = 5,
    workers: int | None = None,
    report: Report = ignore,
) -> None:
    """Write a corpus's tokens with each collocation joined by `_`, as in `new_york`.

    Args:
        inputs: A file or folder, or a list of them.
        output: The token file's name, or a binary stream.
        text: How files are read and cut into words.
        score: "npmi", or "word2vec", which a threshold above 1 implies.
        threshold: Pairs that score above it are joined; 0.5 for npmi and 10 for word2vec.
        min_count: Pairs that are seen fewer times stay apart.
        workers: The processes that cut text; by default one for each core.
        report: Is called with notes and progress.
    """
    score, threshold = _rule(score, threshold, min_count)
    settings = text or TextSettings()
    check_token_suffix(output)
    sources = find_sources(inputs, settings, stdin_format=InputFormat.TOKENS, output=output)
    feed = corpus_feed(sources, settings, workers, report)
    if any(map(is_raw, sources)):
        feed = replace(feed, tokenizer=Tokenizer(replace(feed.tokenizer.recipe, marks_gaps=True)))

    def with_phrases(recipe: Recipe) -> Recipe:
        return replace(recipe, phrases=(*recipe.phrases, frozenset(corpus.spelt(phrases))))

    with (
        token_file(output, feed, with_phrases) as file,
        files.working_folder(
            Path(output) if isinstance(output, str | os.PathLike) else None
        ) as folder,
        tempfile.TemporaryFile(dir=folder) as spool,
        tempfile.TemporaryFile(dir=folder) as spill,
    ):
        with files.writing(folder):
            with closing(feed.blocks()) as blocks:
                corpus = _Corpus(blocks, spool)
            buckets = _PairBuckets(corpus, spill, report)
        phrases = _choose(corpus, buckets, score, threshold, min_count)
        joins = _join(corpus, phrases, file, report)
    report(
        Note(
            f"Joined {joins:,} pairs of tokens. {len(phrases):,} phrases occur at least "
            f"{min_count} times with {score} above {threshold:g}."
        )
    )


def _rule(score: str | None, threshold: float | None, min_count: int) -> tuple[str, float]:
    if min_count < 1:
        raise UsageError(f"--min-count is at least 1, not {min_count}.")
    if score is None:
        score = "word2vec" if threshold and threshold > 1 else "npmi"
    if score not in _THRESHOLDS:
        raise UsageError(f"--score is one of {', '.join(_THRESHOLDS)}, not {score!r}.")
    if threshold is None:
        return score, _THRESHOLDS[score]
    if score == "npmi" and not -1 <= threshold < 1:
        raise UsageError(f"--threshold for npmi is from -1 to below 1, not {threshold:g}.")
    if score == "word2vec" and not 0 <= threshold < math.inf:
        raise UsageError(f"--threshold for the word2vec score is 0 or more, not {threshold:g}.")
    return score, threshold


class _Corpus:
    """The blocks on disk, each with the ids of its tokens.

    An empty line, and the gap that a removed word left, have the id 0 and stand in no pair.
    """

    def __init__(self, blocks: Iterable[bytes], spool: IO[bytes]) -> None:
        self._spool = spool
        self._sizes: list[tuple[int, int]] = []
        numbers: dict[bytes, int] = defaultdict(itertools.count(1).__next__, {b"": 0, _GAP: 0})
        counts = np.zeros(1, np.int64)
        for block in blocks:
            tokens = block[:-1].replace(b"\n", b" ").split(b" ")
            ids = np.fromiter(map(numbers.__getitem__, tokens), np.int32, len(tokens))
            if len(numbers) > len(counts):
                counts = np.pad(counts, (0, len(numbers)))
            np.add.at(counts, ids, 1)
            spool.writelines([ids.tobytes(), block])
            self._sizes.append((ids.nbytes, len(block)))
        self.counts = counts[1 : len(numbers) - 1]
        self.size = sum(size for _, size in self._sizes)
        self._words = list(itertools.islice(numbers, 2, None))
        self.is_word = np.fromiter((any(map(str.isalnum, w.decode())) for w in self._words), bool)

    def spelt(self, pairs: Integers) -> Iterator[str]:
        for pair in pairs.tolist():
            yield b" ".join(self._words[word] for word in divmod(pair, 1 << 32)).decode()

    def blocks(self, stage: str, report: Report) -> Iterator[tuple[bytearray, Integers, Integers]]:
        """Each block, the places of its separators, and the pair that each one stands in."""
        self._spool.seek(0)
        done = 0
        for id_bytes, size in self._sizes:
            # One id more: the first of the next block, which a long line goes on with.
            data = self._spool.read(id_bytes + size + 4)
            self._spool.seek(id_bytes + size - len(data), os.SEEK_CUR)
            block = bytearray(data[id_bytes : id_bytes + size])
            padded = data[:id_bytes] + data[id_bytes + size :].ljust(4, b"\0")
            ids = np.frombuffer(padded, np.int32).astype(np.int64) - 1
            codes = np.frombuffer(block, np.uint8)
            places = np.flatnonzero((codes == ord(" ")) | (codes == ord("\n")))
            is_pair = (codes[places] == ord(" ")) & (ids[:-1] >= 0) & (ids[1:] >= 0)
            pairs = np.where(is_pair, ids[:-1] << 32 | ids[1:], _NO_PAIR)
            done += size
            report(Progress(stage, done, self.size, "B"))
            yield block, places, pairs


class _PairBuckets:
    """The counts of all pairs, on disk. A pair is always in the same bucket."""

    def __init__(self, corpus: _Corpus, spill: IO[bytes], report: Report) -> None:
        self._spill = spill
        self._count = int(corpus.counts.sum()) // _PAIRS_IN_MEMORY + 1
        self._offsets: list[Integers] = []
        batch, length = [np.empty(0, np.int64)], 0
        for _, _, pairs in corpus.blocks("Counting pairs", report):
            if length > _PAIRS_IN_MEMORY:
                self._write(np.concatenate(batch))
                batch, length = [], 0
            batch.append(pairs[pairs != _NO_PAIR])
            length += len(pairs)
        self._write(np.concatenate(batch))
        spill.flush()

    def _write(self, batch: Integers) -> None:
        pairs, counts = np.unique(batch, return_counts=True)
        bucket = (((pairs >> 32) + pairs % (1 << 32)) % self._count).astype(
            np.min_scalar_type(self._count)
        )
        rows = np.column_stack([pairs, counts])[np.argsort(bucket, kind="stable")]
        ends = np.cumsum(np.bincount(bucket, minlength=self._count)) * 2 * rows.itemsize
        self._offsets.append(self._spill.tell() + np.append(0, ends))
        self._spill.write(rows.tobytes())

    def __iter__(self) -> Iterator[tuple[Integers, Integers]]:
        """The distinct pairs of each bucket, and their counts."""
        for bucket in range(self._count):
            parts = []
            for offsets in self._offsets:
                self._spill.seek(offsets[bucket])
                parts.append(self._spill.read(offsets[bucket + 1] - offsets[bucket]))
            rows = np.frombuffer(b"".join(parts), np.int64).reshape(-1, 2)
            pairs, index = np.unique(rows[:, 0], return_inverse=True)
            yield pairs, np.bincount(index, rows[:, 1]).astype(np.int64)


def _choose(
    corpus: _Corpus, buckets: _PairBuckets, score: str, threshold: float, min_count: int
) -> Integers:
    """The pairs to join, sorted. Both scores are defined as in gensim."""
    tokens = int(corpus.counts.sum())
    if score == "word2vec":
        distinct = len(corpus.counts) + sum(len(pairs) for pairs, _ in buckets)
    chosen = []
    for all_pairs, counts in buckets:
        pairs, together = all_pairs[counts >= min_count], counts[counts >= min_count]
        first, second = np.divmod(pairs, 1 << 32)
        apart = corpus.counts[first].astype(float) * corpus.counts[second]
        if score == "npmi":
            scores = np.log(together / apart * tokens) / -np.log(together / tokens)
        else:
            scores = (together - min_count) / apart * distinct
        chosen.append(pairs[(scores > threshold) & corpus.is_word[first] & corpus.is_word[second]])
    return np.sort(np.concatenate(chosen))


def _join(corpus: _Corpus, phrases: Integers, file: IO[bytes], report: Report) -> int:
    """Join from the left and without overlap. Returns the number of joins."""
    phrases = np.append(phrases, np.iinfo(np.int64).max)
    joins = 0

    def blocks() -> Iterator[bytes]:
        nonlocal joins
        last_joined = False
        for block, places, pairs in corpus.blocks("Joining", report):
            is_phrase = np.append(last_joined, phrases[np.searchsorted(phrases, pairs)] == pairs)
            # Of several overlapping phrases in a row, the first, third and so on are joined.
            index = np.arange(len(is_phrase))
            place_in_row = index - np.maximum.accumulate(np.where(is_phrase, -1, index))
            is_joined = (place_in_row % 2 == 1)[1:]
            np.frombuffer(block, np.uint8)[places[is_joined]] = ord("_")
            joins, last_joined = joins + int(is_joined.sum()), bool(is_joined[-1])
            yield (
                bytes(block).replace(_GAP + b" ", b"").replace(b" " + _GAP, b"").replace(_GAP, b"")
            )

    for block in joined(blocks()):
        file.write(block)
    return joins
