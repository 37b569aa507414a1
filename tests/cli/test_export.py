import gzip
import sys

import numpy as np
import pytest

from tests.model.samples import model_of, royal
from w2vcli.cli.export import export
from w2vcli.errors import UsageError, W2VError


def test_an_export_serves_as_a_model(w2v, tmp_path):
    royal().save(tmp_path / "m.w2v")
    w2v("export", "m.w2v", "-o", "m.bin.gz")
    glove = w2v("export", "m.bin.gz", "--format", "glove").stdout
    assert glove.startswith("king 1.00000000 1.00000000 0.00000000 ")
    assert len(glove.splitlines()) == len(royal())


@pytest.mark.parametrize(("source", "output"), [("m.w2v", "m.w2v/vocab.tsv"), ("v.txt", "v.txt")])
def test_an_output_never_replaces_the_model(tmp_path, source, output):
    royal().save(tmp_path / "m.w2v")
    (tmp_path / "v.txt").write_text("a 1 2\n")
    with pytest.raises(W2VError, match="also an input"):
        export(tmp_path / source, tmp_path / output)


@pytest.fixture
def model(tmp_path):
    royal().save(tmp_path / "m.w2v")
    return tmp_path / "m.w2v"


def test_npy_comes_with_its_word_list(model, tmp_path):
    export(model, tmp_path / "emb.npy")
    export(model, tmp_path / "emb.npy", top=6)
    assert np.array_equal(np.load(tmp_path / "emb.npy"), royal().vectors[:6])
    assert (tmp_path / "emb.words.txt").read_text("utf-8").splitlines() == royal().words[:6]


def test_top_keeps_the_most_frequent_words(model, capsys):
    export(model, top=2)
    assert [line.split()[0] for line in capsys.readouterr().out.splitlines()] == [
        *("2", "king", "queen")
    ]


@pytest.mark.parametrize("name", ["e.npz", "e.csv.gz", "e.json", "e.PT", "e.zip"])
def test_a_name_that_promises_another_format_is_refused(model, tmp_path, name):
    with pytest.raises(UsageError, match="promises"):
        export(model, tmp_path / name)
    with pytest.raises(UsageError, match="promises"):
        export(model, tmp_path / "e.npy", "glove")


@pytest.mark.parametrize(
    ("existing", "output", "content"),
    [
        ("news.txt", "news.txt", b"the king and the queen\n"),
        ("ids.txt", "ids.txt", b"7 12 3\n8 12 4\n"),
        ("ids.txt", "ids.txt", b"7 12\n8 12\n"),
        ("news.txt.gz", "news.txt.gz", gzip.compress(b"the king\n", mtime=0)),
        ("cc.bin", "cc.bin", b"\xba\x16\x4f\x2f" + bytes(100)),
        ("e.npy", "e.npy", b"my notes"),
        ("e.words.txt", "e.npy", b"my words\n"),
    ],
)
def test_a_file_that_is_no_export_is_left_alone(model, tmp_path, existing, output, content):
    (tmp_path / existing).write_bytes(content)
    with pytest.raises(W2VError, match="left as it is"):
        export(model, tmp_path / output)
    assert (tmp_path / existing).read_bytes() == content


@pytest.mark.parametrize("name", ["e.vec", "e.bin.gz", "e.glove"])
def test_an_earlier_export_is_replaced(model, tmp_path, name):
    export(model, tmp_path / name)
    before = (tmp_path / name).stat().st_size
    export(model, tmp_path / name, top=1)
    assert (tmp_path / name).stat().st_size < before


def test_a_terminal_gets_no_escape_codes(tmp_path, capsys, monkeypatch):
    model_of({"\x1b[31mred": [1, 2]}).save(tmp_path / "m.w2v")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    export(tmp_path / "m.w2v")
    assert "\n\\x1b[31mred 1." in capsys.readouterr().out
