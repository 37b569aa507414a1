import csv
import io
import json
import sys
from pathlib import Path

import pandas as pd
import pytest

from tests.cli.in_process import run
from tests.model.samples import royal


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    royal().save("m.w2v")
    Path("a.txt").write_text("the king\n\nแมว\n", "utf-8")
    Path("b.csv").write_text('id,text\n1,\n2,"A cat\tand\na \x1b[31mqueen"\n', "utf-8")


def test_a_pipe_gets_score_file_record_and_text_on_one_line(w2v):
    done = w2v("search", "m.w2v", "cat", "a.txt", "b.csv", "-k", 2)
    rows = [line.split("\t") for line in done.stdout.splitlines()]
    assert [row[1:] for row in rows] == [
        ["b.csv", "2", "A cat and a \\x1b[31mqueen"],
        ["a.txt", "3", "แมว"],
    ]
    assert 1 > float(rows[0][0]) > 0.6 > float(rows[1][0])


def test_json_has_the_text_as_it_was(capsys):
    run("search", "m.w2v", "queen cat", "a.txt", "b.csv", "--all-words", "--json")
    (hit,) = json.loads(capsys.readouterr().out)
    assert (hit["file"], hit["record"], hit["text"]) == ("b.csv", 2, "A cat\tand\na \x1b[31mqueen")


def test_a_terminal_shows_the_part_around_the_word_without_escape_codes(capsys, monkeypatch):
    Path("a.txt").write_text("start " + "man " * 200 + "\x1b[31m Zorblatt " + "man " * 200)
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    run("search", "m.w2v", "man zorblatt", "a.txt")
    shown = capsys.readouterr().out
    assert ("Zorblatt" in shown, "start" in shown, "\x1b[31m" in shown) == (True, False, False)


def test_finding_nothing_is_said(capsys):
    run("search", "m.w2v", "zorblatt", "a.txt")
    assert capsys.readouterr() == ("", "No record fits the query.\n")


def test_a_pipe_gets_text_that_no_terminal_obeys_and_that_pandas_reads(tmp_path, capsys):
    royal().save(tmp_path / "m")
    (tmp_path / "a.txt").write_text('king \x1b]0;title\x07\n"king said\nking again\n')
    run("search", tmp_path / "m", "king", tmp_path / "a.txt")
    output = io.StringIO(capsys.readouterr().out)
    hits = pd.read_csv(output, sep="\t", header=None, quoting=csv.QUOTE_NONE)
    assert sorted(hits[3]) == ['"king said', "king \\x1b]0;title\\x07", "king again"]
