import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import w2vcli
from tests.model.samples import (
    INFO,
    ROYAL,
    any_model,
    model_of,
    random_model,
    royal,
    royal_with_subwords,
)
from w2vcli.arrays import unit
from w2vcli.errors import UsageError
from w2vcli.model import pooling
from w2vcli.model.embeddings import Embeddings

WORDS = st.sampled_from(["w1", "w2", "w30", "w299", "w12345", "unheard", "a", "ทะเล"])
TEXTS = st.lists(st.lists(WORDS, max_size=6).map(" ".join), max_size=8)


def test_the_mean_is_the_textbooks():
    rows = royal().embed(["The king, the QUEEN and the king.", "nothing known", ""], "mean")
    assert rows.dtype == np.float32
    assert rows == pytest.approx(np.array([[1, 2 / 3, 1 / 3, 0, 0], [0] * 5, [0] * 5]))


@given(st.lists(st.integers(0, 299), min_size=1, max_size=9))
def test_weighted_pooling_agrees_with_its_formula(rows):
    base, counts = random_model(), np.arange(300, 0, -1) ** 2
    model = Embeddings(base.words, base.vectors + 1, counts)
    shares, units = counts / counts.sum(), unit(model.vectors)
    weights = np.log1p(0.02 / shares)
    mass = weights * shares / (weights @ shares)
    covariance = np.cov(units.T, aweights=mass, bias=True)
    variances, axes = np.linalg.eigh(covariance)
    whitening = axes / np.sqrt(variances + 5 * (mass @ mass) * variances.sum()) @ axes.T
    expected = unit(weights[rows] @ unit((units[rows] - mass @ units) @ whitening))
    text = " ".join(model.words[row] for row in rows)
    assert model.embed([text])[0] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("kind", ["weighted", "mean"])
@given(texts=TEXTS)
def test_a_vector_never_depends_on_the_other_texts(kind, texts):
    together = random_model().embed(texts, kind)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pooling, "_BLOCK_VALUES", 24)
        assert np.array_equal(random_model().embed(texts, kind), together)
    assert together.shape == (len(texts), 8)
    for text, row in zip(texts, together, strict=True):
        assert np.array_equal(random_model().embed([text], kind)[0], row)


@pytest.mark.filterwarnings("error")
@given(any_model())
def test_any_model_gives_finite_vectors(model):
    rows = model.embed([*model.words, " ".join([*model.words, "unheard"])])
    assert np.isfinite(rows).all()


def test_a_shared_unknown_name_brings_texts_closer():
    first, same, alike, other = random_model(dim=100).embed(
        ["w1 zorblatt", "w2 Zorblatt", "w2 zorblatts", "w2 quixnery"]
    )
    assert first @ same > first @ alike > first @ other + 0.2


def test_the_vectors_of_unknown_words_stay_the_same_between_releases():
    assert royal().embed(["king zorblatt"])[0] == pytest.approx(
        [-0.3094, -0.3408, 0.0975, 0.7543, 0.4578], abs=1e-4
    )


def test_an_inflected_word_borrows_from_its_stem():
    base = random_model(dim=100)
    model = Embeddings([*base.words[:-2], "고양이", "강아지"], base.vectors)
    inflected, cat, dog = model.embed(["w1 고양이들에게는", "고양이", "강아지"])
    assert inflected @ cat > inflected @ dog + 0.3


def test_a_small_model_keeps_its_similarities():
    cat, thai_cat, king = royal().embed(["cat", "แมว", "king"])
    assert cat @ thai_cat > 0.9 > 0 > cat @ king


def test_subwords_make_an_unseen_word_known():
    assert royal_with_subwords().embed(["queens"], "mean")[0].tolist() == ROYAL["queen"]
    assert royal_with_subwords().embed(["queens"]).any()
    assert not royal().embed(["queens"]).any()


def test_stop_words_that_the_corpus_lost_do_not_pass_for_rare_words():
    model = royal(info={**INFO, "text": {"stopwords": True}})
    assert np.array_equal(*model.embed(["nevertheless the king", "king"]))


def test_missing_values_are_empty_texts():
    expected = royal().embed(["king", "", "", "cat"])
    for dtype in (object, "string", "category"):
        column = pd.Series(["king", None, np.nan, "cat"], index=[9, 3, 3, 0], dtype=dtype)
        assert np.array_equal(royal().embed(column), expected)
        assert w2vcli.tokenize(column) == [["king"], [], [], ["cat"]]


@pytest.mark.parametrize(
    "texts", ["king", [["king"]], [{"text": "king"}], {"a": "king"}, pd.DataFrame({"a": ["b"]}), 3]
)
def test_what_is_no_list_of_texts_is_refused(texts):
    for function in (royal().embed, w2vcli.tokenize):
        with pytest.raises(UsageError):
            function(texts)


def test_tokenize_gives_one_list_for_each_text():
    assert w2vcli.tokenize(["แมวกินปลา", "", "Two\nlines"]) == [
        ["แมว", "กิน", "ปลา"],
        [],
        ["two", "lines"],
    ]
    assert w2vcli.tokenize(["A b"], w2vcli.TextSettings(keep_case=True)) == [["A", "b"]]
    with pytest.raises(UsageError, match="--field"):
        w2vcli.tokenize(["a"], w2vcli.TextSettings(field="text"))


def test_a_text_that_is_cut_into_the_models_words_keeps_its_cuts():
    model = model_of({word: [1] for word in ["แมวกิน", "ปลา", "ทุกวัน"]})
    assert model.tokenize("แมวกิน ปลา ทุกวัน OK!") == ["แมวกิน", "ปลา", "ทุกวัน", "ok"]


def test_texts_are_cut_by_the_models_own_record():
    record = {"keep_case": True, "keep_punctuation": True, "dictionary_words": ["แมวกิน"]}
    model = model_of({"new_york": [1]}, info={**INFO, "text": record})
    assert model.tokenize("new york! แมวกินปลา A") == ["new", "york", "!", "แมวกิน", "ปลา", "A"]


@pytest.mark.parametrize(
    ("words", "text", "tokens"),
    [
        (
            "new york new_york new_york_times",
            "New York Times, new york new",
            "new_york_times new_york new",
        ),
        ("a_b_c a b", "a b d", "a b d"),
        ("us US Berlin The_Man city", "US Us berlin the man City", "US us Berlin the man city"),
        ("แมว_กิน ปลา", "แมวกินปลา", "แมว_กิน ปลา"),
    ],
)
def test_without_a_record_the_vocabulary_guides_the_cuts(words, text, tokens):
    assert model_of({word: [1] for word in words.split()}).tokenize(text) == tokens.split()
