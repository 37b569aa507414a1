import re
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest import mock

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

import w2vcli
from w2vcli.errors import UsageError, W2VError
from w2vcli.inputs import decoding
from w2vcli.inputs.options import InputFormat
from w2vcli.inputs.sources import find_sources
from w2vcli.progress import Progress, ignore
from w2vcli.tokenizing import batches
from w2vcli.tokenizing.batches import Batch
from w2vcli.tokenizing.feed import Feed
from w2vcli.tokenizing.recipe import Recipe
from w2vcli.tokenizing.settings import TextSettings
from w2vcli.tokenizing.token_reading import sentence_blocks
from w2vcli.tokenizing.token_writing import write_tokens
from w2vcli.tokenizing.tokenizer import Tokenizer
from w2vcli.tokenizing.workers import ParallelTokenizer

DEFAULTS = TextSettings()


def feed(found, settings=DEFAULTS, report=ignore):
    return Feed(found, settings, Tokenizer(Recipe().with_options(settings)), 1, report)


def sources(*paths):
    return find_sources(paths, DEFAULTS, stdin_format=InputFormat.TOKENS)


def blocks_in_small_steps(name, content, step, settings=DEFAULTS):
    with (
        tempfile.TemporaryDirectory() as folder,
        mock.patch.object(decoding, "_CHUNK_BYTES", step),
        mock.patch("w2vcli.tokenizing.feed.batch_size", return_value=4 * step),
    ):
        path = Path(folder, name)
        path.write_bytes(content)
        blocks = list(feed(sources(path), settings).blocks())
    assert all(block.endswith((b" ", b"\n")) for block in blocks)
    return b"".join(blocks).decode()


def lines_of(text):
    lines = re.split("\r\n|\r|\n", text)
    return lines if lines[-1] else lines[:-1]


@given(st.text("aB,ก猫 \n\r\t\xa0\u3000\u2003\x85\x1f\x01"), st.integers(1, 40), st.booleans())
def test_tokens_are_taken_as_they_are_apart_from_blanks(text, step, has_mark):
    content = (text + "z").encode("utf-8-sig" if has_mark else "utf-8")
    plain = "".join(" ".join(line.split()) + "\n" for line in lines_of(text + "z"))
    assert blocks_in_small_steps("a.tok", content, step) == plain


@given(st.text("aB1.'- \n\r"), st.integers(1, 8), st.booleans())
def test_borders_between_pieces_change_nothing(text, step, has_mark):
    content = (text + "z").encode("utf-8-sig" if has_mark else "utf-8")
    tokenizer = Tokenizer(Recipe().with_options(DEFAULTS))
    plain = "".join(" ".join(tokenizer.cut(line)) + "\n" for line in lines_of(text + "z"))
    assert blocks_in_small_steps("a.txt", content, step) == plain


@given(st.lists(st.sampled_from(["cat ", "dog. ", "\n", "? ", "- "])), st.integers(1, 4))
def test_borders_between_pieces_keep_the_sentences(parts, step):
    text, settings = "".join(parts) + "end\n", TextSettings(split_sentences=True)
    whole = Tokenizer(Recipe().with_options(settings)).cut_batch(Batch(text)).decode()
    found = blocks_in_small_steps("a.txt", text.encode(), step, settings)
    assert list(filter(None, found.split("\n"))) == whole.splitlines()


def test_each_file_ends_a_sentence(read, save):
    paths = [save("a.txt", "red blue"), save("b.tok", "cow pig"), save("c.txt", "\n!\nhen")]
    assert read(*paths) == "red blue\ncow pig\n\n\nhen\n"


@pytest.mark.parametrize(
    ("name", "unit"),
    [("a.txt", "ab cd "), ("a.tok", "ab cd "), ("a.txt", "แมวกินปลา"), ("a.txt", "小猫吃鱼")],
)
def test_a_corpus_on_one_line_comes_in_bounded_pieces(save, name, unit):
    text = unit * 400_000 + "end\n"
    parts = [batch.content for batch in feed(sources(save(name, text)), report=ignore).batches()]
    assert max(map(len, parts)) < 600_000
    assert "".join(part if isinstance(part, str) else part.decode() for part in parts) == text


@pytest.mark.parametrize("name", ["a.txt", "a.tok"])
def test_the_limit_on_a_token(read, save, name):
    longest = "a" * batches.LONGEST_TOKEN
    assert read(save(name, f"x {longest} y")) == f"x {longest} y\n"
    with pytest.raises(W2VError, match=f"{name} has a token longer than the limit"):
        read(save(name, f"x {longest}a y"))


def test_the_start_of_every_file_is_checked_before_the_first_piece(save):
    found = sources(save("a.txt", "cat"), save("b.csv", "id,body\n1,dog"))
    with pytest.raises(W2VError, match=r"b\.csv has no column"):
        next(feed(found, report=ignore).batches())


def test_progress_adds_up_over_files(save):
    events = []
    list(feed(sources(save("a.txt", "cat"), save("b.tok", "fish")), report=events.append).batches())
    assert events == [Progress("Reading", 3, 7, "B"), Progress("Reading", 7, 7, "B")]


@pytest.mark.parametrize(
    ("text", "engine"),
    [("ฉัน รัก แมวส้ม มาก\nแมว นอน\n" * 2, "th-words"), ("我 喜欢 吃鱼 和 肉\n" * 2, "jieba")],
)
def test_text_that_is_already_cut_keeps_its_cuts(read, save, notes, text, engine):
    path = save("a.txt", text.replace("\n", " !\n"))
    assert read(path) == text
    assert f"--engine {engine}" in notes.pop()
    assert len(read(path, engines=[engine]).split()) > len(text.split())
    assert not notes


@pytest.mark.parametrize(
    "text",
    [
        "แมวนอน\nกินปลา\nดีมาก\n",
        "ลมทะเลพัดมา เวลาเช้าตรู่ เรือลอยไปไกล\n",
        "小猫在睡觉 小狗在吃饭 小鱼在游泳\n",
        "我吃鱼\n好\n谢谢\n",
        "ได้ เธอเลี้ยง โอเค\n",
    ],
)
def test_short_posts_and_verse_are_not_cut_text(read, save, notes, text):
    assert len(read(save("a.txt", text)).split()) > len(text.split())
    assert not notes


@pytest.mark.parametrize(
    "name", ["poem.txt", "thai.txt", "chinese.txt", "english.txt", "korean.txt", "bengali.txt"]
)
def test_stdin_is_refused_as_tokens_only_if_it_is_raw(read, samples, stdin, name):
    stdin((samples / name).read_bytes())
    with pytest.raises(W2VError, match="--input-format"):
        list(feed(sources("-"), DEFAULTS).blocks())
    for keep in (False, True):
        tokens = read(samples / name, keep_punctuation=keep).encode()
        stdin(tokens)
        assert b"".join(feed(sources("-"), DEFAULTS).blocks()) == tokens


def test_pairs_on_stdin_are_not_taken_for_tokens(stdin):
    stdin("cat\tdog\n")
    with pytest.raises(W2VError, match="tabs"):
        list(feed(sources("-"), DEFAULTS).blocks())


def many_pieces(count):
    return (Batch(f"Line {n} " * 10_000 + "\n", "a.txt") for n in range(count))


def test_workers_keep_the_order_look_ahead_little_and_end():
    before = psutil.Process().children()
    expected = [" ".join([f"line {n}"] * 10_000).encode() + b"\n" for n in range(30)]
    with ParallelTokenizer(Tokenizer(Recipe().with_options(DEFAULTS)), 2) as cutter:
        work = many_pieces(30)
        assert next(cutter.map(work)) == expected[0]
        assert len(list(work)) > 15
        assert list(cutter.map([*many_pieces(30), Batch(b"Ready\n")])) == [*expected, b"Ready\n"]
        assert len(psutil.Process().children()) == len(before) + 2
    assert psutil.Process().children() == before


def test_a_dead_worker_is_an_error(monkeypatch):
    start, dying = subprocess.Popen, [sys.executable, "-c", "raise SystemExit(9)"]
    monkeypatch.setattr(subprocess, "Popen", lambda _, **options: start(dying, **options))
    with (
        ParallelTokenizer(Tokenizer(Recipe().with_options(DEFAULTS)), 2) as cutter,
        pytest.raises(W2VError, match=r"status 9.*a\.txt"),
    ):
        list(cutter.map(many_pieces(20)))


def test_small_inputs_start_no_worker(read, samples, monkeypatch):
    monkeypatch.delattr(subprocess, "Popen")
    assert "ทะเล" in read(samples, workers=8).split()


def test_lists_of_tokens_become_blocks():
    sentences = [["Red", "fish,"], [], ("cat",) * 200_000]
    blocks = list(sentence_blocks(iter(sentences)))
    assert b"".join(blocks).decode() == "".join(" ".join(each) + "\n" for each in sentences)
    assert max(map(len, blocks)) < 600_000


@pytest.mark.parametrize(
    "sentence", ["red fish", ["red fish"], ["red", ""], [1], ["\ud83d"], {"title": "cat"}, {"cat"}]
)
def test_a_bad_sentence_is_named(sentence):
    with pytest.raises(W2VError, match="Sentence 2"):
        list(sentence_blocks([["fine"], sentence]))


def test_bars_between_thai_words_are_cuts(read, save):
    path = save("a.txt", "<NE>แมวส้ม</NE>|ไป|กิน|ปลาทอด| |ทุก|วัน|\nตา|กลม|ชอบ|นอน|\n")
    cut = "แมวส้ม ไป กิน ปลาทอด ทุก วัน\nตา กลม ชอบ นอน\n"
    assert read(path) == read(path, keep_punctuation=True) == cut


def test_raw_text_below_cut_text_is_cut(read, save):
    raw, cut = "แมวสีส้มชอบกินปลาทอดและนอนทั้งวัน กินปลา\n", "ฉัน รัก แมวส้ม มาก\n"
    alone = read(save("raw.txt", raw))
    assert read(save("a.txt", cut + "red fish\n" * 30_000 + raw)).endswith(alone)
    lines = read(save("a.txt", cut * 20 + raw)).splitlines(keepends=True)
    assert lines[0] == cut
    assert max(map(len, lines[-1].split())) < 10
    assert read(save("a.txt", cut * 8000 + raw * 4000)).endswith(alone)


def test_one_tab_on_stdin_does_not_make_it_pairs(stdin):
    stdin("red fish\ncat\tdog\nhen\n")
    assert b"".join(feed(sources("-"), DEFAULTS).blocks()) == b"red fish\ncat dog\nhen\n"


def test_dedupe_spans_files_and_formats(read, save, notes):
    paths = [
        save("a.txt", "red fish\ncat\n\n red fish \nRed fish"),
        save("b.jsonl", '{"text": "cat\\ndog"}'),
        save("c.tok", "dog\nHen\nHen\n"),
    ]
    assert read(*paths, dedupe=True) == "red fish\ncat\nred fish\ndog\nHen\n"
    assert notes == ["Left out 4 repeated lines."]


def test_strings_are_cut_as_records_are():
    texts = ["Red (a\nb) fish. Cat\r\ndog", "", "dog", "ฉัน รัก กินปลา มาก " * 5]
    settings = TextSettings(drop=r"\([^)]*\)", dedupe=True, split_sentences=True)
    model = w2vcli.train(texts=texts, text=settings, epochs=1)
    assert dict(zip(model.words, model.counts, strict=True)) == {
        **dict.fromkeys(["red", "fish"], 1),
        **dict.fromkeys(["ฉัน", "รัก", "กิน", "ปลา", "มาก"], 5),
    }
    assert (model.info["corpus"]["tokens"], model.info["corpus"]["sentences"]) == (29, 4)
    with pytest.raises(UsageError, match="field"):
        w2vcli.train(texts=texts, text=TextSettings(field="body"))


@pytest.mark.parametrize("name", ["a.csv", "a.npz.gz", "a.json", "a.zip"])
def test_an_output_name_that_promises_another_format_is_refused(save, tmp_path, name):
    with pytest.raises(UsageError, match=r"NAME\.tok"):
        write_tokens(save("a.txt", "cat"), tmp_path / name)
