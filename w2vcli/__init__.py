"""Raw text in, word2vec embeddings out. The public names are those of `w2vcli.api`."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from w2vcli.api import *  # noqa: F403

__version__ = "0.1.0"


def __getattr__(name: str) -> Any:
    return getattr(importlib.import_module("w2vcli.api"), name)


def __dir__() -> list[str]:
    return [*importlib.import_module("w2vcli.api").MODULES, "__version__"]
