"""How input is read and cut into words. `--help` imports this, so it stays light."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated

from w2vcli.inputs.options import Reading
from w2vcli.options import Option, declared, flag
from w2vcli.tokenizing.segmenters import Engine, one_engine_a_script

_option = partial(Option, panel="Input")


@dataclass(frozen=True)
class TextSettings(Reading):
    """The input options, by the names of their flags. Enums and paths may be plain strings.

    An option that repeats takes one value, or a list of them.
    """

    engines: Annotated[
        tuple[Engine, ...],
        _option(
            "The word segmenter, one for each script. Thai: th-words, newmm, nlpo3, deepcut, "
            "deepcut-keras. Chinese: jieba, icu-kanji. Korean: ko-lemmas, ko-stems, "
            "kiwi, spaces. Bengali: bn-words, bn-stems, "
            "spaces. Japanese, Lao, Khmer, Burmese: icu.",
            flag="--engine",
            rule="the first of each",
        ),
    ] = ()
    dictionary: Annotated[tuple[Path, ...], _option("More words to keep whole, one a line.")] = ()
    stopwords: Annotated[tuple[Path, ...], _option("Words to leave out, one a line.")] = ()
    keep_case: Annotated[bool, _option("Do not lower the case.", flag="--keep-case")] = False
    keep_punctuation: Annotated[
        bool,
        _option(
            "Keep punctuation, symbols and emoji as tokens.",
            flag="--keep-punctuation",
        ),
    ] = False
    keep_emoji: Annotated[bool, _option("Keep each emoji as a token.", flag="--keep-emoji")] = False
    keep_links: Annotated[
        bool,
        _option("Keep each link and mail address as a token.", flag="--keep-links"),
    ] = False
    split_sentences: Annotated[
        bool,
        _option("End a sentence at . ! ? 。 and । too.", flag="--split-sentences"),
    ] = False

    def __post_init__(self) -> None:
        super().__post_init__()
        vars(self).update(engines=one_engine_a_script(self.engines))

    @property
    def files(self) -> tuple[Path, ...]:
        """The word lists, which are inputs too."""
        return self.dictionary + self.stopwords

    def for_strings(self) -> "TextSettings":
        """The options that still apply once the files have been read."""
        return TextSettings(**{name: getattr(self, name) for name in (*CUTTING_OPTIONS, "drop")})

    def given(self, names: Iterable[str]) -> list[str]:
        """The flags of those among these options that are in use."""
        options = declared(TextSettings)
        return [options[name].flag or flag(name) for name in names if getattr(self, name)]


CUTTING_OPTIONS = tuple(name for name in declared(TextSettings) if name not in declared(Reading))
