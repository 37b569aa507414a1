import json
import sys
from pathlib import Path

import pytest

from tests.model.samples import royal, royal_with_subwords
from w2vcli.cli.evaluate import evaluate
from w2vcli.errors import UsageError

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
    evaluate(MODEL, [PAIRS, QUESTIONS], subwords=False)
    assert capsys.readouterr().out.splitlines() == [
        "pairs.csv\tsimilarity\t1.0000\t2\t4\t",
        "questions.txt\tanalogy\t1.0000\t1\t2\t",
        "questions.txt\tanalogy\t1.0000\t1\t1\tpeople",
        "questions.txt\tanalogy\t-\t0\t1\tpets",
    ]


def test_a_terminal_shows_coverage_beside_the_score(capsys, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    evaluate(MODEL, [PAIRS])
    assert "3/4  75%" in capsys.readouterr().out


def test_a_file_with_nothing_covered_has_no_score(capsys):
    evaluate(MODEL, [PAIRS], top=1, subwords=False, as_json=True)
    printed = capsys.readouterr()
    assert json.loads(printed.out)[0]["score"] is None
    assert "pairs.csv has no score" in printed.err


@pytest.mark.parametrize("options", [{"score_column": "3"}, {"subwords": True}])
def test_an_option_that_cannot_apply_is_refused(options):
    royal().save(MODEL)
    with pytest.raises(UsageError):
        evaluate(MODEL, [QUESTIONS], **options)
