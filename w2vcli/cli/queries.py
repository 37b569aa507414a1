"""What the commands that read a model share: opening it, and queries from a pipe or a prompt."""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from w2vcli.cli.display import reporting, say
from w2vcli.errors import W2VError

if TYPE_CHECKING:
    from w2vcli.model.embeddings import Embeddings
    from w2vcli.model.stand_ins import StandIn

ModelArgument = Annotated[
    Path,
    typer.Argument(metavar="MODEL", help="A model folder, or a word2vec, GloVe or fastText file."),
]
WordListArgument = Annotated[
    Path,
    typer.Argument(metavar="LIST", help="A word, or a word, a tab and its group, on each line."),
]
PoolingOption = Annotated[
    Literal["weighted", "mean"] | None,
    typer.Option(
        metavar="NAME",
        help="For a text's vector: weighted lets rare words count most, and mean counts all alike.",
        show_default="weighted",
    ),
]


def open_model(path: Path) -> "Embeddings":
    """Load a model. A folder opens at once; another tool's file may need a progress bar."""
    from w2vcli.model.formats.loading import load

    with reporting(live=path.is_file()) as report:
        return load(path, report)


def say_stand_in(stand_in: "StandIn", model: "Embeddings") -> None:
    """A typo gets a composed vector too, so also name the words that may have been meant."""
    near = model.near_spellings(stand_in.asked) if stand_in.kind == "composed" else []
    say(f"{stand_in} Near spellings: {', '.join(near)}." if near else str(stand_in))


def default_output(model: Path, ending: str) -> Path:
    """A name in the current folder: `news.w2v` and `news.vec.gz` both give `news` + `ending`."""
    from w2vcli.inputs.compression import uncompressed

    return Path(uncompressed(Path(model.name or model.resolve().name)).stem + ending)


_BATCH_BYTES = 1 << 14
_LONGEST_QUERY = 1 << 16


def as_utf8(argument: str) -> str:
    """Recover an argument that an ASCII locale could not decode."""
    return argument.encode(errors="surrogateescape").decode(errors="replace")


def stdin_batches() -> Iterator[list[str]]:
    """The lines of stdin that are not blank.

    A batch is whatever has arrived, so a program that waits for each answer gets it at once.
    """
    from w2vcli.inputs.decoding import decode_utf8

    if sys.stdin.isatty():
        yield from _prompted()
        return
    lines_read, rest = 0, b""
    while True:
        chunk = os.read(sys.stdin.fileno(), _BATCH_BYTES)
        lines = (rest + chunk).splitlines(keepends=True)
        rest = lines.pop() if chunk and not chunk.endswith(b"\n") else b""
        if len(rest) > _LONGEST_QUERY:
            raise W2VError(f"stdin, line {lines_read + 1} is too long. Give one query a line.")
        numbered = enumerate(lines, lines_read + 1)
        queries = [decode_utf8(line, "stdin", number).strip() for number, line in numbered]
        lines_read += len(lines)
        yield [query for query in queries if query]
        sys.stdout.flush()
        if not chunk:
            return


def _prompted() -> Iterator[list[str]]:
    with suppress(ImportError):
        import readline  # noqa: F401  (gives input() line editing and a history)
    say(f"Type a query and press Enter. {'Ctrl-Z, Enter' if os.name == 'nt' else 'Ctrl-D'} ends.")
    while True:
        # input() prompts on stdout, which may be carrying data to a file.
        if not (on_screen := sys.stdout.isatty()):
            sys.stderr.write("> ")
            sys.stderr.flush()
        try:
            query = input("> " if on_screen else "").strip()
        except EOFError:
            say("")
            return
        except UnicodeDecodeError:
            say("That was not UTF-8. Set the terminal to UTF-8.")
            continue
        if query:
            yield [query]
