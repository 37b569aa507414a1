"""The `w2v` command: its subcommands, and how errors become exit statuses."""

import gc
import importlib
import io
import os
import signal
import sys
from contextlib import suppress
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from w2vcli.cli.display import say
from w2vcli.errors import UsageError, W2VError
from w2vcli.version import __version__

_COMMANDS = {
    "Make vectors": ["train", "inspect", "tokenize", "phrases", "pairs"],
    "Use them": [
        "neighbors",
        "vectors",
        "embed",
        "search",
        "compare",
        "info",
        "evaluate",
        "plot",
        "export-tsv",
        "export",
    ],
}


class _Command(TyperCommand):
    def get_params(self, ctx: Any) -> list[Any]:
        return _without_bool(super().get_params(ctx))


class _Group(TyperGroup):
    def get_params(self, ctx: Any) -> list[Any]:
        return _without_bool(super().get_params(ctx))


def _without_bool(parameters: list[Any]) -> list[Any]:
    """Typer shows `<bool>` after a switch, as if it took a value."""
    for parameter in parameters:
        if getattr(parameter, "is_flag", False):
            parameter.metavar = ""
    return parameters


app = typer.Typer(
    cls=_Group,
    name="w2v",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for _panel, _names in _COMMANDS.items():
    for _name in _names:
        _function = _name.replace("-", "_")
        _module = importlib.import_module(f"w2vcli.cli.{_function}")
        app.command(_name, cls=_Command, rich_help_panel=_panel)(getattr(_module, _function))


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"w2v {__version__}")
        raise typer.Exit


@app.callback()
def _w2v(
    version: Annotated[
        bool,
        typer.Option("--version", help="Show the version.", callback=_show_version, is_eager=True),
    ] = False,
) -> None:
    """Turn raw text into word2vec embeddings.

    Start with: w2v train poem.txt, then: w2v neighbors poem.w2v WORD
    """


def main() -> None:
    """Run the command line."""
    _open_standard_streams()
    # Libraries and dictionaries make many objects that all live on, so searching them is waste.
    gc.set_threshold(200_000)
    # Unwinding, as on Ctrl-C, saves a training run and removes temporary files.
    for name in ("SIGTERM", "SIGHUP"):
        if (number := getattr(signal, name, None)) and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda number, _frame: sys.exit(128 + number))
    try:
        try:
            app(prog_name="w2v")
        finally:
            sys.stdout.flush()
            gc.freeze()
    except BrokenPipeError:
        _discard_stdout()
        sys.exit(1)
    except W2VError as error:
        say(f"Error: {error}")
        sys.exit(2 if isinstance(error, UsageError) else 1)
    except MemoryError:
        say("Error: Out of memory.")
        sys.exit(1)
    except OSError as error:
        say(f"Error: {error.filename or 'stdout'}: {error.strerror or error}.")
        _discard_stdout()
        sys.exit(1)


def _open_standard_streams() -> None:
    # A stream that the shell has closed is opened the wrong way round, so using it is an error.
    if sys.stdin is None:
        sys.stdin = os.fdopen(os.open(os.devnull, os.O_WRONLY), "r")
    if sys.stdout is None:
        sys.stdout = os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
    if sys.stderr is None:
        sys.stderr = os.fdopen(os.open(os.devnull, os.O_WRONLY), "w")
    elif os.name == "posix":
        sys.stderr = io.TextIOWrapper(_Messages(2, "w", closefd=False), write_through=True)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")


class _Messages(io.FileIO):
    """Stderr. A run goes on when its terminal hangs up or the reader of its messages leaves."""

    def write(self, data: Any) -> int:
        with suppress(OSError):
            super().write(data)
        return len(data)


def _discard_stdout() -> None:
    """Keep Python from trying a dead stdout again as it exits."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
