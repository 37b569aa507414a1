"""Bringing the other ranks into training. The leader sends each the shards that it will train on.

They keep those in a temporary file, so the corpus crosses the network once, and ranks need no
shared file system.
"""

import tempfile
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from w2vcli.corpus.encoded import EncodedCorpus
from w2vcli.files.atomic import writing_temporary_files
from w2vcli.kernels.windows import Ids
from w2vcli.progress import Note, Report
from w2vcli.training.cluster import LEADER, Cluster
from w2vcli.training.loop import Trainer
from w2vcli.training.options import Settings
from w2vcli.training.schedule import Schedule
from w2vcli.training.signals import StoppedError

_SHARDS_IN_A_MESSAGE = 64


@contextmanager
def followers_training(trainer: Trainer, is_fresh: bool, report: Report) -> Iterator[None]:
    """Have the other ranks train while this one does. Fresh weights follow from the seed."""
    cluster, schedule = trainer.cluster, trainer.schedule
    if cluster.size == 1:
        yield
        return
    # The launcher kills the other ranks at once, so this cannot wait until one has died.
    report(Note(f"If one of the {cluster.size} ranks dies, the job ends. Rerun it with --resume."))
    corpus = schedule.shards.corpus
    places = corpus.middle_places() if schedule.loss.is_tree else np.zeros(0, np.int64)
    with cluster.together(partial(_follow, corpus, places, schedule.settings, is_fresh)):
        with ThreadPoolExecutor(cluster.size - 1) as pool:
            list(pool.map(partial(_send_shards, schedule, cluster), range(1, cluster.size)))
        for array in () if is_fresh else trainer.state().values():
            cluster.broadcast(array)
        yield


def _send_shards(schedule: Schedule, cluster: Cluster, rank: int) -> None:
    shards, theirs = schedule.shards, schedule.shards_of(rank)
    for first in range(0, len(theirs), _SHARDS_IN_A_MESSAGE):
        spans = map(shards.span, theirs[first : first + _SHARDS_IN_A_MESSAGE])
        cluster.send({span: shards.corpus.read(*span) for span in spans}, rank)
    cluster.send(None, rank)


def _follow(
    whole: EncodedCorpus,
    places: NDArray[np.int64],
    settings: Settings,
    is_fresh: bool,
    cluster: Cluster,
    stopping: Callable[[], bool],
) -> None:
    # The file has no name, so it goes even if this rank is killed.
    with writing_temporary_files(), tempfile.TemporaryFile() as file:
        corpus = _CorpusShare(**vars(whole), file=file, places=places)
        trainer = Trainer(corpus, settings, cluster)
        while shards := cluster.receive(LEADER):
            for span, ids in shards.items():
                corpus.offsets[span] = file.tell()
                file.write(ids.data)
        for array in () if is_fresh else trainer.state().values():
            cluster.broadcast(array)
        with suppress(StoppedError):
            trainer.train(stopping)


@dataclass(frozen=True, kw_only=True)
class _CorpusShare(EncodedCorpus):
    """The leader's corpus, of which only the spans in `offsets` can be read here."""

    file: BinaryIO
    places: NDArray[np.int64]
    offsets: dict[tuple[int, int], int] = field(default_factory=dict)
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def read(self, start: int, stop: int) -> Ids:
        with self._lock:
            self.file.seek(self.offsets[start, stop])
            return np.frombuffer(bytearray(self.file.read(4 * (stop - start))), np.int32)

    def middle_places(self) -> NDArray[np.int64]:
        return self.places
