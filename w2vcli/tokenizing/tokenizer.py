"""Raw text to tokens: clean, normalise, lower, cut by script, filter, and join phrases."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import regex

from w2vcli.model.matching import Fitter
from w2vcli.tokenizing import segmenters
from w2vcli.tokenizing.batches import Batch
from w2vcli.tokenizing.cleaning.markup import GAP, replace_links, strip_html
from w2vcli.tokenizing.cleaning.normalize import lower, normalize
from w2vcli.tokenizing.cleaning.stretching import (
    LATIN_REPEAT,
    Shortener,
    count_stretched_latin,
    shorten_latin,
)
from w2vcli.tokenizing.recipe import ANY_UNKNOWN_WORD, SWITCHES, Recipe, StopWords
from w2vcli.tokenizing.scripts import BENGALI, THAI
from w2vcli.tokenizing.segmenters.router import Router
from w2vcli.tokenizing.settings import TextSettings
from w2vcli.tokenizing.word_lists import MARK, marked, read_word_lists, unmark

_LETTER = r"[\p{L}\p{N}--\p{Emoji_Presentation}--\p{Extended_Pictographic}]"
# In these scripts an apostrophe is a quotation mark, which a particle may follow.
_ELIDES = r"[\p{L}\p{M}--\p{Hangul}--\p{Han}--\p{Thai}]"
_JOINS = "|".join(
    [
        r"_+",  # hot_dog
        rf"(?<={_ELIDES})'(?={_ELIDES})",  # don't
        r"(?<=\d)[.:](?=\d)",  # 3.14 and 12:30
        r"(?<=\d),(?=\d{3}(?!\d))",  # 1,000
        r"(?<=\b\p{LC})\.(?=\p{LC}\b)",  # e.g
    ]
)
_MORE_LETTERS = rf"[{_LETTER}\p{{M}}\u200c\u200d--\p{{Me}}]*+"
_PART = rf"{_LETTER}{_MORE_LETTERS}(?:\.(?<=[{THAI}]\.)(?!\.){_MORE_LETTERS})*"
# One or two syllables, as abbreviations have them. A virama joins consonants into one syllable.
_SHORT_BENGALI = rf"(?:[[{BENGALI}]&&\p{{L}}](?:\u09bc?\u09cd[{BENGALI}])*\p{{M}}*){{1,2}}"
_BENGALI_ABBREVIATION = (
    rf"(?=\.[{BENGALI}])(?<=\b{_SHORT_BENGALI})\.(?={_SHORT_BENGALI}\b)"  # কি.মি
)
# Flags are matched apart, since \X counts back to the first of a row of them.
_SIGN = r"\.+|-+|!+|\?+|\p{RI}\p{RI}|(?![\p{M}\p{Cf}])\X"
_EMOJI = r"[0-9#*]\u20e3|\p{RI}\p{RI}|(?=[\p{Extended_Pictographic}--[©®™]])\X"

_CLOSERS = r"[\"')\]」』》】]*+"
_ABBREVIATION = rf"\b(?:(?i:mrs?|ms|dr|prof|st|vs)|[\p{{Lu}}--I]|\p{{L}}\.\p{{L}})\.|[{THAI}]\."
_BAR_FOR_DANDA = re.compile(rf"\|(?:(?<=[{BENGALI}]\|)|(?<=[{BENGALI}] \|))")
_EMPTY_SENTENCES = re.compile(b"\n\n+")
_ONLY_GAPS = re.compile(f"^{GAP}(?: {GAP})*$".encode(), re.MULTILINE)


_SENTENCE_END = (
    rf"[。।॥။។؟!?.](?:(?<=\.)(?<!{_ABBREVIATION}|\b{_SHORT_BENGALI}\.){_CLOSERS}(?=\s)"
    rf"|(?<=[!?]){_CLOSERS}(?=\s|[^\x00-\x7f])"
    rf"|(?<![!?.])[。।॥]*+{_CLOSERS})"
)


def _token_pattern(recipe: Recipe) -> "regex.Pattern[str]":
    kinds = [
        _EMOJI if recipe.keep_emoji else "",
        rf"{_PART}(?:(?=[_'.:,])(?:{_JOINS}|{_BENGALI_ABBREVIATION}){_PART})*",
        _SIGN if recipe.keep_punctuation else "",
        GAP if recipe.marks_gaps else "",
    ]
    return regex.compile("|".join(filter(None, kinds)), regex.V1)


def make_recipe(settings: TextSettings, base: Recipe | None = None) -> Recipe:
    """The `base`, or else the default recipe, with what the options and their lists add."""
    base = base or Recipe()
    keep_case = base.keep_case or settings.keep_case
    if settings.stopwords:  # A model that holds no digests can only trust that these are its own.
        digests = base.stopwords.digests - {ANY_UNKNOWN_WORD}
        base = replace(base, stopwords=replace(base.stopwords, digests=digests))
    return base | Recipe(
        settings.engines,
        **{name: getattr(settings, name) for name in SWITCHES},
        dictionary=frozenset(read_word_lists(settings.dictionary, keep_case)),
        stopwords=StopWords.of(read_word_lists(settings.stopwords, keep_case)),
    )


class Tokenizer:
    """Cuts text by a recipe. It is quick to make, since engines load on first use.

    For the recipe of a model, give the `counts` of its words, most frequent first. They tell which
    tokens cannot be stop words, and stand in for what the recipe does not know.
    """

    def __init__(self, recipe: Recipe, counts: Mapping[str, float] | None = None) -> None:
        for engine in recipe.engines:
            segmenters.check_installed(engine)
        self.recipe, self._counts = recipe, counts or {}
        self.gap = GAP if recipe.marks_gaps else ""
        """What is left in the place of a removed word."""
        self.has_kept_cuts = False
        """Whether it was given text that something else had cut already."""
        self._fitter = Fitter(counts, recipe) if counts and recipe.follows_vocabulary else None
        recut = self._fitter.recut if self._fitter and recipe.origin == "assumed" else None
        self._router = Router(recipe, self._filter_lines, recut)
        self._shortener = Shortener(recipe.dictionary)
        self._token = _token_pattern(recipe)

    def __reduce__(self) -> tuple[Any, ...]:
        return Tokenizer, (self.recipe, self._counts)

    @property
    def recipe_of_tokens(self) -> Recipe:
        """The recipe, as far as it is true of the tokens so far."""
        return replace(self.recipe, origin="assumed") if self.has_kept_cuts else self.recipe

    def cut(self, text: str) -> list[str]:
        """The tokens of one record."""
        return self._join_phrases(self._router.tokens(self.prepare(text))).decode().split()

    def cut_batch(self, batch: Batch) -> bytes:
        """One block in .tok form."""
        if isinstance(batch.content, str):
            return self.cut_prepared(self.prepare(batch.content), batch)
        if self._fitter and self.recipe.merges_variants:
            return self._fitter.with_known_variants(batch.content.decode()).encode()
        return batch.content

    def prepare(self, text: str, removed: Counter[str] | None = None) -> str:
        """The text as the engines get it. `removed` counts what cleaning changed, by kind."""
        changes: Counter[str] = Counter() if removed is None else removed
        text = normalize(strip_html(text, changes))
        text = replace_links(
            text, self._link_token, Counter() if self.recipe.keep_links else changes
        )
        # Korean keyboards give the old vowel araea for a middle dot.
        text = _BAR_FOR_DANDA.sub("।", text.replace("\u318d", "·"))
        text = self._shortener.shorten(text, changes)
        # Latin words are shortened later, once for each distinct word, which is much faster.
        if removed is not None and (count := count_stretched_latin(text)):
            removed["stretched words"] += count
        if self.recipe.split_sentences:
            text = regex.sub(_SENTENCE_END, "\\g<0>\n", text, flags=regex.V1)
        return text if self.recipe.keep_case else lower(text)

    def cut_prepared(self, prepared: str, batch: Batch) -> bytes:
        """The block for `batch`, from what `prepare` made of its text."""
        if batch.is_treebank:
            prepared = re.sub(rf"(?<!\S)[^\s{MARK}]\S*", self._whole_word, prepared)
        lines = self._join_phrases(self._router.tokens(prepared, batch.already_cut))
        if self.recipe.split_sentences:
            lines = _ONLY_GAPS.sub(b"", lines) if self.gap else lines
            lines = _EMPTY_SENTENCES.sub(b"\n", lines.lstrip(b"\n") if batch.starts_line else lines)
        return lines + b" " if lines and not lines.endswith(b"\n") else lines

    def _whole_word(self, found: re.Match[str]) -> str:
        return marked(found[0]) if self._token.search(found[0]) else ""

    def _link_token(self, link: str) -> str:
        link = link if self.recipe.keep_case else lower(link)
        return (
            marked(link) if self.recipe.keep_links or link in self.recipe.dictionary else self.gap
        )

    def _filter_lines(self, text: str) -> bytes:
        return "\n".join(map(self._filter, text.split("\n"))).encode()

    def _filter(self, text: str) -> str:
        """The wanted tokens of a line, which behind a memo is mostly a single word."""
        if text.isalpha() and "ℹ" not in text:  # the one letter that is an emoji
            tokens = [text]
        elif (chunks := text.split()) != [text]:
            return " ".join(filter(None, map(self._filter, chunks)))
        elif text.startswith(MARK):
            tokens = [unmark(text)]
        else:
            tokens = self._token.findall(text)
        if LATIN_REPEAT.search(text) and not text.startswith(MARK):
            tokens = list(map(shorten_latin, tokens))
        if self.recipe.stopwords:
            tokens = [self.gap if self._is_stop_word(token) else token for token in tokens]
        return " ".join(filter(None, map(self._fitter.respelt, tokens) if self._fitter else tokens))

    def _is_stop_word(self, token: str) -> bool:
        stopwords = self.recipe.stopwords
        if token in stopwords.words:
            return True
        word = self._fitter.respelt(token) if self._fitter else token
        is_known = word in self._counts or word in self._parts_of_phrases
        return not is_known and stopwords.may_hold(token)

    @cached_property
    def _parts_of_phrases(self) -> set[str]:
        entries = {entry.replace(" ", "_") for entry in self.recipe.dictionary}
        return entries.union(*(word.split("_") for word in self._counts if "_" in word))

    def _join_phrases(self, lines: bytes) -> bytes:
        fitter = self._fitter if self._fitter and self._fitter.phrase_starts else None
        if not (self.recipe.phrases or fitter):
            return lines

        def join(line: str) -> str:
            tokens = line.split()
            for pairs in self.recipe.phrases:
                tokens = _with_pairs_joined(tokens, pairs)
            return " ".join(fitter.joined(tokens) if fitter else tokens)

        return "\n".join(map(join, lines.decode().split("\n"))).encode()


def _with_pairs_joined(tokens: list[str], pairs: frozenset[str]) -> list[str]:
    """Join from the left and without overlap, as `w2v phrases` does. The gaps go too."""
    joined: list[str] = []
    previous = ""
    for token in tokens:
        if previous and f"{previous} {token}" in pairs:
            joined[-1], previous = f"{previous}_{token}", ""
        elif previous := token.strip(GAP):
            joined.append(token)
    return joined
