"""Chinese in its two scripts: converting between them, and which spellings are one word."""

import contextlib
import functools
import itertools
import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Literal

from w2vcli.tokenizing.scripts import has_han

Direction = Literal["t2s", "s2t", "tw2s", "s2tw", "t2tw"]
"""OpenCC's names: `s` is simplified, `t` traditional, and `tw` traditional as Taiwan writes it."""


@functools.cache
def chinese_converter(direction: Direction) -> Callable[[str], str]:
    import opencc

    # Given only its name, OpenCC would look for its settings in the current folder first.
    settings = Path(opencc.__file__).parent / f"clib/share/opencc/{direction}.json"
    convert: Callable[[str], str] = opencc.OpenCC(str(settings)).convert
    return convert


@contextlib.contextmanager
def converting_briefly() -> Iterator[None]:
    """Free the converters' tables afterwards, for a caller whose peak of memory is yet to come."""
    try:
        yield
    finally:
        chinese_converter.cache_clear()


def converted(words: Sequence[str], direction: Direction) -> list[str]:
    return _as_words(chinese_converter(direction)(_as_lines(words)))


def simplified(words: Sequence[str]) -> list[str]:
    return _as_words(_simplified_text(_as_lines(words)))


def _simplified_text(text: str) -> str:
    """This reads Taiwan's forms too. But Taiwan's 么 is 幺, and elsewhere it is 麼 simplified."""
    return chinese_converter("tw2s")(text.replace("么", "麼"))


def _as_lines(words: Sequence[str]) -> str:
    """OpenCC reads no phrase across a line break, and is faster on one long text."""
    return "".join([word.replace("\n", " ") + "\n" for word in words])


def _as_words(lines: str) -> list[str]:
    return lines.split("\n")[:-1]


def usual_spellings(words: Sequence[str]) -> list[tuple[str, ...]]:
    """For each word: simplified, and from there back to traditional and to Taiwan's forms.

    A word that does not come back has only itself. So 髮 (hair) is no spelling of 发, which is
    mostly 發 (to issue), while 頭髮 is one of 头发.
    """
    simple = _simplified_text(_as_lines(words))
    traditional = chinese_converter("s2t")(simple)
    # "s2tw" is these same two steps, and would load the large table of the first one again.
    of_taiwan = chinese_converter("t2tw")(traditional)
    spellings = zip(*map(_as_words, (simple, traditional, of_taiwan)), strict=True)
    return [
        usual if _has_letters_of(word, usual) else (word,)
        for word, usual in zip(words, spellings, strict=True)
    ]


def _has_letters_of(word: str, spellings: tuple[str, ...]) -> bool:
    """Writers mix the spellings letter by letter, as in 台灣 for 台湾 and 臺灣."""
    return word in spellings or (
        all(len(spelling) == len(word) for spelling in spellings)
        and all(letter in usual for letter, *usual in zip(word, *spellings, strict=True))
    )


def direction_into(vocabulary: Sequence[str]) -> Direction | None:
    """What converts a word into the script of a vocabulary, unless that has both or neither."""
    words = list(itertools.islice(filter(has_han, vocabulary), 1000))
    few = len(words) / 50
    if sum(map(operator.ne, words, converted(words, "t2s"))) < few:
        return "t2s"
    return "s2tw" if sum(not is_traditional_too(word) for word in words) < few else None


def is_traditional_too(word: str) -> bool:
    """Traditional text has 台 and 后 as well. Only letters outside Big5 are never in it."""
    return b"?" not in word.encode("big5", "replace")


class Variants:
    """Finds a Chinese word of a vocabulary by another of its usual spellings."""

    def __init__(self, words: Iterable[str]) -> None:
        chinese = list(filter(has_han, words))[::-1]  # Of several, the most frequent one wins.
        keys = (spellings[0] for spellings in usual_spellings(chinese))
        self._by_first_spelling = dict(zip(keys, chinese, strict=True))

    def find(self, word: str) -> str | None:
        if not has_han(word):
            return None
        return self._by_first_spelling.get(usual_spellings([word])[0][0])
