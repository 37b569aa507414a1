"""Forms the examples of an integer corpus, one shard at a time."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2vcli.corpus.encoded import EncodedCorpus
from w2vcli.corpus.vocabulary import Counts
from w2vcli.corpus.window_options import WindowOptions
from w2vcli.errors import TooLittleTextError
from w2vcli.kernels.windows import ALWAYS, Ids, Windows, find_examples, list_contexts, mark_roles

_MOST_LISTED = 1 << 20


class Contexts(NamedTuple):
    """Examples as word ids. The context of words[i] is the next counts[i] of `contexts`."""

    words: Ids
    counts: Ids
    contexts: Ids

    def pairs(self) -> Ids:
        """One row of word and context for each of the contexts."""
        return np.column_stack([np.repeat(self.words, self.counts), self.contexts])


@dataclass(frozen=True)
class Shards:
    """A corpus in shards of `size` ids. Each word is the centre of a window in exactly one."""

    corpus: EncodedCorpus
    windows: Windows
    size: int
    sample: float = 0

    def __len__(self) -> int:
        return -(-self.corpus.length // self.size)

    @cached_property
    def keep_chances(self) -> NDArray[np.float64]:
        return keep_chances(self.corpus.vocabulary.counts, self.sample)

    @cached_property
    def keep(self) -> NDArray[np.uint32]:
        """The chances as the table that `find_examples` takes."""
        thinned = self.keep_chances[self.keep_chances < 1]
        return np.asarray(np.append(thinned, 1) * ALWAYS, np.uint32)

    @property
    def margin(self) -> int:
        """The ids read on either side of a shard. Subsampling makes windows reach further."""
        return 256 + 8 * self.windows.size if self.sample else 1 + self.windows.size

    @property
    def most_ids(self) -> int:
        """The most ids that a shard has with its margins."""
        return min(self.size + 2 * self.margin, self.corpus.length)

    @property
    def widest(self) -> int:
        """The most ids that one example can span."""
        return min(2 * self.windows.size + 1, self.corpus.length)

    def span(self, shard: int) -> tuple[int, int]:
        """Where a shard with its margins starts and stops in the corpus."""
        start, stop = shard * self.size - self.margin, (shard + 1) * self.size + self.margin
        return max(0, start), min(stop, self.corpus.length)

    def read(self, shards: Iterable[int]) -> tuple[Ids, NDArray[np.int64]]:
        """The ids of these shards with their margins, one after another, and where each lies.

        A shard's row is (first, start, stop, end): it is ids[start:stop], and ids[first:end] with
        its margins.
        """
        spans, places, filled = [], [], 0
        for shard in shards:
            first, end = self.span(shard)
            start, stop = shard * self.size, min((shard + 1) * self.size, end)
            spans.append((first, end))
            places.append([filled + place - first for place in (first, start, stop, end)])
            filled += end - first
        return self.corpus.read_spans(spans), np.array(places, np.int64)

    def room_for_examples(self) -> Ids:
        return np.empty((min(self.size, self.corpus.length) + 1, 3), np.int32)

    def examples(self, shard: int, seed: int) -> tuple[Ids, Ids]:
        """The ids that survive subsampling, and the shard's examples as positions in them."""
        ids, [(_, start, stop, _)] = self.read([shard])
        examples = self.room_for_examples()
        found = find_examples(ids, start, stop, self.keep, self.windows, np.uint64(seed), examples)
        return ids, examples[:found]

    def contexts(self, shard: int, seed: int = 0) -> Iterator[Contexts]:
        """The shard's examples written out, in order, in batches of bounded size."""
        ids, examples = self.examples(shard, seed)
        batch_size = max(1, _MOST_LISTED // self.widest)
        for start in range(0, len(examples), batch_size):
            batch = examples[start : start + batch_size]
            counts = np.empty(len(batch), np.int32)
            contexts = np.empty(len(batch) * self.widest, np.int32)
            listed = list_contexts(ids, batch, self.windows.skip_same, counts, contexts)
            if listed:
                yield Contexts(ids[batch[counts > 0, 0]], counts[counts > 0], contexts[:listed])

    def all_contexts(self) -> Iterator[Contexts]:
        for shard in range(len(self)):
            yield from self.contexts(shard)


def keep_chances(counts: Counts, sample: float) -> NDArray[np.float64]:
    """word2vec's subsampling: the chance that one occurrence of each word is used."""
    if not sample:
        return np.ones(len(counts))
    ratio = sample * counts.sum() / counts
    return np.asarray(np.minimum(1, np.sqrt(ratio) + ratio))


def form_windows(options: WindowOptions, shrink: bool = False) -> Windows:
    return Windows(
        size=options.get("window", 1),
        cbow=options["model"] == "cbow",
        shrink=shrink and not options["full_windows_only"],
        full_only=options["full_windows_only"],
        skip_same=options["skip_same_word"],
        explicit=False,
    )


def find_roles(corpus: EncodedCorpus, windows: Windows, threads: int = 1) -> NDArray[np.bool_]:
    """Two rows: whether each word is ever the centre of an example, and ever in its context."""
    if not (windows.full_only or windows.explicit):
        windows = windows._replace(size=1)  # A word that has any partner has one beside it.
    shards = Shards(corpus, windows._replace(shrink=False), 1 << 16)

    def mark(thread: int) -> NDArray[np.bool_]:
        roles = np.zeros((2, len(corpus.vocabulary)), np.bool_)
        for shard in range(thread, len(shards), threads):
            mark_roles(*shards.examples(shard, 0), windows.skip_same, roles)
        return roles

    with ThreadPoolExecutor(threads) as pool:
        return np.asarray(np.any(list(pool.map(mark, range(threads))), axis=0))


def check_has_examples(corpus: EncodedCorpus, windows: Windows, name: str) -> None:
    """Refuse a corpus with nothing to learn from."""
    if any(Shards(corpus, windows._replace(shrink=False), 1 << 14).all_contexts()):
        return
    if dropped := corpus.distinct_words - len(corpus.vocabulary):
        advice = f"{dropped:,} rare words were dropped: lower --min-count or raise --max-vocab."
    elif windows.full_only:
        advice = f"--full-windows-only needs lines of {2 * windows.size + 1} words or more."
    else:
        advice = "Each line is a sentence, so put the words that belong together on one line."
    words = len(corpus.vocabulary)
    raise TooLittleTextError(f"{name} gives no pairs from its {words:,} distinct words. {advice}")
