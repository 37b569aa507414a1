import json
import os
import pty
import subprocess
import sys
from contextlib import suppress

import pytest

from tests.model.samples import model_of, royal_with_subwords

COMMAND = [sys.executable, "-m", "w2vcli", "neighbors", "m.w2v"]


@pytest.fixture(autouse=True)
def model(tmp_path):
    royal_with_subwords().save(tmp_path / "m.w2v")


def test_a_pipe_gets_three_columns_and_an_unknown_word_stops_nothing(w2v):
    queries = ["king", "-", "man", "+", "woman", "kign", "queens"]
    done = w2v("neighbors", "m.w2v", *queries, "-k", 1, status=1)
    assert done.stdout == "king - man + woman\tqueen\t0.958569\nqueens\tqueen\t1.000000\n"
    assert "Near spellings: king" in done.stderr
    assert '"queens" is not in the vocabulary; its vector is composed' in done.stderr


def test_json_has_one_object_a_query(w2v):
    queries = ["man", "queens", "zzz"]
    done = w2v("neighbors", "m.w2v", *queries, "--metric=euclidean", "-k1", "--json", status=1)
    man, queens, unknown = json.loads(done.stdout)
    assert (man["neighbors"], man["error"]) == ([{"word": "king", "score": 1.0, "count": 13}], None)
    assert (man["composed"], queens["composed"]) == ([], ["queens"])
    assert queens["stand_ins"] == [{"asked": "queens", "word": "queens", "kind": "composed"}]
    assert "not in the model" in unknown["error"]


def test_stdin_is_read_as_windows_saves_it_in_any_locale(w2v):
    queries = "\ufeff" + "น้ำ\r\n\r\n 고양이\t+ cat \r\n" * 1000 + "น้ำ"
    done = w2v("neighbors", "m.w2v", "-", "-k1", stdin=queries, env={"LC_ALL": "C"})
    rows = [line.split("\t")[:2] for line in done.stdout.splitlines()]
    assert rows == [["น้ำ", "물"], ["고양이 + cat", "แมว"]] * 1000 + [["น้ำ", "물"]]


@pytest.mark.parametrize(
    ("arguments", "stdin", "status", "message"),
    [
        (["m.w2v"], "king", 2, "- to read"),
        (["m.w2v", "-"], "king\nแมว\n".encode("tis-620"), 1, "line 2 is not UTF-8"),
        (["m.w2v", "-"], "x" * 200_000, 1, "too long"),
        (["absent.w2v", "king"], "", 1, "absent.w2v"),
    ],
    ids=["no query", "encoding", "long line", "no model"],
)
def test_bad_calls_say_what_to_do(w2v, arguments, stdin, status, message):
    assert message in w2v("neighbors", *arguments, stdin=stdin, status=status).stderr


def test_a_program_gets_each_answer_before_it_asks_again(tmp_path):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen([*COMMAND, "-", "-k1"], cwd=tmp_path, **pipes) as process:
        for word, nearest in [(b"man", b"king"), (b"woman", b"queen")]:
            process.stdin.write(word + b"\n")
            assert process.stdout.readline().split(b"\t")[1] == nearest


def test_a_terminal_is_prompted_and_shown_words_as_text(tmp_path):
    model_of({"a": [1, 0], "[bold]": [1, 1], "\x1b[2J": [0, 1]}).save(tmp_path / "m.w2v")
    ours, theirs = pty.openpty()
    with subprocess.Popen(COMMAND, cwd=tmp_path, stdin=theirs, stdout=theirs, stderr=theirs) as run:
        os.close(theirs)
        screen = b""
        for prompts, typed in enumerate([b"zzz\n", b"a\n", b"\x04"], 1):
            while screen.count(b"> ") < prompts:
                screen += os.read(ours, 4096)
            os.write(ours, typed)
        with suppress(OSError):
            while os.read(ours, 4096):
                pass
    os.close(ours)
    assert run.returncode == 0
    for shown in (b'"zzz" is not', b"0.7071", b"[bold]", b"\\x1b[2J"):
        assert shown in screen


def test_a_query_loads_no_large_library(w2v):
    environment = {"PYTHONPROFILEIMPORTTIME": "1"}
    done = w2v("neighbors", "m.w2v", "King", "เเมว", "queens", env=environment)
    loaded = {line.split("|")[-1].strip().split(".")[0] for line in done.stderr.splitlines()}
    assert "numpy" in loaded
    assert not loaded & {"numba", "scipy", "sklearn", "openTSNE", "pythainlp", "rich"}


def test_min_count_leaves_out_rare_neighbours(w2v):
    (answer,) = json.loads(w2v("neighbors", "m.w2v", "cat", "--min-count", 12, "--json").stdout)
    assert {(n["word"], n["count"]) for n in answer["neighbors"]} == {("king", 13), ("queen", 12)}
