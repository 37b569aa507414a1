"""One spelling for each word: what differs only by keyboard or typography is made equal.

Queries pass through here too, so this module loads no dictionary and no large library.
NFKC as a whole is not used: it splits Thai sara am, and merges x² with x2.
"""

import functools
import re
import unicodedata
from collections.abc import Callable
from typing import TYPE_CHECKING

from w2vcli.tokenizing.cleaning.lines import mend_lines
from w2vcli.tokenizing.scripts import THAI_LEADING_VOWEL, alphabet, has_between, has_thai

if TYPE_CHECKING:
    from w2vcli.tokenizing.letters import Letters, Places

_TYPOGRAPHIC_FORMS = re.compile(
    "[\xb5\u2160-\u217f"  # the micro sign and Roman numerals
    "\u2f00-\u2fd5"  # Kangxi radicals, which PDFs give for Han characters
    "\ufb00-\ufdf9\ufe70-\ufefc"  # ligatures and Arabic presentation forms
    "\ufe10-\ufe19\ufe30-\ufe6b\uff01-\uffee"  # vertical, small, full and half widths
    "\U0001d400-\U0001d7ff]"  # bold and italic letters
)
_INVISIBLE = re.compile(
    "[\xad\u034f\u061c\u0640\u180b-\u180f\u200e\u200f\u202a-\u202e\u2060-\u206f"
    "\ufe00-\ufe0f\ufeff\ufff9-\ufffb\U000e0000-\U000e01ef]"
)
_TERMINAL_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
# Controls, zero-width spaces, Hangul fillers and the halves of an emoji all part words.
_BLANKS = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x9f\u115f\u1160\u200b\u3164\uffa0\ud800-\udfff]")
_LOOKALIKES = {
    **dict.fromkeys("\u2018\u2019\u201b\u02bc\u2032\xb4`", "'"),
    **dict.fromkeys("\u201c\u201d", '"'),
    **dict.fromkeys("\u2010\u2011", "-"),
    "\u2026": "...",
    "\u09f7": "\u0964",  # a Bengali currency sign that is typed for the danda
    # Thai fonts keep shifted marks in the private use area, and text from PDFs has them.
    **{
        chr(0xF700 + index): chr(0x0E00 + code)
        for index, code in enumerate(
            bytes.fromhex("10 34353637 48494a4b4c 48494a4b4c 0d 314d47 48494a4b4c 38393a")
        )
    },
}
_LETTER_STEPS: list[tuple[re.Pattern[str], Callable[[str], str]]] = [
    (_INVISIBLE, lambda _: ""),
    (_BLANKS, lambda _: " "),
    (_TYPOGRAPHIC_FORMS, functools.partial(unicodedata.normalize, "NFKC")),
    (re.compile(f"[{''.join(_LOOKALIKES)}]"), _LOOKALIKES.__getitem__),
]

_VIRAMA = "[\u094d\u09cd\u0a4d\u0acd\u0b4d\u0bcd\u0c4d\u0ccd\u0d4d\u0dca]"
_ARABIC = "[\u0620-\u06d3]"
_EMOJI = "[\u2190-\u2bff\U0001f000-\U0001faff]"
# A joiner stays only where it changes the shape of the letters around it.
_IDLE_JOINER = re.compile(
    f"\u200c(?!(?<={_VIRAMA}.)[\u0900-\u0963\u0980-\u0dff]|(?<={_ARABIC}.){_ARABIC})"
    f"|\u200d(?!(?<={_VIRAMA}.)|{_VIRAMA}|(?<={_EMOJI}.){_EMOJI})"
)
_REPEATED_JOINER = re.compile("([\u200c\u200d])[\u200c\u200d]+")
_BENGALI_JOINERS = {
    "\u09a4\u09cd\u200d": "\u09ce",  # khanda ta, before it had a code point
    "\u09b0\u200c\u09cd": "\u09b0\u200d\u09cd",  # ra with ya-phala, on older keyboards
}
_AA = "\u09be"
_BENGALI_NOT_NFC = (f"\u09c7{_AA}", "\u09dc", "\u09dd", "\u09df")

_TONE = "\u0e48-\u0e4b"
_STACKED_VOWEL = "\u0e31\u0e34-\u0e39\u0e47\u0e4d"
_FOLLOWING_VOWEL = "\u0e30\u0e32\u0e33\u0e45"
_THAI_SIGN = "\u0e30-\u0e3a\u0e40-\u0e45\u0e47-\u0e4e"
# The rules of pythainlp's `normalize`, which is slow to import and to run.
_THAI_REPAIRS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        ("\u0e40\u0e40", "\u0e41"),
        (f"([{_TONE}\u0e4c]+)([{_STACKED_VOWEL}]+)", r"\2\1"),
        (f"\u0e4d([{_TONE}]*)\u0e32", "\\1\u0e33"),
        (f"([{_FOLLOWING_VOWEL}]+)([{_TONE}]+)", r"\2\1"),
        (f"\u0e4d([{_TONE}]*\u0e33)", r"\1"),
        (f"([{_THAI_SIGN}])\\1+", r"\1"),
        (f"[{_TONE}]+([{_TONE}])", r"\1"),
    ]
]
# A row of signs, unless it is one of the frequent pairs that need no repair.
_THAI_SIGNS = re.compile(
    f"([{_THAI_SIGN}][{_THAI_SIGN}](?:[{_THAI_SIGN}]+|(?<![\u0e31\u0e34-\u0e39][{_TONE}])"
    f"(?<![{_TONE}][{_FOLLOWING_VOWEL}])(?<![^{THAI_LEADING_VOWEL}][{THAI_LEADING_VOWEL}])))"
)
# PDFs put a space before a sign that begins no word. It goes where the sign fits what it follows.
_SPACE_BEFORE_THAI_MARK = re.compile(
    f" (?:(?<=[\u0e01-\u0e2e] )(?=[{_STACKED_VOWEL}{_TONE}\u0e4c\u0e30\u0e33])"
    f"|(?<=[{_STACKED_VOWEL}] )(?=[{_TONE}\u0e4c])|(?<=[{_TONE}] )(?=[\u0e30\u0e33]))"
)
_THAI_REPEATS = re.compile(r"(.)\1\1+")
_MOST_THAI_SIGNS = 32
_LAKKHANGYAO_FOR_AA = re.compile("\u0e45(?<![\u0e24\u0e26].)")


def normalize_word(word: str, keep_case: bool = False) -> str:
    """The spelling that `word` would have in a corpus."""
    word = re.sub(" +\u0e46", "\u0e46", normalize(word).strip())  # the Thai repetition sign
    return word if keep_case else lower(word)


def normalize(text: str) -> str:
    """Unify spellings, case apart. Line breaks stay where they are."""
    # Most text needs few of the steps, which a look at its alphabet tells quickly.
    letters = alphabet(text)
    if "\x1b" in letters:
        text = _TERMINAL_COLOUR.sub("", text)
    for pattern, replacement in _LETTER_STEPS:
        for old in set(pattern.findall(letters)):
            new = replacement(old)
            text, letters = text.replace(old, new), letters.replace(old, new)
    if "\u200c" in letters or "\u200d" in letters:
        text = mend_lines(text, _joiners, _mend_joiners)
    if _AA in letters:
        text = text.replace(f"\u0985{_AA}", "\u0986")  # Bengali aa, typed as a and a vowel sign
    text = _composed(text)
    return mend_lines(text, _odd_thai_pairs, _mend_thai) if has_thai(letters) else text


def _joiners(letters: "Letters") -> "Places":
    places: Places = ((letters == 0x200C) | (letters == 0x200D)).nonzero()[0]
    return places


def _mend_joiners(text: str) -> str:
    text = _REPEATED_JOINER.sub(r"\1", text)
    for typed, standard in _BENGALI_JOINERS.items():
        text = text.replace(typed, standard)
    return _IDLE_JOINER.sub("", text)


def _odd_thai_pairs(letters: "Letters") -> "Places":
    return _thai_pair_finder()(letters)


@functools.cache
def _thai_pair_finder() -> Callable[["Letters"], "Places"]:
    """Every repair involves one of these pairs of neighbours."""
    from w2vcli.tokenizing.letters import PairFinder

    signs = re.findall(f"[{_THAI_SIGN}]", "".join(map(chr, range(0x0E00, 0x0E80))))
    pairs = [a + b for a in signs for b in signs if _repair_thai(a + b) != a + b]
    pairs += ["\u0e4d" + sign for sign in signs]  # It joins a vowel even across tone marks.
    pairs += [" " + sign for sign in signs if not re.match(f"[{THAI_LEADING_VOWEL}]", sign)]
    return PairFinder(pairs, alone="\u0e45")


def _mend_thai(text: str) -> str:
    parts = _THAI_SIGNS.split(rejoin_thai_marks(_LAKKHANGYAO_FOR_AA.sub("\u0e32", text)))
    parts[1::2] = map(_repair_thai, parts[1::2])
    return "".join(parts)


def _composed(text: str) -> str:
    """NFC. Bengali's aa sign is hidden meanwhile, since it sends NFC down a far slower path."""
    if _AA not in text or "\0" in text:
        return unicodedata.normalize("NFC", text)
    for letters in _BENGALI_NOT_NFC:
        text = text.replace(letters, unicodedata.normalize("NFC", letters))
    lines = text.replace(_AA, "\0").split("\n")  # One misplaced mark slows only its own line.
    return "\n".join([unicodedata.normalize("NFC", line) for line in lines]).replace("\0", _AA)


def rejoin_thai_marks(text: str) -> str:
    return _SPACE_BEFORE_THAI_MARK.sub("", text)


def lower(text: str) -> str:
    """Lower the case of normalised text."""
    # Python lowers the Turkish İ to an i with a second dot.
    text = text.replace("\u0130", "i").lower()
    # Some accents compose only with a small letter.
    return _composed(text) if has_between(text, "\u0300", "\u036f") else text


@functools.lru_cache(maxsize=4096)
def _repair_thai(signs: str) -> str:
    """Mend a row of vowels and marks. A long one is junk, and would take quadratic time."""
    signs, before = _THAI_REPEATS.sub(r"\1\1", signs), ""
    if len(signs) > _MOST_THAI_SIGNS:
        return signs
    while signs != before:
        before = signs
        signs = unicodedata.normalize("NFC", signs)
        for pattern, replacement in _THAI_REPAIRS:
            signs = pattern.sub(replacement, signs)
    return signs
