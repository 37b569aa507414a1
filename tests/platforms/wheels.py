"""Checks that `pip install .` needs no compiler on any platform or Python that we name.

pip takes the newest release even where only an older one has a wheel. So the dependencies are
first resolved as a user's would be, and then each of those very releases must have a wheel.
"""

import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

PYPROJECT = Path(__file__).parents[2] / "pyproject.toml"
PYTHONS = ["3.11", "3.12", "3.13"]
PLATFORMS = {
    "Windows x64": "x86_64-pc-windows-msvc",
    "macOS Intel": "x86_64-apple-darwin",
    "macOS ARM": "aarch64-apple-darwin",
    "Linux x86-64": "x86_64-manylinux_2_28",
    "Linux ARM": "aarch64-manylinux_2_28",
}
# The table of extras in docs/install.md.
WITHOUT_WHEELS = {
    ("Windows x64", "cluster"),
    ("macOS Intel", "deepcut-keras"),
    ("Linux ARM", "fast"),
}


def resolve(platform, python, *arguments, stdin=None):
    command = [sys.executable, "-m", "uv", "pip", "compile", "--quiet", "--no-header"]
    command += [
        "--no-annotate",
        "--python-platform",
        PLATFORMS[platform],
        "--python-version",
        python,
    ]
    return subprocess.run([*command, *arguments], input=stdin, capture_output=True, text=True)


def missing_wheels(platform, python, extra):
    """Why this install would fail or compile something, or "" if it would not."""
    done = resolve(platform, python, PYPROJECT, *(["--extra", extra] if extra else []))
    if not done.returncode:
        # Kiwi's model is published only as source, but it is plain data.
        wheels = ["--only-binary=:all:", "--no-binary=kiwipiepy-model"]
        done = resolve(platform, python, *wheels, "--offline", "--no-deps", "-", stdin=done.stdout)
    return " ".join(done.stderr.split()) if done.returncode else ""


def main():
    extras = tomllib.loads(PYPROJECT.read_text("utf-8"))["project"]["optional-dependencies"]
    installs = [
        (platform, python, extra)
        for platform in PLATFORMS
        for python in PYTHONS
        for extra in ["", *sorted(set(extras) - {"dev"})]
        if (platform, extra) not in WITHOUT_WHEELS
    ]
    failures = 0
    with ThreadPoolExecutor(8) as threads:
        reasons = threads.map(lambda install: missing_wheels(*install), installs)
        for (platform, python, extra), reason in zip(installs, reasons, strict=True):
            target = f".[{extra}]" if extra else "."
            print(f"{platform:14}{python:6}{target:18}{reason or 'wheels'}", flush=True)
            failures += bool(reason)
    print(f"{len(installs) - failures} of {len(installs)} installs need no compiler.")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
