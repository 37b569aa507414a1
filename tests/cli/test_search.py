import csv
import io
import json
import re
import sys
from pathlib import Path

import pandas as pd
import pytest

from tests.cli.in_process import run
from tests.model.samples import royal
from w2vcli import UsageError
from w2vcli.cli.app import app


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


def test_an_index_says_that_it_holds_the_texts_and_prints_as_its_inputs_do(capsys):
    run("index", "m.w2v", "a.txt", "b.csv", "-o", "a.index")
    assert "5 records. It holds their texts" in capsys.readouterr().err
    run("search", "m.w2v", "queen", "a.txt", "b.csv", "--per-file")
    expected = capsys.readouterr()
    assert [line.split("\t")[1] for line in expected.out.splitlines()] == ["b.csv", "a.txt"]
    run("search", "m.w2v", "queen", "a.index", "--per-file")
    assert capsys.readouterr() == expected


def test_each_line_of_stdin_is_a_query_and_a_bad_one_stops_no_other(capsys, monkeypatch):
    Path("queries").write_text("the\tking\n?!\n\nzorblatt\nแมว\n", "utf-8")
    with Path("queries").open() as queries:
        monkeypatch.setattr(sys, "stdin", queries)
        status = app(["search", "m.w2v", "-", "a.txt", "-k", "1"], standalone_mode=False)
    out, err = capsys.readouterr()
    assert [row[:1] + row[2:] for row in csv.reader(out.splitlines(), delimiter="\t")] == [
        ["the king", "a.txt", "1", "the king"],
        ["แมว", "a.txt", "3", "แมว"],
    ]
    assert (status, err) == (1, 'The query "?!" has no words.\nNo record fits "zorblatt".\n')
    with pytest.raises(UsageError, match="not both"):
        run("search", "m.w2v", "-", "-")


def test_a_repeated_line_is_shown_once_with_its_count(capsys):
    Path("a.txt").write_text("#king #news\n" * 4)
    run("search", "m.w2v", "king", "a.txt", "--dedupe", "--json")
    (hit,) = json.loads(capsys.readouterr().out)
    assert (hit["query"], hit["record"], hit["occurrences"]) == ("king", 1, 4)


def test_a_terminal_marks_the_words_that_matched(capsys, monkeypatch):
    Path("a.txt").write_text("Kings and [red]a queen")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    run("search", "m.w2v", "a king", "a.txt")
    shown = capsys.readouterr().out
    assert re.findall(r"\x1b\[1;33m(.*?)\x1b", shown) == ["King", "a", "queen"]
    assert "[red]" in shown
