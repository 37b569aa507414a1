"""Sends each run of a script to its engine, which is loaded when the script is first seen."""

import functools
import re
from collections.abc import Callable, Collection

from w2vcli.text import segmenters
from w2vcli.text.scripts import (
    HAN,
    HANGUL,
    KANA,
    KANA_SIGN,
    LAO_KHMER_BURMESE,
    THAI,
    TOO_LONG_FOR_A_WORD,
    without_ascii_and_thai,
)
from w2vcli.text.settings import Engine, Script, TextSettings
from w2vcli.text.word_lists import WholeWords

_MOST_CHARACTERS = 12_000_000
_ENTRY_OVERHEAD = 40


class Memo(dict[str, str]):
    """`memo[text]` is `function(text)`. A hit costs one dictionary look-up and no Python call."""

    def __init__(self, function: Callable[[str], str]) -> None:
        self._function = function
        self._characters = 0

    def __missing__(self, text: str) -> str:
        if self._characters > _MOST_CHARACTERS:
            self.clear()
            self._characters = 0
        self._characters += len(text) + _ENTRY_OVERHEAD
        result = self[text] = self._function(text)
        return result


# Engines take quadratic time or memory in the length of their input.
WINDOW = 500
# The words at a window's end were cut without what follows them, so they are cut again.
_OVERLAP = 60

_THAI_BUT_YAMOK = "\u0e01-\u0e3a\u0e40-\u0e45\u0e47-\u0e4e"
_RUNS = {
    # Dots belong to abbreviations, and the repetition sign ๆ ends a word, after a space or not.
    Script.THAI: f"[{THAI}](?:(?<=ๆ)|[{_THAI_BUT_YAMOK}.]*(?: *+ๆ)?)",
    Script.CHINESE: f"[{HAN}]+",
    Script.JAPANESE: f"[{HAN}{KANA}][{HAN}{KANA}{KANA_SIGN}]*",
    Script.LAO_KHMER_BURMESE: f"[{LAO_KHMER_BURMESE}]+",
    # Morphemes depend on the words around them. They are not slices of the text, so a
    # run must fit in one window.
    Script.KOREAN: (
        f"[{HANGUL}][{HANGUL} .,]{{0,{WINDOW - 1}}}(?![{HANGUL}])|[{HANGUL}]{{1,{WINDOW}}}"
    ),
}
# A few Latin letters beside Han ones may be part of a word, as in T恤 and 卡拉OK.
_CHINESE_WITH_LATIN = (
    rf"(?:(?<![\w'.])[A-Za-z]{{1,4}})?[{HAN}]+(?:[A-Za-z]{{1,4}}(?:[{HAN}]+|(?![\w']|\.\w)))*"
)
_KANA = re.compile(f"[{KANA}]")
_HANGUL = re.compile(f"[{HANGUL}]")
_HAN = re.compile(f"[{HAN}]+")
_LONGEST_HANJA = 12
_BAR_BETWEEN_WORDS = re.compile(r"\|(?:(?<=\S\|)|(?=\S))")


class Router:
    """Puts spaces between the words of the scripts that have an engine."""

    def __init__(self, settings: TextSettings, words: Collection[str]) -> None:
        self._knows_mixed_words = settings.cleaning >= 2
        self._cutters = {
            script: _RunCutter(script, engine, words, self._knows_mixed_words)
            for script, engine in settings.engine_by_script.items()
        }
        taken = {word for cutter in self._cutters.values() for word in cutter.words}
        self._whole = WholeWords([word for word in words if word not in taken])
        self._whole_in_japanese = WholeWords(self._cutters[Script.CHINESE].words)

    def space(self, text: str, already_cut: Collection[Script]) -> str:
        """In a script that is `already_cut`, only runs that are too long for a word are cut."""
        text = self._whole.mark(text)
        if text.isascii():
            return text
        if Script.THAI in already_cut:
            text = _BAR_BETWEEN_WORDS.sub(" ", text)
        if Script.CHINESE in already_cut or Script.JAPANESE in already_cut:
            already_cut = {*already_cut, Script.CHINESE, Script.JAPANESE}  # they share Han
        rest = without_ascii_and_thai(text)
        spacers: dict[Script, Callable[[str], str]] = {
            script: cutter.space_long_runs if script in already_cut else cutter.space
            for script, cutter in self._cutters.items()
            if cutter.runs.search(text if script is Script.THAI else rest)
        }
        if Script.CHINESE in spacers and self._knows_mixed_words and _HANGUL.search(rest):
            spacers[Script.CHINESE] = functools.partial(_around_hanja, spacers[Script.CHINESE])
        chinese, japanese = spacers.pop(Script.CHINESE, str), spacers.pop(Script.JAPANESE, str)
        for spacer in spacers.values():
            text = spacer(text)
        if not _KANA.search(rest):
            return chinese(text)
        return "\n".join(
            japanese(self._whole_in_japanese.mark(line)) if _KANA.search(line) else chinese(line)
            for line in text.split("\n")
        )


def _around_hanja(space_chinese: Callable[[str], str], text: str) -> str:
    """Cut the Chinese, but not the Han letters of Korean words, as in 韓國의 and 한국(韓國)."""
    parts, done = [], 0
    for found in _HAN.finditer(text):
        start, end = found.span()
        if end - start > _LONGEST_HANJA:
            continue
        before = text[max(start - 2, 0) : start]
        is_gloss = before.endswith("(") and _HANGUL.match(before)
        is_attached = _HANGUL.search(before[-1:] + text[end : end + 1])
        # Korean's character set lacks the simplified letters, which tell of Chinese.
        if is_gloss or (is_attached and b"?" not in found[0].encode("cp949", "replace")):
            parts += [space_chinese(text[done:start]), found[0]]
            done = end
    return "".join([*parts, space_chinese(text[done:])])


class _RunCutter:
    """Finds the runs of one script, and remembers how its engine cut each."""

    def __init__(
        self, script: Script, engine: Engine, words: Collection[str], takes_latin: bool
    ) -> None:
        self._engine = engine
        self.runs = re.compile(f"({_RUNS[script]})")
        self._memo = Memo(self._cut_run)
        self._drops_spaces = script is Script.THAI
        self._too_long = TOO_LONG_FOR_A_WORD.get(script, WINDOW)
        self.words = [
            word
            for word in words
            if engine in segmenters.WITH_DICTIONARY
            and " " not in word
            and self.runs.fullmatch(word)
        ]
        is_mixed = takes_latin and script is Script.CHINESE
        self._split = re.compile(f"({_CHINESE_WITH_LATIN})").split if is_mixed else self.runs.split

    @functools.cached_property
    def _segment(self) -> segmenters.Segment:
        return segmenters.load(self._engine, self.words)

    def space(self, text: str) -> str:
        parts = self._split(text)
        parts[1::2] = map(self._memo.__getitem__, parts[1::2])
        return " ".join(parts)

    def space_long_runs(self, text: str) -> str:
        return self.runs.sub(
            lambda run: run[0] if len(run[0]) < self._too_long else self._memo[run[0]], text
        )

    def _cut_run(self, run: str) -> str:
        if self._drops_spaces:
            run = run.replace(" ", "")
        if len(run) <= WINDOW:
            return " ".join(self._segment(run))
        spaced, start = [], 0
        while len(run) - start > WINDOW:
            window = self._memo[run[start : start + WINDOW]]
            sure = window[:-_OVERLAP].rpartition(" ")[0] or window.partition(" ")[0]
            spaced.append(sure)
            start += len(sure) - sure.count(" ")
        return " ".join([*spaced, self._memo[run[start:]]])
