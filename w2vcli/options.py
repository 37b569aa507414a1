"""Declaring an option once, as a field of a class: `name: Annotated[type, Option(...)]`.

Its flag, its help and the check of its value follow from that. The same check serves the command
line, Python callers and stored files. `--help` imports this module, so it stays light.
"""

import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from enum import EnumType
from functools import cache
from numbers import Integral, Real
from pathlib import Path
from types import UnionType
from typing import Annotated, Any, Literal, get_args, get_origin, get_type_hints

from w2vcli.errors import UsageError
from w2vcli.gensim_names import our_name_for

PathLike = str | os.PathLike[str]


@dataclass(frozen=True)
class Option:
    """What there is to say about an option beside its name and type. A number has a range."""

    help: str
    low: float = 0
    high: float = math.inf
    _: KW_ONLY
    default: object = None
    rule: str | None = None
    """What `--help` shows as the default, where a rule chooses it."""
    flag: str | None = None
    """Only where it is not the field's name. A switch that names its flag has no --no- form."""
    metavar: str | None = None
    panel: str | None = None
    losses: tuple[str, ...] = ()
    """The losses that it applies to, if not all."""
    inherited: bool = False
    """Whether `--from` takes it over from the base model."""
    # These two are read from the field's type.
    kind: Any = None
    repeats: bool = False


@cache
def declared(group: type) -> dict[str, Option]:
    """The options among the fields of a dataclass or TypedDict, by name."""
    options = {}
    for name, hint in get_type_hints(group, include_extras=True).items():
        if get_origin(hint) is Annotated:
            kind, option = get_args(hint)
            repeats = get_origin(kind) is tuple
            if kind == PathLike:
                kind = Path
            elif repeats or isinstance(kind, UnionType):  # tuple[X, ...] or X | None
                kind = get_args(kind)[0]
            options[name] = replace(option, kind=kind, repeats=repeats)
    return options


def flag(name: str, value: object = None) -> str:
    """An option as it is typed, with its value if one is given."""
    typed = name.replace("_", "-")
    if value is None or value is True:
        return f"--{typed}"
    return f"--no-{typed}" if value is False else f"--{typed} {value}"


def checked(group: type, values: Mapping[str, object]) -> Any:
    """The values that are not None, each of its declared type and within its range."""
    options, result = declared(group), {}
    for name, value in values.items():
        if name not in options:
            advice = our_name_for(name) or f"The options are {', '.join(options)}."
            raise UsageError(f"There is no option {name!r}. {advice}")
        if value is not None:
            option = options[name]
            several = option.repeats and isinstance(value, Sequence) and not isinstance(value, str)
            items: Any = value if several else [value]
            each = tuple(checked_value(option.flag or flag(name), item, option) for item in items)
            result[name] = each if option.repeats else each[0]
    return result


def checked_value(name: str, value: Any, option: Option) -> Any:
    kind, low, high = option.kind, option.low, option.high
    if get_origin(kind) is Literal or isinstance(kind, EnumType) or kind is bool:
        choices = [True, False] if kind is bool else list(get_args(kind) or kind)
        if value in choices:
            return choices[choices.index(value)]
        wanted = f"one of {', '.join(map(str, choices))}"
    elif kind in (int, float):
        if isinstance(value, Integral if kind is int else Real) and low <= kind(value) <= high:
            return kind(value)
        limits = f"of at least {low:,}" if high == math.inf else f"from {low:,} to {high:,}"
        wanted = f"{'a whole number' if kind is int else 'a number'} {limits}"
    elif isinstance(value, (str, os.PathLike) if kind is Path else str):
        return kind(value)
    else:
        wanted = "a path" if kind is Path else "a string"
    raise UsageError(f"{name} is {wanted}, not {value!r}.")


def checked_count(name: str, value: Any) -> Any:
    """A whole number of at least 1, or None."""
    return None if value is None else checked_value(name, value, Option("", 1, kind=int))


def declared_defaults(group: type) -> Any:
    """The options that have a fixed default, with it."""
    return {name: o.default for name, o in declared(group).items() if o.default is not None}
