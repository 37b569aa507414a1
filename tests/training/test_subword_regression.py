"""Vectors for unseen words in a default model. The corpus is made up: a stem names its topic."""

import random

import numpy as np
import pytest

import w2vcli
from tests import corpora
from tests.cli.in_process import run
from tests.model.plain_ngrams import ngrams_of
from w2vcli.arrays import unit
from w2vcli.model.subwords import FITTED_SCHEME
from w2vcli.training import subword_regression

STEMS = ["rain", "cook", "sail", "farm"]
ENDINGS = ["s", "ed", "ing", "er", "ers", "ful", "ish", "ery"]
_random = random.Random(0)
SENTENCES = [
    [stem + ending for ending in _random.choices(ENDINGS, k=8)]
    for stem in _random.choices(STEMS, k=400)
]
QUICK = {"dim": 8, "epochs": 10, "workers": 1}


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    w2vcli.train(SENTENCES, path := tmp_path_factory.mktemp("spelling") / "m", **QUICK)
    return path


def test_an_unseen_word_lies_among_its_kin(saved):
    model = w2vcli.load(saved)
    for stem in STEMS:
        assert (f"{stem}able" in model, model.lookup(f"{stem}able").composed) == (False, True)
        assert all(word.startswith(stem) for word, _ in model.neighbors(f"{stem}able", 5))
    assert model.embed(["sailable"]).any()
    assert w2vcli.search(model, "sailable", texts=["cooks", "sailers", "farmed"])[0].record == 2
    with pytest.raises(w2vcli.UnknownWordError):
        model["xyzzy"]


def test_a_typo_does_not_pass_for_a_word(saved, capsys):
    run("neighbors", saved, "cookign", "--json")
    assert "composed from subwords. Near spellings: cooking" in capsys.readouterr().err


def test_known_words_move_a_little_and_only_by_default(saved):
    plain, named = (
        w2vcli.train(SENTENCES, **QUICK, **o) for o in ({"subwords": False}, {"vectors": "blend"})
    )
    assert (plain.subwords, named.subwords.scheme) == (None, FITTED_SCHEME)
    assert np.array_equal(plain.vectors, named.vectors)
    cosines = (unit(w2vcli.load(saved).vectors) * unit(plain.vectors)).sum(axis=1)
    assert 0.95 < cosines.min() < 1


@pytest.mark.parametrize("kind", ["tiny", "ids", "preset", "pairs"])
def test_these_stay_plain_word2vec(kind, save):
    corpus = {"tiny": SENTENCES[:20], "ids": corpora.topics()}.get(kind, SENTENCES)
    if kind == "pairs":
        corpus = save("own.pairs", "".join(f"{a}\t{b}\n" for a, b, *_ in SENTENCES * 8))
    options = {"preset": "gensim"} if kind == "preset" else {"loss": "negative"}
    assert w2vcli.train(corpus, **QUICK, **options).subwords is None


def test_training_goes_on_from_composed_vectors_and_leaves_other_words(saved):
    base = w2vcli.load(saved)
    newer = w2vcli.train(
        [["sailable", "sails"]] * 3, from_model=saved, min_count=1, lr=1e-9, sample=0
    )
    assert newer.neighbors("sailable", 1)[0].word.startswith("sail")
    np.testing.assert_allclose(
        newer["cooks"] - newer["farmer"], base["cooks"] - base["farmer"], atol=1e-4
    )
    assert newer.lookup("farmable").composed


def test_the_rows_are_those_of_plain_ridge_regression(monkeypatch):
    words = [stem + ending for stem in STEMS for ending in ENDINGS]
    model = w2vcli.Embeddings(words, np.random.default_rng(0).normal(size=(len(words), 30)))
    monkeypatch.setattr(subword_regression, "_STEPS", 40)
    fitted = subword_regression.fit_subwords(model, 2, mix=False)
    holds = np.array([[name in ngrams_of(word) for name in fitted.ngrams] for word in words])
    targets, sizes = unit(model.vectors) - unit(model.vectors).mean(axis=0), holds.sum(axis=1)
    normal = (holds.T / sizes) @ holds + subword_regression._RIDGE * np.eye(holds.shape[1])
    np.testing.assert_allclose(
        fitted.vectors, np.linalg.solve(normal, holds.T @ targets), atol=1e-3
    )
    assert len(fitted.ngrams) <= len(words)


def test_a_known_word_inside_is_enough_if_it_is_most_of_the_whole():
    model = w2vcli.train([*SENTENCES, *[["zebu", "q", "farms"]] * 5], **QUICK)
    assert model.neighbors("zebux", 1)[0].word == "zebu"
    assert model.compose("qxzvw") is None
