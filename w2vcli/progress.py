"""What the library tells its caller while it works. It never prints."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Note:
    """Something that the user should know, such as a choice made for them."""

    text: str


@dataclass(frozen=True)
class Progress:
    """How far a stage has come. `total` is None where it cannot be known, as for a pipe."""

    stage: str
    done: int
    total: int | None
    unit: str


@dataclass(frozen=True)
class EpochEnded:
    """The mean loss of one epoch, counted from 1."""

    epoch: int
    epochs: int
    loss: float


Event = Note | Progress | EpochEnded
Report = Callable[[Event], None]


def ignore(event: Event) -> None:
    """The report for a caller who wants none."""
