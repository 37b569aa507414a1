"""Times a command as a whole process."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path

W2V = [sys.executable, "-m", "w2vcli"]


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_mb: float
    cpu_seconds: float = 0.0
    steps: dict = field(default_factory=dict)
    """For `w2v train`: the wall and CPU seconds of each step."""


def measure(command, stdin=None):
    """Run `command` with its output discarded. Memory is that of its largest single process.

    A child's peak starts at its parent's size, so call this from a process that is still small.
    """
    started = time.perf_counter()
    with Path(stdin or os.devnull).open("rb") as source:
        process = subprocess.Popen(
            list(map(str, command)), stdin=source, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
        )
    messages = process.stderr.read().decode(errors="replace")
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise SystemExit(f"{command} failed:\n{messages}")
    unit = 1 if sys.platform == "darwin" else 1024
    cpu_seconds = usage.ru_utime + usage.ru_stime
    return Cost(time.perf_counter() - started, usage.ru_maxrss * unit / 1e6, cpu_seconds)
