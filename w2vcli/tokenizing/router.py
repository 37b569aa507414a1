"""Sends each run of a script to its engine, which is loaded when the script is first seen."""

import functools
import itertools
import operator
import re
from collections.abc import Callable, Collection
from typing import Protocol

from w2vcli.tokenizing import segmenters
from w2vcli.tokenizing.recipe import Recipe
from w2vcli.tokenizing.scripts import (
    BENGALI,
    HAN,
    HANGUL,
    KANA,
    KANA_SIGN,
    LAO_KHMER_BURMESE,
    SHORT_TEXT,
    THAI,
    TOO_LONG_FOR_A_WORD,
    Script,
    alphabet,
    has_between,
    is_plainly_uncut,
)
from w2vcli.tokenizing.segmenters import ENDING, ENGINES, Engine
from w2vcli.tokenizing.word_lists import WholeWords

# Engines take quadratic time or memory in the length of their input.
WINDOW = 500
# The words at a window's end were cut without what follows them, so they are cut again.
_OVERLAP = 60

_THAI_BUT_YAMOK = "\u0e01-\u0e3a\u0e40-\u0e45\u0e47-\u0e4e"
# Each pattern starts with one plain character class, which `re` scans for much faster than `x+`.
_RUNS = {
    # Dots belong to abbreviations, and the repetition sign ๆ ends a word, after a space or not.
    Script.THAI: f"[{THAI}](?:(?<=ๆ)|[{_THAI_BUT_YAMOK}.]*(?: *+ๆ)?)",
    Script.CHINESE: f"[{HAN}][{HAN}]*",
    Script.JAPANESE: f"[{HAN}{KANA}][{HAN}{KANA}{KANA_SIGN}]*",
    Script.LAO_KHMER_BURMESE: f"[{LAO_KHMER_BURMESE}]+",
    Script.KOREAN: f"[{HANGUL}][{HANGUL}]*",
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
    rf"[A-Za-z{HAN}](?:(?<![A-Za-z])|(?<![\w'.].)[A-Za-z]{{0,3}}+(?=[{HAN}]))[{HAN}]*"
    rf"(?:[A-Za-z]{{1,4}}(?:[{HAN}]+|(?![\w']|\.\w)))*"
)
_KANA = re.compile(f"[{KANA}]")
_HANGUL = re.compile(f"[{HANGUL}]")
_HAN = re.compile(_RUNS[Script.CHINESE])
_LONGEST_HANJA = 12
_BAR_BETWEEN_WORDS = re.compile(r"\|(?:(?<=\S\|)|(?=\S))")
# The cache cuts each span between spaces alone. But ๆ belongs to the word before it, and kana make
# a whole line Japanese. In those places, this character replaces the spaces until the span is cut.
_GLUE = "\0"
_SPACES_BEFORE_YAMOK = re.compile(" (?<!  ) *+ๆ")


class Matcher(Protocol):
    """What a vocabulary says about the runs of a text, through `model/matching.py`."""

    def is_word(self, run: str) -> bool: ...

    def recut(self, spaced: str, as_written: str) -> str: ...


class Router:
    """Cuts the scripts that have an engine.

    Args:
        recipe: The engines and the dictionary.
        filter_tokens: Keeps the wanted tokens of lines whose words have spaces between them.
        matcher: Mends the engines' cuts.
    """

    def __init__(
        self,
        recipe: Recipe,
        filter_tokens: Callable[[str], bytes],
        matcher: Matcher | None = None,
    ) -> None:
        self._already_cut = recipe.already_cut
        self._filter = _remembering(filter_tokens)
        self._cutter = functools.cache(
            lambda already_cut: _remembering(functools.partial(self._cut, already_cut))
        )
        words = sorted(recipe.dictionary)
        self._segmenters = {
            script: _RunSegmenter(script, engine, words, matcher)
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

    def tokens(self, text: str) -> bytes:
        """The tokens of each line."""
        if not self._already_cut:
            return self._tokens(text, self._already_cut)

        def still_cut(line: str) -> frozenset[Script]:
            """A corpus that is already cut may have raw lines too."""
            return frozenset(s for s in self._already_cut if not is_plainly_uncut(line, s))

        groups = itertools.groupby(text.split("\n"), still_cut)
        return b"\n".join(self._tokens("\n".join(lines), scripts) for scripts, lines in groups)

    def _tokens(self, text: str, already_cut: frozenset[Script]) -> bytes:
        """Of a script that is `already_cut`, only the runs that are too long for a word are cut."""
        text = self._whole.mark(text)
        if self._kiwi and _HANGUL.search(text):
            text = self._kiwi.space(text)
        text = text.replace(ENDING, "")
        if Script.THAI in already_cut:
            text = _BAR_BETWEEN_WORDS.sub(" ", text)
        if Script.CHINESE in already_cut or Script.JAPANESE in already_cut:
            already_cut |= {Script.CHINESE, Script.JAPANESE}  # they share Han
        if "ๆ" in text:
            text = _SPACES_BEFORE_YAMOK.sub(lambda found: found[0].replace(" ", _GLUE), text)
        if has_between(text, KANA[0], KANA[-1]):
            lines = text.split("\n")
            text = "\n".join(
                line.replace(" ", _GLUE) if _KANA.search(line) else line for line in lines
            )
        return self._cutter(already_cut)(text)

    def _cut(self, already_cut: Collection[Script], text: str) -> bytes:
        text, letters = text.replace(_GLUE, " "), alphabet(text)
        if _KANA.search(letters):  # Han letters are Japanese in a line that has kana.
            groups = itertools.groupby(text.split("\n"), lambda line: bool(_KANA.search(line)))
            text = "\n".join(
                self._space_han("\n".join(lines), has_kana, already_cut)
                for has_kana, lines in groups
            )
        elif _HAN.search(letters):
            space = self._spacer(Script.CHINESE, already_cut)
            text = _around_hanja(space, text) if _HANGUL.search(letters) else space(text)
        for script in (Script.THAI, Script.LAO_KHMER_BURMESE, Script.BENGALI, Script.KOREAN):
            if script in self._segmenters and self._segmenters[script].runs.search(letters):
                text = self._spacer(script, already_cut)(text)
        return self._filter(text)

    def _spacer(self, script: Script, already_cut: Collection[Script]) -> Callable[[str], str]:
        segmenter = self._segmenters[script]
        return segmenter.space_long_runs if script in already_cut else segmenter.space

    def _space_han(self, text: str, has_kana: bool, already_cut: Collection[Script]) -> str:
        if has_kana:
            return self._spacer(Script.JAPANESE, already_cut)(self._whole_in_japanese.mark(text))
        return _around_hanja(self._spacer(Script.CHINESE, already_cut), text)


def _remembering(function: Callable[[str], bytes]) -> Callable[[str], bytes]:
    """`function` with a `TokenCache` for long texts. A short text would not repay making one."""

    @functools.cache
    def cache() -> Callable[[str], bytes]:
        from w2vcli.tokenizing.token_cache import (
            TokenCache,  # A process that only feeds workers needs no numpy.
        )

        return TokenCache(function)

    return lambda text: cache()(text) if len(text) > SHORT_TEXT else function(text)


def _around_hanja(space_chinese: Callable[[str], str], text: str) -> str:
    """Cut the Chinese, but not the Han letters of Korean words, as in 韓國의 and 한국(韓國)."""
    others, hanja, done = [], [], 0
    for found in _HAN.finditer(text):
        start, end = found.span()
        if end - start > _LONGEST_HANJA:
            continue
        before = text[max(start - 2, 0) : start]
        is_gloss = before.endswith("(") and _HANGUL.match(before)
        is_attached = _HANGUL.search(before[-1:] + text[end : end + 1])
        # A letter outside Korean's character set is a simplified one, so the run is Chinese.
        if is_gloss or (is_attached and b"?" not in found[0].encode("cp949", "replace")):
            others.append(text[done:start])
            hanja.append(found[0])
            done = end
    spaced = space_chinese("\0".join([*others, text[done:]])).split("\0")
    return "".join(map(operator.add, spaced, [*hanja, ""]))


class _RunSegmenter:
    """Finds the runs of one script, and has its engine cut them."""

    def __init__(
        self,
        script: Script,
        engine: Engine,
        words: Collection[str],
        matcher: Matcher | None,
    ) -> None:
        self._engine, self._matcher = engine, matcher
        self.runs = re.compile(f"({_KIWI_RUN if engine is Engine.KIWI else _RUNS[script]})")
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

    @functools.cached_property
    def _respell(self) -> segmenters.Segment:
        return segmenters.load_respeller(self._engine, self.words)

    def space(self, text: str) -> str:
        parts = self._split(text)
        parts[1::2] = self._cut_runs(parts[1::2])
        return " ".join(parts)

    def space_long_runs(self, text: str) -> str:
        def spaced(found: re.Match[str]) -> str:
            run = found[0]
            is_word = len(run) < self._too_long and (
                not self._matcher or self._matcher.is_word(run)
            )
            return run if is_word else self._cut_runs([run])[0]

        return self.runs.sub(spaced, text)

    def _cut_runs(self, runs: list[str]) -> list[str]:
        if not runs:
            return []
        if self._drops_spaces:
            runs = [run.replace(" ", "") for run in runs]
        cuts = self._respell(self._slices(runs))
        return list(map(self._matcher.recut, cuts, runs)) if self._matcher else cuts

    def _slices(self, runs: list[str]) -> list[str]:
        if max(map(len, runs)) <= WINDOW:
            return self._segment(runs)
        fitting = [run for run in runs if len(run) <= WINDOW]
        short = iter(self._segment(fitting) if fitting else [])
        return [next(short) if len(run) <= WINDOW else self._cut_long_run(run) for run in runs]

    def _cut_long_run(self, run: str) -> str:
        spaced, start = [], 0
        while len(run) - start > WINDOW:
            [window] = self._segment([run[start : start + WINDOW]])
            sure = window[:-_OVERLAP].rpartition(" ")[0] or window.partition(" ")[0]
            spaced.append(sure)
            start += len(sure) - sure.count(" ")
        return " ".join(spaced + self._segment([run[start:]]))
