"""`classify`, and `predict` on what it wrote."""

import csv
import datetime
import json
import random
import select
import shutil
import subprocess
import sys
from pathlib import Path

import openpyxl
import pandas as pd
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
    assert "30 of the 60 test rows are training texts too" in notes
    assert scores["unseen"]["accuracy"] == classifier.score(*zip(*rows[1::2], strict=True))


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


def test_a_missing_column_is_named_with_those_there_are():
    with pytest.raises(W2VError, match=r"no column 'mood'.*Found: text, topic"):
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
    assert lines.pop(1) == [""] * 4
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


def labels_of(name="a.clf"):
    return w2vcli.Classifier.load(name).classes_.tolist()


def test_whole_numbers_that_pandas_wrote_as_decimals_are_the_same_labels():
    numbers = {"food": 0, "sky": 1, "zoo": 2}
    floats = table("floats.csv", [(text, float(numbers[label])) for text, label in ROWS[:30]])
    classify(floats, rows=[(text, numbers[label]) for text, label in ROWS[30:]])
    assert labels_of() == ["0", "1", "2"]


def test_what_pandas_takes_for_missing_is_no_label(figures):
    missing = ["NA", "N/A", "null", "nan", "__HIVE_DEFAULT_PARTITION__"]
    _, notes = figures(rows=[*ROWS, *((f"rice {n}", label) for n, label in enumerate(missing))])
    assert labels_of() == ["food", "sky", "zoo"]
    assert "5 records have no topic" in notes


@pytest.mark.parametrize("name", ["a.jsonl", "a.csv", "a.txt"])
def test_a_list_of_one_is_a_label_and_several_are_refused(save, name):
    def write(rows):
        frame = pd.DataFrame(rows, columns=["text", "label"])
        lines = (
            " ".join([*(f"__label__{each}" for each in labels), text]) for text, labels in rows
        )
        as_json = frame.to_json(orient="records", lines=True)
        return save(name, {"a.jsonl": as_json, "a.csv": frame.to_csv()}.get(name, "\n".join(lines)))

    rows = [(text, [label]) for text, label in ROWS]
    run("classify", "m.w2v", write(rows), "-o", "a.clf")
    assert labels_of() == ["food", "sky", "zoo"]
    rows[3] = "rice and rain", ["food", "sky"]
    with pytest.raises(W2VError, match="record 4 has several labels: food, sky"):
        run("classify", "m.w2v", write(rows), "-o", "a.clf")


def test_fasttexts_labels_are_no_words_of_a_corpus(read, save):
    assert read(save("a.train", "__label__food Rice\nsoup __label__food\n")) == "rice\nsoup\n"


@pytest.mark.parametrize("layout", ["a file a text", "a file a label", "archive"])
def test_a_folder_for_each_label(save, capsys, layout):
    for number, (text, label) in enumerate(ROWS):
        if layout == "a file a label":
            save(f"set/{label}/all.txt", "".join(f"{t}\n" for t, own in ROWS if own == label))
        else:
            save(f"set/{label}/{number}.txt", text.replace(" ", "\n"))
    name = shutil.make_archive("set", "zip", ".", "set") if layout == "archive" else "set"
    run("classify", name, "-o", "a.clf", "--json")
    assert (json.loads(capsys.readouterr().out)["rows"], labels_of()) == (
        60,
        ["food", "sky", "zoo"],
    )


def test_texts_of_emoji_alone_are_different_texts(figures):
    faces = {"glad": "😀😃😄😁", "sad": "😢😭😞😔"}
    rows = [(a + b + c, mood) for mood, s in faces.items() for a in s for b in s for c in s]
    assert figures(rows=[*ROWS, *rows])[0]["accuracy"] > 0.95


def topical_texts(count, seed):
    """Each topic has 60 words of its own, whose letters tell nothing."""
    generator = random.Random(seed)
    for number in range(count):
        words = [chr(0x4E00 + 3 * n + number % 3) * 2 for n in generator.sample(range(60), 3)]
        yield ", ".join(words), "abc"[number % 3]


def test_unlabelled_text_is_the_gain_and_the_verdict_says_so(save, capsys):
    table("few.csv", topical_texts(30, 0))
    save("all.txt", "".join(f"{text}\n" for text, _ in topical_texts(3000, 1)))
    call = ["few.csv", "--field", "text", "--label", "topic", "-o", "a.clf", "--json"]
    call += ["--test", table("test.csv", topical_texts(300, 2))]
    run("classify", *call)
    alone = json.loads(capsys.readouterr().out)
    run("classify", *call, "--unlabelled", "all.txt")
    helped = json.loads(capsys.readouterr().out)
    assert helped["accuracy"] > alone["accuracy"] + 0.1
    assert "do not clearly beat" in alone["verdict"]
    assert "--unlabelled" in alone["verdict"]
    assert "the vectors clearly beat n-grams" in helped["verdict"]
    with pytest.raises(UsageError, match="a model was named"):
        classify("--unlabelled", "all.txt")


def test_where_labels_are_random_the_interval_holds_chance_and_no_gain_is_claimed():
    held = claimed = 0
    for seed in range(20):
        generator = random.Random(seed)
        rows = [(text, generator.choice("ab")) for text in labelled(100, seed)[0]]
        result = w2vcli.classify(table("t.csv", rows), "topic", model="m.w2v")
        held += result.figures["interval"]["low"] <= 0.5 <= result.figures["interval"]["high"]
        claimed += "vectors clearly beat" in result.verdict
    assert held >= 17
    assert claimed <= 1


def test_the_mistakes_are_listed_surest_first():
    classify(
        "--mistakes",
        "wrong.csv",
        rows=[*ROWS, ("rice soup the", "zoo"), ("rain lion storm", "food")],
    )
    wrong = pd.read_csv("wrong.csv")
    assert list(wrong) == ["file", "record", "text", "topic", "predicted", "probability"]
    assert wrong.iloc[0].tolist()[:5] == ["train.csv", 61, "rice soup the", "zoo", "food"]
    assert wrong.probability.is_monotonic_decreasing


def test_predict_asks_for_the_patterns_that_classify_dropped(capsys):
    classify("--drop", "#.")
    with pytest.raises(UsageError, match="learnt with --drop"):
        run("predict", "a.clf", "train.csv")
    for pattern in ("#.", ""):
        capsys.readouterr()
        run("predict", "a.clf", "train.csv", "--drop", pattern)
        assert capsys.readouterr().out.startswith("food\t")


CELLS = [["007", "=1+1 rice", "12", "x"], ["008", "-", "1.50", "y"], ["009", "", "", "+66 8"]]


def test_predict_writes_the_users_own_columns_to_a_sheet(save, capsys):
    classify()
    pd.DataFrame(CELLS, columns=["id", "text", "n", "predicted"]).to_csv("new.csv", index=False)
    for _ in range(2):
        run("predict", "a.clf", "new.csv", "-o", "out.xlsx")
    sheet = openpyxl.load_workbook("out.xlsx").active
    header, first, *others = sheet.values
    assert header == ("id", "text", "n", "predicted", "predicted_2", "probability")
    assert (first[:5], sheet["B2"].data_type) == (("007", "=1+1 rice", 12, "x", "food"), "s")
    assert others == [
        ("008", "-", "1.50", "y", None, None),
        ("009", None, None, "+66 8", None, None),
    ]
    assert "get no label: 2" in capsys.readouterr().err
    with pytest.raises(W2VError, match="left as it is"):
        run("predict", "a.clf", "new.csv", "-o", save("mine.xlsx", "mine"))


@pytest.mark.parametrize("name", ["new.xlsx", "new.parquet"])
def test_cells_keep_their_types(name):
    classify()
    day = datetime.datetime(2024, 3, 1, 9, 30)
    frame = pd.DataFrame({"code": ["12"], "day": [day], "text": ["ฝนตก"], "n": [1.5], "ok": [True]})
    (frame.to_excel if name.endswith("x") else frame.to_parquet)(name, index=False)
    run("predict", "a.clf", name, "-o", "out.xlsx")
    assert list(openpyxl.load_workbook("out.xlsx").active.values)[1][:6] == (
        "12",
        day,
        "ฝนตก",
        1.5,
        True,
        "sky",
    )


def test_a_csv_file_has_the_columns_of_every_record_and_no_formula(save):
    classify()
    save("new.jsonl", '{"id": "007", "text": "=rice"}\n{"text": "- rain", "tags": ["a"]}\n')
    run("predict", "a.clf", "new.jsonl", "-o", "out.csv", "-k", 2)
    with Path("out.csv").open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    assert header == [
        "id",
        "text",
        "tags",
        "predicted",
        "probability",
        "predicted_2",
        "probability_2",
    ]
    assert [row[:4] for row in rows] == [
        ["007", "'=rice", "", "food"],
        ["", "- rain", '["a"]', "sky"],
    ]


def test_more_rows_than_a_sheet_holds_are_refused_before_any_is_labelled(monkeypatch):
    classify()
    monkeypatch.setattr("w2vcli.files.tables.SHEET_ROWS", 50)
    monkeypatch.delattr(w2vcli.Classifier, "probabilities")
    with pytest.raises(W2VError, match="no room for record 50"):
        run("predict", "a.clf", "train.csv", "-o", "out.xlsx")


def test_a_text_past_the_limit_is_refused(save):
    classify()
    with pytest.raises(W2VError, match="limit of 4,000,000"):
        run("predict", "a.clf", save("long.txt", "ox " * 1_400_000))


def test_a_classifier_is_not_taken_for_a_model():
    classify()
    with pytest.raises(W2VError, match="is a classifier, for w2v predict"):
        run("info", "a.clf")


@pytest.mark.slow
@pytest.mark.posix
def test_predict_answers_a_slow_pipe_line_by_line():
    classify()
    call, pipe = [sys.executable, "-m", "w2vcli", "predict", "a.clf", "-"], subprocess.PIPE
    with subprocess.Popen(call, stdin=pipe, stdout=pipe, bufsize=0) as process:
        for text, label in [(b"rice\n", b"food"), (b"rain\n", b"sky")]:
            process.stdin.write(text)
            assert select.select([process.stdout], [], [], 60)[0]
            assert process.stdout.readline().startswith(label)
