import pickle
import random

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

import w2vcli
from tests.estimators import CHECKS
from tests.model.samples import royal, royal_with_subwords
from w2vcli import Vectorizer

TOPICS = ["rice fish soup curry salt", "rain wind cloud storm snow"]
LABELS = [0, 1] * 30
_random = random.Random(0)
TEXTS = pd.Series([" ".join(_random.choices(TOPICS[label].split(), k=6)) for label in LABELS])


def test_a_grid_search_sets_any_training_option():
    pipeline = make_pipeline(Vectorizer(dim=4, epochs=30), LogisticRegression())
    grid = {"vectorizer__window": [2], "vectorizer__pooling": ["weighted", "mean"]}
    best = GridSearchCV(pipeline, grid, cv=2, error_score="raise").fit(TEXTS, LABELS)
    assert best.predict(["Fish soup!", "Wind and rain"]).tolist() == [0, 1]
    settings = best.best_estimator_[0].model_.info["settings"]
    assert (settings["dim"], settings["window"]) == (4, 2)


def test_a_clone_has_the_options_and_a_pickle_the_model():
    text = w2vcli.TextSettings(keep_case=True, split_sentences=True)
    fitted = Vectorizer(text=text, dim=4, epochs=2)
    rows = fitted.fit_transform(iter([*TEXTS, None]))
    assert (rows.shape, rows[-1].any()) == ((61, 4), False)
    assert np.array_equal(pickle.loads(pickle.dumps(fitted)).transform(TEXTS), rows[:-1])
    assert clone(fitted).get_params() == fitted.get_params()
    assert "dim=4" in repr(fitted)
    with pytest.raises(NotFittedError):
        clone(fitted).transform(TEXTS)


def test_given_vectors_are_used_as_they_are(tmp_path):
    royal_with_subwords().save(tmp_path / "m")
    table = pd.DataFrame({"text": ["the queens", None]})
    for given in (tmp_path / "m", w2vcli.load(tmp_path / "m")):
        columns = make_column_transformer((Vectorizer(given), "text"))
        rows = columns.set_output(transform="pandas").fit_transform(table)
        assert np.array_equal(rows, royal_with_subwords().embed(table.text))


def test_an_option_that_cannot_apply_is_refused():
    with pytest.raises(w2vcli.UsageError, match="dim is for training"):
        Vectorizer(royal(), dim=4).fit(TEXTS)
    with pytest.raises(TypeError, match="dimension"):
        Vectorizer(dimension=4)


@pytest.mark.parametrize("index", [[3, 0, 5, 1, 2, 4], [7, 20, 9, 11, 40, 8]])
def test_pandas_output_keeps_each_vector_on_its_row(index):
    table = pd.DataFrame({"text": TEXTS[:6].tolist(), "n": range(6)}, index=index)
    columns = make_column_transformer((Vectorizer(dim=4, epochs=2), "text"), ("passthrough", ["n"]))
    rows = columns.set_output(transform="pandas").fit_transform(table)
    model = columns.named_transformers_["vectorizer"].model_
    assert rows.index.tolist() == index
    assert np.array_equal(rows.iloc[:, :4], model.embed(TEXTS[rows["passthrough__n"]]))
    assert columns.transform(table).equals(rows)


@pytest.mark.parametrize("check", CHECKS)
def test_scikit_learns_checks_that_need_no_table_of_numbers(check):
    for vectorizer in (Vectorizer(), Vectorizer(dim=4, pooling="mean")):
        getattr(estimator_checks, check)("Vectorizer", vectorizer)
