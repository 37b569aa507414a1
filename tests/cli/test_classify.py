"""`classify`, and `predict` on what it wrote."""

import csv
import json
import shutil
import sys
from pathlib import Path

import pytest

import w2vcli
from tests.classifying.samples import labelled, topical_model
from tests.cli.in_process import run
from w2vcli.errors import UsageError, W2VError

ROWS = list(zip(*labelled(), strict=True))


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    topical_model().save("m.w2v")


def table(name, rows):
    with Path(name).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("text", "topic"), *rows])
    return name


def classify(*options, rows=ROWS, output="a.clf"):
    run("classify", "m.w2v", table("train.csv", rows), "--label", "topic", "-o", output, *options)


@pytest.fixture
def figures(capsys):
    def classified(*options, rows=ROWS):
        classify("--json", *options, rows=rows)
        printed = capsys.readouterr()
        return json.loads(printed.out), printed.err

    return classified


def test_a_pipe_gets_names_and_values(capsys):
    tested = [("noodle", "food"), ("thunder", "sky"), ("panda", "zoo"), ("rain", "zoo")]
    classify("--test", table("test.csv", tested))
    values = dict(line.split("\t") for line in capsys.readouterr().out.splitlines())
    assert values.items() >= {
        *(("accuracy", "0.7500"), ("macro_f1", "0.7778"), ("rows", "4")),
        *(("majority.accuracy", "0.2500"), ("confusions.zoo → sky", "1")),
        *(("labels.sky.precision", "0.5000"), ("labels.sky.recall", "1.0000")),
    }


def test_ngrams_alone_are_scored_without_the_vectors(figures):
    # No letter repeats, so only vectors can carry a label from one text to another.
    words = [chr(0xAC00 + n) for n in range(40)]
    w2vcli.Embeddings(words, [[n % 2 - 0.5, n / 80] for n in range(40)]).save("m.w2v")
    scores, _ = figures(rows=[(word, "ab"[n % 2]) for n, word in enumerate(words)])
    assert (scores["accuracy"], scores["ngrams"]["accuracy"], scores["rows"]) == (1, 0.5, 40)


def test_copies_of_a_text_do_not_leak_their_label(figures):
    rows = [(f"{chr(0xAC00 + n)}{'!' * copy}", "ab"[n % 2]) for n in range(40) for copy in range(4)]
    assert figures(rows=rows)[0]["accuracy"] < 0.7


def test_the_report_on_a_test_table_is_true_of_the_file(figures):
    rows = [(f"{text} {ROWS[-n][0]}", label) for n, (text, label) in enumerate(ROWS)]
    scores, notes = figures("--test", table("test.csv", rows), rows=rows[::2])
    classifier = w2vcli.Classifier.load("a.clf")
    assert scores["accuracy"] == classifier.score(*zip(*rows, strict=True)) < 1
    assert "30 texts of test.csv are training texts too" in notes


def test_untidy_labels(figures):
    rows = [*ROWS, ("rice rice", " Food "), ("fish", ""), ("goal", "ball  game")]
    tested = table("test.csv", [("lion", "ZOO"), ("vote", "politics"), ("rain", "")])
    scores, notes = figures("--test", tested, rows=rows)
    assert w2vcli.Classifier.load("a.clf").classes_.tolist() == ["ball game", "food", "sky", "zoo"]
    assert (scores["accuracy"], scores["labels"]["politics"]["recall"]) == (0.5, 0)
    for note in ("'Food' counts as 'food'", "1 records have no topic", "the label 'politics'"):
        assert note in notes


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([], "No record of train.csv has a value of 'topic'"),
        (ROWS[::3], "Found 1 different labels"),
        ([(text, n) for n, (text, _) in enumerate(ROWS)], "Found 60 different labels"),
        ([*ROWS[::3], ROWS[1]], "two of them with several texts"),
    ],
)
def test_a_table_that_cannot_be_learnt_is_refused(rows, message):
    with pytest.raises(W2VError, match=message):
        classify(rows=rows)
    assert not Path("a.clf").exists()


def test_a_missing_column_names_its_option():
    with pytest.raises(W2VError, match="Name one with --label"):
        classify("--label", "mood")


def test_what_is_dropped_tells_no_label(figures):
    rows = [(f"{chr(0xAC00 + n)} #{'ab'[n % 2]}", "ab"[n % 2]) for n in range(40)]
    assert figures(rows=rows)[0]["ngrams"]["accuracy"] == 1
    assert figures("--drop", "#.", rows=rows)[0]["ngrams"]["accuracy"] == 0.5


def test_only_an_earlier_classifier_is_replaced():
    classify()
    classify()
    Path("mine.clf").write_text("mine")
    for output, message in [("mine.clf", "left as it is"), ("train.csv", "Name a .clf file")]:
        with pytest.raises(W2VError, match=message):
            classify(output=output)
    assert sorted(map(str, Path().iterdir())) == ["a.clf", "m.w2v", "mine.clf", "train.csv"]


def test_a_classifier_in_a_folder_is_no_text(read):
    Path("news").mkdir()
    Path("news/a.txt").write_text("rain")
    classify(output="news/a.clf")
    assert read("news") == "rain\n"


def test_a_terminal_gets_tables_with_labels_as_text(capsys, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    classify(rows=[(text, f"[bold]\x1b{label}") for text, label in ROWS])
    shown = capsys.readouterr().out
    run("predict", "a.clf", "train.csv")
    assert all(r"[bold]\x1bfood" in each for each in (shown, capsys.readouterr().out))
    assert shown.count("█ ") == 5


def test_predict_gives_a_line_for_each_record_without_the_model(capsys, stdin):
    classify()
    shutil.rmtree("m.w2v")
    capsys.readouterr()
    stdin("ฝนตก\n\n" + "Tiger!\n" * 600)
    run("predict", "a.clf", "-", "-k", 2)
    lines = [line.split("\t") for line in capsys.readouterr().out.splitlines()]
    assert (len(lines), lines[0][0], lines[-1][0]) == (602, "sky", "zoo")
    assert all(len(cells) == 4 and float(cells[1]) >= float(cells[3]) for cells in lines)


def test_predict_takes_the_options_for_reading(capsys):
    classify()
    capsys.readouterr()
    Path("new.jsonl").write_text('{"body": "rice <rain wind storm>"}\n')
    run("predict", "a.clf", "new.jsonl", "--field", "body", "--drop", "<.*>", "-k", 9, "--json")
    (best,) = json.loads(capsys.readouterr().out)
    assert (best[0]["label"], len(best)) == ("food", 3)
    assert sum(each["probability"] for each in best) == pytest.approx(1, abs=1e-3)
    for option in ("--dedupe", "--keep-case"):
        with pytest.raises(UsageError, match=option):
            run("predict", "a.clf", "train.csv", option)
