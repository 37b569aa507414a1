"""Training on several ranks, over a network that is a hundred times slower than memory.

Each rank trains its own weights. After a round it sends off its changes to some of the rows, and
trains on while they are merged, so that the others' changes arrive a round late.

Merges go where they do most good. A row's error grows with the updates between its merges, and for
a given traffic the sum of these errors is least if merges follow the square root of a row's
updates. So a longer corpus sends fewer bytes for each token. Rounds are shortest at the start,
where the weights change fastest.
"""

import itertools
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from w2vcli.kernels.merge import merge_rows
from w2vcli.kernels.packing import Packed, add_changes, pack_changes, packed_zeros
from w2vcli.kernels.rows import Matrix, Row, addresses_of, zeros
from w2vcli.kernels.windows import Ids
from w2vcli.training.cluster import Cluster
from w2vcli.training.hogwild import Hogwild
from w2vcli.training.network import Network
from w2vcli.training.repeatable import Rounds
from w2vcli.training.weights import Weights

_ROUNDS = 512
"""The most rounds in a run, however long it is. The nth ends at a step that grows with n²."""
_MERGES_PER_ROOT = 0.35
"""A row is merged so many times √(its updates × the ranks)."""
_OVERSHOOT = 1.0
"""Changes that agree are averaged. They arrive late, so any overshoot would oscillate."""
_TOKENS_PER_ROW = 100
"""All rows are merged once each thread has trained about so many tokens for each row. Training
waits for that merge, but only then can it be saved or stopped."""
_ROWS_AT_ONCE = 1024


class MergePlan:
    """When the rounds of a run end, and which rows each of them merges."""

    def __init__(self, network: Network) -> None:
        schedule = network.schedule
        self._workers = schedule.settings["workers"]
        self._ends = schedule.steps * (np.arange(1, _ROUNDS) / _ROUNDS) ** 2
        # A negative sample is mostly predicted well already, and moves its row little.
        rates = network.row_rates(as_negative=False)
        updates = rates * schedule.shards.size * schedule.steps
        merges = np.maximum(_MERGES_PER_ROOT * np.sqrt(updates * schedule.ranks), 1)
        levels = np.log2(_ROUNDS / merges).round().clip(0).astype(int)
        self._rows_by_period = {
            1 << level: np.flatnonzero(levels == level).astype(np.int32)
            for level in np.unique(levels).tolist()
        }
        self.all_rows = np.arange(len(rates), dtype=np.int32)
        longest = self._workers * max(1, _TOKENS_PER_ROW * len(rates) // schedule.shards.size)
        parts = max(1, round(schedule.epoch_steps / longest))
        self.stretch_steps = -(-schedule.epoch_steps // parts)
        """The steps from one merge of all rows to the next."""

    def rounds(self, stretch: range) -> Iterator[tuple[range, Ids]]:
        """Each round of a stretch, with the rows to merge after it. The last one has all rows."""
        # A round gives all threads equally many steps. Those that are too short for that are
        # joined.
        ends = np.round((self._ends - stretch.start) / self._workers).astype(int) * self._workers
        inside, start = np.flatnonzero((ends > 0) & (ends < len(stretch))).tolist(), 0
        for end, group in itertools.groupby(inside, ends.item):
            numbers = list(group)
            yield stretch[start:end], self._rows_due(numbers, len(inside))
            start = end
        yield stretch[start:], self.all_rows

    def _rows_due(self, numbers: list[int], rounds_in_stretch: int) -> Ids:
        """The rows of one period take turns, so that every round sends about as much."""
        due = [
            rows[number % period :: period]
            for period, rows in self._rows_by_period.items()
            if period < rounds_in_stretch  # For the others, the stretch's last merge is enough.
            for number in numbers[:period]
        ]
        return np.sort(np.concatenate([self.all_rows[:0], *due]))


class _InFlight(NamedTuple):
    rows: Ids
    own: Packed
    merged: Future[Packed]


class Ranks:
    """One rank's part in a run. Between two calls of `train`, all ranks have the same weights."""

    def __init__(self, network: Hogwild | Rounds, threads: int, cluster: Cluster) -> None:
        self._network, self._threads, self._cluster = network, threads, cluster
        self._plan = MergePlan(network)
        self._agreed: Matrix | None = None
        """The weights with only those changes that all ranks have merged."""
        self._dim, self._width = network.schedule.settings["dim"], network.weights.shape[1]

    def state(self) -> dict[str, np.ndarray]:
        return self._network.state()

    def get_weights(self) -> Weights:
        self._agreed = None  # Finishing needs the room.
        return self._network.get_weights()

    def set_weights(self, weights: Weights) -> None:
        self._network.set_weights(weights)

    def train(self, steps: range, stopping: Callable[[], bool]) -> np.ndarray:
        """Run rounds up to the next one that merges every row."""
        network, stretch = self._network, steps[: self._plan.stretch_steps]
        if self._agreed is None:
            self._agreed = zeros(*network.weights.shape)
            self._agreed[:] = network.weights
        agreed, losses = self._agreed, np.zeros((len(stretch), 2))
        sent: _InFlight | None = None
        with ThreadPoolExecutor(1) as link, ThreadPoolExecutor(self._threads) as pool:
            for round_steps, rows in self._plan.rounds(stretch):
                mine = network.schedule.steps_of(self._cluster.rank, round_steps)
                places = np.array(mine, np.intp) - stretch.start
                losses[places] = network.take_steps(mine, settle=rows is self._plan.all_rows)
                if sent:
                    # The merged change takes the place of this rank's own. What rounding kept
                    # back of that stays in its weights, and goes with the next.
                    local = [network.weights, *network.copies]
                    self._add(sent.merged.result(), 1, sent.rows, [agreed, *local], pool)
                    self._add(sent.own, -1, sent.rows, local, pool)
                own, common = self._packed(rows, agreed, pool), network.common_direction(agreed)
                sent = _InFlight(rows, own, link.submit(self._merge, own, common))
            assert sent
            self._add(sent.merged.result(), 1, sent.rows, [agreed], pool)
        network.weights[:] = agreed
        self._cluster.add_up(losses)
        return losses

    def _packed(self, rows: Ids, agreed: Matrix, pool: Executor) -> Packed:
        """This rank's changes, padded so that every rank can merge equally many."""
        packed = packed_zeros(len(rows) + -len(rows) % self._cluster.size, self._dim)
        weights = self._network.weights
        self._in_parts(
            lambda part: pack_changes(weights, agreed, rows[part], packed[part], self._row()),
            len(rows),
            pool,
        )
        return packed

    def _add(
        self, packed: Packed, sign: float, rows: Ids, matrices: list[Matrix], pool: Executor
    ) -> None:
        targets = addresses_of(matrices)
        self._in_parts(
            lambda part: add_changes(packed[part], float(sign), rows[part], targets, self._row()),
            len(rows),
            pool,
        )

    def _in_parts(self, work: Callable[[slice], None], rows: int, pool: Executor) -> None:
        size = max(_ROWS_AT_ONCE, -(-rows // self._threads))
        parts = [slice(start, start + size) for start in range(0, rows, size)]
        list(pool.map(work, parts) if len(parts) > 1 else map(work, parts))

    def _merge(self, own: Packed, common: Row) -> Packed:
        """Each rank merges all ranks' changes to its share of the rows, and tells the others."""
        received = self._cluster.deal(own.reshape(self._cluster.size, -1, own.shape[1]))
        merged = np.empty_like(received[0])
        for start in range(0, len(merged), _ROWS_AT_ONCE):
            part = slice(start, start + _ROWS_AT_ONCE)
            rows = np.arange(len(merged[part]), dtype=np.int32)
            nothing, change, *changes = np.zeros(
                (2 + len(received), len(rows), self._width), np.float32
            )
            for packed, unpacked in zip(received, changes, strict=True):
                add_changes(packed[part], 1.0, rows, addresses_of([unpacked]), self._row())
            merge_rows(change, addresses_of(changes), common, rows, self._row(), _OVERSHOOT)
            pack_changes(change, nothing, rows, merged[part], self._row())
        return self._cluster.gather(merged).reshape(own.shape)

    def _row(self) -> Row:
        return np.zeros(self._width, np.float32)
