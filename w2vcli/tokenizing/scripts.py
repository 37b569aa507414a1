"""The scripts that need an engine, and how to tell whether text in them is cut already."""

import functools
import re
from enum import StrEnum
from typing import NamedTuple


class Script(StrEnum):
    """The scripts that an engine can cut."""

    THAI = "Thai"
    CHINESE = "Chinese"
    JAPANESE = "Japanese"
    KOREAN = "Korean"
    BENGALI = "Bengali"
    LAO_KHMER_BURMESE = "Lao, Khmer and Burmese"


THAI = "\u0e01-\u0e3a\u0e40-\u0e4e"
THAI_LEADING_VOWEL = "\u0e40-\u0e44"
HAN = "\u3005\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
KANA = "\u3041-\u3096\u30a1-\u30fa"
KANA_SIGN = "\u3099\u309a\u309d\u309e\u30fc-\u30fe"
BENGALI = "\u0980-\u09e3"
HANGUL = "\uac00-\ud7a3"
LAO_KHMER_BURMESE = (
    "\u0e81-\u0ecf\u0edc-\u0edf\u1780-\u17d3\u17d7\u17dc\u17dd\u1000-\u103f\u1050-\u108f"
)
# The consonants of Thai, Lao, Khmer and Burmese.
UNSPACED_LETTER = "\u0e01-\u0e2e\u0e81-\u0eae\u1780-\u17a2\u1000-\u1021"

SHORT_TEXT = 500
"""Up to this length, plain Python is faster than numpy."""


def has_han(text: str) -> bool:
    return not text.isascii() and _han_letter().search(text) is not None


@functools.cache
def _han_letter() -> re.Pattern[str]:
    return re.compile(f"[{HAN}]")  # That takes milliseconds, which most queries can do without.


def alphabet(text: str) -> str:
    """The distinct characters of a long text, which are much quicker to search than the text."""
    if len(text) <= SHORT_TEXT:
        return text
    from w2vcli.tokenizing.letters import (  # A query does without numpy.
        as_letters,
        as_text,
        distinct,
    )

    return as_text(distinct(as_letters(text)))


def has_between(text: str, first: str, last: str) -> bool:
    """Whether the text has a character from `first` to `last`, which lie beyond ASCII."""
    if text.isascii():
        return False
    if len(text) <= SHORT_TEXT:
        return re.search(f"[{first}-{last}]", text) is not None
    from w2vcli.tokenizing.letters import as_letters

    return bool((as_letters(text) - ord(first)).min() <= ord(last) - ord(first))


def has_thai(text: str) -> bool:
    return has_between(text, "\u0e00", "\u0e7f")


class _Runs(NamedTuple):
    """What the runs of a script's letters are like."""

    letters: str
    longest_mean: float  # in text that is cut into words
    long: int  # a length that few words reach
    too_long: int  # a length that is never taken for a word

    def lengths(self, text: str) -> list[int]:
        return [len(run) for run in re.findall(f"[{self.letters}]+", text)]


_THAI = _Runs(THAI, 6.5, 18, 26)
_CJK = _Runs(HAN + KANA + KANA_SIGN, 2.5, 6, 9)
_RUNS = {Script.THAI: _THAI, Script.CHINESE: _CJK, Script.JAPANESE: _CJK}
_LEAST_WORDS_IN_A_ROW = 8
TOO_LONG_FOR_A_WORD = {script: runs.too_long for script, runs in _RUNS.items()}


def scripts_already_cut(sample: str) -> frozenset[Script]:
    """The scripts whose runs are as short as words, and stand between spaces or bars."""
    scripts = set()
    if _is_cut(sample, _THAI):
        scripts.add(Script.THAI)
    if _is_cut(sample, _CJK):
        scripts.add(_script_of_han(sample))
    return frozenset(scripts)


def unspaced_shares(sample: str) -> dict[Script, float]:
    """The share of a text's characters that are Thai, and that are Chinese or Japanese."""
    scripts = [] if sample.isascii() else [Script.THAI, _script_of_han(sample)]
    return {script: sum(_RUNS[script].lengths(sample)) / len(sample) for script in scripts}


def _script_of_han(sample: str) -> Script:
    kana, han = (len(re.findall(f"[{letters}]", sample)) for letters in (KANA, HAN))
    return Script.JAPANESE if is_japanese(kana, han) else Script.CHINESE


def is_japanese(kana: int, han: int) -> bool:
    """Whether a text with so many of each, as letters or as tokens, is Japanese."""
    return kana > han / 4


def without_cuts(text: str, script: Script) -> str:
    """Remove the blanks and bars between the letters of a script, except in raw lines."""
    letters = _RUNS[script].letters
    cut = re.compile(rf"(?<=[{letters}])[ |\t\u3000]+(?=[{letters}])")
    lines = text.split("\n")
    return "\n".join(
        line if is_plainly_uncut(line, script) else cut.sub("", line) for line in lines
    )


def is_plainly_uncut(line: str, script: Script) -> bool:
    """Whether most of the script's letters stand in runs that are longer than words."""
    runs = _RUNS[script]
    if not re.search(f"[{runs.letters}]{{{runs.long}}}", line):
        return False
    lengths = runs.lengths(line)
    return sum(length for length in lengths if length >= runs.long) > sum(lengths) / 2


def why_not_tokens(sample: str) -> str | None:
    """What `sample` plainly is, if it cannot be the output of `tokenize`."""
    lines = [line.strip() for line in sample.split("\n") if line.strip()]
    if sum("\t" in line for line in lines) > len(lines) / 2:
        return "its lines have tabs"
    for name, runs in {"Thai": _THAI, "Chinese or Japanese": _CJK}.items():
        lengths = runs.lengths(sample)
        if (
            sum(length for length in lengths if length >= runs.long)
            > max(sum(lengths), len(sample) / 2) / 2
        ):
            return f"it has uncut {name}"
    # A dot belongs to a Thai abbreviation, and to a Latin one such as e.g.
    stuck = re.findall(rf"[^\W\d_]([,;!?।，。、]|(?<![{THAI}])(?<!\.\w)\.(?!\S))", sample)
    if len(stuck) > len(sample.split()) / 25:
        return "punctuation is stuck to its words"
    return None


def _is_cut(sample: str, runs: _Runs) -> bool:
    lengths = runs.lengths(sample)
    if not lengths or sum(lengths) > runs.longest_mean * len(lengths):
        return False
    # Short posts and quoted words are short runs too, but only cut text has many in a row.
    in_a_row = len(re.findall(rf"[{runs.letters}][ |\t\u3000]+(?=[{runs.letters}])", sample))
    # Writers do put a few spaces between phrases, but bars come only from a segmenter.
    bars = len(re.findall(rf"[{runs.letters}]\|(?=[{runs.letters}])", sample))
    return in_a_row >= len(lengths) / 2 and (in_a_row >= _LEAST_WORDS_IN_A_ROW or bars >= 2)
