"""The ranges of the scripts that need an engine, for use inside character classes."""

import re

THAI = "\u0e01-\u0e3a\u0e40-\u0e4e"
THAI_LEADING_VOWEL = "\u0e40-\u0e44"
HAN = "\u3005\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
KANA = "\u3041-\u3096\u30a1-\u30fa"
KANA_SIGN = "\u3099\u309a\u309d\u309e\u30fc-\u30fe"
HANGUL = "\uac00-\ud7a3"
LAO_KHMER_BURMESE = (
    "\u0e81-\u0ecf\u0edc-\u0edf\u1780-\u17d3\u17d7\u17dc\u17dd\u1000-\u103f\u1050-\u108f"
)
# The consonants of Thai, Lao, Khmer and Burmese.
UNSPACED_LETTER = "\u0e01-\u0e2e\u0e81-\u0eae\u1780-\u17a2\u1000-\u1021"

# The backtick is not among them, since it is typed for an apostrophe.
_ASCII_AND_THAI = re.compile("[\n -_a-~\u0e01-\u0e5b]+")


def without_ascii_and_thai(text: str) -> str:
    """The rest of `text`, which is often so short that searching it costs nothing."""
    return _ASCII_AND_THAI.sub("", text)
