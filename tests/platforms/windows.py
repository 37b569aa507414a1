"""Runs the README's commands and the tests on Windows Python, under Wine.

    python -m tests.platforms.windows FOLDER [PYTEST ARGUMENTS]

It needs Wine, micromamba and MinGW's linker. FOLDER keeps Python and Wine's drive between runs.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
PYTHON = "3.11"
LINKER = "x86_64-w64-mingw32-ld"
TEST_PACKAGES = ["gensim", "hypothesis", "openpyxl", "pandas", "pyarrow", "pytest"]
TESTS = ["tests/platforms", "tests/test_files.py", "tests/tokenizing", "tests/model"]


def install(folder):
    if not (folder / "python/python.exe").exists():
        conda = ["micromamba", "create", "--yes", "--quiet", "--channel", "conda-forge"]
        conda += ["--prefix", folder / "python", "--platform", "win-64", f"python={PYTHON}"]
        subprocess.run(conda, check=True)
    # Unlike pip, uv evaluates markers for the platform that it installs for.
    uv = [sys.executable, "-m", "uv", "pip", "install", "--quiet", "--only-binary=:all:"]
    uv += ["--target", folder / "python/Lib/site-packages", "--python-platform", "windows"]
    uv += ["--python-version", PYTHON, "-r", ROOT / "pyproject.toml", "--extra", "parquet"]
    subprocess.run([*uv, *TEST_PACKAGES], check=True)


def add_random_numbers(folder):
    """Wheels made with Rust call ProcessPrng, which Wine 8 has only under an older name."""
    library, exports = folder / "python/bcryptprimitives.dll", folder / "exports.def"
    exports.write_text(
        f"LIBRARY {library.name}\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n"
    )
    subprocess.run([LINKER, "--shared", "--entry=0", "-o", library, exports], check=True)


def on_drive_z(path):
    return "Z:" + str(path).replace("/", "\\")


def run_python(folder, *arguments):
    environment = {
        **os.environ,
        "WINEPREFIX": str(folder / "wine"),
        "WINEDEBUG": "-all",
        # Wine's own C runtime lacks functions that numpy calls. Mono and Gecko are not needed.
        "WINEDLLOVERRIDES": "ucrtbase=n,b;mscoree=;mshtml=",
        "WINEPATH": ";".join(
            on_drive_z(folder / name) for name in ("python", "python/Library/bin")
        ),
        "PYTHONPATH": on_drive_z(ROOT),
        "NUMBA_CACHE_DIR": on_drive_z(folder / "kernels"),
    }
    environment.pop("W2V_TEST_DATA", None)
    # Python does not start under Wine unless its standard streams are pipes or a terminal.
    streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    command = ["wine", folder / "python/python.exe", *arguments]
    with subprocess.Popen(command, cwd=ROOT, env=environment, **streams) as process:
        process.stdin.close()
        while output := process.stdout.read1():
            sys.stdout.buffer.write(output)
            sys.stdout.flush()
    return process.returncode


def main(folder, *arguments):
    if missing := [name for name in ("wine", "micromamba", LINKER) if not shutil.which(name)]:
        return f"Install {' and '.join(missing)} first. docs/install.md says how."
    folder = Path(folder).resolve()
    install(folder)
    add_random_numbers(folder)
    return run_python(folder, "-m", "pytest", "-q", "-p", "no:cacheprovider", *(arguments or TESTS))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
