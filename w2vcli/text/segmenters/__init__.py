"""One module an engine. Each has `load`, which gives a function from a run to its words."""

import importlib
import importlib.util
import os
from collections.abc import Callable, Sequence

from w2vcli.errors import W2VError
from w2vcli.text.settings import Engine

Segment = Callable[[str], Sequence[str]]

WITH_DICTIONARY = frozenset({Engine.NEWMM, Engine.NLPO3, Engine.JIEBA, Engine.KIWI})
_EXTRAS = {
    Engine.DEEPCUT_KERAS: ("deepcut-keras", ["deepcut", "tensorflow"]),
    Engine.NLPO3: ("fast", ["nlpo3"]),
    Engine.KIWI: ("ko", ["kiwipiepy"]),
}


def check_installed(engine: Engine) -> None:
    """Say how to install an engine's extra if it is missing, without importing it."""
    extra, packages = _EXTRAS.get(engine, ("", []))
    for package in packages:
        if importlib.util.find_spec(package) is None:
            raise W2VError(
                f"--engine {engine} needs the package {package}. "
                f"Install it with: pip install 'w2vcli[{extra}]'"
            )


def load(engine: Engine, words: Sequence[str]) -> Segment:
    """Load an engine. `words` are added to its dictionary, if it has one."""
    # Otherwise pythainlp and onnxruntime write into the home folder, and the latter reports home.
    if "PYTHAINLP_READ_MODE" not in os.environ:
        os.environ.setdefault("PYTHAINLP_READ_ONLY", "1")
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    module = importlib.import_module(f"{__name__}.{engine.name.lower()}")
    segment: Segment = module.load(words) if engine in WITH_DICTIONARY else module.load()
    return segment
