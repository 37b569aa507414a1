"""The `w2v` command: its subcommands, and how errors become exit statuses."""

import errno
import gc
import glob
import importlib
import io
import os
import signal
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from w2vcli.cli.display import say
from w2vcli.errors import UsageError, W2VError
from w2vcli.version import __version__

_IS_WINDOWS = os.name == "nt"
_COMMANDS = {
    "Make a model": ["train", "inspect"],
    "Explore its words": ["neighbors", "vectors", "plot"],
    "Measure with its words": ["compare", "lexicon", "associate"],
    "Work with whole texts": ["search", "index", "embed", "classify", "predict"],
    "Check a model": ["info", "evaluate"],
    "Take it to other tools": ["export", "export-tsv"],
    "Run one stage before training": ["tokenize", "phrases", "pairs"],
}


class _Command(TyperCommand):
    def get_params(self, ctx: Any) -> list[Any]:
        return _without_types(super().get_params(ctx))

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """The parser's complaints take one line, as all other errors do."""
        try:
            return super().parse_args(ctx, args)
        except typer.TyperException as error:
            problem = error.format_message().replace("Value error, ", "").rstrip(".")
            raise UsageError(f"{problem}. See: {ctx.command_path} --help") from None

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        arguments = [each for each in self.params if each.param_type_name == "argument"]
        names = [str(each.metavar) if each.required else f"[{each.metavar}]" for each in arguments]
        return ["[OPTIONS]", *names]

    def invoke(self, ctx: Any) -> Any:
        if _IS_WINDOWS:
            for parameter in self.params:
                if parameter.name in ctx.params:
                    ctx.params[parameter.name] = _expanded(
                        ctx.params[parameter.name], parameter.metavar
                    )
        try:
            return super().invoke(ctx)
        except BrokenPipeError:  # Typer would turn it into the status of a failed run.
            raise _ClosedPipeError from None


class _ClosedPipeError(Exception):
    """The reader of stdout has left, as `head` does once it has its lines."""


def _expanded(value: Any, metavar: str | None) -> Any:
    """Windows shells leave ~ and * to us. Typer would expand them in a --drop or a query too."""
    if metavar in ("INPUT...", "FILE...") and value:
        return [type(name)(match) for name in value for match in _matches(os.fspath(name))]
    if isinstance(value, list | tuple):
        return type(value)(_expanded(item, None) for item in value)
    return Path(os.path.expanduser(value)) if isinstance(value, Path) else value  # noqa: PTH111 - Path's may raise


def _matches(pattern: str) -> list[str]:
    pattern = os.path.expanduser(pattern)  # noqa: PTH111
    # Brackets are ordinary characters in a Windows name.
    return sorted(glob.glob(pattern.replace("[", "[[]"), recursive=True)) or [pattern]  # noqa: PTH207


class _Group(TyperGroup):
    def get_params(self, ctx: Any) -> list[Any]:
        return _without_types(super().get_params(ctx))


def _without_types(parameters: list[Any]) -> list[Any]:
    """Typer would show Python's types: `<bool>` after a switch, and `<list[str]>` after INPUT."""
    for parameter in parameters:
        if getattr(parameter, "is_flag", False) or parameter.param_type_name == "argument":
            parameter.display_type_rich = lambda ctx: None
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
    # Libraries and dictionaries make many long-lived objects, so collect garbage less often.
    gc.set_threshold(200_000)
    # Unwinding, as on Ctrl-C, saves a training run and removes temporary files.
    for name in ("SIGTERM", "SIGHUP", "SIGBREAK"):
        if (number := getattr(signal, name, None)) and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda number, _frame: sys.exit(128 + number))
    try:
        try:
            app(prog_name="w2v", windows_expand_args=False)
        finally:
            sys.stdout.flush()
            gc.freeze()
    except (BrokenPipeError, _ClosedPipeError):
        _end_as_cat_does()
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


def _end_as_cat_does() -> None:
    """Die of SIGPIPE, which a shell reports as the status 141. Windows has only that number."""
    _discard_stdout()
    if hasattr(signal, "SIGPIPE"):
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
        signal.raise_signal(signal.SIGPIPE)
    sys.exit(141)


def _open_standard_streams() -> None:
    # In place of a closed stream, open devnull in the wrong mode, so that using it is an OSError.
    if sys.stdin is None:
        sys.stdin = os.fdopen(os.open(os.devnull, os.O_WRONLY), "r")
    if sys.stdout is None:
        sys.stdout = os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
    elif _IS_WINDOWS and not sys.stdout.isatty():
        sys.stdout = io.TextIOWrapper(io.BufferedWriter(_WindowsOutput(1, "w", closefd=False)))
    if sys.stderr is None:
        sys.stderr = os.fdopen(os.open(os.devnull, os.O_WRONLY), "w")
    elif not (_IS_WINDOWS and sys.stderr.isatty()):  # Its console takes no plain bytes.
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


class _WindowsOutput(io.FileIO):
    """Stdout. Windows reports a pipe whose reader has left as an invalid argument."""

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError as error:
            if error.errno == errno.EINVAL:
                raise BrokenPipeError(errno.EPIPE, error.strerror) from None
            raise


def _discard_stdout() -> None:
    """Keep Python from trying a dead stdout again as it exits."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
