"""The options that say which words form an example. `--help` imports this, so it stays light."""

from typing import Annotated, Literal, TypedDict

from w2vcli.options import Option


class WindowOptions(TypedDict, total=False):
    """The options that `pairs` and `train` share, by the names of their flags."""

    model: Annotated[
        Literal["skipgram", "cbow"],
        Option(
            "skipgram pairs a word with each neighbour, and cbow with all at once.",
            default="skipgram",
            rule="skipgram; train takes cbow for a large corpus",
            inherited=True,
        ),
    ]
    window: Annotated[
        int,
        Option(
            "Context words on each side.",
            1,
            1_000_000,
            default=5,
            rule="5; train takes 15 for cbow",
            inherited=True,
        ),
    ]
    skip_same_word: Annotated[
        bool, Option("Leave out pairs of a word with itself.", default=False, panel="Window")
    ]
    full_windows_only: Annotated[
        bool,
        Option("Use only words with a whole window on each side.", default=False, panel="Window"),
    ]
