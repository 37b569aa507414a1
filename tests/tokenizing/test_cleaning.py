from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from w2vcli.tokenizing.batches import Batch
from w2vcli.tokenizing.recipe import Recipe
from w2vcli.tokenizing.settings import TextSettings
from w2vcli.tokenizing.tokenizer import Tokenizer


def cut(text, **options):
    options = {"engines": ["newmm", "spaces"], **options}
    return " ".join(Tokenizer(Recipe().with_options(TextSettings(**options))).cut(text))


CLEANED = [
    ("rice &amp; beans&nbsp;it&#39;s &amp;quot;x", "rice beans it's x"),
    ("&#3652;&#3607;&#xe22;", "ไทย"),
    ('film.<br /><BR>s<b>ee</b> <img src="a b" alt>it', "film see it"),
    ("<a>one</a><a>two</a><script>a<b</script><!-- c -->", "one two"),
    ("ดู https://a.example/b?c=1&d=2ลองดู", "ดู ลองดู"),
    ("不错www.example.cn/A6 快去", "不错 快去"),
    ("ask ann@example.com, (bit.ly/x1) rd.go.th", "ask"),
    ("แพงงงง", "แพง"),
    ("อร่อยมากก", "อร่อย มาก"),
    ("ชอบบบบเลย", "ชอบ เลย"),
    ("ขำ55555+", "ขำ 555"),
    ("เด็กๆๆๆ", "เด็ก ๆ"),
    ("웃기닼ㅋㅋㅋ 슬프다ㅠㅠㅠ", "웃기다 ㅋㅋ 슬프다 ㅠㅠ"),
    ("哈哈哈哈哈哈", "哈哈"),
    ("Sooo goooood hahahaha", "so good haha"),
    ("他穿T恤买了A股", "他 穿 t恤 买 了 a股"),
    ("৩ কি.মি. দূরে", "৩ কি.মি দূরে"),
    ("사과ㆍ배를", "사과 배를"),
    ("韓國의 중구(中區)", "韓國의 중구 中區"),
]


@pytest.mark.parametrize(("text", "tokens"), CLEANED)
def test_web_text_is_cleaned(text, tokens):
    assert cut(text) == tokens


@pytest.mark.parametrize(
    "text",
    [
        "a < b and c > d, x<y and z>w, <Time> and <Star Wars>, AT&T; R&D",
        "Amazon.com, ASP.NET/C, and/or node.js at 3.5/5, @ann #food",
        "ระบบบัญชีของเธอออกแบบดีมากกว่าเดิม คณะกรรมการรอออกเสียง เรือออกจากท่า",
        "แบบ ถนน แสงแดด ยังงง ผมงง เออ แวววาว ถนนนครชัยศรี ททท. ของสสส. ผกก.",
        "โครงการริมกกการ์เด้นท์ ตำบลริมกก",
        "ราคา 5555 บาท โทร 02-555-5555 เลข 55555 มี 5555 คน 15555 5555.50",
        "Room 5555, Henry VIII, IEEE, www, Schifffahrt, yyyymmdd, ffff, gattaaaacg",
        "我用DATA股票和iPhone手机 好好好看 我喜欢김치",
        "부엌에서 차차차",
        "সে এল.তারপরে গেল",
    ],
)
def test_ordinary_text_is_unchanged(text):
    assert cut(text, keep_case=True, keep_punctuation=True).replace(" ", "") == text.replace(
        " ", ""
    )


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("มากกกกว่าเดิม", "มากกว่าเดิม"),
        ("แบบบบบ", "แบบ"),
        ("สุวรรรณ", "สุวรรณ"),
        ("เง้อออิน", "เง้ออิน"),
        ("มากกกิน", "มากกิน"),
        ("งงงงง", "งง"),
    ],
)
def test_a_stretched_word_keeps_the_letters_that_it_needs(text, tokens):
    assert cut(text) == cut(tokens)


def test_links_and_emoji_are_kept_on_request():
    text = (
        "See HTTP://a.example/55555_(b).ดีมาก😍😍 (ann@example.com) ❤\ufe0f 👍🏽🇹🇭 1\ufe0f\u20e3 ™!"
    )
    assert cut(text, keep_links=True) == "see http://a.example/55555_(b) ดีมาก ann@example.com 1"
    assert cut(text, keep_emoji=True) == "see ดีมาก 😍 😍 ❤ 👍🏽 🇹🇭 1\u20e3"


def test_dictionary_entries_are_not_cleaned_away(save):
    words = save("words.txt", "www.example.com\nsooo\nมากกก")
    assert cut("www.example.com sooo มากกก", dictionary=words) == "www.example.com sooo มากกก"


def test_what_cleaning_changed_is_counted():
    removed = Counter()
    text = "<b>a</b> &amp; http://a.example b@example.com มากกก sooo แบบ 55555 ㅋㅋ"
    Tokenizer(Recipe().with_options(TextSettings())).prepare(text, removed)
    assert removed == {
        "HTML tags": 2,
        "entities": 1,
        "links": 1,
        "mail addresses": 1,
        "stretched words": 2,
        "laughs": 1,
    }


PARTS = '<p>|<a |b=|"|>|<!--|-->|&#10;|&#13;|http://|www.|a|@|.com|5555|มา|กก|ㅋ|닼|T|恤| |\n'


@pytest.mark.parametrize("keep_links", [False, True])
@given(parts=st.lists(st.sampled_from(PARTS.split("|"))))
def test_each_line_is_cleaned_by_itself(keep_links, parts):
    text, tokenizer = (
        "".join(parts),
        Tokenizer(Recipe().with_options(TextSettings(keep_links=keep_links))),
    )
    lines = [" ".join(tokenizer.cut(line)) + "\n" for line in text.split("\n")]
    assert tokenizer.cut_batch(Batch(text + "\n")).decode() == "".join(lines)
