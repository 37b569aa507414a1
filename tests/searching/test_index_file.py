import errno
import re
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path
from unittest import mock

import pytest

from tests.model.samples import royal
from w2vcli import Index, TextSettings, W2VError, load, search
from w2vcli.searching import index_writing

FORMATS = Path(__file__).parent.parent / "formats"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch, save):
    monkeypatch.chdir(tmp_path)
    save("news/a.txt", "the King\n\nแมว\nthe King\n")
    save("news/b.csv", 'id,text\n1,\n2,"A cat\nand a king"\n')
    save("news/empty.txt", "")


@pytest.mark.parametrize("options", [{}, {"all_words": True}, {"per_file": True}])
def test_an_index_gives_the_hits_of_its_inputs(save, options):
    text = TextSettings(keep_case=True, stopwords=save("stop.txt", "queen\n"), drop="and")
    assert len(Index(royal(), "news", text, output="news.index")) == 6
    for query in ("king", "queen cat", "cat and"):
        hits = search(royal(), query, "news", text, **options)
        assert search(royal(), query, "news.index", **options) == hits


def test_an_index_of_version_1():
    index = Index(load(FORMATS / "1/model"), FORMATS / "1/texts.index")
    firsts = [index.search(query, 1)[0] for query in ("cats", "กิน", "cat", "부산")]
    assert [(hit.file, hit.record, hit.text, hit.occurrences) for hit in firsts] == [
        (None, 1, "Cats eat", 2),
        (None, 2, "แมวกิน", 1),
        (None, 1, "Cats eat", 2),
        (None, 5, "부산에서", 1),
    ]
    assert [hit.record for hit in index.search("eat cats", all_words=True)] == [1]


def test_an_index_of_version_1_keeps_its_stop_words_and_can_be_upgraded(notes):
    model, old = FORMATS / "3/recipes/recorded", FORMATS / "3/recipes/stopwords.index"
    hits = search(model, "the war", old, report=notes.append)
    assert (hits[0].record, "the" in hits[0].words) == (1, False)
    assert "has an older format" in notes[0].text
    Index(model, old, output="new.index")
    assert search(model, "the war", "new.index") == hits


def test_an_index_holds_neither_what_was_dropped_nor_the_list_of_stop_words(save):
    text = TextSettings(drop=r"\d{10}", stopwords=save("names.txt", "zorblatt\n"))
    Index(royal(), texts=["cat 0812345678"], text=text, output="a.index")
    assert not re.search(b"0812345678|zorblatt|d{10}", Path("a.index").read_bytes())
    assert not search(royal(), "0812345678", "a.index")


def test_an_index_answers_where_its_inputs_cannot_be_read(monkeypatch):
    Index(royal(), "news", output="news.index")
    monkeypatch.setattr(Path, "iterdir", mock.Mock(side_effect=PermissionError(13, "Denied")))
    assert Index(royal(), "news.index").search("แมว")[0].text == "แมว"


def test_any_changed_byte_of_the_header_is_refused(save):
    Index(royal(), texts=["a cat", "king"], output="a.index")
    whole = Path("a.index").read_bytes()
    for place in [*range(13), *range(whole.rindex(b'\n{"'), len(whole))]:
        changed = whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :]
        with pytest.raises(W2VError, match="damaged"):
            Index(royal(), save(f"{place}.index", changed))


def test_a_full_temporary_folder_is_named_and_not_the_output(monkeypatch):
    full = mock.Mock(side_effect=OSError(errno.ENOSPC, "No space left on device"))
    monkeypatch.setattr(tempfile.SpooledTemporaryFile, "write", full)
    with pytest.raises(W2VError, match=r"temporary folder.*No space.*TMPDIR"):
        Index(royal(), "news", output="news.index")


def test_a_text_past_the_limit_is_refused():
    with pytest.raises(W2VError, match=r"record 2.*limit of 4,000,000"):
        Index(royal(), texts=["cat", "ox " * 1_400_000])


def test_another_model_is_refused():
    Index(royal(), "news", output="news.index")
    retrained = royal()
    retrained.vectors[0, 0] += 1
    with pytest.raises(W2VError, match=r"Another model made news\.index"):
        Index(retrained, "news.index")


@pytest.mark.parametrize(
    "change",
    [
        lambda: Path("news/a.txt").write_text("more"),
        lambda: Path("news/c.txt").write_text("more"),
        lambda: Path("news/a.txt").unlink(),
        lambda: shutil.rmtree("news"),
    ],
    ids=["edited", "added", "deleted", "all gone"],
)
def test_changed_inputs_are_noted_and_the_index_still_answers(change, notes):
    Index(royal(), "news", output="news.index")
    Index(royal(), "news.index", report=notes.append)
    change()
    assert Index(royal(), "news.index", report=notes.append).search("แมว")[0].text == "แมว"
    assert ["out of date" in note.text for note in notes] == [True]


@pytest.mark.parametrize("text", [TextSettings(), TextSettings(input_format="text")])
def test_an_index_in_the_folder_is_neither_text_nor_a_change(text, notes):
    first = len(Index(royal(), "news", text, output="news/all.index"))
    assert len(Index(royal(), "news", text, output="news/all.index")) == first
    Index(royal(), "news/all.index", report=notes.append)
    assert not notes


def test_a_damaged_index_never_raises_anything_else(save):
    Index(model := royal(), texts=["a cat", "king"], output="a.index")
    whole = Path("a.index").read_bytes()
    for damaged in (b"", whole[:100], whole[:-1], whole.replace(b"index 2", b"index 3")):
        with pytest.raises(W2VError, match="Delete it, and run w2v index again"):
            Index(model, save(f"{len(damaged)}.index", damaged))
    for place in range(0, len(whole), 3):
        flipped = whole[:place] + bytes([whole[place] ^ 1 << place % 8]) + whole[place + 1 :]
        with suppress(W2VError):
            search(model, "a cat", save(f"flipped-{place}.index", flipped))


def test_only_an_earlier_index_is_replaced_and_only_by_a_whole_one(save):
    with pytest.raises(W2VError, match="not an earlier output"):
        Index(royal(), "news", output=save("mine.index", "my notes"))
    with pytest.raises(W2VError, match=r"Name it a\.index"):
        Index(royal(), "news", output="news/a.txt")
    Index(royal(), "news", output="news.index")
    before = sorted(Path().iterdir()), Path("news.index").read_bytes()
    with pytest.raises(W2VError, match="not a string"):
        Index(royal(), texts=["cat", ["dog"]], output="news.index")
    assert (sorted(Path().iterdir()), Path("news.index").read_bytes()) == before


@pytest.mark.parametrize(
    "options",
    [
        {"inputs": ["news.index", "news"]},
        {"text": TextSettings(field="text")},
        {"workers": 1},
        {"output": "other.index"},
    ],
)
def test_what_an_index_would_ignore_is_refused(options):
    Index(royal(), "news", output="news.index")
    with pytest.raises(W2VError, match="alone"):
        Index(royal(), **{"inputs": "news.index", **options})


def test_more_texts_than_a_posting_can_number_are_refused(monkeypatch):
    monkeypatch.setattr(index_writing, "MOST_TEXTS", 2)
    Index(royal(), texts=["a", "b", "a"])
    with pytest.raises(W2VError, match="at most 2 different"):
        Index(royal(), texts=["a", "b", "c"])
