"""Raw text to tokens: clean, normalise, lower, cut by script, then sift the tokens."""

import re
from collections import Counter

import regex

from w2vcli.inputs.dropping import dropper
from w2vcli.text import segmenters
from w2vcli.text.batches import Batch
from w2vcli.text.by_script import Memo, Router
from w2vcli.text.cleaning import GAP, replace_links, strip_html
from w2vcli.text.normalize import lower, normalize
from w2vcli.text.scripts import BENGALI, THAI
from w2vcli.text.settings import TextSettings
from w2vcli.text.stretching import LATIN_REPEAT, Shortener, count_stretched_latin, shorten_latin
from w2vcli.text.word_lists import MARK, dictionary_words, marked, read_word_lists, unmark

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
_PART = rf"{_LETTER}(?:[{_LETTER}\p{{M}}\u200c\u200d--\p{{Me}}]+|(?<=[{THAI}])\.(?!\.))*"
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
_EMPTY_SENTENCES = re.compile("\n\n+")
_ONLY_GAPS = re.compile(f"^{GAP}(?: {GAP})*$", re.MULTILINE)


def _token_pattern(settings: TextSettings) -> "regex.Pattern[str]":
    joins = f"{_JOINS}|{_BENGALI_ABBREVIATION}" if settings.cleaning >= 2 else _JOINS
    kinds = [
        _EMOJI if settings.keep_emoji else "",
        rf"{_PART}(?:(?:{joins}){_PART})*",
        _SIGN if settings.keep_punctuation else "",
        GAP if settings.mark_gaps else "",
    ]
    return regex.compile("|".join(filter(None, kinds)), regex.V1)


def _sentence_end(settings: TextSettings) -> "regex.Pattern[str]":
    bengali = rf"|\b{_SHORT_BENGALI}\." if settings.cleaning >= 2 else ""
    return regex.compile(
        rf"[。।॥။។؟!?.](?:(?<=\.)(?<!{_ABBREVIATION}{bengali}){_CLOSERS}(?=\s)"
        rf"|(?<=[!?]){_CLOSERS}(?=\s|[^\x00-\x7f])"
        rf"|(?<![!?.])[。।॥]*+{_CLOSERS})",
        regex.V1,
    )


class Tokenizer:
    """Cuts text as `settings` say. It is quick to make, since engines load on first use."""

    def __init__(self, settings: TextSettings) -> None:
        for engine in settings.engines:
            segmenters.check_installed(engine)
        self._settings = settings
        self._cleans_web_text = settings.cleaning >= 2
        self._drop = dropper(settings.drop, GAP * settings.mark_gaps)
        self._gap = GAP if settings.mark_gaps else ""
        dictionary = dictionary_words(settings)
        self._dictionary = frozenset(dictionary)
        self._stopwords = frozenset(read_word_lists(settings.stopwords, settings.keep_case))
        self._shortener = Shortener(dictionary)
        self._router = Router(settings, dictionary, self._sift_lines)
        self._token = _token_pattern(settings)
        self._sentence_end = _sentence_end(settings) if settings.split_sentences else None
        self._sifted = Memo(self._sift)

    def cut(self, text: str) -> list[str]:
        """The tokens of one record."""
        return self._router.tokens(self.prepare(self._drop(text)), ()).split()

    def cut_batch(self, batch: Batch) -> bytes:
        """One block in .tok form. `--drop` has been applied to its records already."""
        if isinstance(batch.content, bytes):
            return batch.content
        return self.cut_prepared(self.prepare(batch.content), batch)

    def prepare(self, text: str, removed: Counter[str] | None = None) -> str:
        """The text as the engines get it. `removed` counts what cleaning changed, by kind."""
        changes: Counter[str] = Counter() if removed is None else removed
        text = normalize(strip_html(text, changes) if self._cleans_web_text else text)
        if self._settings.keep_links:
            text = replace_links(text, self._link_token, Counter())
        elif self._cleans_web_text:
            text = replace_links(text, self._link_token, changes)
        if self._cleans_web_text:
            # Korean keyboards give the old vowel araea for a middle dot.
            text = _BAR_FOR_DANDA.sub("।", text.replace("\u318d", "·"))
            text = self._shortener.shorten(text, changes)
            # Latin words are shortened later, once for each distinct word, which is much faster.
            if removed is not None and (count := count_stretched_latin(text)):
                removed["stretched words"] += count
        if self._sentence_end:
            text = self._sentence_end.sub("\\g<0>\n", text)
        return text if self._settings.keep_case else lower(text)

    def cut_prepared(self, prepared: str, batch: Batch) -> bytes:
        """The block for `batch`, from what `prepare` made of its text."""
        lines = self._router.tokens(prepared, batch.already_cut)
        if self._settings.split_sentences:
            lines = _ONLY_GAPS.sub("", lines) if self._gap else lines
            lines = _EMPTY_SENTENCES.sub("\n", lines.lstrip("\n") if batch.starts_line else lines)
        return (lines + " " if lines and not lines.endswith("\n") else lines).encode()

    def _link_token(self, link: str) -> str:
        link = link if self._settings.keep_case else lower(link)
        return marked(link) if self._settings.keep_links or link in self._dictionary else self._gap

    def _sift_lines(self, text: str) -> str:
        sifted = self._sifted.__getitem__
        return "\n".join(
            [" ".join(filter(None, map(sifted, line.split()))) for line in text.split("\n")]
        )

    def _sift(self, chunk: str) -> str:
        """The wanted tokens in what stands between two spaces."""
        if chunk.startswith(MARK):
            tokens = [unmark(chunk)]
        else:
            is_one_word = chunk.isalpha() and "ℹ" not in chunk  # the one letter that is an emoji
            tokens = [chunk] if is_one_word else self._token.findall(chunk)
            if self._cleans_web_text and LATIN_REPEAT.search(chunk):
                tokens = list(map(shorten_latin, tokens))
        if self._stopwords:
            tokens = [self._gap if token in self._stopwords else token for token in tokens]
        return " ".join(filter(None, tokens))
