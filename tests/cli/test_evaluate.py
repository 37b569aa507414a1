import json
import sys
from pathlib import Path

import pytest

import w2vcli
from tests.cli.in_process import run
from tests.model.samples import INFO, model_of, royal, royal_with_subwords
from w2vcli.errors import UsageError, W2VError

MODEL, PAIRS, QUESTIONS = map(Path, ["m.w2v", "pairs.csv", "questions.txt"])


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    royal_with_subwords().save(MODEL)
    PAIRS.write_text("queens,queen,9\nking,queen,7\ncat,man,1\ncat,zzz,3\n")
    QUESTIONS.write_text(": people\nman king woman queen\n: pets\nman king dog cat\n")


def test_json_has_one_object_a_file(w2v):
    done = w2v("evaluate", MODEL, PAIRS, QUESTIONS, "--json")
    keys = ["file", "kind", "score", "covered", "total", "composed"]
    assert [[result[key] for key in keys] for result in json.loads(done.stdout)] == [
        ["pairs.csv", "similarity", pytest.approx(1), 3, 4, 1],
        ["questions.txt", "analogy", 1, 1, 2, 0],
    ]
    assert "1 of the 3 covered items" in done.stderr


def test_a_pipe_gets_a_row_for_each_file_and_section(capsys):
    run("evaluate", MODEL, PAIRS, QUESTIONS, "--no-subwords")
    assert capsys.readouterr().out.splitlines() == [
        "pairs.csv\tsimilarity\t1.0000\t2\t4\t",
        "questions.txt\tanalogy\t1.0000\t1\t2\t",
        "questions.txt\tanalogy\t1.0000\t1\t1\tpeople",
        "questions.txt\tanalogy\t-\t0\t1\tpets",
    ]


def test_a_terminal_shows_coverage_beside_the_score(capsys, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    run("evaluate", MODEL, PAIRS)
    assert "3/4  75%" in capsys.readouterr().out


def test_a_file_with_nothing_covered_has_no_score(capsys):
    run("evaluate", MODEL, PAIRS, "--top", 1, "--no-subwords", "--json")
    printed = capsys.readouterr()
    assert json.loads(printed.out)[0]["score"] is None
    assert "pairs.csv has no score" in printed.err


@pytest.mark.parametrize(
    "options",
    [
        *("--score-column 3", "--pair-columns 1,2", "--subwords", "--pooling mean"),
        *("--engine newmm", "--field text", "--beside m.w2v", "--label x --score-column 3"),
    ],
)
def test_an_option_that_cannot_apply_is_refused(options):
    royal().save(MODEL)
    with pytest.raises(UsageError, match=options.split()[0]):
        run("evaluate", MODEL, QUESTIONS, *options.split())


def test_beside_adds_the_model_and_its_intervals_to_the_columns(capsys, monkeypatch):
    royal().save("plain.w2v")
    run("evaluate", MODEL, PAIRS, "--beside", "plain.w2v")
    assert capsys.readouterr().out.splitlines() == [
        "pairs.csv\tsimilarity\t1.0000\t2\t4\t\tm.w2v\t1.0000\t1.0000\t-\t-",
        "pairs.csv\tsimilarity\t1.0000\t2\t4\t\tplain.w2v\t1.0000\t1.0000\t0.0000\t0.0000",
    ]
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    run("evaluate", MODEL, PAIRS, "--beside", "plain.w2v")
    assert "unclear: +0.000 to +0.000" in capsys.readouterr().out


def test_labels_are_scored_beside_two_baselines(capsys):
    # No letter repeats, so only vectors can carry a label from one text to another.
    table = {chr(0xAC00 + n): [1 if n < 20 else -1, n % 20 / 40] for n in range(40)}
    model_of(table).save(MODEL)
    rows = [f"{word},{vector[0]}" for word, vector in list(table.items())[5:]]
    Path("t.csv").write_text("\n".join(["body,mood", *rows, "up1,"]))
    run("evaluate", MODEL, "t.csv", "--label", "mood", "--field", "body", "--json")
    printed = capsys.readouterr()
    results = json.loads(printed.out)
    assert [(r["model"], r["score"], r["covered"], r["total"]) for r in results] == [
        ("m.w2v", 1, 35, 36),
        ("TF-IDF", 20 / 35, 35, 36),
        ("majority class", 20 / 35, 35, 36),
    ]
    assert results[1]["difference"][1] < 0
    assert "1 records have no mood" in printed.err


def test_copies_of_a_text_do_not_leak_their_label(capsys):
    rows = [f"{chr(0xAC00 + n)},{'ab'[n % 2]}" for n in range(20)] * 5
    Path("t.csv").write_text("\n".join(["text,label", *rows]))
    run("evaluate", MODEL, "t.csv", "--label", "label", "--json")
    assert json.loads(capsys.readouterr().out)[1]["score"] == 0.5


@pytest.mark.parametrize(("label", "message"), [("id", "9 different"), ("same", "1 different")])
def test_a_column_that_holds_no_classes_is_refused(label, message):
    Path("t.csv").write_text("id,text,same\n" + "".join(f"{n},cat {n},x\n" for n in range(9)))
    with pytest.raises(W2VError, match=message):
        run("evaluate", MODEL, "t.csv", "--label", label)


def test_the_baseline_sees_letters_and_depends_on_no_model(save):
    stems = {"good": "재미있", "bad": "지루하"}
    rows = [
        f"{stem}{chr(0xAC00 + 28 * n)},{label}" for n in range(20) for label, stem in stems.items()
    ]
    table = save("reviews.csv", "\n".join(["text,label", *rows]))
    cased = royal(info={**INFO, "text": {"keep_case": True, "keep_punctuation": True}})
    for models in ({"a": royal(), "b": cased}, {"b": cased, "a": royal()}):
        results = w2vcli.evaluate_labels(models, table, "label")
        assert {result.model: result.score for result in results}["TF-IDF"] > 0.9


def test_the_baseline_sees_nothing_that_is_dropped(save):
    rows = [f"{chr(0xAC00 + n)} #{'ab'[n % 2]},{'ab'[n % 2]}" for n in range(20)]
    table = save("tagged.csv", "\n".join(["text,label", *rows]))
    results = w2vcli.evaluate_labels(royal(), table, "label", w2vcli.TextSettings(drop="#."))
    assert results[1].score == 0.5
