"""The options that say which words form an example. `--help` imports this, so it stays light."""

from dataclasses import dataclass
from typing import Literal, get_args

from w2vcli.errors import UsageError

Model = Literal["skipgram", "cbow"]
WIDEST_WINDOW = 1_000_000


@dataclass(frozen=True)
class WindowOptions:
    model: Model = "skipgram"
    window: int = 5
    skip_same_word: bool = False
    full_windows_only: bool = False

    def __post_init__(self) -> None:
        if self.model not in get_args(Model):
            raise UsageError(f"--model is skipgram or cbow, not {self.model!r}.")
        if not 1 <= self.window <= WIDEST_WINDOW:
            raise UsageError(f"--window is from 1 to {WIDEST_WINDOW:,}, not {self.window}.")
