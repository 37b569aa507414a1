"""Option groups: declared once as a function, and shared by the commands that have them."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

Command = Callable[..., None]


def option_groups(**groups: Callable[..., Any]) -> Callable[[Command], Command]:
    """Replace each named parameter of a command by the options of its group.

    A group is a function from Typer options to one value, which the command then receives.
    """

    def decorate(command: Command) -> Command:
        members = {name: inspect.signature(group).parameters for name, group in groups.items()}

        @functools.wraps(command)
        def run(**options: Any) -> None:
            for name, group in groups.items():
                options[name] = group(**{key: options.pop(key) for key in members[name]})
            command(**options)

        parameters = [
            member.replace(kind=inspect.Parameter.KEYWORD_ONLY)
            for name, own in inspect.signature(command).parameters.items()
            for member in (members[name].values() if name in members else [own])
        ]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run

    return decorate
