"""What the ranks other than the leader do: wait for its orders, and carry them out."""

from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from w2vcli.errors import W2VError
from w2vcli.text.cutter import Cutter
from w2vcli.text.settings import TextSettings
from w2vcli.training.checkpoint import Checkpoint
from w2vcli.training.cluster import Cluster
from w2vcli.training.loop import Trainer
from w2vcli.training.signals import deferred_signals


@dataclass(frozen=True)
class CutOrder:
    text: TextSettings
    threads: int


@dataclass(frozen=True)
class TrainOrder:
    """Train from the checkpoint of this model."""

    model: Path


def follow(cluster: Cluster) -> None:
    """Serve the leader until it dismisses this rank.

    Signals wait until then. If this rank left first, the leader would be killed as it saves.
    """
    with deferred_signals() as stopping, ExitStack() as cutting:
        cutter = None
        while order := cluster.call():
            if isinstance(order, CutOrder):
                cutter = cutter or cutting.enter_context(Cutter(order.text, order.threads))
                cluster.cut_share(cutter)
                continue
            cutting.close()
            checkpoint = Checkpoint(order.model)
            if not checkpoint.has_plan:
                raise W2VError(
                    f"Rank {cluster.rank} cannot see {checkpoint.folder}. "
                    "Put the output on a file system that all machines share."
                )
            plan = checkpoint.load_plan()
            trainer = Trainer(plan.corpus, plan.settings, cluster)
            if checkpoint.has_state:
                checkpoint.load_state(trainer.state)
            trainer.run(stopping)
