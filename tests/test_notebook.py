import io
import os
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest

import w2vcli
from w2vcli import notebook
from w2vcli.progress import EpochEnded, Note, Progress


def shown(output):
    """The lines that a cell is left with, where a carriage return goes back over its line."""
    lines = []
    for line in output.split("\n"):
        text = ""
        for part in line.split("\r"):
            text = part + text[len(part) :]
        lines.append(text.rstrip())
    return lines


def test_a_minute_of_progress_rewrites_one_line_once_a_second(monkeypatch):
    stream, clock = io.StringIO(), SimpleNamespace(now=0)
    monkeypatch.setattr(notebook, "time", SimpleNamespace(monotonic=lambda: clock.now))
    report = notebook.LineReport(stream)
    report(Progress("Reading", 10**12, None, "B"))
    report(Note("a\x1b[2J"))
    for step in range(480):
        clock.now = step / 8
        report(Progress("Training", step, 960, "words"))
        report(EpochEnded(step + 1, 960, 1.5))
    status = "Training: 49%, 0:01:01 left, epoch 472/960: loss 1.5000"
    assert shown(stream.getvalue()) == ["a\\x1b[2J", status]
    assert stream.getvalue().count("Training") == 59
    report(EpochEnded(960, 960, 0.5))
    assert shown(stream.getvalue())[1:] == ["epoch 960/960: loss 0.5000", ""]


@pytest.mark.parametrize(
    ("shell", "lines"), [(SimpleNamespace(kernel=object()), 3), (SimpleNamespace(), 0), (None, 0)]
)
def test_the_library_prints_only_in_a_notebook(monkeypatch, capsys, shell, lines):
    sentences = [["a", "b", "c"]] * 5
    monkeypatch.setitem(sys.modules, "IPython", SimpleNamespace(get_ipython=lambda: shell))
    w2vcli.train(sentences, epochs=50, report=[].append)
    assert capsys.readouterr() == ("", "")
    w2vcli.train(sentences, epochs=50)
    printed = capsys.readouterr()
    assert (printed.out.count("\n"), printed.err) == (lines, "")


@pytest.mark.posix
@pytest.mark.parametrize("variable", [{"TERM": "xterm-color"}, {"COLAB_RELEASE_TAG": "release"}])
def test_a_cells_command_never_moves_the_cursor(samples, tmp_path, variable):
    reader, terminal = os.openpty()
    command = [sys.executable, "-m", "w2vcli", "train", samples / "english.txt"]
    environment = {**os.environ, "TERM": "xterm", "FORCE_COLOR": "1", **variable}
    subprocess.run(command, cwd=tmp_path, env=environment, stderr=terminal, check=True)
    output = os.read(reader, 1 << 16).decode()
    os.close(reader), os.close(terminal)
    assert "\x1b" not in output
    assert [line.split()[0] for line in shown(output)[-4:-1]] == ["Training", "epoch", "Wrote"]


def test_a_model_and_its_neighbours_are_tables_of_text():
    model = w2vcli.Embeddings(["ทะเล", "<img>", "ฟ้า"], np.array([[1, 0], [1, 1], [0, 1]]))
    for table in model._repr_html_(), model.neighbors("ทะเล")._repr_html_():
        assert "&lt;img&gt;" in table
        assert "<img>" not in table
    assert ">0.707<" in table
    assert model.neighbors("ทะเล", k=1) == [("<img>", pytest.approx(0.5**0.5))]
