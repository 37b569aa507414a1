"""Raw text to tokens: normalise, lower, cut by script, then remove punctuation and stop words."""

import re
from collections import Counter
from collections.abc import Collection

import regex

from w2vcli.text import segmenters
from w2vcli.text.batches import Batch
from w2vcli.text.by_script import Memo, Router
from w2vcli.text.cleaning import dropper
from w2vcli.text.normalize import lower, normalize
from w2vcli.text.scripts import THAI
from w2vcli.text.settings import Script, TextSettings
from w2vcli.text.word_lists import MARK, dictionary_words, read_word_lists, unmark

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
_WORD = rf"{_PART}(?:(?:{_JOINS}){_PART})*"
WORD = regex.compile(_WORD, regex.V1)
# Flags are matched apart, since \X counts back to the first of a row of them.
WORD_OR_SIGN = regex.compile(
    rf"{_WORD}|\.+|-+|!+|\?+|\p{{RI}}\p{{RI}}|(?![\p{{M}}\p{{Cf}}])\X", regex.V1
)

_CLOSERS = r"[\"')\]」』》】]*+"
_NOT_ABBREVIATION = (
    rf"(?<!\b(?:(?i:mrs?|ms|dr|prof|st|vs)|[\p{{Lu}}--I]|\p{{L}}\.\p{{L}})\.|[{THAI}]\.)"
)
_SENTENCE_END = regex.compile(
    rf"[。।॥။។؟!?.](?:(?<=\.){_NOT_ABBREVIATION}{_CLOSERS}(?=\s)"
    rf"|(?<=[!?]){_CLOSERS}(?=\s|[^\x00-\x7f])"
    rf"|(?<![!?.])[。।॥]*+{_CLOSERS})",
    regex.V1,
)


def break_sentences(text: str) -> str:
    """Put a line break after each sentence."""
    return _SENTENCE_END.sub("\\g<0>\n", text)


class Tokenizer:
    """Cuts text as `settings` say. It is quick to make, since engines load on first use."""

    def __init__(self, settings: TextSettings) -> None:
        for engine in settings.engines:
            segmenters.check_installed(engine)
        self._settings = settings
        self._drop = dropper(settings.drop)
        dictionary = dictionary_words(settings)
        self._stopwords = frozenset(read_word_lists(settings.stopwords, settings.keep_case))
        self._router = Router(settings.engine_by_script, dictionary)
        self._token = WORD_OR_SIGN if settings.keep_punctuation else WORD
        self._filtered = Memo(self._filter)

    def cut(self, text: str) -> list[str]:
        """The tokens of one record."""
        return self._cut_lines(self.prepare(self._drop(text)), ()).split()

    def cut_batch(self, batch: Batch) -> bytes:
        """One block in .tok form. `--drop` has been applied to its records already."""
        if isinstance(batch.content, bytes):
            return batch.content
        return self.cut_prepared(self.prepare(batch.content), batch)

    def prepare(self, text: str, removed: Counter[str] | None = None) -> str:
        """The text as the engines get it. `removed` counts what cleaning changed, by kind."""
        text = normalize(text)
        if self._settings.split_sentences:
            text = break_sentences(text)
        return text if self._settings.keep_case else lower(text)

    def cut_prepared(self, prepared: str, batch: Batch) -> bytes:
        """The block for `batch`, from what `prepare` made of its text."""
        lines = self._cut_lines(prepared, batch.already_cut)
        if self._settings.split_sentences:
            lines = re.sub("\n\n+", "\n", lines.lstrip("\n") if batch.starts_line else lines)
        return (lines + " " if lines and not lines.endswith("\n") else lines).encode()

    def _cut_lines(self, text: str, already_cut: Collection[Script]) -> str:
        text = self._router.space(text, already_cut)
        filtered = self._filtered.__getitem__
        return "\n".join(
            [" ".join(filter(None, map(filtered, line.split()))) for line in text.split("\n")]
        )

    def _filter(self, chunk: str) -> str:
        """The wanted tokens in what stands between two spaces."""
        tokens = [unmark(chunk)] if chunk.startswith(MARK) else self._token.findall(chunk)
        return " ".join([token for token in tokens if token not in self._stopwords])
