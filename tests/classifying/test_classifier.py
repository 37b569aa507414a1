import pickle
import random
import zipfile
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction import FeatureHasher
from sklearn.model_selection import cross_val_score
from sklearn.utils import estimator_checks

from tests.classifying.samples import TOPICS, labelled, topical_model
from tests.estimators import CHECKS
from tests.model.samples import royal_with_subwords
from w2vcli import Classifier, TextSettings, UsageError, W2VError
from w2vcli.classifying import word_vectors
from w2vcli.kernels.svm import fit_svm
from w2vcli.model.embeddings import Embeddings

TEXTS, LABELS = labelled()


@pytest.fixture(scope="module")
def fitted():
    return Classifier(topical_model()).fit(TEXTS, LABELS)


def test_vectors_label_words_that_no_labelled_text_has(fitted):
    assert fitted.predict([words[-1] for words in TOPICS.values()]).tolist() == list(TOPICS)


def test_letters_label_words_that_the_model_lacks():
    texts = [
        f"{stem}{n} {face}" for n in range(10) for stem, face in [("qqz", "😀"), ("xvk", "😡")]
    ]
    classifier = Classifier(topical_model()).fit(texts, [7, 3] * 10)
    assert classifier.predict(["aqqz", "axvk", "😀", "😡"]).tolist() == [7, 3, 7, 3]


def test_every_text_gets_probabilities_whatever_stands_beside_it(fitted):
    texts = ["Rice and fish!", None, "", "two\nlines of rain", "\ud83d"]
    together = fitted.predict_proba(iter(texts))
    np.testing.assert_allclose(together.sum(axis=1), 1, atol=1e-6)
    apart = [fitted.predict_proba([text])[0] for text in texts]
    np.testing.assert_allclose(together, apart, atol=1e-6)
    assert together[0].max() > together[1].max()


@pytest.mark.parametrize("right", [0.5, 0.8])
def test_probabilities_follow_the_share_of_true_labels(right):
    generator, topics = random.Random(0), ("food", "sky")
    texts, labels = labelled(600, topics=topics)
    noisy = [topics[(label == "sky") == (generator.random() < right)] for label in labels]
    classifier = Classifier(topical_model()).fit(texts, noisy)
    best = classifier.predict_proba(labelled(200, seed=1, topics=topics)[0]).max(axis=1)
    assert best.mean() == pytest.approx(right, abs=0.06)


def test_a_few_rows_give_no_certainty():
    texts, labels = labelled(4, topics=("food", "sky"))
    assert Classifier(topical_model()).fit(texts, labels).predict_proba(texts).max() < 0.9


def test_it_works_in_scikit_learn(fitted, tmp_path):
    topical_model().save(tmp_path / "m")
    table = pd.DataFrame({"text": TEXTS, "label": LABELS}, index=range(100, 160))
    assert cross_val_score(Classifier(tmp_path / "m"), table.text, table.label, cv=2).min() == 1
    assert is_classifier(fitted)
    assert not fitted.embeddings.weights
    with pytest.raises(NotFittedError):
        clone(fitted).predict(TEXTS)


@pytest.mark.parametrize("check", CHECKS)
def test_scikit_learns_checks_that_need_no_table_of_numbers(check):
    getattr(estimator_checks, check)("Classifier", Classifier("news.w2v"))


@pytest.mark.parametrize("labels", [LABELS[1:], [None, *LABELS[1:]], [np.nan, *LABELS[1:]], None])
def test_a_missing_label_is_refused(labels):
    with pytest.raises(UsageError, match="one label for each"):
        Classifier(topical_model()).fit(TEXTS, labels)


def test_an_option_for_files_is_refused():
    with pytest.raises(UsageError, match="--field"):
        Classifier(topical_model(), TextSettings(field="body")).fit(TEXTS, LABELS)


def test_a_file_and_a_pickle_answer_alike_without_the_word_lists(save, tmp_path):
    lists = {"dictionary": save("d.txt", "fish soup"), "stopwords": save("s.txt", "cat\nsomchai")}
    classifier = Classifier(royal_with_subwords(), TextSettings(**lists)).fit(TEXTS, LABELS)
    classifier.save(tmp_path / "a.clf")
    for path in lists.values():
        path.unlink()
    texts = ["Somchai cat fish soup", "queens of rain"]
    for copy in (pickle.loads(pickle.dumps(classifier)), Classifier.load(tmp_path / "a.clf")):
        assert copy.tokenizer_.cut(texts[0]) == ["fish_soup"]
        assert np.array_equal(copy.predict_proba(texts), classifier.predict_proba(texts))


def test_the_file_holds_no_text_pattern_or_stop_word(save, tmp_path):
    text = TextSettings(drop="pattern", stopwords=save("s.txt", "somchai"))
    texts = [f"{each} somchai secret" for each in TEXTS]
    Classifier(topical_model(), text).fit(texts, LABELS).save(tmp_path / "a.clf")
    with zipfile.ZipFile(tmp_path / "a.clf") as archive:
        content = b"".join(map(archive.read, archive.namelist()))
    assert not any(word in content for word in (b"secr", b"somchai", b"pattern"))


def test_a_damaged_file_is_refused_or_answers_as_before(fitted, tmp_path):
    fitted.save(path := tmp_path / "a.clf")
    whole, expected = path.read_bytes(), fitted.predict_proba(TEXTS[:3])
    for place in [*range(0, 150, 7), *range(len(whole) - 500, len(whole), 3)]:
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 0xFF]) + whole[place + 1 :])
        with suppress(W2VError):
            assert np.array_equal(Classifier.load(path).predict_proba(TEXTS[:3]), expected)
    for content in (b"", b"text,label\n", whole[:-30], whole[30:]):
        path.write_bytes(content)
        with pytest.raises(W2VError, match=r"a\.clf: .*w2v classify"):
            Classifier.load(path)


def test_a_later_format_asks_for_a_newer_version(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.clf", "w") as archive:
        archive.writestr("w2v-classifier-version", "3")
    with pytest.raises(W2VError, match="newer w2v"):
        Classifier.load(tmp_path / "a.clf")


def test_few_rows_are_fitted_to_near_their_optimum():
    training = Classifier().learn(TEXTS, LABELS, topical_model()).training
    weights = training.fit(np.arange(len(TEXTS)), vector_weight=1)
    costs = np.ones(len(TEXTS), np.float32)
    best = fit_svm(training.features, training.classes, len(TOPICS), costs, tolerance=1e-5)
    np.testing.assert_allclose(weights, best, atol=0.02)


def test_a_file_with_a_part_removed_is_refused(fitted, tmp_path):
    fitted.save(tmp_path / "whole.clf")
    with zipfile.ZipFile(tmp_path / "whole.clf") as whole:
        for missing in whole.namelist():
            with zipfile.ZipFile(tmp_path / "a.clf", "w") as archive:
                for name in set(whole.namelist()) - {missing}:
                    archive.writestr(name, whole.read(name))
            with pytest.raises(W2VError, match="damaged"):
                Classifier.load(tmp_path / "a.clf")


@pytest.mark.parametrize("model", [topical_model(), None])
def test_nothing_that_only_one_text_holds_can_be_tested_for(model, tmp_path):
    private = "rice, ask Zorblatt on 0812345678 0812345678"
    Classifier(model).fit([*TEXTS, private, private], [*LABELS, "food", "food"]).save(
        tmp_path / "a.clf"
    )
    if model is None:  # The vectors are learnt from each distinct text once.
        assert {"zorblatt", "0812345678"}.isdisjoint(Classifier.load(tmp_path / "a.clf").embeddings)
    stored = Classifier.load(tmp_path / "a.clf").parts_.ngrams.hashes
    guesses = ["0812", "2345", "81", "8", "zorb", "rbl", "zorblatt", "ask zorblatt", "0812345678"]
    hasher = FeatureHasher(1 << 24, input_type="string", alternate_sign=False)
    assert not np.isin(hasher.transform([guesses]).indices, stored).any()
    assert np.isin(hasher.transform([["rice", "zo"]]).indices, stored).all()


def test_a_large_model_gives_a_small_file_that_keeps_the_texts_rare_words(tmp_path, monkeypatch):
    monkeypatch.setattr(word_vectors, "_MOST_VALUES", 4 * 200)
    base, filler = topical_model(), [f"w{n}x" for n in range(20_000)]
    noise = np.random.default_rng(0).normal(size=(len(filler), 4))
    model = Embeddings([*filler, *base.words], np.vstack([noise, base.vectors]))
    Classifier(model).fit(TEXTS, LABELS).save(tmp_path / "a.clf")
    assert (tmp_path / "a.clf").stat().st_size < 30_000
    assert "rice" in Classifier.load(tmp_path / "a.clf").embeddings


def test_a_rare_label_is_not_crowded_out():
    common = labelled(300, topics=("food",))[0]
    texts = [*common, *(f"{text} rain" for text in common[:6])]
    classifier = Classifier(topical_model()).fit(texts, ["food"] * 300 + ["sky"] * 6)
    assert classifier.predict(["soup soup rice curry rain"]).tolist() == ["sky"]


def test_a_long_label_is_refused_at_once():
    with pytest.raises(W2VError, match="32,000 characters"):
        Classifier(topical_model()).fit(TEXTS, ["x" * 32_000, *LABELS[1:]])
