"""One rule for every command that writes: an output replaces only an earlier one of its kind."""

import numpy as np
import pytest

import w2vcli
from tests.cli.in_process import run
from tests.model.samples import royal

WRITERS = {
    "out.txt": ["tokenize", "a.txt", "-o"],
    "joined.txt": ["phrases", "a.txt", "-o"],
    "out.tsv": ["pairs", "a.txt", "-o"],
    "out.npz": ["pairs", "a.txt", "-o"],
    "words.txt": ["inspect", "a.txt", "--new-words"],
    "texts.npy": ["embed", "m", "a.txt", "-o"],
    "out.index": ["index", "m", "a.txt", "-o"],
    "words.npy": ["export", "m", "-o"],
    "out.vec": ["export", "m", "-o"],
    "out.html": ["plot", "m", "--layout", "pca", "--top", "3", "-o"],
    "out.svg": ["plot", "m", "--layout", "pca", "-o"],
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.txt").write_text("the king and the queen\n")
    royal().save("m")


@pytest.mark.parametrize("name", WRITERS)
def test_an_earlier_output_is_replaced_and_a_users_file_is_not(tmp_path, name):
    run(*WRITERS[name], name)
    run(*WRITERS[name], name)
    (tmp_path / name).write_text("mine\t10\n")
    with pytest.raises(w2vcli.W2VError, match="left as it is"):
        run(*WRITERS[name], name)
    assert (tmp_path / name).read_text() == "mine\t10\n"
    (tmp_path / name).unlink()
    (tmp_path / "words.words.txt").unlink(missing_ok=True)
    run(*WRITERS[name], name)


@pytest.mark.parametrize(
    ("first", "second"),
    [("words.npy", "texts.npy"), ("texts.npy", "words.npy"), ("out.txt", "words.txt")],
)
def test_the_output_of_another_command_is_not_replaced(tmp_path, first, second):
    run(*WRITERS[first], first)
    before = (tmp_path / first).read_bytes()
    with pytest.raises(w2vcli.W2VError, match="left as it is"):
        run(*WRITERS[second], first)
    assert (tmp_path / first).read_bytes() == before


def test_a_users_file_under_the_name_of_a_stamp_stays(tmp_path):
    (tmp_path / "a.tok.json").write_text("{}")
    with pytest.raises(w2vcli.W2VError, match=r"a\.tok\.json is not an earlier output"):
        run("tokenize", "a.txt", "-o", "a.tok")


def test_python_keeps_the_same_rule(tmp_path):
    (tmp_path / "mine.html").write_text("<p>mine")
    np.savez("mine.npz", mine=[1])
    with pytest.raises(w2vcli.W2VError, match="left as it is"):
        w2vcli.write_explorer(royal(), "mine.html")
    with pytest.raises(w2vcli.W2VError, match="left as it is"):
        w2vcli.write_pairs("a.txt", "mine.npz")


def test_a_page_says_how_many_words_it_gives_away(capsys):
    run(*WRITERS["out.html"], "out.html")
    assert "a map of 3 of the 11 words" in (message := capsys.readouterr().err)
    assert "can read 11 of the model's words" in message
