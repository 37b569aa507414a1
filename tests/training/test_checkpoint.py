import errno
import json
import os
import random
import shutil
import signal
import subprocess
import sys
import time

import numpy as np
import pytest

import w2vcli
from tests import corpora
from w2vcli import TextSettings, UsageError, W2VError
from w2vcli.progress import EpochEnded
from w2vcli.tokenizing.tokenizer import Tokenizer
from w2vcli.training import defaults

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
    with pytest.raises(W2VError, match=r"m\.checkpoint is damaged.*--restart"):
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


@pytest.mark.parametrize("sent", [signal.SIGTERM, signal.SIGHUP])
def test_sigterm_and_sighup_save(tmp_path, corpus, sent):
    with start(tmp_path, corpus, "--epochs", 100_000) as process:
        assert any(line.startswith("epoch 1/") for line in process.stderr)
        process.send_signal(sent)
        assert "add --resume" in process.stderr.read()
    assert process.returncode == 128 + sent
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


def test_a_checkpoint_goes_on_after_the_defaults_have_changed(tmp_path, corpus, monkeypatch):
    whole = w2vcli.train(corpus, **OPTIONS)
    interrupt(corpus, tmp_path / "m")
    monkeypatch.setattr(defaults, "_CBOW_TOKENS", 1)
    resumed = w2vcli.train(corpus, tmp_path / "m", resume=True, **OPTIONS)
    assert resumed.info["settings"] == whole.info["settings"]
    assert (resumed.vectors == whole.vectors).all()


def test_an_option_that_is_left_out_on_resuming_is_a_change(tmp_path, corpus):
    interrupt(corpus, tmp_path / "m", window=3)
    with pytest.raises(W2VError, match="--window was 3, not 5"):
        w2vcli.train(corpus, tmp_path / "m", resume=True, **OPTIONS)


@pytest.mark.parametrize("change", [None, "corpus", "option", "damage", "stream"])
def test_resume_with_restart_goes_on_if_it_can(tmp_path, corpus, change):
    interrupt(corpora.topics() if change == "stream" else corpus, tmp_path / "m")
    if change == "corpus":
        corpora.write(corpus, corpora.topics(seed=1))
    if change == "damage":
        (tmp_path / "m.checkpoint/state.npz").write_bytes(b"")
    source = iter(corpora.topics(seed=1)) if change == "stream" else corpus
    events, options = [], OPTIONS | ({"dim": 3} if change == "option" else {})
    w2vcli.train(source, tmp_path / "m", resume=True, restart=True, report=events.append, **options)
    first = next(event.epoch for event in events if isinstance(event, EpochEnded))
    assert first == (1 if change else 3)


@pytest.mark.parametrize("wrong", [{"min_count": 99999999}, {"dim": 10**12}])
def test_a_restart_that_cannot_start_keeps_the_checkpoint(tmp_path, corpus, wrong):
    interrupt(corpus, tmp_path / "m")
    saved = corpora.contents(tmp_path / "m.checkpoint")
    with pytest.raises(W2VError):
        w2vcli.train(corpus, tmp_path / "m", restart=True, **wrong)
    assert corpora.contents(tmp_path / "m.checkpoint") == saved


def edit_plan(folder, edit):
    plan = json.loads((folder / "plan.json").read_text())
    edit(plan)
    (folder / "plan.json").write_text(json.dumps(plan))


def edit_state(folder, **arrays):
    with np.load(folder / "state.npz") as saved:
        state = dict(saved)
    np.savez(folder / "state.npz", **state | arrays)


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize(
    "damage",
    [
        lambda mine, other: shutil.copy(other / "vocabulary.npz", mine),
        lambda mine, _: edit_plan(mine, lambda plan: plan["corpus"].update(length=500)),
        lambda mine, _: edit_plan(mine, lambda plan: plan["settings"].update(negative=0)),
        lambda mine, _: edit_plan(mine, lambda plan: plan["settings"].update(window=None)),
        lambda mine, _: edit_plan(mine, lambda plan: plan["settings"].pop("lr")),
        lambda mine, _: edit_plan(mine, lambda plan: plan["census"].update(tokens=0)),
        lambda mine, _: edit_plan(
            mine, lambda plan: plan["census"].update(pairs={"options": {}, "longest_example": 2})
        ),
        lambda mine, _: edit_state(mine, step=np.int64(-5)),
        lambda mine, _: edit_state(mine, step=np.int64(10**9)),
        lambda mine, _: edit_state(mine, tallies=np.full((6, 2), np.nan)),
    ],
)
def test_no_part_of_a_checkpoint_reaches_a_kernel_unchecked(tmp_path, corpus, damage, version):
    interrupt(corpus, tmp_path / "m")
    interrupt(corpora.topics(seed=1), tmp_path / "other")
    folder = tmp_path / "m.checkpoint"
    if version == 1:  # It has no checksums to tie its parts together.
        edit_plan(folder, lambda plan: plan.update(format_version=1))
        edit_plan(folder, lambda plan: plan.pop("words_checksum"))
        with np.load(folder / "state.npz") as saved:
            state = {name: saved[name] for name in saved if name != "plan"}
        np.savez(folder / "state.npz", **state)
    damage(folder, tmp_path / "other.checkpoint")
    with pytest.raises(W2VError, match="is damaged"):
        w2vcli.train(corpus, tmp_path / "m", resume=True, **OPTIONS)


def test_a_model_that_cannot_take_its_name_waits_for_resume(tmp_path, corpus):
    def report(event):
        if isinstance(event, EpochEnded):
            (tmp_path / "m").write_text("mine")

    with pytest.raises(W2VError, match=r"trained model is kept .* --resume"):
        w2vcli.train(corpus, tmp_path / "m", report=report, **OPTIONS)
    (tmp_path / "m").unlink()
    events = []
    w2vcli.train(corpus, tmp_path / "m", resume=True, report=events.append, **OPTIONS)
    assert not any(isinstance(event, EpochEnded) for event in events)
    w2vcli.train(corpus, tmp_path / "whole", **OPTIONS)
    assert corpora.contents(tmp_path / "m") == corpora.contents(tmp_path / "whole")
    assert not (tmp_path / "m.checkpoint").exists()


def test_a_closed_stderr_or_stdout_does_not_end_a_run(tmp_path, corpus):
    command = f"'{sys.executable}' -m w2vcli train topics.txt --epochs 300 --dim 4"
    for name, ending in {"a": "2>&1 | head -n 1", "b": ">&-", "c": "2>&- <&-"}.items():
        call = ["bash", "-o", "pipefail", "-c", f"{command} -o {name} {ending}"]
        subprocess.run(call, cwd=tmp_path, check=True, capture_output=True)
        assert len(w2vcli.load(tmp_path / name).losses) == 300
