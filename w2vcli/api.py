"""The stages as plain functions. Each name is imported on first use, so a query loads no numba."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from w2vcli.corpus.pair_writing import write_pairs as write_pairs
    from w2vcli.training.run import train as train

_HOMES = {"write_pairs": "corpus.pair_writing", "train": "training.run", "load": "model.loading"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'w2vcli' has no attribute {name!r}")
    return getattr(importlib.import_module(f"w2vcli.{_HOMES[name]}"), name)
