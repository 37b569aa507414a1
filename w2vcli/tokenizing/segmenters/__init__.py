"""The engines, one module each. Its `load` gives a function that cuts runs into words."""

import importlib
import importlib.util
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import NamedTuple

from w2vcli.errors import UsageError, W2VError
from w2vcli.tokenizing.scripts import Script

Segment = Callable[[Sequence[str]], list[str]]
"""Gives each run with spaces between its words. Some engines are faster on many runs at once."""

ENDING = "\x02"
"""Begins a run that was attached to a dictionary entry. No normalised text has this character."""


class Engine(StrEnum):
    """A name stands for one way of cutting for good, since models record it."""

    SPACES = "spaces"
    TH_WORDS = "th-words"
    KO_LEMMAS = "ko-lemmas"
    BN_WORDS = "bn-words"
    KO_STEMS = "ko-stems"
    BN_STEMS = "bn-stems"
    NEWMM = "newmm"
    DEEPCUT = "deepcut"
    DEEPCUT_KERAS = "deepcut-keras"
    NLPO3 = "nlpo3"
    JIEBA = "jieba"
    KIWI = "kiwi"
    ICU = "icu"
    ICU_KANJI = "icu-kanji"


class Properties(NamedTuple):
    """What the rest of the tokenizer needs to know about an engine."""

    scripts: tuple[Script, ...]
    has_dictionary: bool = False
    is_slow: bool = False
    """Whether a few batches take it as long as a worker takes to start."""
    is_heavy: bool = False
    """Whether it takes much memory, and so much time that its batches are small."""
    extra: str = ""
    packages: tuple[str, ...] = ()
    """What its `extra` installs."""
    has_table: bool = False
    """Whether it cuts by `pointwise.py`, with a table of its name."""
    respells: bool = False
    """Whether its module's `respeller` then changes the pieces, so that they are no slices."""


ENGINES = {
    Engine.SPACES: Properties((Script.KOREAN, Script.BENGALI)),
    Engine.TH_WORDS: Properties((Script.THAI,), has_dictionary=True, has_table=True),
    Engine.KO_LEMMAS: Properties((Script.KOREAN,), True, has_table=True, respells=True),
    Engine.BN_WORDS: Properties((Script.BENGALI,), True, has_table=True, respells=True),
    Engine.KO_STEMS: Properties((Script.KOREAN,), has_dictionary=True, has_table=True),
    Engine.BN_STEMS: Properties((Script.BENGALI,), has_dictionary=True, has_table=True),
    Engine.NEWMM: Properties((Script.THAI,), has_dictionary=True, is_slow=True),
    Engine.DEEPCUT: Properties((Script.THAI,), is_slow=True),
    Engine.DEEPCUT_KERAS: Properties(
        (Script.THAI,), is_heavy=True, extra="deepcut-keras", packages=("deepcut", "tensorflow")
    ),
    Engine.NLPO3: Properties((Script.THAI,), True, extra="fast", packages=("nlpo3",)),
    Engine.JIEBA: Properties((Script.CHINESE,), has_dictionary=True),
    Engine.KIWI: Properties(
        (Script.KOREAN,), True, is_heavy=True, extra="ko", packages=("kiwipiepy",)
    ),
    Engine.ICU: Properties((Script.JAPANESE, Script.LAO_KHMER_BURMESE)),
    Engine.ICU_KANJI: Properties((Script.CHINESE,)),
}


def by_script(engines: Iterable[Engine]) -> dict[Script, Engine]:
    """The engine of each script. A later one takes the place of an earlier one."""
    return {script: engine for engine in engines for script in ENGINES[engine].scripts}


def one_engine_a_script(engines: Iterable[Engine]) -> tuple[Engine, ...]:
    """Check named engines, and order them so that one for a single script beats one for several."""
    chosen: dict[tuple[Script, ...], Engine] = {}
    for engine in engines:
        scripts = ENGINES[engine].scripts
        if (other := chosen.setdefault(scripts, engine)) != engine:
            raise UsageError(f"--engine {other} and {engine} both cut {scripts[0]}. Keep one.")
    return tuple(sorted(chosen.values(), key=lambda engine: -len(ENGINES[engine].scripts)))


def check_installed(engine: Engine) -> None:
    """Say how to install an engine's extra if it is missing, without importing it."""
    for package in ENGINES[engine].packages:
        if importlib.util.find_spec(package) is None:
            raise W2VError(
                f"--engine {engine} needs the package {package}. "
                f'In the folder of w2v, run: pip install ".[{ENGINES[engine].extra}]"'
            )


def load(engine: Engine, words: Sequence[str]) -> Segment:
    """Load an engine. `words` are added to its dictionary, if it has one."""
    properties = ENGINES[engine]
    name = "pointwise" if properties.has_table else engine.name.lower()
    with _quiet_libraries():
        module = importlib.import_module(f"{__name__}.{name}")
        load = partial(module.load, engine) if properties.has_table else module.load
        segment: Segment = load(words) if properties.has_dictionary else load()
    return segment


def load_respeller(engine: Engine, words: Sequence[str]) -> Segment:
    """What turns the runs that `load` has cut into an engine's words. `words` stay as they are."""
    if not ENGINES[engine].respells:
        return list
    respell: Segment = importlib.import_module(f"{__name__}.{engine.name.lower()}").respeller(words)
    return respell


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
