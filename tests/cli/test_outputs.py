"""One rule for every command that writes: an output replaces only an earlier one of its kind."""

import json
import subprocess
import sys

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
    ("command", "name"),
    [
        *(("tokenize", name) for name in ("gold.tok", "gold.tok.bak", "gold.tok.txt")),
        ("pairs", "likes.pairs"),
        ("embed", "mine.npy"),
        *(("export", name) for name in ("cc.vec", "cc.bin", "cc.glove", "cc.vec.gz")),
    ],
)
def test_a_file_that_only_looks_like_an_output_is_not_replaced(tmp_path, command, name):
    call = [
        command,
        *{"embed": ["m", "a.txt"], "export": ["m"]}.get(command, ["a.txt"]),
        "-o",
        name,
    ]
    run(*call)
    run(*call)
    (tmp_path / f"{name}.json").unlink()
    with pytest.raises(w2vcli.W2VError, match="left as it is"):
        run(*call)


@pytest.mark.parametrize(
    ("call", "edited"),
    [
        (["export-tsv", "m", "-o", "out"], "out/metadata.tsv"),
        (["export", "m", "-o", "out.npy"], "out.words.txt"),
        (["tokenize", "a.txt", "-o", "out.tok"], "out.tok"),
    ],
)
def test_an_edited_output_is_the_users_own(tmp_path, call, edited):
    run(*call)
    run(*call)
    (tmp_path / edited).write_text(
        (tmp_path / edited).read_text("utf-8").replace("king", "KING"), "utf-8"
    )
    with pytest.raises(w2vcli.W2VError, match="has been edited since"):
        run(*call)


def test_pairs_that_numpy_saved_again_are_the_users_own():
    run("pairs", "a.txt", "-o", "a.npz")
    with np.load("a.npz") as arrays:
        np.savez("mine.npz", **arrays)
    with pytest.raises(w2vcli.W2VError, match="left as it is"):
        run("pairs", "a.txt", "-o", "mine.npz")


@pytest.mark.parametrize("name", ["texts.npy", "out.vec"])
def test_a_stamp_beside_vectors_holds_only_their_kind_and_digest(tmp_path, name):
    run(*WRITERS[name], name)
    assert set(json.loads((tmp_path / f"{name}.json").read_bytes())) == {
        "generator",
        "kind",
        "sha256",
    }


def test_python_refuses_a_model_under_the_name_of_a_file(tmp_path):
    with pytest.raises(w2vcli.UsageError, match="A model is a folder"):
        royal().save("vectors.bin")
    assert not (tmp_path / "vectors.bin").exists()


@pytest.mark.slow
@pytest.mark.posix
def test_a_closed_pipe_ends_a_command_as_it_ends_cat(save):
    save("big.tok", "a b c d e f\n" * 50_000)
    pairs = f'"{sys.executable}" -m w2vcli pairs'
    script = f"cat big.tok | head -1; cat=$?; {pairs} big.tok | head -1; echo $cat $?"
    done = subprocess.run(["bash", "-o", "pipefail", "-c", script], capture_output=True, text=True)
    assert (done.stdout.split()[-2:], "Error" in done.stderr) == (["141", "141"], False)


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
