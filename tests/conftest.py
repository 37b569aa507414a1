import io
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from w2vcli import TextSettings, write_tokens
from w2vcli.progress import Note

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("quick")
# A background job of a script ignores SIGINT, and nohup SIGHUP, but the tests send them.
if hasattr(signal, "SIGHUP"):
    signal.signal(signal.SIGHUP, signal.SIG_DFL)
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Whatever starts the command or a browser, or reads real corpora, is slow."""
    for item in items:
        if item.get_closest_marker("heavy") or {"w2v", "browser", "test_data"} & {
            *item.fixturenames
        }:
            item.add_marker("slow")


def pytest_runtest_setup(item):
    if os.name != "posix" and item.get_closest_marker("posix"):
        pytest.skip("needs POSIX")


@pytest.fixture(scope="session")
def samples():
    return Path(__file__).parent.parent / "sample_corpora"


@pytest.fixture(scope="session")
def test_data():
    """The folder of real corpora and published examples, which is not part of the project."""
    if "W2V_TEST_DATA" not in os.environ:
        pytest.skip("W2V_TEST_DATA is not set")
    return Path(os.environ["W2V_TEST_DATA"]).resolve()


@pytest.fixture
def w2v(tmp_path):
    """Run the command as its own process in `tmp_path`, and check its exit status."""

    def run(*arguments, stdin="", status=0, env=None):
        done = subprocess.run(
            [sys.executable, "-m", "w2vcli", *map(str, arguments)],
            input=stdin.encode() if isinstance(stdin, str) else stdin,
            capture_output=True,
            cwd=tmp_path,
            env={**os.environ, **(env or {})},
            timeout=300,
            check=False,
        )
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == status, done.stderr
        return done

    return run


@pytest.fixture
def notes():
    return []


@pytest.fixture
def read(notes):
    """Run the tokenize stage on paths, and give its output."""

    def run(*paths, workers=1, aligned=False, **options):
        def report(event):
            if isinstance(event, Note):
                notes.append(event.text)

        output = io.BytesIO()
        write_tokens(
            paths, output, TextSettings(**options), aligned=aligned, workers=workers, report=report
        )
        return output.getvalue().decode()

    return run


@pytest.fixture
def save(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def stdin(monkeypatch):
    def feed(content):
        data = content.encode() if isinstance(content, str) else content
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(data))))

    return feed
