"""Real MPI ranks, on this host."""

import os
import shutil
import signal
import subprocess
import sys
import sysconfig
import time

import psutil
import pytest

import w2vcli
from tests import corpora
from tests.training.thread_cluster import ThreadCluster

pytestmark = pytest.mark.slow

MPIEXEC = shutil.which("mpiexec", path=sysconfig.get_path("scripts"))
needs_mpi = pytest.mark.skipif(MPIEXEC is None, reason="the cluster extra is not installed")


@pytest.fixture
def corpus(tmp_path):
    # Long enough that every rank has batches to cut.
    return corpora.write(tmp_path / "topics.txt", corpora.topics(6000))


@pytest.fixture
def launch(tmp_path):
    jobs = []

    def start(ranks, *arguments):
        command = [MPIEXEC, "-n", ranks, sys.executable, "-m", "w2vcli", "train", *arguments]
        streams = {"stdin": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
        jobs.append(subprocess.Popen(list(map(str, command)), cwd=tmp_path, **streams))
        return jobs[-1]

    yield start
    for job in jobs:
        job.kill()
        job.communicate()


def finish(job):
    messages = job.communicate(timeout=200)[1]
    assert "Traceback" not in messages, messages
    return job.returncode, messages


@needs_mpi
@pytest.mark.parametrize(("ranks", "threads"), [(3, 1), (2, 2)])
def test_mpi_trains_what_ranks_in_one_process_do(tmp_path, corpus, launch, ranks, threads):
    status, messages = finish(
        launch(ranks, corpus, "--workers", threads, "--epochs", 5, "--dim", 20)
    )
    assert (status, messages.count("Wrote")) == (0, 1), messages
    model = w2vcli.load(tmp_path / "topics.w2v")
    alone = w2vcli.train(corpus, workers=threads, cluster=ThreadCluster(ranks), epochs=5, dim=20)
    assert model.info["settings"] == alone.info["settings"]
    assert (model.vectors == alone.vectors).all()
    assert corpora.purity(model) == 1
    assert sorted(path.name for path in tmp_path.iterdir()) == ["topics.txt", "topics.w2v"]


@needs_mpi
def test_a_job_ends_when_a_rank_dies_or_is_stopped_and_then_resumes(tmp_path, corpus, launch):
    arguments = [corpus, "--workers", 1, "--epochs", 150, "--dim", 20, "--resume"]
    assert finish(launch(2, *arguments, "-o", "whole"))[0] == 0
    state = tmp_path / "broken.checkpoint/state.npz"
    for sent in (signal.SIGKILL, signal.SIGTERM):
        before = state.exists() and state.stat().st_mtime_ns
        job = launch(2, *arguments, "-o", "broken", "--checkpoint-every", 0)
        while job.poll() is None and before == (state.exists() and state.stat().st_mtime_ns):
            time.sleep(0.01)
        children = psutil.Process(job.pid).children(recursive=True)
        next(child for child in children if child.environ().get("PMI_RANK") == "1").send_signal(
            sent
        )
        status, messages = finish(job)
        assert status != 0
        assert "Rerun it with --resume" in messages
        assert ("add --resume" in messages) == (sent == signal.SIGTERM)
    assert "Resuming at" in finish(launch(2, *arguments, "-o", "broken"))[1]
    assert corpora.contents(tmp_path / "broken") == corpora.contents(tmp_path / "whole")


@needs_mpi
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.txt"], "missing.txt"),
        (["topics.txt", "--loss", "softmax"], "without mpiexec"),
        (["topics.txt", "--lr", "1e6"], "--lr"),
    ],
)
def test_an_error_ends_the_job(tmp_path, corpus, launch, arguments, message):
    status, messages = finish(launch(3, *arguments))
    assert status != 0
    assert message in messages
    assert not (tmp_path / "topics.w2v").exists()


@needs_mpi
def test_only_the_leader_needs_the_files(tmp_path, corpus):
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "stop.txt").write_text("a1\n")
    call = [sys.executable, "-m", "w2vcli", "train", corpus.name, "--stopwords", "stop.txt"]
    call += ["--workers", "1", "--epochs", "1"]
    leader, other = (["-n", "1", "-wdir", tmp_path / name, *call] for name in (".", "elsewhere"))
    subprocess.run([MPIEXEC, *leader, ":", *other], input=b"", check=True, timeout=200)
    assert len(w2vcli.load(tmp_path / "topics.w2v")) == 8 * 12 - 1
    assert not any((tmp_path / "elsewhere").iterdir())


@needs_mpi
def test_ranks_go_on_from_a_model(tmp_path, corpus, launch):
    old = w2vcli.train(corpus, tmp_path / "old", dim=8, epochs=2)
    assert finish(launch(2, corpus, "--from", "old", "--lr", "1e-20", "--epochs", 1))[0] == 0
    assert w2vcli.load(tmp_path / "topics.w2v").losses[0] == pytest.approx(old.losses[-1], rel=0.1)


@needs_mpi
@pytest.mark.skipif(not shutil.which("mpirun.openmpi"), reason="Open MPI is not installed")
def test_open_mpis_launcher_works_too(tmp_path, corpus):
    launcher = ["mpirun.openmpi", "-n", "2", "--oversubscribe", "--bind-to", "none"]
    launcher += ["--allow-run-as-root"] if os.geteuid() == 0 else []
    command = [*launcher, sys.executable, "-m", "w2vcli", "train", corpus, "--workers", "1"]
    subprocess.run([*command, "--epochs", "2"], cwd=tmp_path, input=b"", check=True, timeout=200)
    assert w2vcli.load(tmp_path / "topics.w2v").info["settings"]["workers"] == 2


@needs_mpi
def test_a_missing_library_of_open_mpi_says_what_to_set(w2v, corpus):
    launched = {"OMPI_COMM_WORLD_SIZE": "2", "MPI4PY_LIBMPI": "missing.so"}
    (line,) = w2v("train", corpus, env=launched, status=1).stderr.splitlines()
    assert "Set MPI4PY_LIBMPI" in line


def test_ranks_without_mpi4py_are_an_error(w2v, tmp_path, corpus):
    (tmp_path / "mpi4py.py").write_text("raise ImportError('No module named mpi4py')")
    assert "[cluster]" in w2v("train", corpus, env={"PMI_SIZE": "4"}, status=1).stderr
    assert not (tmp_path / "topics.w2v").exists()
