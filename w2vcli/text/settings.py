"""How input is read and cut into words. `--help` imports this, so it stays light."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated, TypeVar

from w2vcli.errors import UsageError
from w2vcli.options import Option, checked, declared

CLEANING = 2
"""The version of the rules for cleaning and cutting. A model's queries follow its own version.

Version 2 added the rules for web text, for Chinese words with Latin letters, for Hanja, and for
Bengali abbreviations.
"""


class InputFormat(StrEnum):
    TEXT = "text"
    TOKENS = "tokens"
    PAIRS = "pairs"
    JSONL = "jsonl"
    JSON = "json"
    CSV = "csv"
    TSV = "tsv"
    XML = "xml"
    PARQUET = "parquet"
    HTML = "html"
    WIKI = "wiki"
    CONLLU = "conllu"
    SUBTITLES = "subtitles"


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


class EncodingErrors(StrEnum):
    STRICT = "strict"
    REPLACE = "replace"


class PhraseScore(StrEnum):
    NPMI = "npmi"
    WORD2VEC = "word2vec"


_option = partial(Option, panel="Input")
_Choice = TypeVar("_Choice", bound=StrEnum)


@dataclass(frozen=True)
class TextSettings:
    """The input options, by the names of their flags. Enums and paths may be plain strings.

    An option that repeats takes one value, or a list of them.
    """

    input_format: Annotated[
        InputFormat | None,
        _option(f"One of {', '.join(InputFormat)}.", metavar="FORMAT", rule="by the suffix"),
    ] = None
    encoding: Annotated[
        str | None, _option("Such as cp874, big5, cp949 or utf-16.", rule="utf-8")
    ] = None
    encoding_errors: Annotated[
        EncodingErrors | None,
        _option("At a damaged byte: strict stops, and replace reads on.", rule="strict"),
    ] = None
    field: Annotated[
        tuple[str, ...],
        _option("The column, JSON key or XML element that holds the text.", rule="text"),
    ] = ()
    no_header: Annotated[
        bool,
        _option("The table has no header. --field is a column's number.", flag="--no-header"),
    ] = False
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
    drop: Annotated[
        tuple[str, ...],
        _option("Remove what this matches from each line or record first.", metavar="REGEX"),
    ] = ()
    dedupe: Annotated[
        bool, _option("Leave out each line that has occurred before.", flag="--dedupe")
    ] = False
    thai_default: Engine = Engine.NEWMM
    """The engine for Thai if none is named. Unlike a named one, it leaves cut text as it is."""
    dictionary_words: tuple[str, ...] = ()
    """Dictionary entries that come from a model, and not from a file."""
    cleaning: int = CLEANING
    mark_gaps: bool = False
    """Whether `cleaning.GAP` stands in for removed words, so that no phrase spans them."""

    def __post_init__(self) -> None:
        given = {name: getattr(self, name) for name in declared(TextSettings)}
        unset = {name: getattr(TextSettings, name) for name in given}
        vars(self).update(unset | checked(TextSettings, given))
        vars(self).update(engines=_one_engine_a_script(self.engines))
        if self.encoding is not None:
            _check_encoding(self.encoding)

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


def _check_encoding(name: str) -> None:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise UsageError(
            f"--encoding {name} is unknown. Common ones are cp874 (Windows Thai), tis-620, "
            "big5, gb18030, cp949, cp1252 and utf-16."
        ) from None
