"""One module an engine. Each has `load`, which gives a function that cuts runs into words."""

import importlib
import importlib.util
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from w2vcli.errors import W2VError
from w2vcli.text.settings import Engine

Segment = Callable[[Sequence[str]], list[str]]
"""Gives each run with spaces between its words. Some engines are faster on many runs at once."""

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
                f'In the folder of w2v, run: pip install ".[{extra}]"'
            )


def load(engine: Engine, words: Sequence[str]) -> Segment:
    """Load an engine. `words` are added to its dictionary, if it has one."""
    with _quiet_libraries():
        module = importlib.import_module(f"{__name__}.{engine.name.lower()}")
        segment: Segment = module.load(words) if engine in WITH_DICTIONARY else module.load()
    return segment


def one_by_one(words_of: Callable[[str], Iterable[str]]) -> Segment:
    return lambda runs: list(map(" ".join, map(words_of, runs)))


def pythainlp_file(name: str) -> Path:
    """A data file of pythainlp, found without importing the package, which is slow."""
    package = importlib.util.find_spec("pythainlp")
    assert package
    assert package.origin
    return Path(package.origin).parent / "corpus" / name


def thai_dictionary() -> list[str]:
    return pythainlp_file("words_th.txt").read_text("utf-8-sig").splitlines()


@contextmanager
def _quiet_libraries() -> Iterator[None]:
    """Keep the libraries out of the home folder and off the network, for as long as they load."""
    wanted = {
        "TF_CPP_MIN_LOG_LEVEL": "3",
        "KERAS_HOME": os.devnull,  # Keras does without its settings if it cannot save them
    }
    if "PYTHAINLP_READ_MODE" not in os.environ:  # the older name; pythainlp refuses both at once
        wanted["PYTHAINLP_READ_ONLY"] = "1"
    added = {name: value for name, value in wanted.items() if name not in os.environ}
    os.environ.update(added)
    try:
        yield
    finally:
        for name in added:
            os.environ.pop(name, None)
