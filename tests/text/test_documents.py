import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from w2vcli.errors import W2VError
from w2vcli.text import decoding
from w2vcli.text.documents import tables, xml_elements
from w2vcli.text.settings import InputFormat
from w2vcli.text.sources import Source

SAME_TEXT = [
    (
        "a.jsonl",
        '{"id": 1, "text": "Red, fish"}\n\n{"text": null}\n{"text": ""}\n{"Text": "cat\\r\\ndog"}',
    ),
    ("a.JSONL", '\ufeff{"text": ["red fish \\ud83d", "cat"]}\r\n{"text": "dog"}\r\n'),
    ("a.csv", 'id,text\n1,"Red, fish"\n2,"cat\ndog"\n'),
    (
        "a.csv",
        "\ufeffsep=;\r\nMy notes\r\n;\r\nID; Text \r\n"
        '1;Red, fish\r\n;\r\n\r\n2;"cat\r\ndog";\r\n3\r\n',
    ),
    ("a.csv", 'text\nRed, fish\n""\ncat\ndog'),
    ("a.csv", 'id, text\n1, "Red, fish"\n2, cat\n3, dog'),
    ("a.tsv", 'id\ttext\n1\t"Red" fish\n2\t"cat\ndog"\n'),
    ("a.tsv", 'id\ttext\n1\t"Red fish\n2\tcat"\n3\t"dog\n'),
    ("a.xml", "<r><id>7</id><text>R<b>ed</b> &amp; fish</text><text/><text>cat<br/>dog</text></r>"),
    (
        "a.xml",
        '\n<?xml version="1.0"?><r xmlns:n="u">'
        "<n:Text><w>red</w><w>fish</w>\n<![CDATA[cat\ndog]]></n:Text></r>",
    ),
    ("a.xml", '<!DOCTYPE r SYSTEM "r.dtd"><r><text>red&nbsp;fish\ncat\ndog</text></r>'),
    (
        "wiki_00",
        '{"id": "1", "url": "u", "title": "T", "text": '
        '"red&lt;br&gt;fish formula_1\\n-{zh-hans:cat;zh-hant:x}-\\ndog"}',
    ),
]


@pytest.mark.parametrize(("name", "content"), SAME_TEXT)
def test_documents_give_their_text_alone(read, save, name, content):
    assert read(save(name, content)) == "red fish\ncat\ndog\n"


@pytest.mark.parametrize("name", ["wiki_00", "wiki.txt", "wiki.xml"])
def test_wikiextractor_articles_lose_their_tags(read, save, name):
    content = '<doc id="1" url="u" title="A & B">\nCat\n<a href="x">fish</a> 1 < 2 > 0\n</doc>\n'
    assert read(save(name, content)) == "\ncat\nfish 1 2 0\n\n"


def test_a_named_format_is_obeyed(read, save):
    assert read(save("a.csv", "id,text\n1,cat"), input_format="text") == "id text\n1 cat\n"
    assert read(save("a.txt", '{"a": {"b": 1.50}}'), input_format="jsonl", field="a.b") == "1.50\n"


def test_drop_sees_a_whole_record(read, save):
    path = save("a.jsonl", json.dumps({"text": "one (two\nthree) four"}))
    assert read(path, drop=r"\([^)]*\)") == "one four\n"
    assert (
        read(save("a.txt", "one (two\nthree) four"), drop=r"\([^)]*\)") == "one two\nthree four\n"
    )


def test_records_without_the_field_are_counted(read, save, notes):
    assert read(save("a.jsonl", '{"id": 1}\n{"text": "cat"}')) == "cat\n"
    assert "1 records have no" in notes[0]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", '{"id": 1, "body": "cat"}', "no key 'text'.*--field.*id, body"),
        ("a.csv", "id;body\n1;cat", "no column 'text'.*--field.*Found: id, body"),
        ("a.csv", "Notes\n\nid,body\n1,cat", "id, body"),
        ("a.csv", "body\ncat", r"Found: body\."),
        ("a.xml", "<r><body>cat</body></r>", "no element 'text'.*--field.*r, body"),
        ("a.jsonl", '{"text": "cat"}\n{"text": "do', "line 2: not valid JSON"),
        ("a.json", '[{"text": "cat"}]', "line 1: not a JSON object"),
        ("a.jsonl", '{"text": {"en": "cat"}}', "--field text.KEY"),
        ("a.jsonl", "[" * 100_000, "line 1"),
        ("a.csv", 'id,text\n1,cat\n2,"dog\n3,cow\n', "line 3.*quote"),
        ("a.csv", "id,text\n1,red, fish\n", "line 2: 3 cells"),
        ("a.csv", "text,text\na,b\n", "2 columns"),
        ("a.xml", "<r>\n<text>cat</text>", "line 2: not well-formed"),
        ("a.xml", '<!DOCTYPE r [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><text>&b;</text>', "entity"),
        ("a.xml", '<!DOCTYPE r [<!ENTITY a SYSTEM "other.txt">]><text>&a;</text>', "entity"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_document_is_named_with_the_cause(read, save, name, content, message):
    with pytest.raises(W2VError, match=f"{name}.*{message}"):
        read(save(name, content))


def test_a_very_long_cell(read, save):
    assert read(save("a.csv", f'id,text\n1,"{"cat " * 100_000}"')).split() == ["cat"] * 100_000


@pytest.mark.parametrize(
    ("name", "form"), [("a.jsonl", '{{"text": "{}"}}'), ("a.xml", "<text>{}</text>")]
)
def test_a_record_past_the_limit_is_refused(read, save, monkeypatch, name, form):
    for module in (decoding, xml_elements):
        monkeypatch.setattr(module, "LONGEST_RECORD", 100)
    with pytest.raises(W2VError, match="line 1: a record is longer than the limit"):
        read(save(name, form.format("cat " * 50)))


@given(st.lists(st.text('ab ,;"\n', min_size=1).map("x{}".format)), st.sampled_from(",;\t"))
def test_tables_give_back_the_cells_that_a_spreadsheet_wrote(cells, delimiter):
    file = io.StringIO()
    rows = [("id", "text", "more"), *((n, cell, cell) for n, cell in enumerate(cells))]
    csv.writer(file, delimiter=delimiter, lineterminator="\n").writerows(rows)
    source = Source(None, "table", InputFormat.CSV)
    lines = decoding.split_lines([file.getvalue()], source)
    assert list(tables.rows(lines, ["text"], False, source)) == [[cell] for cell in cells]
