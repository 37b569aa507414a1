import re

from typer.testing import CliRunner

from w2vcli.cli.app import app
from w2vcli.options import declared, flag
from w2vcli.training.options import TrainOptions


def panels(*command):
    """The title of each panel of `--help`, in order, with the name that begins each of its rows."""
    shown = CliRunner().invoke(app, [*command, "--help"]).output
    plain = re.sub(r"\x1b\[[\d;]*m", "", shown)
    return {
        title: re.findall(r"(?m)^│ ([\w-]+)", rows)
        for title, rows in re.findall(r"(?s)[╭┌]─ (.*?) ─(.*?)[╰└]", plain)
    }


def test_commands_are_grouped_by_what_a_user_is_doing():
    _, *groups = panels().values()
    assert groups[0] == ["train", "inspect"]
    assert max(map(len, groups)) <= 5
    assert sum(map(len, groups)) == len(app.registered_commands)


def test_train_shows_the_everyday_options_first_and_the_textbooks_last():
    _, everyday, *_, last = panels("train").values()
    assert {"--output", "--dim", "--window", "--epochs", "--min-count", "--from"} <= set(everyday)
    assert len(everyday) <= 12
    options = declared(TrainOptions)
    assert last == [flag(name) for name in options if options[name].losses == ("softmax",)]
