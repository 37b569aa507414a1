"""The stages as plain functions: the same ones that the commands call.

Each name is imported on first use, so that `import w2vcli` is quick and a query loads no numba.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from w2vcli.classifying.classifier import Classifier as Classifier
    from w2vcli.classifying.classify import classify as classify
    from w2vcli.classifying.predicting import write_predictions as write_predictions
    from w2vcli.comparing.compare import compare as compare
    from w2vcli.corpus.pair_writing import write_pairs as write_pairs
    from w2vcli.corpus.phrases import write_phrases as write_phrases
    from w2vcli.corpus.window_options import WindowOptions as WindowOptions
    from w2vcli.errors import UsageError as UsageError
    from w2vcli.errors import W2VError as W2VError
    from w2vcli.evaluation.labels import evaluate_labels as evaluate_labels
    from w2vcli.evaluation.scores import evaluate as evaluate
    from w2vcli.evaluation.scores import evaluate_beside as evaluate_beside
    from w2vcli.lexicons.associate import associate as associate
    from w2vcli.lexicons.lexicon import lexicon as lexicon
    from w2vcli.model.embeddings import Embeddings as Embeddings
    from w2vcli.model.formats.loading import load as load
    from w2vcli.model.formats.projector import write_projector as write_projector
    from w2vcli.model.formats.vector_writing import write_vector_file as write_vector_file
    from w2vcli.model.lookup import UnknownWordError as UnknownWordError
    from w2vcli.model.stand_ins import StandInWarning as StandInWarning
    from w2vcli.model.text_vectors import write_text_vectors as write_text_vectors
    from w2vcli.plotting.explorer import write_explorer as write_explorer
    from w2vcli.plotting.figure import write_figure as write_figure
    from w2vcli.searching.index import Index as Index
    from w2vcli.searching.index import search as search
    from w2vcli.tokenizing.settings import TextSettings as TextSettings
    from w2vcli.tokenizing.token_writing import write_tokens as write_tokens
    from w2vcli.tokenizing.tokenize import tokenize as tokenize
    from w2vcli.training.train import train as train
    from w2vcli.training.vectorizer import Vectorizer as Vectorizer

_MODULES = {
    "train": "training.train",
    "load": "model.formats.loading",
    "evaluate": "evaluation.scores",
    "evaluate_beside": "evaluation.scores",
    "evaluate_labels": "evaluation.labels",
    "compare": "comparing.compare",
    "lexicon": "lexicons.lexicon",
    "associate": "lexicons.associate",
    "write_tokens": "tokenizing.token_writing",
    "write_phrases": "corpus.phrases",
    "write_pairs": "corpus.pair_writing",
    "write_projector": "model.formats.projector",
    "write_explorer": "plotting.explorer",
    "write_figure": "plotting.figure",
    "write_vector_file": "model.formats.vector_writing",
    "write_text_vectors": "model.text_vectors",
    "search": "searching.index",
    "Index": "searching.index",
    "tokenize": "tokenizing.tokenize",
    "classify": "classifying.classify",
    "write_predictions": "classifying.predicting",
    "Classifier": "classifying.classifier",
    "Vectorizer": "training.vectorizer",
    "Embeddings": "model.embeddings",
    "TextSettings": "tokenizing.settings",
    "WindowOptions": "corpus.window_options",
    "W2VError": "errors",
    "UsageError": "errors",
    "UnknownWordError": "model.lookup",
    "StandInWarning": "model.stand_ins",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'w2vcli' has no attribute {name!r}")
    return getattr(importlib.import_module(f"w2vcli.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(_MODULES)
