"""Files that cutting would spoil are named, with options that work."""

import json
import random

import pytest

from tests.cli.in_process import run
from w2vcli.quoting import shell_words

generator = random.Random(0)
CODES = [f"{kind}-{number}" for kind in ("TEA", "MUG") for number in range(100, 120)]
NUMBERS = [str(number) for number in (*range(980, 1019), 5555)]


def sessions(ids, separator):
    return "".join(
        separator.join(generator.sample(ids, generator.randint(4, 9))) + "\n" for _ in range(99)
    )


FILES = {
    "codes.txt": (sessions(CODES, " "), set(CODES)),
    "numbers.txt": (sessions(NUMBERS, ","), set(NUMBERS)),
    "both.txt": (sessions(CODES, ";"), set(CODES)),
    "escaped.csv": (
        "text\n" + "Good soup.\\nThe tea.\\n\\nGood\n" * 3,
        {"good", "soup", "the", "tea"},
    ),
}


@pytest.mark.parametrize("name", FILES)
def test_train_and_inspect_name_the_options_that_give_the_words(save, capsys, tmp_path, name):
    content, words = FILES[name]
    path = save(name, content)
    run("inspect", path, "--json")
    report = json.loads(capsys.readouterr().out)
    options = report["findings"][0]["options"]
    assert not report["ready"]
    run("train", path, "-o", tmp_path / "m", "--epochs", 1)
    assert shell_words(options) in capsys.readouterr().err
    run("tokenize", path, *options)
    printed = capsys.readouterr()
    assert (set(printed.out.split()), printed.err) == (words, "")


def test_paths_and_formulas_are_not_taken_for_escapes(read, save, notes):
    read(save("a.txt", "Open C:\\news\\notes, where a \\neq b and \\nabla f = 0.\n" * 5))
    assert not notes
