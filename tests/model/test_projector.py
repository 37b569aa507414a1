import json

import numpy as np
import pytest
from hypothesis import given

from tests.model.samples import any_model, model_of, royal
from w2vcli.errors import W2VError
from w2vcli.model.embeddings import Embeddings
from w2vcli.model.formats import projector
from w2vcli.model.formats.projector import write_projector


def read_as_the_browser_does(path):
    content, size = path.read_bytes(), projector.BLOCK_BYTES
    pieces = (content[start : start + size] for start in range(0, len(content), size))
    *lines, last = "".join(piece.decode(errors="replace") for piece in pieces).split("\n")
    assert last == ""
    return [line.split("\t") for line in lines if line.strip()]


@given(any_model(least_dim=2))
def test_labels_line_up_with_exact_rows(tmp_path_factory, model):
    folder = tmp_path_factory.getbasetemp() / "projector"
    write_projector(model, folder)
    header, *labels = read_as_the_browser_does(folder / "metadata.tsv")
    assert header == ["word", "rank"]
    assert [word for word, _ in labels] == model.words
    vectors = np.array(read_as_the_browser_does(folder / "vectors.tsv"), np.float32)
    assert vectors.tobytes() == model.vectors.tobytes()


def test_awkward_words_go_in_unquoted(tmp_path):
    table = {word: [1, 2] for word in ["word", '"', "007", "a,b", "dropped"]}
    write_projector(model_of(table, counts=np.array([9, 8, 7, 6, 5])), tmp_path, top=4)
    assert (tmp_path / "metadata.tsv").read_bytes() == (
        b'word\tcount\nword\t9\n"\t8\n007\t7\na,b\t6\n'
    )
    assert len(read_as_the_browser_does(tmp_path / "vectors.tsv")) == 4


@pytest.mark.parametrize("size", range(60, 66))
def test_no_character_is_cut_where_the_browser_starts_a_new_piece(tmp_path, monkeypatch, size):
    monkeypatch.setattr(projector, "BLOCK_BYTES", size)
    words = [f"{'ทะเล🌊'[: 1 + n % 5]}{n}" for n in range(300)]
    write_projector(Embeddings(words, np.ones((300, 2)), np.arange(300, 0, -1)), tmp_path)
    rows = read_as_the_browser_does(tmp_path / "metadata.tsv")[1:]
    assert [(word, int(count)) for word, count in rows] == list(
        zip(words, range(300, 0, -1), strict=True)
    )


@pytest.mark.parametrize("table", [{"a\tb": [1, 2]}, {"a": [1]}])
def test_a_failed_export_leaves_things_as_they_were(tmp_path, table):
    (tmp_path / "notes.txt").write_text("mine")
    write_projector(royal(), tmp_path)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for folder in (tmp_path, tmp_path / "new"):
        with pytest.raises(W2VError):
            write_projector(model_of(table), folder)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
    assert len(before) == 5


@pytest.mark.heavy
def test_tensorboards_projector_serves_the_folder(tmp_path):
    from tensorboard.plugins.base_plugin import TBContext
    from tensorboard.plugins.projector.projector_plugin import ProjectorPlugin
    from werkzeug.test import Client

    words = ["ทะเล", "น้ำ", "แมว", '"', "007"]
    vectors = np.random.default_rng(0).normal(size=(5, 3)).astype(np.float32)
    write_projector(Embeddings(words, vectors, np.arange(5, 0, -1)), tmp_path)
    routes = ProjectorPlugin(TBContext(logdir=str(tmp_path))).get_plugin_apps()

    def get(route):
        response = Client(routes[route]).get("/?run=.&name=words")
        assert response.status_code == 200, response.data
        return response.data

    assert json.loads(get("/info"))["embeddings"][0]["tensorShape"] == [5, 3]
    assert get("/tensor") == vectors.tobytes()
    assert [line.split("\t")[0] for line in get("/metadata").decode().splitlines()[1:]] == words


def test_the_users_own_metadata_is_not_replaced(tmp_path):
    model = Embeddings(["a", "b"], np.eye(2))
    for _ in range(2):
        write_projector(model, tmp_path / "ours")
    (tmp_path / "theirs").mkdir()
    for folder in (tmp_path / "ours", tmp_path / "theirs"):
        (folder / "metadata.tsv").write_text("my labels\n")
        with pytest.raises(W2VError, match="left as it is"):
            write_projector(model, folder)
        assert (folder / "metadata.tsv").read_text() == "my labels\n"
