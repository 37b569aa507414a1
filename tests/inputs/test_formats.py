import html
import json
import subprocess
import sys
from collections import Counter

import pytest

from tests.model.samples import gensim_data
from w2vcli.errors import UsageError, W2VError
from w2vcli.inputs import decoding
from w2vcli.inputs.formats import json_files, xml_elements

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
    ("a.xml", "<r><text>red&nbsp;fish\ncat\ndog</text></r>"),
    ("a.csv", "My text,,\n,,\nid,text,n\n1,red fish,1\nid,text,n\n2,cat,1\n3,dog,1"),
    ("a.json", '[\n{"text": "red fish \\udc00", "n": [1]},\n{"id": 2},\n{"text": "cat\\ndog"}]'),
    ("a.json", '{"text": "red\tfish"}\n{"text": "cat"}\n{"text": "dog"}'),
    ("a.json", '[{"text": "red fish", "n": NaN}, {"text": NaN}, {"text": "cat\\ndog"}]'),
    ("a.csv", "About,,Rating\nid,text,n\n1,red fish,1\n2,cat,1\n3,dog,1"),
    ("a.csv", "Pets, all\nid,text\n1,red fish\n2,cat\n3,dog"),
    ("a.csv", "Pets\n\ntext\nred fish\ncat\ndog"),
    ("a.json", '["red fish", "cat", null, "dog"]'),
    ("a.json", '[["red", "fish"], ["cat"], ["dog"]]'),
    ("a.jsonl", '{"text": ["red", " ", "fish"]}\n{"text": [["cat"], ["dog"]]}'),
    (
        "a.html",
        "<!DOCTYPE html><html><head><title>T</title><style>p{a:b}</style><script>a<b</script>"
        "</head><body><![if x]><p>R<b>ed</b>\n&#102;ish<div hidden>no<div>no</div>no</div>"
        "<!-- no --><li>cat<br>dog",
    ),
    (
        "a.srt",
        "1\n00:00:01,000 --> 00:00:03,500\n<i>Red</i>\nfish\n\n\n"
        "2\n00:00:04,000 --> 00:00:06,000\n{\\an8}cat\n3\n00:00:07,000 --> 00:00:08,000\n\ndog",
    ),
    (
        "a.vtt",
        "WEBVTT - A film\nKind: captions\n\nNOTE no\nno\n\nSTYLE\n::cue { a: b }\n\nfirst cue\n"
        "00:01.000 --> 00:02.000 align:start\n<v Ann>Red <00:01.500>fish\n\n"
        "00:03.000 --> 00:04.000\ncat &amp;\n\n00:05.000 --> 00:06.000\ndog\n",
    ),
    (
        "a.conllu",
        "# text = no\n"
        + "".join(
            (row and row + "\t_" * 8 + "\n") or "\n"
            for row in ["1-2\tno", "1\tRed", "2\tfish", "2.1\tno", "", "1\tcat", "", "1\tdog"]
        ),
    ),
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
    content = (
        '<doc id="1" url="u" title="A & B">\n<h2>Cat</h2>\n<a href="x">fi</a>sh 1 < 2 > 0\n</doc>\n'
    )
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
        ("a.jsonl", '[{"text": "cat"}]', "line 1: not a JSON object.*--input-format json"),
        ("a.json", '[\n{"text": "cat"},\n{"text": dog}\n]', "line 3: not valid JSON"),
        ("a.json", '[\n{"text": "cat"},\n{"text": "do', "line 3: not valid JSON"),
        ("a.json", '{\n"a": [{"b": {"c": "cat"}}]}', "no key 'text'.*Found: a.b.c"),
        ("a.json", "[" * 100_000, "line 1: nested deeper than the limit"),
        ("a.jsonl", '{"text":' + "[" * 300 + "]" * 300 + "}", "line 1: nested deeper"),
        ("a.xml", "<a>" * 1000, "line 1: nested deeper than the limit"),
        ("a.xml", "<mediawiki>\n<page><text>cat", "line 2: not well-formed"),
        ("a.conllu", "# text = cat\n1 cat", "line 2: not a CoNLL-U row"),
        (
            "a.srt",
            "1\n00:01,0 --> 00:02,0\ncat\n\n2\n00:03 --> \ndog",
            "line 6: expected the times",
        ),
        ("a.srt", "cat\n", "line 1: expected the times"),
        ("a.csv", "id,type,body\n1,text,hi\n2,image,cat\n", "no column 'text'.*id, type, body"),
        ("a.csv", "who,type\nann,text\nbob,image\n", "no column 'text'.*who, type"),
        ("a.csv", "who,type\n\nann,text\n\nbob,image\n", "no column 'text'.*who, type"),
        ("a.csv", "Chat\nid,type,body\n1,text,hi\n2,image,cat\n", "no column.*id, type, body"),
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
    ("name", "form"),
    [
        ("a.jsonl", '{{"text": "{}"}}'),
        ("a.json", '[{{"text": "{}"}}]'),
        ("a.xml", "<text>{}</text>"),
    ],
)
def test_a_record_past_the_limit_is_refused(read, save, monkeypatch, name, form):
    for module in (decoding, json_files, xml_elements):
        monkeypatch.setattr(module, "LONGEST_RECORD", 100)
    monkeypatch.setattr(decoding, "_CHUNK_BYTES", 20)
    with pytest.raises(W2VError, match="line 1: a record is longer than the limit"):
        read(save(name, form.format("cat " * 50)))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "title,n,body\nRed,1,fish\n,2,cat"),
        ("a.jsonl", '{"body": "fish", "title": "Red"}\n{"body": "cat"}'),
        ("a.json", '[{"body": "fish", "title": "Red"}, {"body": "cat"}]'),
        ("a.xml", "<r><p><body>fish</body><title>Red</title></p><p><body>cat</body></p></r>"),
    ],
)
def test_every_field_is_read(read, save, name, content):
    path = save(name, content)
    assert read(path, field=["title", "body"]) == "red\nfish\ncat\n"
    assert read(path, field=["title", "body"], aligned=True) == "red fish\ncat\n"
    with pytest.raises(W2VError, match=r"has no .* 'tail'"):
        read(path, field=["title", "tail"])


def test_each_of_several_tables_may_have_its_own_field(read, save, notes):
    paths = [
        save("a.csv", "id,review\n1,cat"),
        save("b.jsonl", '{"body": "dog"}'),
        save("c.xml", "<r><body>hen</body></r>"),
    ]
    assert read(*paths, field=["review", "body"]) == "cat\ndog\nhen\n"
    assert "a.csv: it has no column 'body'" in notes[0]
    with pytest.raises(W2VError, match=r"d\.csv has no column 'review'"):
        read(*paths, save("d.csv", "id,other\n1,ox"), field=["review", "body"])


def test_an_xml_row_without_the_field_keeps_its_place(records):
    rows = ["", "<text>cat</text>", "<id>2</id>", "", "<text>dog</text><id/>", "<id>5</id>"]
    content = "<all><about/>" + "".join(f"<row>{row}</row>" for row in rows) + "</all>"
    assert records("a.xml", content) == ["", "cat", "", "", "dog", ""]


def test_the_advice_for_broken_xml_works(read, save):
    path = save("a.xml", "<r><a>cat</a><b>dog</r>")
    with pytest.raises(W2VError, match=r"--input-format text --drop .<\[\^>\]\*>"):
        read(path)
    assert read(path, input_format="text", drop="<[^>]*>") == "cat dog\n"


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        (b"%PDF-1.4\n1 0 obj", "a PDF"),
        (rb"{\rtf1\ansi cat\par}", "an RTF document"),
        (b"\x89PNG\r\n", "a picture"),
        (b"\xd0\xcf\x11\xe0\xa1", "an office document"),
        (b"7z\xbc\xaf\x27", "a kind of archive .* Unpack"),
    ],
)
def test_other_kinds_of_file_are_refused_by_kind(read, save, content, kind):
    with pytest.raises(W2VError, match=f"letter is {kind}"):
        read(save("letter", content))


def test_plain_text_loads_no_library_of_another_format(save):
    code = (
        "import sys, w2vcli; w2vcli.write_tokens(sys.argv[1], sys.stdout.buffer, workers=1);"
        "print(*{'selectolax', 'python_calamine', 'backports.zstd', 'pyarrow'} & set(sys.modules))"
    )
    output = subprocess.check_output([sys.executable, "-c", code, save("a.txt", "Cat")])
    assert output.split() == [b"cat"]


def test_a_dotted_field_goes_through_lists(read, save):
    documents = [{"paragraph": [{"form": "red fish"}, {"form": "a cat"}]}, {"paragraph": []}]
    path = save("a.json", json.dumps({"id": "x", "document": documents}, indent=1))
    assert read(path, field="document.paragraph.form") == "red fish\na cat\n"
    assert read(path, field="document.paragraph.form", aligned=True) == "red fish a cat\n\n"


def test_a_table_without_a_header_must_say_so(read, save):
    path = save("a.tsv", "5\tfast\n2\tpoor\n4\tpretty\n")
    with pytest.raises(W2VError, match="--no-header"):
        read(path, field="2")
    assert read(path, field="2", no_header=True) == "fast\npoor\npretty\n"
    gaps = save("b.tsv", "\tfast\n2\t\n4\tpretty\n")
    assert read(gaps, field="2", no_header=True, aligned=True) == "fast\n\npretty\n"
    for field in ("3", "0", "body"):
        with pytest.raises(UsageError, match="from 1 to 2"):
            read(path, field=field, no_header=True)


def test_a_number_in_the_first_row_is_not_taken_for_a_columns_name(read, save):
    with pytest.raises(W2VError, match="--no-header"):
        read(save("a.tsv", "2\tpoor\n5\tfast\n4\tpretty\n"), field="2")
    assert read(save("a.csv", ",0,1\n0,cat,dog\n"), field="1") == "dog\n"  # as pandas names them


def test_a_treebank_keeps_its_cuts(read, save):
    rows = "".join(
        f"{n}\t{word}" + "\t_" * 8 + "\n" for n, word in [(1, "แมวกินปลา"), (2, "吃鱼和肉")]
    )
    assert read(save("a.conllu", rows)) == "แมวกินปลา 吃鱼和肉\n"


ARTICLE = """{{Infobox|name={{lang|x}}|image=Cup.jpg
|}}<!-- a {{remark -->
'''Tea''' is a [[Beverage|drink]] of [[mammal]]s.<ref name=a>{{c}}</ref><ref name=a/> It&nbsp;is
[[File:Cup.jpg|thumb|A [[cup]]]][[ไฟล์:a|b]]
== Notes ==
{| class="x"
| cell || {{y}}
|}
* [http://example.org hot] <math>x^{{2}</math>
[[Category:Drinks]][[de:Tee]]"""


@pytest.mark.parametrize("name", ["a.xml", "pages1.xml-p10p30", "dump"])
def test_a_dump_gives_the_prose_of_its_articles(read, save, name):
    pages = [("0", "", ARTICLE), ("0", "<redirect/>", "#เปลี่ยนทาง [[Tea]]"), ("1", "", "talk")]
    content = "".join(
        f"<page><title>T</title><ns>{space}</ns>{redirect}<revision><text>old</text></revision>"
        f"<revision><text>{html.escape(text)}</text></revision></page>"
        for space, redirect, text in pages
    )
    site = '<siteinfo><namespace key="6">ไฟล์</namespace></siteinfo>'
    path = save(name, f"<mediawiki>{site}{content}</mediawiki>")
    assert read(path) == "tea is a drink of mammals it is\nhot\n"


def test_a_published_dump_has_no_markup_among_its_common_words(read):
    tokens = read(gensim_data() / "enwiki-table-markup.xml.bz2").split()
    common = {word for word, _ in Counter(tokens).most_common(200)}
    assert {"the", "of"} <= common
    assert not common & {"ref", "cite", "quot", "nbsp", "thumb", "category", "align", "http"}


def test_one_line_of_wikiextractor_decides_nothing(read, save):
    article = '{"id": "1", "url": "u", "title": "T", "text": "cat"}\n'
    assert read(save("a.txt", article + "red fish\ndog\n")).endswith("cat\nred fish\ndog\n")
    assert read(save("wiki_00", '{"text": "dog"}\n' + article * 3)) == "dog\n" + "cat\n" * 3
