"""The options of `train`, each declared once, and what each loss can do.

`--help` imports this, so it stays light.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Literal

from w2vcli.corpus.window_options import WindowOptions
from w2vcli.errors import UsageError
from w2vcli.options import Option, PathLike, checked, declared, declared_defaults, flag

_BY_SIZE = "by corpus size"
_tuning = partial(Option, panel="Tuning")
_negative = partial(Option, panel="Tuning", losses=("negative",), inherited=True)
_softmax = partial(Option, panel="The textbook's exact softmax", losses=("softmax",))
_long_runs = partial(Option, panel="Long runs")


class Settings(WindowOptions, total=False):
    """The options that shape the result. `resolve` gives a value to each one that applies.

    It leaves out `max_vocab` where there is no limit, and `window` for the user's own pairs.
    """

    loss: Annotated[
        Literal["negative", "softmax", "hierarchical"],
        _tuning(
            "negative, softmax or hierarchical.", rule="negative; softmax if tiny", inherited=True
        ),
    ]
    dim: Annotated[int, Option("Numbers in a vector.", 1, 10**15, default=100)]
    epochs: Annotated[int, Option("Passes over the corpus.", 1, 10_000_000, rule=_BY_SIZE)]
    lr: Annotated[float, _tuning("The learning rate.", 1e-30, 1e30, rule="by the loss")]
    negative: Annotated[
        int,
        _negative(
            "Negative samples for each example.",
            1,
            1_000_000,
            rule="5 or 11",
        ),
    ]
    noise_power: Annotated[
        float, _negative("Negatives are drawn by count to this power.", -1, 1, default=0.5)
    ]
    sample: Annotated[
        float, _tuning("Subsample words above this frequency; 0 keeps all.", 0, 1, rule=_BY_SIZE)
    ]
    min_count: Annotated[int, Option("Leave out words seen fewer times.", 1, rule=_BY_SIZE)]
    max_vocab: Annotated[int, _tuning("Keep only the N most frequent words.", 2, rule="all")]
    keep_variants: Annotated[
        bool,
        _tuning(
            "Keep traditional and simplified Chinese spellings apart.",
            default=False,
            flag="--keep-variants",
        ),
    ]
    subwords: Annotated[
        bool,
        Option(
            "Train n-grams with the words, as fastText does; or have none.",
            default=False,
            rule="fitted after training",
            inherited=True,
        ),
    ]
    vectors: Annotated[
        Literal["blend", "input", "output", "mean", "input+bias"],
        _tuning(
            "input, output, mean or input+bias weights, or a blend with counted vectors.",
            rule="by the loss and corpus size",
            inherited=True,
        ),
    ]
    center: Annotated[
        bool, _tuning("Subtract the mean vector.", rule="by the vectors", inherited=True)
    ]
    seed: Annotated[int, Option("The seed of all that is random.", default=1)]
    workers: Annotated[int, Option("Cores to use.", 1, 1024, rule="all")]
    repeatable: Annotated[
        bool, _long_runs("The same bytes for the same seed and workers.", default=False)
    ]
    bias: Annotated[bool, _softmax("Give both layers a bias.", default=False, inherited=True)]
    activation: Annotated[
        Literal["linear", "relu"], _softmax("linear or relu.", default="linear", inherited=True)
    ]
    dropout: Annotated[float, _softmax("The share of units to switch off.", 0, 0.99, default=0.0)]
    optimizer: Annotated[Literal["sgd", "adam"], _softmax("sgd or adam.", default="adam")]
    batch_size: Annotated[
        int, _softmax("Examples for each step; 0 is the whole set.", 0, 2**62, rule=_BY_SIZE)
    ]
    weight_decay: Annotated[
        float, _softmax("An L2 penalty, which makes seeds agree.", 0, 1, rule=_BY_SIZE)
    ]
    init: Annotated[
        Literal["small", "glorot", "uniform"],
        _softmax("Starting weights: small (±0.1/dim), glorot or uniform (±1).", default="small"),
    ]
    keep_best: Annotated[bool, _softmax("Keep the epoch with the lowest loss.", default=False)]


class TrainOptions(Settings, total=False):
    """What a user may ask of `train`. Whatever is left out follows the corpus."""

    preset: Annotated[
        Literal["encoder-decoder", "gensim"],
        _tuning("encoder-decoder or gensim: fills in what you leave out."),
    ]
    from_model: Annotated[
        PathLike,
        Option("Go on from a model or vector file.", flag="--from", metavar="MODEL"),
    ]
    base_weight: Annotated[
        float,
        _tuning("With --from: how much the base counts beside the new text.", 0, 1e9, default=1),
    ]
    checkpoint_every: Annotated[
        float, _long_runs("The time between checkpoints.", default=300, metavar="SECONDS")
    ]
    resume: Annotated[
        bool, _long_runs("Go on from the checkpoint, if there is one.", flag="--resume")
    ]
    restart: Annotated[
        bool,
        _long_runs(
            "Discard the checkpoint; with --resume, only one that does not fit.", flag="--restart"
        ),
    ]


@dataclass(frozen=True)
class Loss:
    """What the rest of training needs to know about a loss."""

    name: str
    vectors: tuple[str, ...]
    """The choices of `--vectors`, with the default first."""
    rates: tuple[float, float] = (0, 0)
    """The default `--lr` for skip-gram and for CBOW, unless it is exact."""
    is_exact: bool = False
    """It scores every word, on one thread, without subwords or shrinking windows."""
    is_tree: bool = False
    """Its output rows are the forks of a tree, and not words."""

    def allows(self, name: str, value: object = None) -> bool:
        """Whether an option applies to this loss, with this value if one is given."""
        if name == "loss":
            return value in (None, self.name)
        if name == "vectors":
            return value in (None, *self.vectors)
        if name == "subwords":
            return not (value and self.is_exact)
        return self.name in (declared(TrainOptions)[name].losses or [self.name])


NEGATIVE = Loss("negative", ("mean", "input", "output", "blend"), (0.05, 0.075))
SOFTMAX = Loss("softmax", ("input", "output", "mean", "input+bias"), is_exact=True)
HIERARCHICAL = Loss("hierarchical", ("input",), (0.025, 0.05), is_tree=True)
LOSSES = {loss.name: loss for loss in (NEGATIVE, SOFTMAX, HIERARCHICAL)}


def possible_losses(options: Mapping[str, object]) -> list[Loss]:
    """The losses that all of these options work with."""
    return [loss for loss in LOSSES.values() if all(map(loss.allows, options, options.values()))]


def check_options(values: Mapping[str, object]) -> TrainOptions:
    """Check each value, and refuse those that cannot go together."""
    options: TrainOptions = checked(TrainOptions, values)
    needs = {flag(n, v): [x.name for x in possible_losses({n: v})] for n, v in options.items()}
    for option, losses in needs.items():
        for other, others in needs.items():
            if not set(losses) & set(others) and not option.startswith("--loss"):
                raise UsageError(
                    f"{option} cannot go with {other}: it needs --loss {' or '.join(losses)}."
                )
    if options.get("vectors") == "input+bias" and not options.setdefault("bias", True):
        raise UsageError("--vectors input+bias cannot go with --no-bias.")
    return options


def settings_json(settings: Settings) -> dict[str, object]:
    """The settings that apply to the loss, in the order of their declaration."""
    loss = LOSSES[settings["loss"]]
    return {name: settings.get(name) for name in declared(Settings) if loss.allows(name)}


def stored_settings(stored: Mapping[str, object], has_window: bool) -> Settings:
    """Check settings that were read from a file. An option that came later takes its default."""
    loss = LOSSES[str(stored["loss"])]
    values = declared_defaults(Settings) | {
        name: stored[name] for name in stored.keys() & declared(Settings)
    }
    settings = check_options({name: value for name, value in values.items() if loss.allows(name)})
    if not has_window:
        settings.pop("window", None)
    optional = {"max_vocab"} if has_window else {"max_vocab", "window"}
    if lacking := [
        n for n, value in settings_json(settings).items() if value is None and n not in optional
    ]:
        raise UsageError(f"{flag(lacking[0])} has no value.")
    return settings


def default_min_count(tokens: int) -> int:
    """1 below 10,000 tokens, and one more for each tenfold, up to 5."""
    return max(1, min(5, len(str(tokens)) - 3))
