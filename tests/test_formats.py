"""Files that a release wrote open whole in every later one. Never rewrite tests/formats/."""

import json
import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest

import w2vcli
from w2vcli.training.weights import Weights

FORMATS = Path(__file__).parent / "formats"
TOKENS = FORMATS / "1/corpus.tok"
each_version = pytest.mark.parametrize("version", ["1", "2", "3"])


@pytest.mark.parametrize(
    ("version", "known", "unseen"),
    [
        ("1", [0.133473, -0.514826], [0.433429, -0.334588]),
        ("2", [0.133473, -0.514826], [0.433429, -0.334588]),
        ("3", [0.035146, 0.073064], [0.296251, 0.186196]),
    ],
)
def test_a_model(version, known, unseen):
    model = w2vcli.load(FORMATS / version / "model")
    assert model.words == ["แมว", "cats", "eat", "กิน"]
    assert (model.counts.tolist(), len(model.losses)) == ([3, 2, 2, 2], 3)
    np.testing.assert_allclose(model["แมว"], known, atol=1e-5)
    np.testing.assert_allclose(model["cat"], unseen, atol=1e-5)
    same = w2vcli.train(TOKENS, from_model=FORMATS / version / "model", lr=1e-20, epochs=1)
    # Version 3's model is a blend, whose vectors `--from` centres anew.
    shift = same.vectors[0] - model.vectors[0] if version == "3" else 0
    np.testing.assert_allclose(same.vectors - shift, model.vectors, atol=1e-5)


def test_a_version_1_model_sheds_its_patterns_and_paths_when_it_is_saved_again(tmp_path):
    old = shutil.copytree(FORMATS / "1/model", tmp_path / "old")
    manifest = json.loads((old / "model.json").read_text("utf-8"))
    manifest["text"] |= {"drop": "secret", "dictionary": "secret.txt", "keep_case": True}
    manifest["corpus"]["sources"] = ["../home/secret/a.txt", "../home/secret/b.txt"]
    (old / "model.json").write_text(json.dumps(manifest))
    w2vcli.load(old).save(tmp_path / "saved")
    w2vcli.train(TOKENS, tmp_path / "trained", from_model=old, epochs=1)
    for name in ("saved", "trained"):
        assert "secret" not in (tmp_path / name / "model.json").read_text("utf-8")
        text = w2vcli.load(tmp_path / name).info["text"]
        assert (text["keep_case"], "drop" in text) == (True, False)


def test_version_1_pairs():
    from_pairs = w2vcli.train(FORMATS / "1/pairs.npz", epochs=3)
    from_tokens = w2vcli.train(TOKENS, window=2, epochs=3)
    assert from_pairs.words == from_tokens.words
    assert from_pairs.losses == pytest.approx(from_tokens.losses)


@each_version
def test_a_checkpoint(tmp_path, version):
    shutil.copytree(FORMATS / version / "model.checkpoint", tmp_path / "model.checkpoint")
    options = {"dim": 2, "epochs": 3, "lr": 0.5, "subwords": True, "sample": 0, "workers": 1}
    resumed = w2vcli.train(TOKENS, tmp_path / "model", resume=True, **options)
    expected = w2vcli.load(FORMATS / version / "model").vectors
    np.testing.assert_allclose(resumed.vectors, expected, atol=1e-3)


def test_a_blend_of_version_4_gives_its_network_back():
    model = w2vcli.load(FORMATS / "4/blend")
    np.testing.assert_allclose(model["sun"], [-0.123192, -0.081803], atol=1e-5)
    np.testing.assert_allclose(Weights.of_model(model).inputs[0], [-3.21324, -1.07298], atol=1e-4)


def test_a_checkpoint_of_version_4(tmp_path):
    shutil.copytree(FORMATS / "4/model.checkpoint", tmp_path / "model.checkpoint")
    notes, options = [], {"dim": 3, "epochs": 4, "model": "cbow", "loss": "negative", "workers": 1}
    resumed = w2vcli.train(
        FORMATS / "1/longer.tok", tmp_path / "model", resume=True, report=notes.append, **options
    )
    assert any("Resuming at 50%" in str(note) for note in notes)
    np.testing.assert_allclose(resumed.vectors, np.load(FORMATS / "4/resumed.npy"), atol=1e-3)


@pytest.mark.parametrize("loss", ["hierarchical", "softmax"])
def test_a_version_1_checkpoint_keeps_its_tree_and_its_optimizer(tmp_path, loss):
    shutil.copytree(FORMATS / f"1/{loss}.checkpoint", tmp_path / "model.checkpoint")
    options = {"dim": 3, "epochs": 4, "lr": 0.3, "sample": 0, "workers": 1, "loss": loss}
    resumed = w2vcli.train(FORMATS / "1/longer.tok", tmp_path / "model", resume=True, **options)
    expected = np.load(FORMATS / f"1/{loss}.npy")
    np.testing.assert_allclose(resumed.vectors, expected, atol=1e-3)


@pytest.mark.parametrize("version", ["1", "2"])
def test_a_model_keeps_the_engines_that_made_it(tmp_path, version):
    first = {"newmm", "jieba", "spaces", "icu"}
    assert set(w2vcli.load(FORMATS / version / "model").recipe.engines) == first
    newer = w2vcli.train(texts=["고양이는 cats"], from_model=FORMATS / version / "model", sample=0)
    assert (set(newer.recipe.engines), "고양이는" in newer.words) == (first, True)


def test_a_pickled_vectorizer_of_version_2():
    vectorizer = pickle.loads((FORMATS / "2/vectorizer.pickle").read_bytes())
    rows = vectorizer.transform(["แมวกิน Cats", "eat"])
    np.testing.assert_allclose(rows, np.load(FORMATS / "2/vectorizer.npy"), atol=1e-5)


def test_a_default_model_of_version_3_keeps_its_recipe_and_composes():
    model = w2vcli.load(FORMATS / "3/default")
    tokens = model.tokenize("The cat in New York, a C++ 고양이는 zorblat")
    assert tokens == ["cat", "in", "new_york", "c++", "고양이", "는", "zorblat"]
    np.testing.assert_allclose(model["catfish"], [-0.013997, -0.135173], atol=1e-5)


def test_a_stamp():
    recipe = w2vcli.train(FORMATS / "3/stamped.tok", epochs=1).recipe
    assert (recipe.origin, recipe.keep_case, "deepcut" in recipe.engines) == (
        "recorded",
        True,
        True,
    )


RECIPES = FORMATS / "3/recipes"
CUTS = json.loads((RECIPES / "cuts.json").read_text("utf-8"))
WORD_LISTS = w2vcli.TextSettings(stopwords=RECIPES / "stop.txt", dictionary=RECIPES / "words.txt")


@pytest.mark.parametrize("name", ["recorded", "stated", "precut", "phrases"])
def test_a_model_of_version_3_keeps_its_cuts_even_when_it_is_saved_again(tmp_path, name):
    w2vcli.load(RECIPES / name).save(tmp_path / "again")
    for model in map(w2vcli.load, (RECIPES / name, tmp_path / "again")):
        assert [" ".join(model.tokenize(text)) for text in CUTS["texts"]] == CUTS[name]


@pytest.mark.parametrize(
    ("corpus", "name"), [("phrases.tok", "phrases"), ("pairs.npz", "recorded")]
)
def test_a_stamp_and_pairs_of_version_3_pass_their_recipe_on(corpus, name):
    model = w2vcli.train(RECIPES / corpus, dim=2, epochs=1, min_count=1)
    assert [" ".join(model.tokenize(text)) for text in CUTS["texts"][:3]] == CUTS[name][:3]


def test_a_checkpoint_of_version_3_keeps_its_recipe(tmp_path):
    shutil.copytree(RECIPES / "unfinished.checkpoint", tmp_path / "model.checkpoint")
    options = {"dim": 2, "epochs": 5, "workers": 1, "min_count": 1, "resume": True}
    model = w2vcli.train(RECIPES / "raw.txt", tmp_path / "model", WORD_LISTS, **options)
    assert [" ".join(model.tokenize(text)) for text in CUTS["texts"]] == CUTS["recorded"]


def test_giving_the_stop_words_of_version_3_again_spares_every_other_word():
    base, texts = RECIPES / "recorded", ["the w272 war ended"]
    assert "w272" not in w2vcli.train(texts=texts, from_model=base, epochs=1)
    newer = w2vcli.train(texts=texts, text=WORD_LISTS, from_model=base, epochs=1)
    assert newer.tokenize("the w272") == ["w272"]


def test_the_pickled_estimators_of_0_2_0():
    expected, texts = np.load(RECIPES / "answers.npz"), CUTS["texts"]
    vectorizer = pickle.loads((RECIPES / "vectorizer.pickle").read_bytes())
    np.testing.assert_allclose(vectorizer.transform(texts), expected["vectorizer"], atol=1e-5)
    pickled = pickle.loads((RECIPES / "classifier.pickle").read_bytes())
    for classifier in (pickled, w2vcli.Classifier.load(RECIPES / "stopwords.clf")):
        np.testing.assert_allclose(
            classifier.predict_proba(texts), expected["classifier"], atol=1e-5
        )


def test_a_model_of_version_4_and_an_index_and_a_classifier_of_version_2():
    expected = json.loads((FORMATS / "4/expected.json").read_text("utf-8"))
    model, text = w2vcli.load(FORMATS / "4/model"), expected["text"]
    assert model.tokenize(text) == expected["tokens"]
    np.testing.assert_allclose(model["cats"], expected["cats"], atol=1e-6)
    (hit,) = w2vcli.Index(model, FORMATS / "4/texts.index").search("cats eat", k=1)
    assert (hit.text, hit.score) == (
        expected["hit"][0],
        pytest.approx(expected["hit"][1], abs=1e-3),
    )
    probabilities = w2vcli.Classifier.load(FORMATS / "4/topics.clf").predict_proba([text])
    np.testing.assert_allclose(probabilities, expected["probabilities"], atol=1e-4)
