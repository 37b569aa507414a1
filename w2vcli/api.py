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
    from w2vcli.export.explorer import write_explorer as write_explorer
    from w2vcli.export.projector import write_projector as write_projector
    from w2vcli.export.vector_files import write_vector_file as write_vector_file
    from w2vcli.model.embeddings import Embeddings as Embeddings
    from w2vcli.model.evaluation import evaluate as evaluate
    from w2vcli.model.loading import load as load
    from w2vcli.model.unknown import UnknownWordError as UnknownWordError
    from w2vcli.text.settings import TextSettings as TextSettings
    from w2vcli.text.writing import write_tokens as write_tokens
    from w2vcli.training.run import train as train

MODULES = {
    "train": "training.run",
    "load": "model.loading",
    "evaluate": "model.evaluation",
    "write_tokens": "text.writing",
    "write_phrases": "corpus.phrases",
    "write_pairs": "corpus.pair_writing",
    "write_projector": "export.projector",
    "write_explorer": "export.explorer",
    "write_vector_file": "export.vector_files",
    "Embeddings": "model.embeddings",
    "TextSettings": "text.settings",
    "WindowOptions": "corpus.window_options",
    "W2VError": "errors",
    "UsageError": "errors",
    "UnknownWordError": "model.unknown",
}


def __getattr__(name: str) -> Any:
    if name not in MODULES:
        raise AttributeError(f"module 'w2vcli' has no attribute {name!r}")
    return getattr(importlib.import_module(f"w2vcli.{MODULES[name]}"), name)
