import pytest

from w2vcli.inputs.formats import read_records
from w2vcli.inputs.options import InputFormat, Reading
from w2vcli.inputs.sources import find_sources
from w2vcli.progress import Note


@pytest.fixture(scope="session")
def records_of():
    """The records of a path, uncut. With a `label`, each comes with its value of that."""

    def run(path, label=None, notes=None, **options):
        def report(event):
            if notes is not None and isinstance(event, Note):
                notes.append(event.text)

        settings = Reading(**options)
        sources = find_sources(path, settings, stdin_format=InputFormat.TEXT)
        columns = [label] if label else []
        rows = [
            row for source in sources for row in read_records(source, settings, columns, report)
        ]
        return [(text, cells[0].strip()) if label else text for text, cells, _ in rows]

    return run


@pytest.fixture
def records(records_of, save, notes):
    """The records of a file that is saved first."""
    return lambda name, content, **options: records_of(save(name, content), notes=notes, **options)


@pytest.fixture(scope="session")
def scratch(tmp_path_factory):
    """A folder for property tests, whose examples write over each other's files."""
    return tmp_path_factory.mktemp("scratch")
