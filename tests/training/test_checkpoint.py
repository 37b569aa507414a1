import errno
import os
import random
import signal
import subprocess
import sys
import time

import pytest

import w2vcli
from tests import corpora
from w2vcli import TextSettings, UsageError, W2VError
from w2vcli.progress import EpochEnded
from w2vcli.text.tokenizer import Tokenizer

OPTIONS = {"dim": 12, "epochs": 6, "workers": 1}


@pytest.fixture
def corpus(tmp_path):
    return corpora.write(tmp_path / "topics.txt", corpora.topics())


def interrupt(corpus, output, **options):
    """Press Ctrl-C after the second epoch."""

    def report(event):
        if isinstance(event, EpochEnded) and event.epoch == 2:
            signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        w2vcli.train(corpus, output, report=report, **OPTIONS | options)


@pytest.mark.parametrize(
    "options",
    [
        {"subwords": True},
        {"workers": 3, "repeatable": True},
        {"loss": "hierarchical", "model": "cbow"},
        {"dropout": 0.2, "batch_size": 50, "keep_best": True},
    ],
)
def test_resuming_gives_the_bytes_of_an_unbroken_run(tmp_path, corpus, monkeypatch, options):
    w2vcli.train(corpus, tmp_path / "whole", resume=True, **OPTIONS | options)
    interrupt(corpus, tmp_path / "broken", **options)
    assert not (tmp_path / "broken").exists()
    monkeypatch.delattr(Tokenizer, "cut_batch")
    events = []
    w2vcli.train(
        corpus, tmp_path / "broken", resume=True, report=events.append, **OPTIONS | options
    )
    assert [event.epoch for event in events if isinstance(event, EpochEnded)] == [3, 4, 5, 6]
    assert corpora.contents(tmp_path / "broken") == corpora.contents(tmp_path / "whole")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["broken", "topics.txt", "whole"]


def test_a_change_is_refused_by_name_and_only_restart_discards(tmp_path, corpus):
    output = tmp_path / "m"
    interrupt(corpus, output)
    saved = corpora.contents(tmp_path / "m.checkpoint")
    with pytest.raises(UsageError, match=r"--resume .* --restart"):
        w2vcli.train(corpus, output, **OPTIONS)
    with pytest.raises(W2VError, match="--dim was 12, not 13"):
        w2vcli.train(corpus, output, resume=True, **OPTIONS | {"dim": 13})
    with pytest.raises(W2VError, match="--keep-case has changed"):
        w2vcli.train(corpus, output, TextSettings(keep_case=True), resume=True, **OPTIONS)
    corpus.write_text(corpus.read_text().replace("a1", "a2", 1))
    with pytest.raises(W2VError, match=r"topics\.txt has changed"):
        w2vcli.train(corpus, output, resume=True, **OPTIONS)
    assert corpora.contents(tmp_path / "m.checkpoint") == saved
    assert w2vcli.train(corpus, output, restart=True, dim=3, epochs=1).dim == 3
    assert not (tmp_path / "m.checkpoint").exists()


def test_only_rounds_fix_the_number_of_workers(tmp_path, corpus):
    interrupt(corpus, tmp_path / "free")
    assert (
        w2vcli.train(corpus, tmp_path / "free", resume=True, **OPTIONS | {"workers": 2}).dim == 12
    )
    interrupt(corpus, tmp_path / "fixed", repeatable=True)
    with pytest.raises(W2VError, match="--workers was 1, not 2"):
        w2vcli.train(
            corpus, tmp_path / "fixed", resume=True, repeatable=True, **OPTIONS | {"workers": 2}
        )


def test_a_stream_is_compared_by_reading_it(tmp_path):
    interrupt(iter(corpora.topics()), tmp_path / "m")
    with pytest.raises(W2VError, match="the corpus has changed"):
        w2vcli.train(iter(corpora.topics(seed=1)), tmp_path / "m", resume=True, **OPTIONS)
    resumed = w2vcli.train(iter(corpora.topics()), tmp_path / "m", resume=True, **OPTIONS)
    assert (resumed.vectors == w2vcli.train(corpora.topics(), **OPTIONS).vectors).all()


@pytest.mark.parametrize("part", ["plan.json", "corpus.int32", "vocabulary.npz", "state.npz"])
def test_a_damaged_checkpoint_is_refused(tmp_path, corpus, part):
    interrupt(corpus, tmp_path / "m")
    path = tmp_path / "m.checkpoint" / part
    path.write_bytes(
        path.read_bytes()[:-9] if part != "corpus.int32" else b"\x7f" * path.stat().st_size
    )
    with pytest.raises(W2VError, match=r"m\.checkpoint.*--restart"):
        w2vcli.train(corpus, tmp_path / "m", resume=True, **OPTIONS)


@pytest.mark.parametrize("every", [0, 1000])
def test_a_full_disk_leaves_the_model_and_the_checkpoint_whole(
    tmp_path, corpus, monkeypatch, every
):
    w2vcli.train(corpus, tmp_path / "m", dim=3, epochs=1)
    interrupt(corpus, tmp_path / "m")
    before = [corpora.contents(tmp_path / name) for name in ("m", "m.checkpoint")]

    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(W2VError, match=r"Cannot write .*No space left"):
        w2vcli.train(corpus, tmp_path / "m", resume=True, checkpoint_every=every, **OPTIONS)
    assert [corpora.contents(tmp_path / name) for name in ("m", "m.checkpoint")] == before


def test_a_second_run_to_one_output_is_refused(w2v, tmp_path, corpus):
    refusals = []

    def report(event):
        if isinstance(event, EpochEnded) and event.epoch == 1:
            refusals.append(w2v("train", corpus, "-o", "m", "--restart", status=1).stderr)

    w2vcli.train(corpus, tmp_path / "m", report=report, **OPTIONS)
    assert "Another run is writing m." in refusals[0]
    assert w2vcli.load(tmp_path / "m").dim == 12


def start(tmp_path, *arguments):
    """Start a run, and wait until it reports its settings."""
    command = [sys.executable, "-m", "w2vcli", "train", *map(str, arguments)]
    process = subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True)
    assert any(line.startswith("Training with") for line in process.stderr)
    return process


def test_sigterm_saves(tmp_path, corpus):
    with start(tmp_path, corpus, "--epochs", 100_000) as process:
        assert any(line.startswith("epoch 1/") for line in process.stderr)
        process.terminate()
        assert "add --resume" in process.stderr.read()
    assert process.returncode == 128 + signal.SIGTERM
    assert (tmp_path / "topics.w2v.checkpoint/state.npz").exists()


def test_a_run_killed_twenty_times_ends_in_the_same_bytes(w2v, tmp_path, corpus):
    arguments = [corpus, "--epochs", 1500, "--dim", 16, "--workers", 2, "--repeatable", "--resume"]
    w2v("train", *arguments, "-o", "whole")
    moments, state = random.Random(0), tmp_path / "broken.checkpoint/state.npz"
    for kill in range(20):
        # With a save before every epoch, most kills land in one.
        with start(tmp_path, *arguments, "-o", "broken", "--checkpoint-every", 0) as process:
            before = state.exists() and state.stat().st_mtime_ns
            while kill % 5 and before == (state.exists() and state.stat().st_mtime_ns):
                time.sleep(0.005)
            time.sleep(moments.uniform(0, 0.08))
            process.kill()
        assert process.returncode == -signal.SIGKILL
    assert "Resuming at" in w2v("train", *arguments, "-o", "broken").stderr
    assert corpora.contents(tmp_path / "broken") == corpora.contents(tmp_path / "whole")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["broken", "topics.txt", "whole"]
