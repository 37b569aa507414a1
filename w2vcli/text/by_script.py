"""Sends each run of a script to its engine, which is loaded when the script is first seen."""

import functools
import itertools
import re
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from w2vcli.text import segmenters
from w2vcli.text.recipe import Recipe
from w2vcli.text.scripts import (
    BENGALI,
    HAN,
    HANGUL,
    KANA,
    KANA_SIGN,
    LAO_KHMER_BURMESE,
    THAI,
    TOO_LONG_FOR_A_WORD,
    Script,
    has_thai,
    without_ascii_and_thai,
)
from w2vcli.text.segmenters import ENDING, ENGINES, Engine
from w2vcli.text.word_lists import WholeWords

_MOST_CHARACTERS = 12_000_000
_ENTRY_OVERHEAD = 40
_LONGEST_REMEMBERED = 1000


class Memo(dict[str, str]):
    """`memo[text]` is `function(text)`. A hit costs one dictionary look-up and no Python call."""

    def __init__(self, function: Callable[[str], str]) -> None:
        self._function = function
        self._characters = 0

    def __missing__(self, text: str) -> str:
        if len(text) > _LONGEST_REMEMBERED:
            return self._function(text)
        if self._characters > _MOST_CHARACTERS:
            self.clear()
            self._characters = 0
        self._characters += len(text) + _ENTRY_OVERHEAD
        result = self[text] = self._function(text)
        return result


class BatchMemo:
    """A `Memo` for a function from a list of texts to the list of their results."""

    def __init__(self, function: Callable[[list[str]], list[str]]) -> None:
        self._function = function
        self._results: dict[str, str] = {}
        self._characters = 0

    def __call__(self, texts: Sequence[str]) -> list[str]:
        if self._characters > _MOST_CHARACTERS:
            self._results, self._characters = {}, 0
        results = self._results
        if new := list(dict.fromkeys(itertools.filterfalse(results.__contains__, texts))):
            self._characters += sum(map(len, new)) + _ENTRY_OVERHEAD * len(new)
            results.update(zip(new, self._function(new), strict=True))
        return list(map(results.__getitem__, texts))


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
    Script.KOREAN: f"[{HANGUL}]+",
    # The parts of an abbreviation, such as কি.মি, are left together.
    Script.BENGALI: (
        rf"[{BENGALI}](?<![{BENGALI}]\..)(?<![{BENGALI}\u200c\u200d].)"
        rf"[{BENGALI}\u200c\u200d]*+(?!\.[{BENGALI}])"
    ),
}
# Kiwi's morphemes depend on the words around them. They are not slices of the text, so a run must
# fit in one window.
_KIWI_RUN = (
    f"(?:{ENDING}(?=[{HANGUL}])|[{HANGUL}])"
    f"(?:[{HANGUL} .,]{{0,{WINDOW - 1}}}(?![{HANGUL}])|[{HANGUL}]{{0,{WINDOW - 1}}})"
)
# A few Latin letters beside Han ones may be part of a word, as in T恤 and 卡拉OK.
_CHINESE_WITH_LATIN = (
    rf"(?:(?<![\w'.])[A-Za-z]{{1,4}})?[{HAN}]+(?:[A-Za-z]{{1,4}}(?:[{HAN}]+|(?![\w']|\.\w)))*"
)
_KANA = re.compile(f"[{KANA}]")
_HANGUL = re.compile(f"[{HANGUL}]")
_HAN = re.compile(f"[{HAN}]+")
_LONGEST_HANJA = 12
_BAR_BETWEEN_WORDS = re.compile(r"\|(?:(?<=\S\|)|(?=\S))")


# Words of nothing but letters, in which the filter finds nothing to remove.
_THAI_LETTER = "\u0e01-\u0e30\u0e32\u0e33\u0e40-\u0e46"
_PLAIN_WORDS = re.compile(
    f"[\u4e00-\u9fff{HANGUL} ]++|[{_THAI_LETTER}][{THAI}]*+(?: [{_THAI_LETTER}][{THAI}]*+)*+"
)


class _CjkLetters(NamedTuple):
    """Which of these scripts a text has."""

    han: bool
    kana: bool
    hangul: bool


def _cjk_letters(text: str) -> _CjkLetters:
    return _CjkLetters(
        bool(_HAN.search(text)), bool(_KANA.search(text)), bool(_HANGUL.search(text))
    )


class Router:
    """Cuts the scripts that have an engine.

    Args:
        recipe: The engines and the dictionary.
        filter_tokens: Keeps the wanted tokens of lines whose words have spaces between them.
        keeps_plain_words: Whether it leaves every word of plain letters as it is.
        recut: Mends an engine's cuts of one run.
    """

    def __init__(
        self,
        recipe: Recipe,
        filter_tokens: Callable[[str], str],
        keeps_plain_words: bool,
        recut: Callable[[str], str] | None,
    ) -> None:
        self._filter = filter_tokens
        words = sorted(recipe.dictionary)
        self._segmenters = {
            script: _RunSegmenter(script, engine, words, filter_tokens, keeps_plain_words, recut)
            for script, engine in recipe.engine_by_script.items()
            if engine is not Engine.SPACES
        }
        taken = {word for segmenter in self._segmenters.values() for word in segmenter.words}
        letters = {Script.KOREAN: HANGUL, Script.BENGALI: BENGALI}
        endings = "".join(letters.get(script, "") for script in self._segmenters)
        self._whole = WholeWords([word for word in words if word not in taken], endings)
        # Kiwi reads whole phrases, so it goes before any other engine has put spaces into them.
        self._kiwi = self._segmenters.pop(Script.KOREAN) if Engine.KIWI in recipe.engines else None
        self._whole_in_japanese = WholeWords(self._segmenters[Script.CHINESE].words)

    def tokens(self, text: str, already_cut: Collection[Script]) -> str:
        """The tokens of each line. Of a script that is `already_cut`, only long runs are cut."""
        text = self._whole.mark(text)
        if self._kiwi and _HANGUL.search(text):
            text = self._kiwi.space(text)
        text = text.replace(ENDING, "")
        if text.isascii():
            return self._filter(text)
        if Script.THAI in already_cut:
            text = _BAR_BETWEEN_WORDS.sub(" ", text)
        if Script.CHINESE in already_cut or Script.JAPANESE in already_cut:
            already_cut = {*already_cut, Script.CHINESE, Script.JAPANESE}  # they share Han
        rest = without_ascii_and_thai(text)
        scripts = [Script.THAI] if has_thai(text) else []
        scripts += [
            script
            for script in (Script.LAO_KHMER_BURMESE, Script.BENGALI, Script.KOREAN)
            if script in self._segmenters and self._segmenters[script].runs.search(rest)
        ]
        kind = _cjk_letters(rest)
        if kind.han and not (kind.kana or kind.hangul) and len(rest) > len(text) / 4:
            scripts.append(Script.CHINESE)
        elif kind.han or kind.kana:
            # What Han letters are depends on their line, and lines without any are not searched.
            groups = itertools.groupby(
                text.split("\n"), lambda line: _cjk_letters(without_ascii_and_thai(line))
            )
            text = "\n".join(
                self._space_han("\n".join(lines), kind, already_cut) for kind, lines in groups
            )
        for script in scripts:
            if script is scripts[-1] and script not in already_cut:
                return self._segmenters[script].space_and_filter(text)
            text = self._spacer(script, already_cut)(text)
        return self._filter(text)

    def _spacer(self, script: Script, already_cut: Collection[Script]) -> Callable[[str], str]:
        segmenter = self._segmenters[script]
        return segmenter.space_long_runs if script in already_cut else segmenter.space

    def _space_han(self, text: str, kind: _CjkLetters, already_cut: Collection[Script]) -> str:
        if kind.kana:
            return self._spacer(Script.JAPANESE, already_cut)(self._whole_in_japanese.mark(text))
        if not kind.han:
            return text
        space = self._spacer(Script.CHINESE, already_cut)
        return _around_hanja(space, text) if kind.hangul else space(text)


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


class _RunSegmenter:
    """Finds the runs of one script, and remembers how its engine cut each."""

    def __init__(
        self,
        script: Script,
        engine: Engine,
        words: Collection[str],
        filter_tokens: Callable[[str], str],
        keeps_plain_words: bool,
        recut: Callable[[str], str] | None,
    ) -> None:
        self._engine, self._recut = engine, recut
        self.runs = re.compile(f"({_KIWI_RUN if engine is Engine.KIWI else _RUNS[script]})")
        self._spaced = BatchMemo(self._cut_runs)
        self._filtered = BatchMemo(self._cut_and_filter_runs)
        self._filtered_between = Memo(filter_tokens)
        self._filter = filter_tokens
        self._keeps_plain_words = keeps_plain_words
        self._drops_spaces = script is Script.THAI
        self._too_long = TOO_LONG_FOR_A_WORD.get(script, WINDOW)
        self.words = [
            word
            for word in words
            if ENGINES[engine].has_dictionary and " " not in word and self.runs.fullmatch(word)
        ]
        is_chinese = script is Script.CHINESE
        self._split = (
            re.compile(f"({_CHINESE_WITH_LATIN})").split if is_chinese else self.runs.split
        )

    @functools.cached_property
    def _segment(self) -> segmenters.Segment:
        return segmenters.load(self._engine, self.words)

    def space(self, text: str) -> str:
        parts = self._split(text)
        parts[1::2] = self._spaced(parts[1::2])
        return " ".join(parts)

    def space_and_filter(self, text: str) -> str:
        """`filter(space(text))`, but with one look-up for each run instead of one for each word."""
        parts = self._split(text)
        parts[0::2] = map(self._filtered_between.__getitem__, parts[0::2])
        parts[1::2] = self._filtered(parts[1::2])
        return "\n".join([line.strip(" ") for line in " ".join(filter(None, parts)).split("\n")])

    def space_long_runs(self, text: str) -> str:
        return self.runs.sub(
            lambda run: run[0] if len(run[0]) < self._too_long else self._spaced([run[0]])[0], text
        )

    def _cut_and_filter_runs(self, runs: list[str]) -> list[str]:
        cuts, is_plain = self._cut_runs(runs), _PLAIN_WORDS.fullmatch
        if not self._keeps_plain_words:
            return list(map(self._filter, cuts))
        return [spaced if is_plain(spaced) else self._filter(spaced) for spaced in cuts]

    def _cut_runs(self, runs: list[str]) -> list[str]:
        if self._drops_spaces:
            runs = [run.replace(" ", "") for run in runs]
        cuts = self._segment([run for run in runs if len(run) <= WINDOW])
        short = map(self._recut, cuts) if self._recut else iter(cuts)
        return [next(short) if len(run) <= WINDOW else self._cut_long_run(run) for run in runs]

    def _cut_long_run(self, run: str) -> str:
        spaced, start = [], 0
        while len(run) - start > WINDOW:
            [window] = self._spaced([run[start : start + WINDOW]])
            sure = window[:-_OVERLAP].rpartition(" ")[0] or window.partition(" ")[0]
            spaced.append(sure)
            start += len(sure) - sure.count(" ")
        return " ".join(spaced + self._spaced([run[start:]]))
