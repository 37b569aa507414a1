"""An answer is for the word that was asked, or says what stood in."""

import warnings

import pytest

import w2vcli
from tests.model.samples import random_model, royal_with_subwords
from w2vcli.model.stand_ins import StandIn
from w2vcli.tokenizing.recipe import Recipe

WORDS = ["학교", "먹다", "ঢাকা", "中國", "good", "café", "new_york", "дом_NOUN", "дом_VERB"]


@pytest.fixture
def model():
    info = {"text": Recipe(merges_variants=True).to_json()}
    return w2vcli.Embeddings(WORDS, random_model(len(WORDS)).vectors, info=info)


@pytest.mark.parametrize(
    "expected",
    [
        StandIn("학교에서", "학교", "stem"),
        StandIn("먹었다", "먹다", "stem"),
        StandIn("ঢাকায়", "ঢাকা", "stem"),
        StandIn("中国", "中國", "spelling"),
        StandIn("goooood", "good", "spelling"),
    ],
)
def test_python_names_a_stand_in(model, expected):
    assert model.lookup(expected.asked).stand_in == expected
    assert model.answers([f"{expected.asked} + café"])[0].stand_ins == (expected,)
    for ask in (model.__getitem__, model.neighbors, lambda word: model.similarity(word, "café")):
        with pytest.warns(w2vcli.StandInWarning, match=f'"{expected.word}" stands in') as caught:
            ask(expected.asked)
        assert [warning.filename for warning in caught] == [__file__]


def test_a_composed_vector_gives_a_warning_that_can_be_an_error():
    with warnings.catch_warnings():
        warnings.simplefilter("error", w2vcli.StandInWarning)
        with pytest.raises(w2vcli.StandInWarning, match="composed"):
            royal_with_subwords().similarity("queens", "king")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("word", ["GOOD", "cafe\u0301", "ｇｏｏｄ", "New York"])
def test_case_and_unicode_forms_need_no_note(model, word):
    assert model.neighbors(word)


def test_a_word_that_has_only_tagged_forms_names_them(model):
    with pytest.raises(w2vcli.UnknownWordError, match="Ask for дом_NOUN or дом_VERB"):
        model.lookup("дом")
