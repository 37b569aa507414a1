"""Ranks that are threads of one process, which start far sooner than those of MPI."""

import pickle
import queue
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np

_PATIENCE = 120


class ThreadCluster:
    """Has the methods of `Cluster`, and notes the bytes that its ranks send."""

    def __init__(self, size, rank=0, wires=None, sent=None):
        self.size, self.rank = size, rank
        self._wires = wires or [[queue.Queue() for _ in range(size)] for _ in range(size)]
        self.sent = [] if sent is None else sent

    def cores(self):
        return 1

    def send(self, message, rank):
        self._wires[self.rank][rank].put(data := pickle.dumps(message))
        self.sent.append(len(data) * (rank != self.rank))

    def receive(self, rank):
        return pickle.loads(self._wires[rank][self.rank].get(timeout=_PATIENCE))

    def deal(self, parts):
        for rank, part in enumerate(parts):
            self.send(part, rank)
        return np.array([self.receive(rank) for rank in range(self.size)])

    def gather(self, part):
        return self.deal([part] * self.size)

    def add_up(self, array):
        array[...] = self.gather(array).sum(axis=0)

    def broadcast(self, array):
        array[...] = self.gather(array)[0]

    @contextmanager
    def together(self, task):
        with ThreadPoolExecutor(self.size) as pool:
            followers = [
                pool.submit(
                    pickle.loads(pickle.dumps(task)),
                    ThreadCluster(self.size, rank, self._wires, self.sent),
                    lambda: False,
                )
                for rank in range(1, self.size)
            ]
            yield
        for follower in followers:
            follower.result()
