"""Raw text to tokens: clean, normalise, lower, cut by script, filter, and join phrases."""

import re
from collections import Counter
from typing import Any

import regex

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
from w2vcli.tokenizing.recipe import Recipe
from w2vcli.tokenizing.router import Router
from w2vcli.tokenizing.scripts import BENGALI, HANGUL, THAI, THAI_LEADING_VOWEL
from w2vcli.tokenizing.word_lists import MARK, marked, unmark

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
_BENGALI_LETTER = "\u0985-\u098b\u098f\u0990\u0993-\u09a8\u09aa-\u09b0\u09b2\u09b6-\u09b9"
# Flags are matched apart, since \X counts back to the first of a row of them.
_SIGN = r"\.+|-+|!+|\?+|\p{RI}\p{RI}|(?![\p{M}\p{Cf}])\X"
_EMOJI = r"[0-9#*]\u20e3|\p{RI}\p{RI}|(?=[\p{Extended_Pictographic}--[©®™]])\X"

# Most lines that an engine gives are one word of its script, which is a token as it stands.
_PLAIN_WORD = (
    rf"[{HANGUL}\u4e00-\u9fa5\u0e01-\u0e2e{THAI_LEADING_VOWEL}{_BENGALI_LETTER}]"
    rf"[{HANGUL}\u4e00-\u9fa5{THAI}{_BENGALI_LETTER}\u0981-\u0983\u09bc-\u09c4\u09c7\u09c8\u09cb-\u09ce]*+"
)
_PLAIN_LATIN_WORD = rf"(?![a-z]*?(?:{LATIN_REPEAT.pattern}))[a-z]++"
_UNLESS_PLAIN_WORD = re.compile(rf"^(?!(?:{_PLAIN_WORD}|{_PLAIN_LATIN_WORD})$).+", re.MULTILINE)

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
        GAP if recipe.phrases_end_at != "lines" else "",
    ]
    return regex.compile("|".join(filter(None, kinds)), regex.V1)


class Tokenizer:
    """Cuts text by a recipe, and by nothing else. It is quick to make, since engines load late."""

    def __init__(self, recipe: Recipe) -> None:
        for engine in recipe.engines:
            segmenters.check_installed(engine)
        self.recipe = recipe
        self.gap = "" if recipe.phrases_end_at == "lines" else GAP
        """What is left in the place of something removed, so that no phrase reaches across it."""
        self._router = Router(recipe, self._filter_lines)
        self._shortener = Shortener(recipe.dictionary)
        self._token = _token_pattern(recipe)

    def __reduce__(self) -> tuple[Any, ...]:
        return Tokenizer, (self.recipe,)

    def cut(self, text: str) -> list[str]:
        """The tokens of one record."""
        return self._join_phrases(self._router.tokens(self.prepare(text))).decode().split()

    def cut_batch(self, batch: Batch) -> bytes:
        """One block in .tok form."""
        if isinstance(batch.content, str):
            return self.cut_prepared(self.prepare(batch.content), batch)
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
        lines = self._join_phrases(self._router.tokens(prepared))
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
        if self._changes_words():
            return "\n".join(map(self._filter, text.split("\n"))).encode()
        return _UNLESS_PLAIN_WORD.sub(lambda line: self._filter(line[0]), text).encode()

    def _filter(self, text: str) -> str:
        """The wanted tokens of a line, which behind the cache is mostly a single word."""
        if text.isalpha() and "ℹ" not in text:  # the one letter that is an emoji
            tokens = [text]
        elif (spans := text.split()) != [text]:
            return " ".join(filter(None, map(self._filter, spans)))
        elif text.startswith(MARK):
            tokens = [unmark(text)]
        elif self.recipe.phrases_end_at == "punctuation":
            tokens = self._tokens_and_gaps(text)
        else:
            tokens = self._token.findall(text)
        if LATIN_REPEAT.search(text) and not text.startswith(MARK):
            tokens = list(map(shorten_latin, tokens))
        return " ".join(filter(None, self._finish_words(tokens)))

    def _tokens_and_gaps(self, text: str) -> list[str]:
        """The tokens, with a gap wherever a sign between them was removed."""
        tokens, done = [], 0
        for found in self._token.finditer(text):
            tokens += [GAP, found[0]] if found.start() > done else [found[0]]
            done = found.end()
        return [*tokens, GAP] if done < len(text) else tokens

    def _changes_words(self) -> bool:
        """Whether `_finish_words` does anything."""
        return bool(self.recipe.stopwords.lists)

    def _finish_words(self, tokens: list[str]) -> list[str]:
        """The last step for single words: stop words go."""
        stopwords = self.recipe.stopwords
        if not stopwords.lists:
            return tokens
        return [self.gap if token in stopwords else token for token in tokens]

    def _join_phrases(self, lines: bytes) -> bytes:
        if not self._has_phrases():
            return lines
        joined = (" ".join(self._joined(line.split())) for line in lines.decode().split("\n"))
        return "\n".join(joined).encode()

    def _has_phrases(self) -> bool:
        return bool(self.recipe.phrases)

    def _joined(self, tokens: list[str]) -> list[str]:
        for pairs in self.recipe.phrases:
            tokens = _with_pairs_joined(tokens, pairs)
        return tokens


def _with_pairs_joined(tokens: list[str], pairs: frozenset[str]) -> list[str]:
    """Join from the left and without overlap, as `w2v phrases` does. The gaps are removed."""
    joined: list[str] = []
    previous = ""
    for token in tokens:
        if previous and f"{previous} {token}" in pairs:
            joined[-1], previous = f"{previous}_{token}", ""
        elif previous := token.strip(GAP):
            joined.append(token)
    return joined
