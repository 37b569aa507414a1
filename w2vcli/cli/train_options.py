"""The option groups of `train`. Each gives the options that the user has set, and no others."""

from typing import Annotated, Any

import typer

from w2vcli.corpus.window_options import Model
from w2vcli.training.options import Activation, Init, Loss, Optimizer, Preset, Vectors

Chosen = dict[str, Any]
BY_SIZE = "by corpus size"


def chosen(options: dict[str, Any]) -> Chosen:
    return {name: value for name, value in options.items() if value is not None}


def _window(help: str, default: str, metavar: str | None = None, main: bool = False) -> Any:
    panel = None if main else "Window"
    return typer.Option(help=help, show_default=default, metavar=metavar, rich_help_panel=panel)


def _learning(help: str, default: str | bool, metavar: str | None = None) -> Any:
    return typer.Option(
        help=help, show_default=default, metavar=metavar, rich_help_panel="Learning"
    )


def _softmax(help: str, default: str, metavar: str | None = None) -> Any:
    panel = "Exact softmax"
    return typer.Option(help=help, show_default=default, metavar=metavar, rich_help_panel=panel)


def window_options(
    window: Annotated[
        int | None, _window("Context words on each side.", "5", "N", main=True)
    ] = None,
    model: Annotated[
        Model | None,
        _window(
            "skipgram pairs a word with each neighbour, cbow with all at once.",
            "skipgram",
            "NAME",
            main=True,
        ),
    ] = None,
    skip_same_word: Annotated[
        bool | None, _window("Leave out pairs of a word with itself.", "no")
    ] = None,
    full_windows_only: Annotated[
        bool | None, _window("Use only words with a whole window on both sides.", "no")
    ] = None,
) -> Chosen:
    return chosen(locals())


def learning_options(
    preset: Annotated[
        Preset | None,
        _learning(
            "encoder-decoder or gensim: fills in the options that you leave out.", False, "NAME"
        ),
    ] = None,
    loss: Annotated[
        Loss | None,
        _learning(
            "negative, softmax or hierarchical.", "negative; softmax for a tiny corpus", "NAME"
        ),
    ] = None,
    lr: Annotated[
        float | None, _learning("The starting learning rate.", "by the loss", "RATE")
    ] = None,
    negative: Annotated[
        int | None, _learning("Negative samples for each example.", "5; 11 for cbow", "N")
    ] = None,
    noise_power: Annotated[
        float | None, _learning("Negatives are drawn by count to this power.", "0.5", "POWER")
    ] = None,
    sample: Annotated[
        float | None,
        _learning("Thin out words more frequent than this share; 0 keeps all.", BY_SIZE, "SHARE"),
    ] = None,
    max_vocab: Annotated[
        int | None, _learning("Keep only the N most frequent words.", "all", "N")
    ] = None,
    subwords: Annotated[
        bool | None,
        _learning("Learn parts of words too, so that unseen words get vectors.", "no"),
    ] = None,
    vectors: Annotated[
        Vectors | None,
        _learning(
            "Which weights to use: input, output, mean or input+bias.", "by the loss", "NAME"
        ),
    ] = None,
    center: Annotated[bool | None, _learning("Subtract the mean vector.", "by the vectors")] = None,
    seed: Annotated[int | None, _learning("The seed of all that is random.", "1", "N")] = None,
) -> Chosen:
    return chosen(locals())


def softmax_options(
    bias: Annotated[bool | None, _softmax("Give both layers a bias.", "no")] = None,
    activation: Annotated[Activation | None, _softmax("linear or relu.", "linear", "NAME")] = None,
    dropout: Annotated[
        float | None, _softmax("Share of hidden units switched off.", "0", "SHARE")
    ] = None,
    optimizer: Annotated[Optimizer | None, _softmax("sgd or adam.", "adam", "NAME")] = None,
    batch_size: Annotated[
        int | None, _softmax("Examples a step; 0 is the whole set.", BY_SIZE, "N")
    ] = None,
    weight_decay: Annotated[
        float | None, _softmax("An L2 penalty, which makes seeds agree.", BY_SIZE, "RATE")
    ] = None,
    init: Annotated[
        Init | None,
        _softmax("Starting weights: small (±0.1/dim), glorot or uniform (±1).", "small", "NAME"),
    ] = None,
    keep_best: Annotated[
        bool | None, _softmax("Keep the epoch with the lowest loss.", "no")
    ] = None,
) -> Chosen:
    return chosen(locals())
