import os
import shutil
import subprocess
import sys

import pytest

import w2vcli
from tests import corpora
from w2vcli.cli.live import LiveReport
from w2vcli.model.naming import default_model_path
from w2vcli.progress import EpochEnded, Note, Progress


@pytest.fixture
def poem(tmp_path, samples):
    return shutil.copy(samples / "poem.txt", tmp_path)


def test_the_main_job(w2v, tmp_path, poem):
    home = tmp_path / "home"
    home.mkdir()
    done = w2v(
        "train", "poem.txt", "--window", 2, "--dim", 16, env={"HOME": str(home), "LC_ALL": "C"}
    )
    assert done.stdout == ""
    assert "--window 2 --loss softmax --dim 16" in done.stderr
    assert len(w2v("neighbors", "poem.w2v", "ทะเล").stdout.splitlines()) == 10
    assert not list(home.iterdir())


def test_stages_chain_to_the_same_model(w2v, tmp_path, poem):
    tokens = w2v("tokenize", "poem.txt").stdout
    w2v("train", "-", "-o", "piped.w2v", "--epochs", 3, stdin=tokens)
    w2v("train", "poem.txt", "--epochs", 3)
    w2v("pairs", "-", "-o", "poem.npz", stdin=tokens)
    w2v("train", "poem.npz", "-o", "paired.w2v", "--epochs", 3)
    piped, direct, paired = (
        w2vcli.load(tmp_path / f"{n}.w2v") for n in ("piped", "poem", "paired")
    )
    assert (piped.vectors == direct.vectors).all()
    assert piped.losses == direct.losses == pytest.approx(paired.losses)
    assert piped.words == paired.words


def test_tied_counts_give_the_same_bytes_under_any_hash_seed(w2v, tmp_path):
    corpora.write(tmp_path / "topics.tok", corpora.topics())
    for seed in "12":
        options = ["--workers", 1, "--epochs", 2, "--subwords"]
        w2v("train", "topics.tok", "-o", seed, *options, env={"PYTHONHASHSEED": seed})
    assert corpora.contents(tmp_path / "1") == corpora.contents(tmp_path / "2")


def test_the_default_name_never_replaces_a_model_of_something_else(w2v, tmp_path, poem):
    w2v("train", "poem.txt", "--epochs", 1)
    w2v("train", poem, "--epochs", 1)
    (tmp_path / "other").mkdir()
    shutil.copy(poem, tmp_path / "other")
    assert "holds a model of poem.txt" in w2v("train", "other/poem.txt", status=1).stderr
    assert "-o" in w2v("train", "poem.txt", "other/poem.txt", status=2).stderr
    assert "-o" in w2v("train", "-", status=2).stderr
    assert "input" in w2v("train", "poem.txt", "-o", "poem.txt", status=1).stderr


def test_the_default_name_tells_a_model_from_one_trained_on_from_it(tmp_path, poem, monkeypatch):
    monkeypatch.chdir(tmp_path)
    w2vcli.train("poem.txt", "big.w2v", epochs=1)
    w2vcli.train("poem.txt", "poem.w2v", from_model="big.w2v", epochs=1)
    assert default_model_path(["poem.txt"], "big.w2v").name == "poem.w2v"
    with pytest.raises(w2vcli.W2VError, match=r"trained on from big\.w2v"):
        default_model_path(["poem.txt"], None)
    os.mkfifo("pipe")
    for name in ("pipe", "/dev/fd/63", "/dev/stdin"):
        with pytest.raises(w2vcli.UsageError, match="-o"):
            default_model_path([name], None)


def test_a_closed_pipe_ends_pairs_quietly(tmp_path):
    corpora.write(tmp_path / "topics.tok", corpora.topics(3000))
    pipeline = f"'{sys.executable}' -m w2vcli pairs topics.tok | head -n 2"
    done = subprocess.run(pipeline, shell=True, cwd=tmp_path, capture_output=True, check=True)
    assert len(done.stdout.splitlines()) == 2
    assert done.stderr == b"" or done.stderr.startswith(b"Compiling")


@pytest.mark.parametrize(
    ("call", "named"),
    [
        (["train"], "INPUT"),
        (["train", "a.txt", "--loss", "x"], "'hierarchical'"),
        (["train", "a.txt", "--dimm", "3"], "--dim)"),
        (["neighbors", "a.w2v", "a", "-k", "x"], "-k"),
        (["plot", "a.w2v", "--top", "0"], "--top is a whole number of at least 1"),
    ],
)
def test_a_wrong_call_takes_one_line_in_every_command(w2v, call, named):
    done = w2v(*call, status=2)
    assert done.stderr.startswith("Error: ")
    assert done.stderr.count("\n") == 1
    assert named in done.stderr


def test_a_terminal_is_left_with_the_loss_curve(capsys, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    with LiveReport() as report:
        report(Progress("Reading", 1, None, "B"))
        report(Note("[red]a note"))
        for epoch, loss in enumerate([3.0, 1.0], 1):
            report(Progress("Training", epoch, 2, "words"))
            report(EpochEnded(epoch, 2, loss))
    during, _, after = capsys.readouterr().err.rpartition("\x1b[2K")
    assert "[red]a note" in during
    assert "Training" in during
    assert after.startswith("epoch 2/2: loss 1.0000\n  3.0000 │███")
