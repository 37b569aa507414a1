"""The option groups of `train`. Each gives the options that the user has set, and no others."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from w2vcli.cli.input_options import Workers
from w2vcli.corpus.window_options import Model
from w2vcli.training.options import (
    CHECKPOINT_SECONDS,
    Activation,
    Init,
    Loss,
    Optimizer,
    Preset,
    Vectors,
)

Chosen = dict[str, Any]
_BY_SIZE = "by corpus size"


def _option(
    panel: str | None, metavar: str | None, help: str, default: str | bool, *names: str
) -> Any:
    return typer.Option(
        *names, metavar=metavar, help=help, show_default=default, rich_help_panel=panel
    )


_main, _window, _learning, _long, _softmax = (
    partial(_option, panel) for panel in (None, "Window", "Learning", "Long runs", "Exact softmax")
)


def _chosen(options: dict[str, Any]) -> Chosen:
    return {name: value for name, value in options.items() if value is not None}


def main_options(
    dim: Annotated[int | None, _main("N", "Numbers in a vector.", "100")] = None,
    epochs: Annotated[int | None, _main("N", "Passes over the corpus.", _BY_SIZE)] = None,
    min_count: Annotated[
        int | None, _main("N", "Leave out words seen fewer times.", _BY_SIZE)
    ] = None,
    subwords: Annotated[
        bool | None, _main(None, "Learn parts of words, so that unseen words get vectors.", "no")
    ] = None,
) -> Chosen:
    return _chosen(locals())


def window_options(
    window: Annotated[
        int | None, _main("N", "Context words on each side.", "5; train takes 15 for cbow")
    ] = None,
    model: Annotated[
        Model | None,
        _window(
            "NAME",
            "skipgram pairs a word with each neighbour, and cbow with all at once.",
            "skipgram; train takes cbow for a large corpus",
        ),
    ] = None,
    skip_same_word: Annotated[
        bool | None, _window(None, "Leave out pairs of a word with itself.", "no")
    ] = None,
    full_windows_only: Annotated[
        bool | None,
        _window(
            None, "Use only words with a whole window each side.", False, "--full-windows-only"
        ),
    ] = None,
) -> Chosen:
    return _chosen(locals())


def learning_options(
    preset: Annotated[
        Preset | None,
        _learning("NAME", "encoder-decoder or gensim: fills in what you leave out.", False),
    ] = None,
    loss: Annotated[
        Loss | None,
        _learning("NAME", "negative, softmax or hierarchical.", "negative; softmax if tiny"),
    ] = None,
    lr: Annotated[float | None, _learning("RATE", "The learning rate.", "by the loss")] = None,
    negative: Annotated[
        int | None, _learning("N", "Negative samples for each example.", "5; 11 for cbow")
    ] = None,
    noise_power: Annotated[
        float | None, _learning("POWER", "Negatives are drawn by count to this power.", "0.5")
    ] = None,
    sample: Annotated[
        float | None,
        _learning("SHARE", "Thin out words more frequent than this; 0 keeps all.", _BY_SIZE),
    ] = None,
    max_vocab: Annotated[
        int | None, _learning("N", "Keep only the N most frequent words.", "all")
    ] = None,
    vectors: Annotated[
        Vectors | None,
        _learning("NAME", "The weights to use: input, output, mean or input+bias.", "by the loss"),
    ] = None,
    center: Annotated[
        bool | None, _learning(None, "Subtract the mean vector.", "by the vectors")
    ] = None,
    seed: Annotated[int | None, _learning("N", "The seed of all that is random.", "1")] = None,
) -> Chosen:
    return _chosen(locals())


def run_options(
    workers: Workers = None,
    from_model: Annotated[
        Path | None,
        _long("MODEL", "Start from a model or vector file, and add new words.", False, "--from"),
    ] = None,
    repeatable: Annotated[
        bool, _long(None, "The same bytes for the same seed and workers.", False, "--repeatable")
    ] = False,
    checkpoint_every: Annotated[
        float, _long("SECONDS", "The time between checkpoints.", True)
    ] = CHECKPOINT_SECONDS,
    resume: Annotated[
        bool, _long(None, "Go on from the checkpoint, if there is one.", False, "--resume")
    ] = False,
    restart: Annotated[
        bool, _long(None, "Discard the checkpoint, if there is one.", False, "--restart")
    ] = False,
) -> Chosen:
    return _chosen(locals())


def softmax_options(
    bias: Annotated[bool | None, _softmax(None, "Give both layers a bias.", "no")] = None,
    activation: Annotated[Activation | None, _softmax("NAME", "linear or relu.", "linear")] = None,
    dropout: Annotated[
        float | None, _softmax("SHARE", "Hidden units to switch off at random.", "0")
    ] = None,
    optimizer: Annotated[Optimizer | None, _softmax("NAME", "sgd or adam.", "adam")] = None,
    batch_size: Annotated[
        int | None, _softmax("N", "Examples for each step; 0 is the whole set.", _BY_SIZE)
    ] = None,
    weight_decay: Annotated[
        float | None, _softmax("RATE", "An L2 penalty, which makes seeds agree.", _BY_SIZE)
    ] = None,
    init: Annotated[
        Init | None,
        _softmax("NAME", "Starting weights: small (±0.1/dim), glorot or uniform (±1).", "small"),
    ] = None,
    keep_best: Annotated[
        bool | None, _softmax(None, "Keep the epoch with the lowest loss.", "no")
    ] = None,
) -> Chosen:
    return _chosen(locals())
