import io
import sys

import pytest

from w2vcli.progress import Note
from w2vcli.text.settings import TextSettings
from w2vcli.text.tokenize import write_tokens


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
