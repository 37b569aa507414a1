import itertools
import random
import subprocess
import sys
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from w2vcli.tokenizing import segmenters
from w2vcli.tokenizing.cleaning.normalize import _repair_thai, lower, normalize, normalize_word
from w2vcli.tokenizing.recipe import Recipe
from w2vcli.tokenizing.segmenters import Engine
from w2vcli.tokenizing.settings import TextSettings
from w2vcli.tokenizing.tokenizer import Tokenizer

SAME = {
    "split sara am": ("น\u0e49\u0e4d\u0e32", "น้ำ"),
    "tone inside split sara am": ("น\u0e4d\u0e49\u0e32", "น้ำ"),
    "tone after sara am": ("น\u0e33\u0e49", "น้ำ"),
    "two sara e": ("\u0e40\u0e40มว", "แมว"),
    "tone twice": ("ไม\u0e49\u0e49", "ไม้"),
    "tone many times": ("ไม" + "\u0e49" * 100, "ไม้"),
    "tone before vowel": ("ท\u0e48\u0e35", "ที่"),
    "Thai glyphs of a PDF": ("ป\uf702", "ปี"),
    "spaces of a PDF": ("ซ \u0e37 \u0e49อ", "ซื้อ"),
    "space before sara am": ("น\u0e49 \u0e33", "น้ำ"),
    "space before maiyamok": ("ต่าง ๆ", "ต่างๆ"),
    "Hangul in NFD": (unicodedata.normalize("NFD", "물"), "물"),
    "Bengali yya": ("যা\u09df", "যা\u09af\u09bc"),
    "khanda ta": ("হঠা\u09a4\u09cd\u200d", "হঠা\u09ce"),
    "joiner at a word's end": ("থাক্\u200c", "থাক্"),
    "full width": ("Ｗｏｒｄ２", "word2"),
    "half width": ("ｶﾞｽ", "ガス"),
    "Kangxi radical": ("\u2f08", "人"),
    "ligature": ("\ufb01sh", "fish"),
    "apostrophe": ("don\u2019t", "don't"),
    "soft hyphen": ("tea\xadpot", "teapot"),
    "direction mark": ("\u200etea\u200d", "tea"),
    "terminal colour": ("\x1b[1;32mtea\x1b[0m", "tea"),
    "accent in NFD": ("CAFE\u0301", "café"),
    "dotted capital": ("İzmir", "izmir"),
}


@pytest.mark.parametrize(("typed", "clean"), SAME.values(), ids=SAME)
def test_lookalike_spellings_are_one_word_in_corpus_and_query(typed, clean):
    assert normalize_word(typed) == clean
    assert Tokenizer(Recipe().with_options(TextSettings())).cut(typed) == [clean]


@pytest.mark.parametrize(
    "words",
    [
        ("x²", "x2"),
        ("résumé", "resume"),
        ("straße", "strasse"),
        ("後", "后"),
        ("ไม้", "ไม่"),
        ("ฤๅ", "ฤา"),
        ("র\u200d্যাব", "র্যাব"),
        ("نامه\u200cای", "نامهای"),
    ],
)
def test_different_words_stay_apart(words):
    assert [normalize_word(word) for word in words] == list(words)


def test_the_spaces_of_a_pdf_are_not_taken_for_cuts(read, save):
    line = "เด ็กด ื่มน ้ำท ี่บ ้านท ุกว ัน\n"
    assert read(save("a.txt", line * 3)) == read(save("b.txt", line.replace(" ", "") * 3))


def test_a_stray_mark_does_not_join_a_word_that_it_cannot_fit():
    assert normalize("ไม่ \u0e39ไป") == "ไม่ \u0e39ไป"


def test_case_is_kept_on_request():
    assert normalize_word("Ｃａｔ", keep_case=True) == "Cat"


@given(st.text("กนฤะัาำิีุูเแไๅ็่้์ํ" + "aIİe\u0301\u200c\u200d\xad’\uff21ত্রঅা", max_size=8))
def test_a_normalised_word_stays_as_it_is(word):
    assert normalize_word(normalize_word(word)) == normalize_word(word)


@given(st.text())
def test_lines_stay_where_they_are(text):
    assert normalize(text).count("\n") == text.count("\n")


@given(st.lists(st.sampled_from(["กี่", "ก่ี", "กี่่", "กีี", "เเก", "กํา", "กํ้า", "กำ้", "กา่", "กๅ", "กะะ"])))
def test_thai_repairs_agree_with_pythainlp(syllables):
    segmenters.load(Engine.NEWMM, [])  # imports pythainlp without its folder in the home
    from pythainlp.util import normalize as reference

    assert normalize("".join(syllables)) == reference("".join(syllables))


def test_no_pair_of_thai_signs_escapes_its_repair():
    signs = map(chr, [*range(0xE30, 0xE3B), *range(0xE40, 0xE45), *range(0xE47, 0xE4F)])
    for pair in map("".join, itertools.product(signs, repeat=2)):
        assert normalize(f"ก{pair}ก") == f"ก{_repair_thai(pair)}ก"


def test_a_query_loads_no_large_library():
    code = (
        "import sys; from w2vcli.tokenizing.cleaning.normalize import normalize_word;"
        "normalize_word('แมว');"
        "print(*{'pythainlp', 'regex', 'numpy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b""


def test_bengali_is_composed_as_nfc_composes_it():
    chance = random.Random(0)
    for _ in range(2000):
        text = "".join(chance.choices("কযডো\u09d7\u09bc\u09cd\u09dc\u09dd\u09dfে া\u0301e", k=6))
        assert normalize(text) == unicodedata.normalize("NFC", text)


def test_an_accent_joins_a_letter_that_was_lowered():
    assert normalize_word("J\u030c") == "\u01f0"


def test_lowered_text_is_composed():
    capitals = [letter for letter in map(chr, range(0x20000)) if letter.lower() != letter]
    accents = [letter for letter in map(chr, range(0x20000)) if unicodedata.combining(letter)]
    for accent in ["", *accents]:
        text = lower(unicodedata.normalize("NFC", f"{accent} ".join(capitals)))
        assert unicodedata.is_normalized("NFC", text)
