"""The stages as plain functions: the same ones that the commands call.

Each name is imported on first use, so that `import w2vcli` is quick and a query loads no numba.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from w2vcli.corpus.pair_writing import write_pairs
    from w2vcli.corpus.phrases import write_phrases
    from w2vcli.corpus.window_options import WindowOptions
    from w2vcli.errors import UsageError, W2VError
    from w2vcli.evaluation.comparison import compare
    from w2vcli.evaluation.labels import evaluate_labels
    from w2vcli.evaluation.scores import evaluate, evaluate_beside
    from w2vcli.export.explorer import write_explorer
    from w2vcli.export.figure import write_figure
    from w2vcli.export.projector import write_projector
    from w2vcli.export.vector_files import write_vector_file
    from w2vcli.model.embeddings import Embeddings
    from w2vcli.model.loading import load
    from w2vcli.model.lookup import UnknownWordError
    from w2vcli.text.settings import TextSettings
    from w2vcli.text.strings import tokenize
    from w2vcli.text.tokenize import write_tokens
    from w2vcli.texts.classifier import Classifier
    from w2vcli.texts.embed import write_text_vectors
    from w2vcli.texts.search import Index, search
    from w2vcli.training.train import train
    from w2vcli.training.vectorizer import Vectorizer

__all__ = [
    "Classifier",
    "Embeddings",
    "Index",
    "TextSettings",
    "UnknownWordError",
    "UsageError",
    "Vectorizer",
    "W2VError",
    "WindowOptions",
    "compare",
    "evaluate",
    "evaluate_beside",
    "evaluate_labels",
    "load",
    "search",
    "tokenize",
    "train",
    "write_explorer",
    "write_figure",
    "write_pairs",
    "write_phrases",
    "write_projector",
    "write_text_vectors",
    "write_tokens",
    "write_vector_file",
]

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
    return __all__
