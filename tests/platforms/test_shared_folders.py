"""CIFS, NFS and cloud drives, simulated by making the system calls that they refuse fail."""

import errno
import os
import subprocess
import sys

import pytest

import w2vcli
from w2vcli.files.atomic import atomic_file
from w2vcli.training.checkpoint import Checkpoint

SENTENCES = [["a", "b", "c"]] * 5


def failing(number):
    def call(*_arguments, **_keywords):
        raise OSError(number, os.strerror(number))

    return call


@pytest.mark.parametrize("refusal", [errno.EINVAL, errno.EPERM, errno.ENOTSUP, errno.ENOSYS])
def test_saving_needs_no_fsync_chmod_or_links(tmp_path, monkeypatch, refusal):
    path = tmp_path / "m.w2v"
    w2vcli.train(SENTENCES, path, dim=4, epochs=1)
    (path / "notes").mkdir()
    (path / "notes/why.txt").write_text("mine")
    w2vcli.write_vector_file(w2vcli.load(path), tmp_path / "m.vec")
    for name in ("fsync", "chmod", "fchmod", "link", "utime"):
        monkeypatch.setattr(os, name, failing(refusal), raising=False)
    w2vcli.write_vector_file(
        w2vcli.train(SENTENCES, path, dim=8, epochs=3, checkpoint_every=0), tmp_path / "m.vec"
    )
    assert w2vcli.load(path).dim == w2vcli.load(tmp_path / "m.vec").dim == 8
    assert (path / "notes/why.txt").read_text() == "mine"
    assert sorted(entry.name for entry in tmp_path.iterdir()) == ["m.vec", "m.vec.json", "m.w2v"]


@pytest.mark.parametrize("fault", [errno.EIO, errno.ENOSPC])
def test_a_failing_disk_still_fails_the_save(tmp_path, monkeypatch, fault):
    (tmp_path / "out").write_text("old")
    monkeypatch.setattr(os, "fsync", failing(fault))
    with pytest.raises(w2vcli.W2VError, match="Cannot write"), atomic_file(tmp_path / "out"):
        pass
    assert (tmp_path / "out").read_text() == "old"


@pytest.mark.posix
@pytest.mark.parametrize("refusal", [errno.ENOLCK, errno.ENOSYS, errno.ENOTSUP])
def test_without_locks_a_run_works_and_still_keeps_another_out(tmp_path, monkeypatch, refusal):
    monkeypatch.setattr("fcntl.flock", failing(refusal))
    path = tmp_path / "m.w2v"
    with Checkpoint(path).held(), pytest.raises(w2vcli.W2VError, match="Another run"):
        w2vcli.train(SENTENCES, path)
    w2vcli.train(SENTENCES, path)
    assert [entry.name for entry in tmp_path.iterdir()] == ["m.w2v"]


WITHOUT_LOCKS_AND_KILLED = """
import errno, fcntl, os, pathlib
from w2vcli.training.checkpoint import Checkpoint
def refuse(*_):
    raise OSError(errno.ENOLCK, "No locks available")
fcntl.flock = refuse
with Checkpoint(pathlib.Path("m.w2v")).held():
    os._exit(9)
"""


@pytest.mark.posix
def test_without_locks_a_killed_run_does_not_keep_the_next_out(tmp_path, monkeypatch):
    killed = subprocess.run([sys.executable, "-c", WITHOUT_LOCKS_AND_KILLED], cwd=tmp_path)
    assert killed.returncode == 9
    monkeypatch.setattr("fcntl.flock", failing(errno.ENOLCK))
    assert len(w2vcli.train(SENTENCES, tmp_path / "m.w2v")) == 3
