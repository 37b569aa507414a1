"""How input is read and cut into words. `--help` imports this, so it stays light."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated, TypeVar

from w2vcli.errors import UsageError
from w2vcli.inputs.options import Reading
from w2vcli.options import Option

CLEANING = 2
"""The version of the rules for cleaning and cutting. A model's queries follow its own version.

Version 2 added the rules for web text, for Chinese words with Latin letters, for Hanja, and for
Bengali abbreviations.
"""


class Script(StrEnum):
    """The scripts that an engine can cut."""

    THAI = "Thai"
    CHINESE = "Chinese"
    JAPANESE = "Japanese"
    KOREAN = "Korean"
    LAO_KHMER_BURMESE = "Lao, Khmer and Burmese"


class Engine(StrEnum):
    NEWMM = "newmm"
    DEEPCUT = "deepcut"
    DEEPCUT_KERAS = "deepcut-keras"
    NLPO3 = "nlpo3"
    JIEBA = "jieba"
    KIWI = "kiwi"
    ICU = "icu"

    @property
    def scripts(self) -> tuple[Script, ...]:
        match self:
            case Engine.JIEBA:
                return (Script.CHINESE,)
            case Engine.KIWI:
                return (Script.KOREAN,)
            case Engine.ICU:
                return (Script.JAPANESE, Script.LAO_KHMER_BURMESE)
            case _:
                return (Script.THAI,)


class PhraseScore(StrEnum):
    NPMI = "npmi"
    WORD2VEC = "word2vec"


_option = partial(Option, panel="Input")
_Choice = TypeVar("_Choice", bound=StrEnum)


@dataclass(frozen=True)
class TextSettings(Reading):
    """The input options, by the names of their flags. Enums and paths may be plain strings.

    An option that repeats takes one value, or a list of them.
    """

    engines: Annotated[
        tuple[Engine, ...],
        _option(
            "The word segmenter, one for each script. Thai: newmm, nlpo3, deepcut, "
            "deepcut-keras. Chinese: jieba. Korean: kiwi. Japanese, Lao, Khmer, Burmese: icu.",
            flag="--engine",
            inherited=True,
            rule="newmm, jieba, icu",
        ),
    ] = ()
    dictionary: Annotated[tuple[Path, ...], _option("More words to keep whole, one a line.")] = ()
    stopwords: Annotated[tuple[Path, ...], _option("Words to leave out, one a line.")] = ()
    keep_case: Annotated[
        bool, _option("Do not lower the case.", flag="--keep-case", inherited=True)
    ] = False
    keep_punctuation: Annotated[
        bool,
        _option(
            "Keep punctuation, symbols and emoji as tokens.",
            flag="--keep-punctuation",
            inherited=True,
        ),
    ] = False
    keep_emoji: Annotated[
        bool, _option("Keep each emoji as a token.", flag="--keep-emoji", inherited=True)
    ] = False
    keep_links: Annotated[
        bool,
        _option("Keep each link and mail address as a token.", flag="--keep-links", inherited=True),
    ] = False
    split_sentences: Annotated[
        bool,
        _option("End a sentence at . ! ? 。 and । too.", flag="--split-sentences", inherited=True),
    ] = False
    thai_default: Engine = Engine.NEWMM
    """The engine for Thai if none is named. Unlike a named one, it leaves cut text as it is."""
    dictionary_words: tuple[str, ...] = ()
    """Dictionary entries that come from a model, and not from a file."""
    cleaning: int = CLEANING
    mark_gaps: bool = False
    """Whether `cleaning.GAP` stands in for removed words, so that no phrase spans them."""

    def __post_init__(self) -> None:
        super().__post_init__()
        vars(self).update(engines=_one_engine_a_script(self.engines))

    @property
    def files(self) -> tuple[Path, ...]:
        """The word lists, which are inputs too."""
        return self.dictionary + self.stopwords

    @property
    def engine_by_script(self) -> dict[Script, Engine]:
        """The engines in force. A script that has none is cut at spaces."""
        engines = (self.thai_default, Engine.JIEBA, Engine.ICU, *self.engines)
        return {script: engine for engine in engines for script in engine.scripts}


def choice(kind: type[_Choice], value: str, option: str) -> _Choice:
    """The member of `kind` that a Python caller has named."""
    try:
        return kind(value)
    except ValueError:
        raise UsageError(f"{option} is one of {', '.join(kind)}, not {value!r}.") from None


def _one_engine_a_script(engines: Sequence[Engine]) -> tuple[Engine, ...]:
    chosen: dict[Script, Engine] = {}
    for engine in engines:
        script = engine.scripts[0]
        if chosen.setdefault(script, engine) != engine:
            raise UsageError(f"--engine {chosen[script]} and {engine} both cut {script}. Keep one.")
    return tuple(chosen.values())
