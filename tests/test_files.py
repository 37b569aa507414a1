import subprocess
import sys

import numpy as np
import pytest

import w2vcli
from w2vcli.cli.display import data_output
from w2vcli.files.atomic import atomic_file
from w2vcli.files.replacing import check_marked_output

KILLED = """
import os, pathlib
from w2vcli.files.atomic import atomic_file, working_folder
with atomic_file(pathlib.Path("out")), working_folder(pathlib.Path("out")):
    os._exit(9)
"""


def test_the_next_run_removes_what_a_killed_one_left_but_not_what_a_live_one_uses(tmp_path):
    subprocess.run([sys.executable, "-c", KILLED], cwd=tmp_path, check=False)
    assert len(list(tmp_path.iterdir())) == 2
    with atomic_file(tmp_path / "out") as outer, atomic_file(tmp_path / "out"):
        outer.write(b"whole")
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"out": b"whole"}


def test_no_output_replaces_a_part_of_a_model(tmp_path):
    w2vcli.Embeddings(["a"], np.ones((1, 2))).save(tmp_path / "m")
    with pytest.raises(w2vcli.W2VError, match="a part of m"):
        check_marked_output(tmp_path / "m/vocab.tsv", b"")
    check_marked_output(tmp_path / "m/notes.tsv", b"")
    check_marked_output(tmp_path / "vocab.tsv", b"")


@pytest.mark.parametrize("on_terminal", [False, True])
def test_data_is_escaped_only_on_a_terminal(capsys, monkeypatch, on_terminal):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: on_terminal)
    data = "ก\x1b[2J\tb\x9b\n"
    data_output().writelines(bytes([byte]) for byte in data.encode())
    assert capsys.readouterr().out == ("ก\\x1b[2J\tb\\x9b\n" if on_terminal else data)
