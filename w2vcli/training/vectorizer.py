"""Raw texts to vectors, as a step of a scikit-learn pipeline."""

import inspect
from typing import Any, Self, Unpack

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from w2vcli.arrays import Floats
from w2vcli.errors import UsageError
from w2vcli.model.embeddings import Embeddings
from w2vcli.model.formats.loading import as_model
from w2vcli.model.matching import tokenizer_for
from w2vcli.model.neighbors import Pooling
from w2vcli.options import PathLike, declared
from w2vcli.progress import ignore
from w2vcli.tokenizing.recipe import Recipe
from w2vcli.tokenizing.settings import TextSettings
from w2vcli.tokenizing.tokenize import Texts, as_texts
from w2vcli.tokenizing.tokenizer import Tokenizer
from w2vcli.training.options import TrainOptions


class Vectorizer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """`fit` learns word vectors from raw texts, and `transform` gives a vector for each text.

    Args:
        embeddings: A model, or its path, to use in place of training one.
        pooling: "weighted", or "mean" for the plain average of the words' vectors.
        text: How texts are cut into words.
        options: Those of `w2vcli.train`, such as `dim=100`. Each can be set by a grid search.

    Attributes:
        model_: The word vectors, after `fit`.
    """

    def __init__(
        self,
        embeddings: Embeddings | PathLike | None = None,
        *,
        pooling: Pooling = "weighted",
        text: TextSettings | None = None,
        **options: Unpack[TrainOptions],
    ) -> None:
        if unknown := options.keys() - declared(TrainOptions):
            raise TypeError(f"Vectorizer has no option {min(unknown)!r}.")
        self.embeddings = embeddings
        self.pooling = pooling
        self.text = text
        for name, value in options.items():
            setattr(self, name, value)

    def fit(self, X: Texts, y: object = None) -> Self:
        """Train on the texts `X`, unless `embeddings` were given. The labels `y` are not used."""
        options: Any = {
            name: value
            for name in declared(TrainOptions)
            if (value := getattr(self, name)) is not None
        }
        if self.embeddings is None:
            from w2vcli.training.train import train  # Given vectors need no numba.

            self.model_ = train(texts=as_texts(X), text=self.text, report=ignore, **options)
        elif unused := [name for name in options if name != "workers"]:
            raise UsageError(f"{unused[0]} is for training, but embeddings were given.")
        else:
            given = self.embeddings
            self.model_ = as_model(given)
        self._tokenizer = self.model_.tokenizer(self.text)  # The word lists' files may go.
        return self

    def transform(self, X: Texts) -> Floats:
        """One row for each text of `X`."""
        return self._embed(X)

    def fit_transform(self, X: Texts, y: object = None) -> Floats:
        """`fit`, then `transform`. A generator of texts is read only once."""
        texts = list(as_texts(X))
        # With pandas output, `transform` would number these rows, and hide the index of `X`.
        return self.fit(texts)._embed(texts)

    def _embed(self, texts: Texts) -> Floats:
        check_is_fitted(self)
        text = self.text or TextSettings()
        return self.model_.embed_with(self._tokenizer, texts, self.pooling, text, self.workers)

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if "model_" in state and not isinstance(stored := state.get("_tokenizer"), Tokenizer):
            # An older pickle has a recipe here, from `upgrading.pickled_tokenizer`, or nothing.
            recipe = Recipe.from_json(stored) if stored else self.model_.tokenizer(self.text).recipe
            self._tokenizer = tokenizer_for(self.model_, recipe)

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        check_is_fitted(self)
        return np.array([f"w2v{column}" for column in range(self.model_.dim)], object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.transformer_tags.preserves_dtype = []
        return tags


def _list_options(estimator: type[Vectorizer]) -> None:
    """scikit-learn finds parameters in the signature, so name each training option there."""
    *own, _ = inspect.signature(estimator.__init__).parameters.values()
    for name in declared(TrainOptions):
        own.append(inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None))
        setattr(estimator, name, None)
    estimator.__init__.__signature__ = inspect.Signature(own)  # type: ignore[attr-defined]


_list_options(Vectorizer)
