"""Raw text in, word2vec embeddings out. The public names are those of `w2vcli.api`."""

from typing import TYPE_CHECKING

from w2vcli.upgrading import let_old_pickles_load as _let_old_pickles_load
from w2vcli.version import __version__ as __version__

if TYPE_CHECKING:
    from w2vcli.api import *  # noqa: F403
else:
    from w2vcli.api import __dir__, __getattr__  # noqa: F401

    __all__ = __dir__()

_let_old_pickles_load()
