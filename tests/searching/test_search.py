import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from tests.model.samples import model_of, royal
from w2vcli import Index, TextSettings, W2VError, search
from w2vcli.searching.excerpts import excerpt
from w2vcli.tokenizing.recipe import Recipe
from w2vcli.tokenizing.stop_words import StopWords
from w2vcli.upgrading import ANY_WORD

KNOWN = ["cat", "cats", "scatter", "dog", "dogma", "ox", "fox"]
MODEL = model_of(dict(zip(KNOWN, np.random.default_rng(0).normal(size=(7, 3)), strict=True)))


def found(query, texts, model=None, **options):
    return [hit.record for hit in search(model or royal(), query, texts=texts, **options)]


def with_recipe(words, **parts):
    table = dict(zip(words, np.eye(len(words)), strict=True))
    return model_of(table, info={"text": replace(Recipe(), **parts).to_json()})


def test_the_word_itself_ranks_first_and_a_synonym_next():
    assert found("cat", ["king", "แมว", None, "man " * 500 + "cat", "cat"])[:3] == [5, 4, 2]


def test_a_rare_name_outweighs_a_common_word():
    assert found("king Zorblatt", ["the king", "queen", "we met Zorblatt"])[0] == 3


def test_all_words_keeps_only_records_with_each_as_a_token():
    assert found("cat king", ["cat queen", "cats king", "King, cat!"], all_words=True) == [3]


@pytest.mark.parametrize(
    ("query", "holder", "other"),
    [
        ("부산", "우리는 부산에서 만났다", "일부 산업"),
        ("银行", "他去了工商银行", "银子不行"),
        ("猫", "熊猫很可爱", "cat"),
        ("ঢাকা", "আমরা ঢাকায় থাকি", "টাকা"),
        ("รถ", "เขานั่งรถไฟ", "ถนน"),
        ("ข้าว", "ข้าวเหนียวมะม่วง", "ข้าราชการก้าวหน้า"),
        ("cat", "two wildcats", "แมว"),
    ],
)
def test_a_long_text_that_holds_the_query_inside_a_word_comes_first(query, holder, other):
    assert found(query, [other, "king", "man " * 200 + holder])[0] == 3


def test_a_word_is_found_in_a_phrase_and_in_another_case():
    phrases = with_recipe(["new_york", "city"], phrases=(frozenset(["new york"]),))
    assert phrases.tokenize("New York") == ["new_york"]
    assert found("york", ["a city", "New York"], phrases, all_words=True) == [2]
    cased = model_of({"King": [1, 0], "king": [0, 1], "queen": [0, 1], "Lear": [1, 0]})
    assert cased.tokenize("King Lear") == ["King", "Lear"]
    assert found("king", ["queen", "King Lear"], cased) == [2, 1]


def test_a_model_that_merges_chinese_variants_finds_either_inside_a_word():
    model = with_recipe(["銀行", "猫"], merges_variants=True)
    texts = ["猫", "工商银行", "中央銀行"]
    assert {*found("银行", texts, model)} == {*found("銀行", texts, model)} == {2, 3}


def test_equal_texts_are_one_hit_that_counts_them():
    texts = ["a king", "#cat #king", "cat", "#cat #king", "#cat #king"]
    hits = search(royal(), "cat king", texts=texts, text=TextSettings(dedupe=True))
    assert sorted((hit.record, hit.occurrences) for hit in hits) == [(1, 1), (2, 3), (3, 1)]


@pytest.mark.parametrize(
    "stopwords", [StopWords().with_words(["the"]), StopWords(short_digests=frozenset([ANY_WORD]))]
)
def test_a_name_that_matches_a_stop_word_digest_is_found_and_stop_words_are_not(stopwords):
    model = with_recipe(["war", "peace"], stopwords=stopwords)
    assert found("Zorblatt", ["the war", "the Zorblatt"], model)[0] == 2
    texts = ["the war", "the Zorblatt", *(f"the peace {n}" for n in range(200))]
    assert sorted(found("the Zorblatt war", texts, model)[:2]) == [1, 2]


def test_stop_words_that_are_given_leave_the_query_even_if_the_model_knows_them(save):
    text = TextSettings(stopwords=save("stop.txt", "king\n"))
    assert found("king cat", ["king", "a cat"], text=text) == [2]


ARCHIVE = [
    "งบปี ๒๕๖๗ ผ่านแล้ว", "งบปี 2566 ยังเหลือ", "มาตรา 45 ยังอยู่", "มาตรา ๔๔ ถูกยกเลิก", "รถสาย 44",
    "รางวัล 112500 บาท", "ค่าเช่า 12,500 บาท", "โทร 020009999", "ร้านโทร 02-000-1234", "সাল ২০২৪",
    "Card GT1050 silent", "Card GT-1030 slim", "Supply PS-750", "Supply PS650", "They remember it",
    "A song by R.E.M.", "Ryan went out for air", "We flew Ryanair", "We need a C# developer",
    "Our big team is hiring a senior C++ developer", "Vitamin C", "the kestrel is a falcon",
    "see https://www.kestrelworks.example/a.pdf", "write to mina.park@harbour.example now",
    "we park at the harbour", "圖書館今天開放", "颱風明天登陸",
    "Tôi sống ở Đà Nẵng", "قرأت كِتَابًا عنه",
    "Phở bò ở đây rất ngon lắm", "pho", "said it again", "They built an A.I. for us", "เขาได้ข่าว",
    "เขาได้ข้าวจากนาของเพื่อนบ้าน",
]  # fmt: skip


@pytest.mark.parametrize(
    "recipe", [{}, {"keep_case": True, "keep_punctuation": True, "keep_links": True}], ids=str
)
@pytest.mark.parametrize(
    ("query", "holder"),
    [
        ("2567", "๒๕๖๗"), ("มาตรา 44", "๔๔"), ("2024", "২০২৪"), ("12500", "12,500"),
        ("020001234", "02-000"), ("GT1030", "GT-1030"), ("PS-650", "PS650"), ("REM", "R.E.M."),
        ("Ryan Air", "Ryanair"), ("C#", "C#"), ("C++ developer", "C++"), ("kestrelworks", "https"),
        ("mina.park@harbour.example", "@"),
        ("图书馆", "圖書館"), ("台风", "颱風"), ("da nang", "Đà"),
        ("كتاب", "قرأت"), ("phở", "Phở"), ("pho", "pho"), ("ai", "A.I."), ("ข้าว", "ข้าว"),
    ],
)  # fmt: skip
def test_what_people_type_is_found_first(recipe, query, holder):
    assert holder in search(with_recipe(["war", "peace"], **recipe), query, texts=ARCHIVE)[0].text


def test_a_short_word_gains_nothing_inside_another_and_a_number_holds_no_other():
    assert not [hit for hit in search(royal(), "ai", texts=["said it again"]) if hit.score >= 0.2]
    assert not [hit for hit in search(royal(), "500", texts=["12,500", "5000"]) if hit.score >= 0.2]


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("วันชัย", "นายวันชัย สอนศิริ กล่าว"),
        ("高達", "山崖距海高達數十丈"),
        ("GT1030 slim", "slim GT-1030"),
    ],
)
def test_all_words_does_not_depend_on_how_the_query_alone_is_cut(query, text):
    assert found(query, ["king", text, "วัน 高 slim"], all_words=True) == [2]


def test_a_phrase_comes_first_with_its_stop_words(save):
    text = TextSettings(stopwords=save("stop.txt", "and\n"))
    texts = ["A king queen bed", "Long ago there lived a king and queen in a far land"]
    assert found("king and queen", texts, text=text) == [2, 1]


def test_a_paraphrase_beats_a_text_that_shares_one_word():
    table = {"automaker": 0, "carmaker": 0, "factory": 1, "plant": 1, "opening": 2, "launches": 2}
    table |= {"tennis": 3, "match": 4, "lost": 5, "rain": 6, "soup": 7}
    model = model_of({word: np.eye(8)[axis] for word, axis in table.items()})
    texts = ["rain soup", "carmaker launches plant"]
    texts += [
        f"automaker opening {first} {second}"
        for first in ("rain", "soup")
        for second in ("tennis", "match", "lost")
    ]
    assert found("automaker opening factory", texts, model, by="meaning")[0] == 2
    assert 2 in found("automaker opening factory", texts, model)[:3]


def test_a_hit_has_the_columns_of_its_own_record(save, tmp_path):
    table = save("a.csv", "text,Title,day\nfox,One,1\ncat,Two 0812345678,2\ncat,Three,3\n")
    text = TextSettings(drop=r" ?\d{10}")
    Index(MODEL, table, text, show=["title", "day"], output=tmp_path / "a.index")
    assert search(MODEL, "cat", tmp_path / "a.index", show="TITLE")[0].columns == {"TITLE": "Two "}
    assert search(MODEL, "cat", table, show="day")[0].columns == {"day": "2"}
    with pytest.raises(W2VError, match="no column 'url', but title, day"):
        search(MODEL, "cat", tmp_path / "a.index", show="url")


def test_an_excerpt_is_the_part_that_matched():
    text = "cat " + "filler " * 100 + "a Đà-Nẵng cat " + "filler " * 100
    shown, spans = excerpt(text, "da nang cat", ["nang", "da", "cat"])
    assert "Đà-Nẵng cat" in [shown[start:end] for start, end in spans]
    assert len(shown) < 250


def test_of_equals_the_earlier_comes_first():
    assert found("cat", [f"cat {letter}" for letter in "abcdefgh"], k=3) == [1, 2, 3]


def test_threads_get_the_hits_that_one_does():
    texts = [f"{a} {b} แมวกินน้ำ{n}" for a in KNOWN for b in KNOWN for n in range(3)]
    alone, shared = Index(MODEL, texts=texts), Index(MODEL, texts=texts)
    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(shared.search, texts)) == list(map(alone.search, texts))


def test_any_string_comes_back_as_it_was():
    texts = ["cat \ud800\0", "cat\r\n\ndog\n"]
    assert sorted(hit.text for hit in search(MODEL, "cat", texts=texts)) == sorted(texts)


@pytest.mark.parametrize(
    ("query", "options", "message"),
    [
        ("?!", {}, "no words"),
        (" ".join(map(str, range(1001))), {}, "over 1,000"),
        ("cat", {"k": 0}, "at least 1"),
        ("cat", {"k": 2.0}, "a whole number"),
        ("zzz", {"by": "meaning"}, "knows no word"),
        ("cat", {"inputs": "a"}, "either"),
        ("cat", {"per_file": True}, "strings"),
    ],
    ids=["no words", "too long", "k", "float k", "no meaning", "two inputs", "no files"],
)
def test_a_wrong_call_is_refused(query, options, message):
    with pytest.raises(W2VError, match=re.escape(message)):
        found(query, ["cat"], **options)
