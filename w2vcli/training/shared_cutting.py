"""Cutting and counting on all ranks. The leader reads the text, and deals it out in bundles.

A bundle goes to whichever rank has room for one, the leader first. So a slow network or machine
gets less of the work, and holds nobody back. Only ids come back, and at the end each rank's words.
"""

import itertools
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from w2vcli.corpus.counted import CountedCorpus, ParallelCounter, counted_corpus, write_sections
from w2vcli.errors import W2VError
from w2vcli.kernels.windows import Ids
from w2vcli.tokenizing.batches import Batch
from w2vcli.tokenizing.feed import Feed
from w2vcli.tokenizing.tokenizer import Tokenizer
from w2vcli.tokenizing.workers import ParallelTokenizer
from w2vcli.training.cluster import LEADER, Cluster

_BATCHES_PER_THREAD = 8
_BUNDLES_IN_HAND = 2  # A rank works on one bundle while the next is on its way.
_BUNDLES_WAITING = 8  # for each rank: answers that are kept until a slow one before them is in

_Answer = list[tuple[int, Ids]] | W2VError
"""Each batch's ids, with the number of the counter that gave them."""
_Worker = Callable[[list[Batch]], Future[_Answer]]


def count_on_all_ranks(feed: Feed, path: Path, name: str, cluster: Cluster) -> CountedCorpus:
    """What `count_tokens` makes of the feed's blocks."""
    threads, followers = feed.workers or 1, range(1, cluster.size)
    own = ParallelCounter(threads)
    with ExitStack() as stack:
        stack.enter_context(cluster.together(partial(_follow, feed.tokenizer, threads)))
        cutter = stack.enter_context(ParallelTokenizer(feed.tokenizer, threads))
        try:
            with ExitStack() as pools:
                local = pools.enter_context(ThreadPoolExecutor(1))
                workers: list[_Worker] = [
                    lambda bundle: local.submit(_count, cutter, own, 0, bundle)
                ]
                workers += [_remote(cluster, rank, pools) for rank in followers]
                length = write_sections(_dealt(feed.batches(), threads, workers), path)
        finally:
            for rank in followers:
                cluster.send(None, rank)
            theirs = [tally for rank in followers for tally in cluster.receive(rank)]
            stack.close()  # The followers are free again, even if the text had a fault.
    return counted_corpus(path, name, length, own, theirs)


def _dealt(
    batches: Iterator[Batch], threads: int, workers: list[_Worker]
) -> Iterator[tuple[int, Ids]]:
    """The ids of all batches, in order."""
    waiting: deque[Future[_Answer]] = deque()
    in_hand: dict[Future[_Answer], int] = {}
    while bundle := list(itertools.islice(batches, threads * _BATCHES_PER_THREAD)):
        if len(in_hand) == _BUNDLES_IN_HAND * len(workers):
            wait(in_hand, return_when=FIRST_COMPLETED)
        in_hand = {answer: rank for answer, rank in in_hand.items() if not answer.done()}
        rank = min(range(len(workers)), key=list(in_hand.values()).count)
        waiting.append(workers[rank](bundle))
        in_hand[waiting[-1]] = rank
        while waiting and (waiting[0].done() or len(waiting) > _BUNDLES_WAITING * len(workers)):
            yield from _sections(waiting.popleft())
    for answer in waiting:
        yield from _sections(answer)


def _sections(answer: Future[_Answer]) -> list[tuple[int, Ids]]:
    if isinstance(result := answer.result(), W2VError):
        raise result
    return result


def _remote(cluster: Cluster, rank: int, stack: ExitStack) -> _Worker:
    """What gives a follower a bundle. One thread for each direction keeps the messages in order."""
    sender, receiver = (stack.enter_context(ThreadPoolExecutor(1)) for _ in range(2))

    def receive(sending: Future[None]) -> _Answer:
        sending.result()
        answer: _Answer = cluster.receive(rank)
        return answer

    return lambda bundle: receiver.submit(receive, sender.submit(cluster.send, bundle, rank))


def _follow(tokenizer: Tokenizer, threads: int, cluster: Cluster, _: Callable[[], bool]) -> None:
    counter, first = ParallelCounter(threads), cluster.rank * threads
    with (
        ParallelTokenizer(tokenizer, threads) as cutter,
        ThreadPoolExecutor(1) as sender,
        ThreadPoolExecutor(1) as worker,
    ):

        def answer(bundle: list[Batch]) -> None:
            sender.submit(cluster.send, _count(cutter, counter, first, bundle), LEADER)

        while bundle := cluster.receive(LEADER):
            worker.submit(answer, bundle)
    cluster.send(list(enumerate((each.tally() for each in counter.counters), first)), LEADER)


def _count(
    cutter: ParallelTokenizer, counter: ParallelCounter, first: int, bundle: list[Batch]
) -> _Answer:
    """`first` is the number that this rank's first counter has among those of all ranks."""
    try:
        return [(first + number, ids) for number, ids in counter.map(cutter.map(bundle))]
    except W2VError as error:
        return error
    except Exception as error:  # The leader would otherwise wait for ever.
        return W2VError(f"A rank failed to cut {bundle[0].source_name}: {error!r}.")
