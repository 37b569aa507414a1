import json
import random
import sys

import pytest

from w2vcli.cli.app import app
from w2vcli.errors import W2VError
from w2vcli.inspection.new_words import NewWord, write_word_list

WORDS = {
    "ซาโนเวียร์": "แมว กิน ปลา บ้าน ทะเล เรือ โรงเรียน ครู ตลาด ซื้อ ขาย ผลไม้ สวย ฝน ภูเขา เดิน อ่าน",
    "薩爾蒙德": "小貓 喜歡 米飯 學校 老師 市場 水果 漂亮 下雨 高山 散步 圖書 閱讀 朋友 音樂",
}


@pytest.fixture
def inspect(tmp_path, monkeypatch, capsys):
    """Run the command in this process, and give what it printed."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, terminal=False):
        monkeypatch.setattr(sys.stdout, "isatty", lambda: terminal)
        app(["inspect", *map(str, arguments)], standalone_mode=False)
        return capsys.readouterr()

    return run


def corpus_with(name):
    generator = random.Random(0)
    lines = [generator.choices(WORDS[name].split(), k=8) for _ in range(400)]
    for line in lines[:20]:
        line.insert(generator.randrange(8), name)
    return "".join("".join(line) + "\n" for line in lines)


@pytest.mark.parametrize("name", WORDS)
def test_three_commands_lead_from_raw_text_to_a_vector_for_a_new_name(name, w2v, tmp_path):
    (tmp_path / "news.txt").write_text(corpus_with(name), "utf-8")
    w2v("inspect", "-", "--new-words", "words.txt", "--engine", "newmm", stdin=corpus_with(name))
    assert (tmp_path / "words.txt").read_text("utf-8").startswith(f"{name}\t")
    w2v("train", "news.txt", "--dictionary", "words.txt", "--epochs", 1, "--workers", 1)
    assert f"{name}\t20\n" in (tmp_path / "news.w2v/vocab.tsv").read_text("utf-8")
    assert len(w2v("neighbors", "news.w2v", name).stdout.splitlines()) >= 10


def test_a_token_file_gives_new_words_for_its_raw_text(inspect, tmp_path):
    lines = [random.Random(n).choices(WORDS["薩爾蒙德"].split(), k=8) for n in range(200)]
    text = "".join(
        " ".join([*line[:4], *["薩爾", "蒙德"] * (n < 9), *line[4:]]) + "\n"
        for n, line in enumerate(lines)
    )
    (tmp_path / "a.tok").write_text(text, "utf-8")
    assert "train on uncut text" in inspect("a.tok", "--new-words", "words.txt").out
    assert (tmp_path / "words.txt").read_text("utf-8") == "薩爾蒙德\t9\n"


def test_a_pipe_gets_names_and_values_and_json_the_same(inspect, tmp_path):
    (tmp_path / "a.txt").write_text("Cats\teat fish.\n\ncats sleep\ncats sleep\n")
    rows = dict(line.split("\t") for line in inspect("a.txt").out.splitlines())
    facts = json.loads(inspect("a.txt", "--json").out)
    expected = {"records": 4, "lines": 3, "tokens": 7, "distinct_words": 4, "repeated_lines": 1}
    assert {name: facts[name] for name in expected} == expected
    assert {name: int(rows[name]) for name in expected} == expected
    assert (facts["ready"], rows["ready"]) == (True, "true")
    assert (facts["vocabulary"]["2"], rows["vocabulary.2"]) == (2, "2")
    assert (facts["common_words"]["cats"], rows["common_words.cats"]) == (3, "3")
    assert rows["findings.1.options"] == "--from MODEL"


def test_a_terminal_gets_the_verdict_and_options_to_copy(inspect, tmp_path, samples):
    (tmp_path / "a.txt").write_text("id\tthe post\n1\tcats eat fish\n2\tdogs eat rice\n")
    shown = inspect("a.txt", terminal=True).out
    assert "--input-format tsv --field 'the post'" in shown
    assert "Not ready: 1 problem." in shown
    assert "Ready for w2v train." in inspect(samples / "poem.txt", terminal=True).out
    (tmp_path / "empty.txt").touch()
    assert "There are no words." in inspect("empty.txt", terminal=True).out


@pytest.mark.parametrize("terminal", [True, False])
def test_words_stay_text(terminal, inspect, tmp_path):
    (tmp_path / "a.tok").write_text("[blink]cats[/blink] \x1b]0;title\x07 eat\n" * 2)
    shown = inspect("a.tok", terminal=terminal).out
    assert "[blink]cats[/blink]" in shown
    assert "\x1b]" not in shown
    assert "\x07" not in shown


def test_a_corpus_without_new_words_gives_an_empty_list(inspect, tmp_path, samples):
    assert "words.txt is empty" in inspect(samples / "poem.txt", "--new-words", "words.txt").err
    assert (tmp_path / "words.txt").read_text() == ""


def test_an_earlier_list_in_the_folder_is_no_part_of_the_corpus(inspect, tmp_path):
    (tmp_path / "a.txt").write_text("cats eat fish\n")
    write_word_list([NewWord("older", 5, ())], tmp_path / "words.txt")
    assert "\ntokens\t3\n" in inspect(".", "--new-words", "words.txt").out
    with pytest.raises(W2VError, match="also an input"):
        inspect(".", "--new-words", "a.txt")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("a.txt", "also an input.*--new-words"),
        ("b.txt", "left as it is"),
        ("words.json", "Name a .txt or .tsv file"),
        ("missing/words.txt", "no folder"),
        ("-", "--new-words"),
    ],
)
def test_the_word_list_replaces_no_text(name, message, inspect, tmp_path):
    for text in ("a.txt", "b.txt"):
        (tmp_path / text).write_text("\ncats eat fish\n")
    with pytest.raises(W2VError, match=message):
        inspect("--new-words", name, "a.txt")
    assert {path.read_text() for path in tmp_path.iterdir()} == {"\ncats eat fish\n"}
