"""What the commands that read a model have in common."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from w2vcli.cli.reporting import reporting
from w2vcli.cli.terminal import say

if TYPE_CHECKING:
    from w2vcli.model.embeddings import Embeddings

ModelArgument = Annotated[
    Path,
    typer.Argument(
        metavar="MODEL", help="A model folder, or a word2vec, GloVe or fastText .vec file."
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def open_model(path: Path) -> "Embeddings":
    """Load a model. A folder opens at once; another tool's file may need a progress bar."""
    from w2vcli.model.loading import load

    with reporting(live=path.is_file()) as report:
        return load(path, report)


def say_composed(word: str) -> None:
    say(f'"{word}" is not in the vocabulary; its vector is composed from subwords.')


def default_output(model: Path, ending: str) -> Path:
    """A name in the current folder: `news.w2v` and `news.vec.gz` both give `news` + `ending`."""
    from w2vcli.text.compression import SUFFIXES

    name = Path(model.name or model.resolve().name)
    if name.suffix in SUFFIXES:
        name = Path(name.stem)
    return Path(name.stem + ending)
