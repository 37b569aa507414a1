"""Runs a command without starting a process. Errors are raised, and `capsys` has the output."""

from w2vcli.cli.app import app


def run(*arguments):
    app(list(map(str, arguments)), standalone_mode=False)
