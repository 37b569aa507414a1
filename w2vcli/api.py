"""The stages as plain functions: the same ones that the commands call.

Each name is imported on first use, so that `import w2vcli` is quick and a query loads no numba.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from w2vcli.corpus.pair_writing import write_pairs as write_pairs
    from w2vcli.corpus.phrases import write_phrases as write_phrases
    from w2vcli.corpus.window_options import WindowOptions as WindowOptions
    from w2vcli.errors import UsageError as UsageError
    from w2vcli.errors import W2VError as W2VError
    from w2vcli.evaluation.comparison import compare as compare
    from w2vcli.evaluation.labels import evaluate_labels as evaluate_labels
    from w2vcli.evaluation.scores import evaluate as evaluate
    from w2vcli.evaluation.scores import evaluate_beside as evaluate_beside
    from w2vcli.export.explorer import write_explorer as write_explorer
    from w2vcli.export.figure import write_figure as write_figure
    from w2vcli.export.projector import write_projector as write_projector
    from w2vcli.export.vector_files import write_vector_file as write_vector_file
    from w2vcli.model.embeddings import Embeddings as Embeddings
    from w2vcli.model.loading import load as load
    from w2vcli.model.lookup import UnknownWordError as UnknownWordError
    from w2vcli.text.settings import TextSettings as TextSettings
    from w2vcli.text.strings import tokenize as tokenize
    from w2vcli.text.tokenize import write_tokens as write_tokens
    from w2vcli.texts.classifier import Classifier as Classifier
    from w2vcli.texts.embed import write_text_vectors as write_text_vectors
    from w2vcli.texts.search import Index as Index
    from w2vcli.texts.search import search as search
    from w2vcli.training.train import train as train
    from w2vcli.training.vectorizer import Vectorizer as Vectorizer

_MODULES = {
    "train": "training.train",
    "load": "model.loading",
    "evaluate": "evaluation.scores",
    "evaluate_beside": "evaluation.scores",
    "evaluate_labels": "evaluation.labels",
    "compare": "evaluation.comparison",
    "write_tokens": "text.tokenize",
    "write_phrases": "corpus.phrases",
    "write_pairs": "corpus.pair_writing",
    "write_projector": "export.projector",
    "write_explorer": "export.explorer",
    "write_figure": "export.figure",
    "write_vector_file": "export.vector_files",
    "write_text_vectors": "texts.embed",
    "search": "texts.search",
    "Index": "texts.search",
    "tokenize": "text.strings",
    "Classifier": "texts.classifier",
    "Vectorizer": "training.vectorizer",
    "Embeddings": "model.embeddings",
    "TextSettings": "text.settings",
    "WindowOptions": "corpus.window_options",
    "W2VError": "errors",
    "UsageError": "errors",
    "UnknownWordError": "model.lookup",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'w2vcli' has no attribute {name!r}")
    return getattr(importlib.import_module(f"w2vcli.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(_MODULES)
