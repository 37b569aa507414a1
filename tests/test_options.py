import inspect
from pathlib import Path
from typing import Annotated, TypedDict

import pytest
import typer
from typer.testing import CliRunner

import w2vcli
from w2vcli.cli.options import with_options
from w2vcli.options import Option, checked, declared_defaults


class Trial(TypedDict, total=False):
    warm_up: Annotated[int, Option("Steps at a low rate.", 1, 9, default=3)]
    lists: Annotated[tuple[Path, ...], Option("Word lists.", flag="--list")]
    shuffle: Annotated[bool, Option("Shuffle.")]


def test_one_declaration_gives_the_flag_the_help_and_the_check():
    app, received = typer.Typer(), []

    @app.command()
    @with_options(trial=Trial)
    def command(trial):
        received.append(checked(Trial, trial))

    CliRunner().invoke(app, ["--warm-up", "4", "--list", "a", "--list", "b", "--no-shuffle"])
    assert received == [{"warm_up": 4, "lists": (Path("a"), Path("b")), "shuffle": False}]
    shown = CliRunner().invoke(app, ["--help"]).output
    assert "Steps at a low rate." in shown
    assert "(3)" in shown
    assert declared_defaults(Trial) == {"warm_up": 3}
    with pytest.raises(w2vcli.UsageError, match="--warm-up is a whole number from 1 to 9, not 10"):
        checked(Trial, {"warm_up": 10})


@pytest.mark.parametrize("name", w2vcli.__all__)
def test_each_public_function_explains_its_parameters(name):
    public = getattr(w2vcli, name)
    assert public.__doc__
    if inspect.isfunction(public):
        assert [
            p for p in inspect.signature(public).parameters if f"{p}:" not in public.__doc__
        ] == []
