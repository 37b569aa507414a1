import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import w2vcli

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]


def test_kernels_are_right_on_a_processor_without_avx(tmp_path):
    tests = [f"tests/kernels/test_{name}.py" for name in ("sgd", "softmax", "merge")]
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *tests],
        cwd=ROOT,
        env={**os.environ, "NUMBA_CPU_NAME": "generic", "NUMBA_CACHE_DIR": str(tmp_path)},
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stdout


def test_a_read_only_install_compiles_once_even_for_two_runs_at_once(w2v, tmp_path):
    install, cache = tmp_path / "install", tmp_path / "cache"
    skipped = shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(w2vcli.__file__).parent, install / "w2vcli", ignore=skipped)
    # A file in the cache folder's place stops even root from writing there.
    (install / "w2vcli/kernels/__pycache__").touch()
    env = {"PYTHONPATH": str(install), "XDG_CACHE_HOME": str(cache), "NUMBA_CACHE_DIR": ""}

    def pairs(_=None):
        return w2v("pairs", "-", stdin="a b\n", env=env)

    with ThreadPoolExecutor(2) as pool:
        first = list(pool.map(pairs, range(2)))
    assert [run.stdout for run in first] == ["a\tb\nb\ta\n"] * 2
    assert max(run.stderr.count("Compiling") for run in first) == 1
    assert pairs().stderr == ""
    assert list(cache.rglob("*.nbc"))

    with (install / "w2vcli/kernels/random.py").open("a") as upgraded:
        upgraded.write("# A kernel's helper has changed.\n")
    assert "Compiling" in pairs().stderr

    for entry in cache.rglob("*.nb?"):
        entry.write_bytes(b"")
    assert pairs().stdout == "a\tb\nb\ta\n"
    assert pairs().stderr == ""
