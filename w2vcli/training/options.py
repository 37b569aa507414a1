"""What the user asks of a run, and the settings that it ends up with.

`--help` imports this, so it stays light.
"""

import math
from dataclasses import asdict, dataclass
from numbers import Integral, Real
from typing import Any, Literal, TypedDict, get_args, get_origin, get_type_hints

from w2vcli.corpus.window_options import WIDEST_WINDOW, Model, WindowOptions
from w2vcli.errors import UsageError

Loss = Literal["negative", "softmax", "hierarchical"]
Vectors = Literal["input", "output", "mean", "input+bias"]
Preset = Literal["encoder-decoder", "gensim"]
Activation = Literal["linear", "relu"]
Optimizer = Literal["sgd", "adam"]
Init = Literal["small", "glorot", "uniform"]

CHECKPOINT_SECONDS = 300.0
NEGATIVE_OPTIONS = ("negative", "noise_power")
SOFTMAX_OPTIONS = (
    "bias",
    "activation",
    "dropout",
    "optimizer",
    "batch_size",
    "weight_decay",
    "init",
    "keep_best",
)


class Options(TypedDict, total=False):
    """The options of `w2v train`, by the same names. What is left out follows the corpus."""

    preset: Preset
    model: Model
    loss: Loss
    dim: int
    window: int
    skip_same_word: bool
    full_windows_only: bool
    epochs: int
    lr: float
    negative: int
    noise_power: float
    sample: float
    min_count: int
    max_vocab: int
    subwords: bool
    vectors: Vectors
    center: bool
    seed: int
    workers: int
    repeatable: bool
    bias: bool
    activation: Activation
    dropout: float
    optimizer: Optimizer
    batch_size: int
    weight_decay: float
    init: Init
    keep_best: bool


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Every choice that shapes the result. `window` is None for pairs that do not state theirs."""

    model: Model
    loss: Loss
    dim: int
    window: int | None
    skip_same_word: bool = False
    full_windows_only: bool = False
    epochs: int
    lr: float
    negative: int = 0
    noise_power: float = 0.0
    sample: float
    min_count: int
    max_vocab: int | None = None
    subwords: bool
    vectors: Vectors
    center: bool
    seed: int
    workers: int
    repeatable: bool = False
    bias: bool = False
    activation: Activation = "linear"
    dropout: float = 0.0
    optimizer: Optimizer = "adam"
    batch_size: int = 0
    weight_decay: float = 0.0
    init: Init = "small"
    keep_best: bool = False

    @property
    def windows(self) -> WindowOptions:
        size = self.window or 1
        return WindowOptions(self.model, size, self.skip_same_word, self.full_windows_only)

    def to_json(self) -> dict[str, Any]:
        """The settings that apply to this loss."""
        unused = {
            "negative": SOFTMAX_OPTIONS,
            "hierarchical": SOFTMAX_OPTIONS + NEGATIVE_OPTIONS,
            "softmax": NEGATIVE_OPTIONS,
        }[self.loss]
        return {name: value for name, value in asdict(self).items() if name not in unused}


_RANGES: dict[str, tuple[float, float]] = {
    "dim": (1, 10**15),
    "window": (1, WIDEST_WINDOW),
    "epochs": (1, 10_000_000),
    "lr": (1e-30, 1e30),
    "negative": (1, 1_000_000),
    "noise_power": (0, 1),
    "sample": (0, 1),
    "min_count": (1, math.inf),
    "max_vocab": (2, math.inf),
    "seed": (0, math.inf),
    "workers": (1, 1024),
    "weight_decay": (0, 1),
    "dropout": (0, 0.99),
    "batch_size": (0, 2**62),
}


def flag(name: str, value: object = None) -> str:
    """An option as it is typed, with its value if one is given."""
    typed = name.replace("_", "-")
    if value is None or value is True:
        return f"--{typed}"
    return f"--no-{typed}" if value is False else f"--{typed} {value}"


def checked(options: Options) -> dict[str, Any]:
    """The options that are set, as plain values of the right type and in range."""
    kinds, result = get_type_hints(Options), {}
    for name, value in options.items():
        if name not in kinds:
            raise UsageError(f"There is no option {name!r}. The options are {', '.join(kinds)}.")
        if value is not None:
            result[name] = _checked(name, value, kinds[name])
    return result


def _checked(name: str, value: Any, kind: Any) -> Any:
    if get_origin(kind) is Literal or kind is bool:
        choices = get_args(kind) or (True, False)
        if value not in choices:
            raise UsageError(
                f"{flag(name)} is one of {', '.join(map(str, choices))}, not {value!r}."
            )
        return choices[choices.index(value)]
    low, high = _RANGES[name]
    if not isinstance(value, Integral if kind is int else Real) or not low <= kind(value) <= high:
        limits = f"of at least {low:,}" if high == math.inf else f"from {low:,} to {high:,}"
        noun = "a whole number" if kind is int else "a number"
        raise UsageError(f"{flag(name)} is {noun} {limits}, not {value!r}.")
    return kind(value)
