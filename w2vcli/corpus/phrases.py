"""The `phrases` stage: joins the neighbours that occur together far more often than by chance.

Counts are exact, yet only the vocabulary and the phrases stay in memory. The corpus waits on
disk, and its pairs are spread over buckets there, which are counted one at a time.
"""

import math
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import IO

import numpy as np
from numpy.typing import NDArray

from w2vcli.errors import UsageError
from w2vcli.files.atomic import working_folder, writing
from w2vcli.inputs.options import InputFormat
from w2vcli.inputs.sources import find_sources
from w2vcli.options import checked_count
from w2vcli.progress import Note, Progress, Report, ignore
from w2vcli.tokenizing.cleaning.markup import GAP
from w2vcli.tokenizing.corpus_recipe import corpus_feed, keep_cuts
from w2vcli.tokenizing.feed import is_raw, joined
from w2vcli.tokenizing.recipe import Recipe
from w2vcli.tokenizing.settings import TextSettings
from w2vcli.tokenizing.token_stamps import Output, token_file
from w2vcli.tokenizing.token_writing import check_token_suffix
from w2vcli.tokenizing.tokenizer import Tokenizer

Ids = NDArray[np.int32]
Integers = NDArray[np.int64]

_THRESHOLDS = {"npmi": 0.5, "word2vec": 10.0}
_PAIRS_IN_MEMORY, _TOKENS_TO_JOIN = 1 << 21, 1 << 15
_NO_WORDS = {b"\n": 0, b"": 1, GAP.encode(): 2}
"""The ids of a line end, an empty line and the gap where something was removed. None is joined."""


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
        feed.tokenizer = Tokenizer(replace(feed.tokenizer.recipe, phrases_end_at="punctuation"))

    def with_phrases(recipe: Recipe) -> Recipe:
        return replace(recipe, phrases=(*recipe.phrases, frozenset(corpus.spelt(phrases))))

    path = Path(output) if isinstance(output, str | os.PathLike) else None
    with token_file(output, feed, with_phrases) as file, working_folder(path) as folder:
        keep_cuts(feed)
        with writing(folder), closing(feed.blocks()) as blocks:
            corpus = _Corpus(blocks, folder / "ids")
            buckets = _count_pairs(corpus, folder, report)
        phrases = _choose(corpus, buckets, score, threshold, min_count)
        joins = _join(corpus, phrases, file, report)
    report(
        Note(
            f"Joined {joins:,} pairs of tokens. {len(phrases):,} phrases occur at least "
            f"{min_count} times with {score} above {threshold:g}."
        )
    )


def _rule(score: str | None, threshold: float | None, min_count: int) -> tuple[str, float]:
    checked_count("--min-count", min_count)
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
    """The ids of all tokens, on disk."""

    def __init__(self, blocks: Iterable[bytes], path: Path) -> None:
        numbers: dict[bytes, int] = defaultdict(count(len(_NO_WORDS)).__next__, _NO_WORDS)
        counts = np.zeros(len(numbers), np.int64)
        with path.open("wb") as file:
            for block in blocks:
                tokens = block.replace(b"\n", b" \n ").rstrip(b" ").split(b" ")
                ids = np.fromiter(map(numbers.__getitem__, tokens), np.int32, len(tokens))
                if len(numbers) > len(counts):
                    counts = np.pad(counts, (0, len(numbers)))
                np.add.at(counts, ids, 1)
                file.write(ids.data)
            file.write(bytes(4))  # A line end, so that the last token has a neighbour too.
        self._path, self._length = path, int(counts.sum())
        self.words, self.counts = list(numbers), counts[: len(numbers)]
        self.counts[: len(_NO_WORDS)] = 0

    def spelt(self, pairs: Integers) -> Iterator[str]:
        for pair in pairs.tolist():
            yield b" ".join(self.words[word] for word in divmod(pair, 1 << 32)).decode()

    def stretches(self, size: int, stage: str, report: Report) -> Iterator[tuple[Ids, Ids]]:
        """The tokens, `size` at a time, and the token after each."""
        for start in range(0, self._length, size):
            report(Progress(stage, start, self._length, "words"))
            ids = np.fromfile(self._path, np.int32, size + 1, offset=4 * start)
            yield ids[:-1], ids[1:]


def _pairs(first: Ids, second: Ids, wanted: NDArray[np.bool_]) -> Integers:
    """Each wanted pair as one number."""
    return first[wanted].astype(np.int64) << 32 | second[wanted]


def _count_pairs(corpus: _Corpus, folder: Path, report: Report) -> list[Path]:
    """Write rows of a pair and a part of its count to buckets. A pair has only one bucket."""
    size = corpus.counts.sum() // _PAIRS_IN_MEMORY + 1
    buckets = [folder / str(number) for number in range(size)]
    buckets[0].touch()  # An empty corpus has this one, and nothing to write to it.
    for first, second in corpus.stretches(_PAIRS_IN_MEMORY, "Counting pairs", report):
        is_pair = np.minimum(first, second) >= len(_NO_WORDS)
        rows = np.column_stack(np.unique(_pairs(first, second, is_pair), return_counts=True))
        numbers = (np.add(*np.divmod(rows[:, 0], 1 << 32)) % size).astype(np.min_scalar_type(size))
        rows = rows[np.argsort(numbers, kind="stable")]
        ends = np.bincount(numbers, minlength=size).cumsum()
        for bucket, part in zip(buckets, np.split(rows, ends[:-1]), strict=True):
            with bucket.open("ab") as file:
                file.write(part.tobytes())
    return buckets


def _read_bucket(bucket: Path) -> tuple[Integers, Integers]:
    """Its distinct pairs, and their counts."""
    rows = np.fromfile(bucket, np.int64).reshape(-1, 2)
    pairs, index = np.unique(rows[:, 0], return_inverse=True)
    return pairs, np.bincount(index, rows[:, 1]).astype(np.int64)


def _choose(
    corpus: _Corpus, buckets: list[Path], score: str, threshold: float, min_count: int
) -> Integers:
    """The pairs to join, sorted, without punctuation. Both scores are defined as in gensim."""
    tokens = int(corpus.counts.sum())
    if score == "word2vec":
        distinct = np.count_nonzero(corpus.counts) + sum(len(_read_bucket(b)[0]) for b in buckets)
    chosen = []
    for all_pairs, counts in map(_read_bucket, buckets):
        pairs, together = all_pairs[counts >= min_count], counts[counts >= min_count]
        first, second = np.divmod(pairs, 1 << 32)
        apart = corpus.counts[first].astype(float) * corpus.counts[second]
        if score == "npmi":
            scores = np.log(together / apart * tokens) / -np.log(together / tokens)
        else:
            scores = (together - min_count) / apart * distinct
        chosen.append(pairs[scores > threshold])
    pairs = np.sort(np.concatenate(chosen))
    spelt = (phrase.split(" ") for phrase in corpus.spelt(pairs))
    return pairs[[all(any(map(str.isalnum, word)) for word in words) for words in spelt]]


def _join(corpus: _Corpus, phrases: Integers, file: IO[bytes], report: Report) -> int:
    """Join from the left and without overlap. Returns the number of joins."""
    may_begin = np.bincount(phrases >> 32, minlength=len(corpus.words)) > 0
    phrases = np.append(phrases, np.iinfo(np.int64).max)
    cells = np.array([word + b" " for word in corpus.words], object)
    cells[: len(_NO_WORDS)] = b"\n", b"", b""
    sizes, joins = np.fromiter(map(len, cells), np.intp), 0

    def blocks() -> Iterator[bytes]:
        nonlocal joins
        last_joined = False
        for first, second in corpus.stretches(_TOKENS_TO_JOIN, "Joining", report):
            pairs = _pairs(first, second, may_begin[first])
            is_phrase = np.append(last_joined, may_begin[first])
            is_phrase[1:][may_begin[first]] = phrases[np.searchsorted(phrases, pairs)] == pairs
            # Of several overlapping phrases in a row, the first, third and so on are joined.
            index = np.arange(len(is_phrase))
            place_in_row = index - np.maximum.accumulate(np.where(is_phrase, -1, index))
            is_joined = (place_in_row % 2 == 1)[1:]
            block = bytearray().join(cells[first].tolist())
            np.frombuffer(block, np.uint8)[sizes[first].cumsum()[is_joined] - 1] = ord("_")
            joins, last_joined = joins + int(is_joined.sum()), bool(is_joined[-1])
            yield bytes(block).replace(b" \n", b"\n")

    file.writelines(joined(blocks()))
    return joins
