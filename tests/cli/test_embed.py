import io
from pathlib import Path

import numpy as np
import pytest

from tests.cli.in_process import run
from tests.model.samples import royal
from w2vcli.errors import W2VError

TEXTS = ["The king\nand the queen", "", "nothing known", "แมวกินน้ำ"]
TABLE = 'id,text\n1,"The king\nand the queen"\n2,\n3,nothing known\n4,แมวกินน้ำ\n'


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    royal().save("m.w2v")
    Path("t.csv").write_text(TABLE, "utf-8")


@pytest.mark.parametrize("pooling", ["weighted", "mean"])
def test_the_file_the_pipe_and_python_give_the_same_rows(capsys, pooling):
    expected = royal().embed(TEXTS, pooling)
    assert expected.any(axis=1).tolist() == [True, False, False, True]
    for _ in range(2):
        run("embed", "m.w2v", "t.csv", "--pooling", pooling, "-o", "t.npy")
    assert np.load("t.npy").tobytes() == expected.tobytes()
    assert "rows are zeros: 2 of 4" in capsys.readouterr().err
    run("embed", "m.w2v", "t.csv", "--pooling", pooling)
    printed = np.loadtxt(io.StringIO(capsys.readouterr().out), np.float32, delimiter="\t")
    assert np.array_equal(printed, expected)


def test_lines_of_text_and_of_tokens_keep_their_places(w2v):
    Path("t.tok").write_text("\nking queen\n\n\ncat")
    w2v("embed", "m.w2v", "t.tok", "-", "-o", "t.npy", stdin="King, queen!\n\nCat.\n")
    texts = ["", "king queen", "", "", "cat", "king queen", "", "cat"]
    assert np.array_equal(np.load("t.npy"), royal().embed(texts))


def test_no_records_give_no_rows():
    Path("t.csv").write_text("id,text\n")
    run("embed", "m.w2v", "t.csv", "-o", "t.npy")
    assert np.load("t.npy").shape == (0, 5)


@pytest.mark.parametrize(
    "options",
    [
        "-o t.csv",
        "-o v.tsv",
        "-o m.w2v/vectors.npy",
        "-o labels.npy",
        "--dedupe",
        "--split-sentences",
    ],
)
def test_a_wrong_call_is_refused_and_changes_nothing(options):
    np.save("labels.npy", [1, 2])
    before = {path: path.read_bytes() for path in Path().rglob("*.*") if path.is_file()}
    with pytest.raises(W2VError):
        run("embed", "m.w2v", "t.csv", *options.split())
    assert {path: path.read_bytes() for path in Path().rglob("*.*") if path.is_file()} == before
