"""Turning declared options into Typer's, and the arguments that commands share."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from w2vcli.options import Option, checked_count, declared, flag
from w2vcli.training.options import Settings

Command = Callable[..., None]

_METAVARS = {int: "N", float: "X", Path: "FILE", bool: None}


def with_options(**groups: type) -> Callable[[Command], Command]:
    """Replace each named parameter of a command by the options that its class declares.

    The command receives an instance of the class, made from the options that the user gave.
    """

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def run(**values: Any) -> None:
            for name, group in groups.items():
                given = {key: values.pop(key) for key in declared(group)}
                values[name] = group(**{k: v for k, v in given.items() if v is not None})
            command(**values)

        parameters = [
            parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY)
            for name, own in inspect.signature(command).parameters.items()
            for parameter in (_parameters(groups[name]) if name in groups else [own])
        ]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run

    return decorate


def _parameters(group: type) -> list[inspect.Parameter]:
    return [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=None,
            annotation=Annotated[
                (list[option.kind] if option.repeats else option.kind) | None,  # type: ignore[name-defined]
                _typer_option(name, option),
            ],
        )
        for name, option in declared(group).items()
    ]


def _typer_option(name: str, option: Option) -> Any:
    is_switch = option.kind is bool
    default = None if option.default is None or is_switch else str(option.default)
    return typer.Option(
        option.flag or (f"{flag(name)}/{flag(name, False)}" if is_switch else flag(name)),
        metavar=option.metavar or _METAVARS.get(option.kind, "NAME"),
        help=option.help + " Repeats." * option.repeats,
        show_default=option.rule or default or False,
        rich_help_panel=option.panel,
    )


def count_option(name: str, help: str, rule: str | None = None) -> Any:
    """A whole number from 1 up. `rule` is shown as its default, where that is no fixed number."""
    return typer.Option(
        name,
        metavar="N",
        help=help,
        show_default=rule or True,
        callback=lambda value: checked_count(name, value),
    )


def output_option(help: str, default: str = "stdout") -> Any:
    """The -o of a command that writes to stdout without it, or when it is `-`."""
    return named_output_option(
        "FILE", help, default, callback=lambda path: None if path == Path("-") else path
    )


def named_output_option(metavar: str, help: str, default: str, **more: Any) -> Any:
    """The -o of a command that makes up a name without it."""
    return typer.Option("--output", "-o", metavar=metavar, help=help, show_default=default, **more)


Inputs = Annotated[
    list[str],
    typer.Argument(
        metavar="INPUT...",
        help="Files (also gz, bz2, xz or zst), folders or archives, or - for stdin.",
        show_default=False,
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Workers = Annotated[int | None, _typer_option("workers", declared(Settings)["workers"])]
Seed = Annotated[int | None, _typer_option("seed", declared(Settings)["seed"])]
ExportedWords = Annotated[
    int | None, count_option("--top", "Write only the N most frequent words.", "all")
]
TokenOutput = Annotated[
    Path | None, output_option("The token file to write, such as NAME.tok or NAME.tok.gz.")
]
