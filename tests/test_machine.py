"""Containers and Slurm jobs, with their limits as made-up files and variables on a large host."""

import functools
import itertools
import os
import time
from types import SimpleNamespace

import psutil
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import w2vcli
from w2vcli import machine
from w2vcli.tokenizing.batches import Batch, batch_size
from w2vcli.tokenizing.recipe import Recipe
from w2vcli.tokenizing.tokenizer import Tokenizer
from w2vcli.tokenizing.workers import ParallelTokenizer, WorkerPool, early_workers

GB = 1 << 30


@pytest.fixture
def host(monkeypatch, tmp_path):
    def limit(groups="", files=None):
        (tmp_path / "cgroup").write_text(groups)
        for name, content in (files or {}).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{content}\n")

    monkeypatch.setattr(machine, "OWN_CGROUPS", tmp_path / "cgroup")
    monkeypatch.setattr(machine, "CGROUP_ROOT", tmp_path)
    monkeypatch.setattr(machine, "own_cores", lambda: set(range(64)))
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=500 * GB))
    for name in [name for name in os.environ if name.startswith("SLURM_")]:
        monkeypatch.delenv(name)
    return limit


@pytest.mark.parametrize(
    ("groups", "files", "cores"),
    [
        ("", {}, 64),
        ("0::/", {"cpu.max": "max 100000"}, 64),
        ("0::/", {"cpu.max": "150000 100000"}, 2),
        ("0::/", {"cpu.max": "20000 100000"}, 1),
        ("0::/pod/app", {"pod/cpu.max": "400000 100000", "pod/app/cpu.max": "max 100000"}, 4),
        ("2:cpu,cpuacct:/docker/a", {"cpu/cpu.cfs_quota_us": 300, "cpu/cpu.cfs_period_us": 100}, 3),
        ("2:cpu:/", {"cpu/cpu.cfs_quota_us": -1, "cpu/cpu.cfs_period_us": 100000}, 64),
    ],
)
def test_cores_follow_the_containers_quota(host, groups, files, cores):
    host(groups, files)
    assert machine.usable_cores() == cores


@pytest.mark.parametrize(
    ("groups", "files", "free"),
    [
        ("0::/", {"memory.max": "max", "memory.current": GB}, 500),
        ("0::/", {"memory.max": "max", "memory.high": 6 * GB, "memory.current": GB}, 5),
        ("0::/", {"memory.max": 3 * GB, "memory.high": 6 * GB, "memory.current": GB}, 2),
        (
            "4:memory:/",
            {
                "memory/memory.limit_in_bytes": 2**63 - 4096,
                "memory/memory.usage_in_bytes": GB,
                "memory/memory.stat": f"cache 0\nhierarchical_memory_limit {4 * GB}",
            },
            3,
        ),
        ("0::/job/step", {"job/memory.max": 8 * GB, "job/memory.current": GB}, 7),
        (
            "0::/",
            {
                "memory.max": 4 * GB,
                "memory.current": 4 * GB,
                "memory.stat": f"anon {GB}\nactive_file {GB}\ninactive_file {2 * GB}",
            },
            3,
        ),
        (
            "4:memory:/docker/a\n0::/",
            {
                "memory/memory.limit_in_bytes": 4 * GB,
                "memory/memory.usage_in_bytes": 3 * GB,
                "memory/memory.stat": f"inactive_file 7\ntotal_inactive_file {GB}",
            },
            2,
        ),
    ],
)
def test_memory_follows_the_containers_limit_and_cached_files_are_free(host, groups, files, free):
    host(groups, files)
    assert machine.free_memory() == free * GB


def test_a_slurm_job_has_only_its_own_cores_and_memory(host, monkeypatch):
    monkeypatch.setenv("SLURM_CPUS_ON_NODE", "16")
    assert (machine.usable_cores(), machine.usable_cores(sharers=2)) == (16, 8)
    monkeypatch.setenv("SLURM_CPUS_PER_TASK", "4")
    assert (machine.usable_cores(), machine.usable_cores(sharers=4)) == (4, 4)
    monkeypatch.setenv("SLURM_MEM_PER_CPU", "4096")
    assert 56 * GB < machine.free_memory() < 64 * GB
    monkeypatch.setenv("SLURM_MEM_PER_NODE", "32768")
    assert 24 * GB < machine.free_memory() < 32 * GB


def test_training_takes_the_containers_cores_and_is_refused_past_its_memory(host):
    limits = {"cpu.max": "200000 100000", "memory.max": 1 << 20, "memory.current": 0}
    host("0::/", limits)
    sentences = [[f"w{number}", "x"] for number in range(500)]
    assert w2vcli.train(sentences, dim=8, epochs=1).info["settings"]["workers"] == 2
    with pytest.raises(w2vcli.W2VError, match="GB are free"):
        w2vcli.train(sentences, dim=1000, epochs=1)


def process_of(_tokenizer, _batch):
    return os.getpid()


_calls = itertools.count()


def calls_before(_tokenizer, _batch):
    return next(_calls)


def process_among(count, folder, _tokenizer, _batch):
    """A real batch waits until so many processes have one, or the first might take them all."""
    if next(_calls):
        (folder / str(os.getpid())).touch()
        deadline = time.monotonic() + 20
        while len(list(folder.iterdir())) < count:
            assert time.monotonic() < deadline
            time.sleep(0.01)
    return os.getpid()


@pytest.mark.parametrize(
    ("batches", "megabytes", "most"), [(12, 10**5, 0), (20, 10**5, 4), (60, 450, 2), (60, 100, 0)]
)
def test_workers_follow_the_input_and_the_free_memory(host, tmp_path, batches, megabytes, most):
    (folder := tmp_path / "processes").mkdir()
    job = functools.partial(process_among, min(most, 2), folder)
    host("0::/", {"memory.max": megabytes << 20, "memory.current": 0})
    settings = w2vcli.TextSettings()
    batch = Batch("a" * batch_size(Recipe().with_options(settings)))
    before = set(psutil.Process().children())
    with ParallelTokenizer(Tokenizer(Recipe().with_options(settings)), None) as parallel:
        workers = set(parallel.apply(job, [batch] * batches)) - {os.getpid()}
        started = set(psutil.Process().children()) - before
    assert min(most, 2) <= len(workers) <= len(started) <= most


def test_no_answer_waits_for_a_workers_first_batch(host):
    host("0::/", {"memory.max": 100 * GB, "memory.current": 0})
    with ParallelTokenizer(Tokenizer(Recipe()), 4) as parallel:
        batches = [Batch("a" * batch_size(Recipe()))] * 40
        assert min(parallel.apply(calls_before, batches)) == 1


def test_all_early_workers_are_put_to_work_at_once(host, tmp_path, monkeypatch):
    host("0::/", {"memory.max": 100 * GB, "memory.current": 0})
    (tmp_path / "a.txt").write_bytes(bytes(10_000_000))
    added, add = [], WorkerPool.add_worker
    monkeypatch.setattr(WorkerPool, "add_worker", lambda *given: added.append(add(*given)))
    with (
        early_workers([str(tmp_path / "a.txt")], 8),
        ParallelTokenizer(Tokenizer(Recipe()), 8) as parallel,
    ):
        list(parallel.apply(process_of, [Batch("a" * batch_size(Recipe()))] * 13))
    assert len(added) == 5


@pytest.mark.parametrize(
    ("name", "megabytes", "started"),
    [("a.txt", 10**5, 3), ("a.txt", 450, 2), ("a.txt", 300, 0), ("a.tok", 10**5, 0)],
)
def test_early_workers_follow_the_input_and_the_free_memory(
    host, tmp_path, name, megabytes, started
):
    host("0::/", {"memory.max": megabytes << 20, "memory.current": 0})
    (tmp_path / name).write_bytes(bytes(6_000_000))
    before = set(psutil.Process().children())
    with early_workers([str(tmp_path / name), "missing.txt"], 8):
        early = {child.pid for child in set(psutil.Process().children()) - before}
        with ParallelTokenizer(Tokenizer(Recipe()), 2) as parallel:
            batches = [Batch("a" * batch_size(Recipe()))] * 20
            used = set(parallel.apply(process_of, batches)) - {os.getpid()}
    assert len(early) == started
    assert used <= early or not early
    assert set(psutil.Process().children()) <= before


def test_threads_that_overlap_leave_blas_as_it_was():
    def blas_threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    with threadpool_limits(2, "blas"):
        first, second = machine.one_blas_thread(), machine.one_blas_thread()
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert 1 in blas_threads()
        second.__exit__(None, None, None)
        assert blas_threads() == {2}
