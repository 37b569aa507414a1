"""The rules for scripts that put spaces between words, and for the ends of sentences."""

import regex

from w2vcli.text.scripts import THAI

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
