"""Web pages and subtitles."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from w2vcli.errors import W2VError
from w2vcli.inputs import decoding
from w2vcli.inputs.formats import web_pages

PAGES = {
    '<div><span style="display:none">no</div><p>cat<p>dog': "cat|dog",
    '<table><tbody style="display:none"><tr><td>no<tbody><tr><td>cat</table><p>dog': "cat|dog",
    '<p hidden>no<ul><li style="DISPLAY: NONE">no</ul><table><tr hidden><td>no</table>cat': "cat",
    "<div hidden><b hidden>no</b><script>no</script></div>cat": "cat",
    "cat<iframe>no</iframe><video>no</video><dialog>no</dialog><canvas>no</canvas>": "cat",
    "<datalist><option>no</datalist><noembed>no</noembed><noscript>no</noscript>cat": "cat",
    '<body style="display:none">cat': "cat",
    '<head><title/><script src="a"/></head><p>cat</p>': "cat",
    "<ruby><rb>猫</rb><rt>ねこ</rt><rb>舌</rb><rt>じた</rt></ruby>です": "猫舌です",
    "<ruby>猫<rp>(<rt>ねこ<rp>)</rp>舌<rp>(<rt>じた<rp>)</rp></ruby>です": "猫舌です",
    "a <acronym>c</acronym><my-tag>at</my-tag> <math><mi>x</mi><annotation>no</math>": "a cat x",
    "小猫吃\n  鱼，\n<b>小</b>狗 แมวกิ\nน red\nfish 물\n밥": "小猫吃鱼，小狗 แมวกิน red fish 물 밥",
    "<a>cat</a><a>dog</a> hen<sup>1</sup><pre>red\nfish</pre>": "cat dog hen 1|red\nfish",
}


@pytest.mark.parametrize(("page", "shown"), PAGES.items())
def test_a_page_gives_what_a_browser_shows(records, notes, page, shown):
    assert records("a.html", page) == shown.split("|")
    assert not notes


@pytest.mark.parametrize("opening", ["<!-- ", "<script>", '<a href="'])
def test_a_page_that_is_cut_off_is_named(records, notes, opening):
    assert records("a.html", f"<p>cat\n{opening}dog") == ["cat"]
    assert "a.html: it ends inside a tag, comment or script" in notes[0]


@pytest.mark.parametrize("form", ["<p>{}<p>{}", "<tr><td>{}<td>{}"])
def test_a_page_past_the_limit_of_a_record_is_read_in_parts(records, monkeypatch, form):
    monkeypatch.setattr(web_pages, "LONGEST_RECORD", 100)
    monkeypatch.setattr(decoding, "_CHUNK_BYTES", 30)
    page = "<table><td>" + "".join(form.format(n, n + 1) for n in range(0, 100, 2))
    assert records("a.html", page) == list(map(str, range(100)))
    with pytest.raises(W2VError, match="longer than the limit"):
        records("a.html", "<p>cat<p>" + "dog " * 100)


@pytest.mark.parametrize(
    "page",
    ["<div>" * 20_001, "<div>" * 100_000 + "cat" + "</div>" * 100_000, "<ul><li>" * 10_001],
    ids=["open", "closed", "lists"],
)
def test_deep_nesting_is_refused(records, page):
    with pytest.raises(W2VError, match="nested deeper than the limit of 20,000"):
        records("a.html", page)


@pytest.mark.parametrize(
    "form",
    ["{}", "<svg>{}</svg>", "<script>{}</script>", "<!--{}-->", "<ul>{}</ul>", "<p>{}"],
    ids=["wbr", "circle", "script", "comment", "list", "font"],
)
def test_many_elements_that_are_not_nested_are_read(records, form, request):
    part = {
        "wbr": "<wbr>",
        "circle": '<circle r="1"/>',
        "script": "if(i<n){j>0}",
        "comment": "<div>",
        "list": "<li><span>",
        "font": "<p><font size=1>",
    }[request.node.callspec.id]
    assert records("a.html", form.format(part * 21_000) + "<p>cat") == ["cat"]


def test_a_part_that_react_streams_takes_the_place_of_its_placeholder(records):
    page = (
        '<p>Menu<main><!--$?--><template id="B:0"></template><!--$--><p>Wait<!--/$--><p>more</p>'
        '</main><aside><!--$?--><template id="B:1"></template><p>Loading</p><!--/$--></aside>'
        '<div hidden id="S:1"><p>cat</div><table hidden><tbody id="S:2"><tr><td>dog</table>'
        '<div hidden id="S:9">no</div><script>$RC("B:1","S:1");$RS("S:2","P:2")</script>'
    )
    assert records("a.html", page) == ["Menu", "Wait", "more", "cat", "dog"]


@pytest.mark.parametrize(
    ("name", "opening"), [("a.xhtml", ""), ("a.html", '<?xml version="1.0"?>')]
)
def test_in_xhtml_every_self_closed_element_is_complete(records, name, opening):
    page = '<p>cat<br/>hen</p><audio src="a/b>"/><div hidden=""/><p><![CDATA[a <b> dog]]></p>'
    assert records(name, opening + page) == ["cat\nhen", "a <b> dog"]


TAGS = ["p", "div", "b", "a", "pre", "li", "table", "td", "br", "my-tag"]


@given(st.lists(st.sampled_from(["x", " ", *(f"<{end}{t}>" for t in TAGS for end in ("", "/"))])))
def test_no_order_of_tags_loses_visible_text(records_of, scratch, parts):
    (scratch / "a.html").write_text("".join(parts))
    assert "".join(records_of(scratch / "a.html")).count("x") == parts.count("x")


SUBTITLES = {
    "a.ass": (
        "[Script Info]\nTitle: no\n\n[V4+ Styles]\nFormat: Name, Fontname\n\n[Events]\n"
        "Comment: 0,0:00:00.00,0:00:01.00,Default,,0,0,0,,no\n"
        "Dialogue: 0,0:00:01.00,0:00:02.00,Default,Ann,0,0,0,,{\\an8}red,\\N{\\fs14}fish\n"
        "Dialogue: 0,0:00:02.00,0:00:03.00,Default,,0,0,0,,{\\p1}m 0 0 l 9 9{\\p0}cat\n"
    ),
    "a.smi": (
        "<SAMI><HEAD><TITLE>no</TITLE><STYLE><!-- P { color:red; } --></STYLE></HEAD><BODY>\n"
        "<SYNC Start=1><P Class=EN><font color=red>red,</font><br>fish\n"
        "<SYNC Start=2><P Class=EN>&nbsp\n<SYNC Start=3>cat\n</BODY></SAMI>"
    ),
    "rolling.vtt": (
        "WEBVTT\n\n00:01.000 --> 00:02.000\n \nred,<00:01.500><c> fish</c>\n\n"
        "00:02.000 --> 00:02.010\nred, fish\n \n\n00:02.010 --> 00:03.000\nred, fish\ncat\n"
    ),
    "ruby.vtt": (
        "WEBVTT\n\n00:01.000 --> 00:02.000\n<ruby>red<rt>no</ruby>, fish\n\n"
        "00:03.000 --> 00:04.000\n<ruby>c<rt.small>no</rt></ruby>at\n"
    ),
}


@pytest.mark.parametrize("name", SUBTITLES)
def test_subtitles_give_the_spoken_text_once(records, name):
    assert list(filter(None, records(name, SUBTITLES[name]))) == ["red, fish", "cat"]


def test_a_line_that_is_said_again_counts_again(records):
    content = "1\n00:01,000 --> 00:02,000\nNo.\n\n2\n00:02,100 --> 00:03,000\nNo.\n"
    assert records("a.srt", content) == ["No.", "No."]


@pytest.mark.parametrize(
    ("events", "spoken"),
    [
        (["0:00:01.00,0:00:02.00,Well, rice, fish"], ["Well, rice, fish"]),
        ([r"0:00:01.00,0:00:02.00,{=1}c{a note}at <hello>"], ["cat <hello>"]),
        ([r"0:00:01.00,0:00:02.00,{\p1}m 0 0{\c&HFF&}l 9 9{\pos(1,1)\p0}cat"], ["cat"]),
        (
            [
                r"0:00:01.00,0:00:03.00,{\bord4}Sign",
                "0:00:01.00,0:00:02.00,cat",
                r"0:00:01.00,0:00:03.00,{\bord0}Sign",
                "0:00:03.00,0:00:03.04,Sign",
                "0:01:03.00,0:01:04.00,Sign",
            ],
            ["Sign", "cat", "Sign"],
        ),
    ],
    ids=["commas", "braces", "drawing", "layers"],
)
def test_substation_fields_follow_the_format_line(records, events, spoken):
    content = "[Events]\nFormat: Start, End, Text\n" + "".join(f"Dialogue: {e}\n" for e in events)
    assert list(filter(None, records("a.ass", content))) == spoken


@pytest.mark.parametrize("rows", [2, 3, 4])
def test_captions_that_roll_up_count_once(records, rows):
    words = ["one", "two", "three", "four", "five", "six"]
    cues = (
        f"00:0{n}.000 --> 00:0{n + 1}.000\n" + "\n".join(words[: n + 1][-rows:]) for n in range(6)
    )
    assert records("a.vtt", "WEBVTT\n\n" + "\n\n".join(cues)) == words
