from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from w2vcli.errors import UsageError
from w2vcli.inputs import decoding
from w2vcli.inputs.dropping import dropper
from w2vcli.inputs.formats import read_records
from w2vcli.inputs.options import InputFormat
from w2vcli.inputs.sources import find_sources
from w2vcli.progress import ignore
from w2vcli.tokenizing import feed, records
from w2vcli.tokenizing.feed import Feed
from w2vcli.tokenizing.recipe import Recipe
from w2vcli.tokenizing.records import cut_records
from w2vcli.tokenizing.settings import TextSettings
from w2vcli.tokenizing.tokenize import cut_texts
from w2vcli.tokenizing.tokenizer import Tokenizer

DEFAULTS = TextSettings()


def sources(*paths):
    return find_sources(paths, DEFAULTS, stdin_format=InputFormat.TEXT)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'id,text\n1,Cat\n2,\n\n3,"red\nfish"\n4,😡\n,\n'),
        ("a.csv", 'text\nCat\n""\n"red\nfish"\n😡\n\n""\n'),
        ("a.jsonl", '{"text":"Cat"}\n{"text":null}\n\n{"text":"red\\nfish"}\n{"text":"😡"}\n{}'),
        ("a.json", '[{"text":"Cat"}, null, {"text":"red\\nfish"}, {"text":"😡"}, {}]'),
        ("a.xml", "<r><text>Cat</text><text/><text>red\nfish</text><text>😡</text><text/></r>"),
    ],
)
def test_every_record_keeps_its_place(read, save, name, content):
    path = save(name, content)
    assert [text for text, *_ in read_records(*sources(path), DEFAULTS, (), ignore)] == [
        "Cat",
        "",
        "red\nfish",
        "😡",
        "",
    ]
    assert read(path, aligned=True) == "cat\n\nred fish\n\n\n"


@given(st.lists(st.text("aB .\n\r<p>&#10;()")), st.integers(4, 30))
def test_texts_in_any_batches_are_cut_as_they_are_alone(texts, size):
    settings = TextSettings(drop=r"\(.*\)")
    with (
        mock.patch.object(records, "batch_size", return_value=size),
        mock.patch.object(feed, "batch_size", return_value=size),
    ):
        groups = list(cut_texts(texts, settings, Tokenizer(Recipe().with_options(settings)), 1))
    alone = Tokenizer(Recipe().with_options(settings))
    assert [record for group in groups for record in group.records] == texts
    assert [line.decode() for group in groups for line in group.lines] == [
        " ".join(alone.cut(dropper(settings.drop)(decoding.unify_line_ends(text))))
        for text in texts
    ]


def test_records_are_numbered_within_each_file_on_all_cores(save):
    lines = [f"Line {n}" for n in range(40_000)]
    long = " ".join(["Word"] * 200_000)
    paths = save("a.txt", "\n".join(lines)), save("b.tok", f"One\n\n{long} \nTwo")
    found = [
        (group.source.path, number, record, line.decode())
        for group in cut_records(Feed(sources(*paths), DEFAULTS, Tokenizer(Recipe()), 2))
        for number, (record, line) in enumerate(
            zip(group.records, group.lines, strict=True), group.first
        )
    ]
    assert found == [
        *((paths[0], n, line, line.lower()) for n, line in enumerate(lines, 1)),
        *((paths[1], n, line, line) for n, line in enumerate(["One", "", long, "Two"], 1)),
    ]


def test_labels_and_the_text_before_drop_come_with_the_tokens(save):
    path = save("a.csv", "stars,text\n5,Good (ad)\n1,\n,Bad\n")
    (group,) = cut_records(
        Feed(sources(path), TextSettings(drop=r"\(ad\)"), Tokenizer(Recipe()), 1), ["stars"]
    )
    assert (group.records, group.cells) == (["Good (ad)", "", "Bad"], [["5"], ["1"], [""]])
    assert group.lines == [b"good", b"", b"bad"]
    with pytest.raises(UsageError, match="no column 'stars'"):
        list(
            cut_records(
                Feed(sources(save("a.txt", "cat")), DEFAULTS, Tokenizer(Recipe()), 1), ["stars"]
            )
        )


@pytest.mark.parametrize("option", ["split_sentences", "dedupe"])
def test_options_that_would_shift_the_lines_are_refused(read, save, option):
    with pytest.raises(UsageError, match=option.replace("_", "-")):
        read(save("a.txt", "cat"), aligned=True, **{option: True})
