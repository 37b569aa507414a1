"""The words of the default Korean and Bengali engines. The examples are model-written."""

import pytest

import w2vcli
from w2vcli import TextSettings
from w2vcli.tokenizing.cleaning.normalize import normalize
from w2vcli.tokenizing.recipe import Recipe
from w2vcli.tokenizing.tokenizer import Tokenizer

cut = Tokenizer(Recipe()).cut


@pytest.mark.parametrize(
    ("forms", "verb"),
    [
        ("알다 알았다 아는 알고 압니다", "알다"),
        ("주다 줬다 주었다 주고", "주다"),
        ("가다 갔다 가는 갑니다", "가다"),
        ("부르다 불렀다 불러", "부르다"),
        ("예쁘다 예쁜 예뻐요", "예쁘다"),
        ("공부하다 공부했다 공부하는 공부합니다", "공부하다"),
        ("깨끗하다 깨끗한", "깨끗하다"),
    ],
)
def test_a_korean_verb_has_its_dictionary_form(forms, verb):
    assert {cut(form)[0] for form in forms.split()} == {verb}
    assert cut(verb) == [verb]


def test_nouns_and_particles_stay_apart_from_verbs_with_their_spelling():
    assert cut("알이 주를 학교가 공부를") == ["알", "이", "주", "를", "학교", "가", "공부", "를"]


def test_korean_names_and_slang_are_whole():
    assert cut("김지은 씨가 박서은 기자 이하은 맘충") == [
        "김지은",
        "씨",
        "가",
        "박서은",
        "기자",
        "이하은",
        "맘충",
    ]


def test_a_word_of_the_user_is_never_taken_for_a_verb(save):
    settings = TextSettings(dictionary=[save("own.txt", "예쁜\n")])
    assert w2vcli.tokenize(["예쁜"], settings) == [["예쁜"]]


def test_a_korean_run_longer_than_a_window_loses_nothing():
    tokens = cut("학교에서먹었다" * 200)
    assert (tokens.count("먹다"), "".join(tokens).count("학교")) == (200, 200)


@pytest.mark.parametrize(
    "words",
    ["আমির জাকির নাসের", "নাটোর মাগুরা সাতক্ষীরা", "পায়রা একতারা", "সঙ্গে হিসেবে ফলে মাধ্যমে মনে"],
)
def test_bengali_names_places_and_postpositions_are_whole(words):
    assert cut(words) == normalize(words).split()


def test_no_bengali_ending_vanishes():
    assert cut("ঘরে ঘরের জাকিরের বইগুলোর") == ["ঘর", "এ", "ঘর", "এর", "জাকির", "এর", "বই", "গুলো", "র"]


def test_imported_vectors_of_words_as_they_are_written_still_get_those():
    words = ["합니다", "먹었다", "ঘরের", "학교"]
    model = w2vcli.Embeddings(words, [[1.0]] * 4)
    assert model.tokenize(" ".join(words)) == words
