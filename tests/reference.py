"""Prints docs/commands.md from the commands' own `--help`. `make docs` runs this."""

import os
import subprocess
import sys

from w2vcli.cli.app import app

_PLAIN_TERMINAL = {"COLUMNS": "100", "NO_COLOR": "1", "TERM": "dumb"}


def help_of(*command):
    forcing = ("FORCE_COLOR", "PY_COLORS", "GITHUB_ACTIONS", "TERMINAL_WIDTH")
    env = {name: value for name, value in os.environ.items() if name not in forcing}
    call = [sys.executable, "-m", "w2vcli", *command, "--help"]
    text = subprocess.check_output(
        call, env=env | _PLAIN_TERMINAL, stdin=subprocess.DEVNULL
    ).decode()
    return "\n".join(line.rstrip() for line in text.splitlines()).strip("\n")


def reference():
    parts = ["# Commands", "`make docs` writes this page from `--help`."]
    for command in [(), *((each.name,) for each in app.registered_commands)]:
        parts += [f"## {' '.join(('w2v', *command))}", f"```text\n{help_of(*command)}\n```"]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    sys.stdout.buffer.write(reference().encode())
