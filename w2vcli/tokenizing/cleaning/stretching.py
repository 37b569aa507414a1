"""One spelling for stretched words and for laughter: มากกก, soooo, 55555, ㅋㅋㅋㅋ, 哈哈哈哈.

Real words have repeated letters too, so a dictionary or the context decides each case.
"""

import functools
import re
from collections import Counter
from collections.abc import Collection
from typing import TYPE_CHECKING

from w2vcli.tokenizing.cleaning.lines import mend_lines
from w2vcli.tokenizing.scripts import HANGUL, THAI, THAI_LEADING_VOWEL, has_thai
from w2vcli.tokenizing.segmenters import thai_dictionary

if TYPE_CHECKING:
    from w2vcli.tokenizing.letters import Letters, Places

# Three of a consonant anywhere, or two at the end of a run. Repeated vowels are normalised away.
_THAI_REPEAT = re.compile(r"([ก-ฮๆ])\1(?:\1+|(?![ก-ฮ\u0e30-\u0e45\u0e47-\u0e4e])|(?<=ๆ))")
_THAI_LETTERS = re.compile(f"[{THAI}]*")
_CONTEXT = 12  # the letters on each side of a repeat in which words are looked for
_STRETCHED_IN_DICTIONARY = {"คับบ", "อืมม", "อืมมม", "กร๊ากก", "ลูกกก"}
# These end in ง and often stand before งง, "confused", which makes a row of three.
_BEFORE_CONFUSED = ("ยัง", "กำลัง", "ต้อง", "คง", "ยิ่ง", "ถึง", "จึง", "ค่อนข้าง")

_FIVES = re.compile(
    r"555(?<![0-9A-Za-z$฿#*]...)(?<![0-9][-.,:/ ]...)5++(?![0-9A-Za-z%]|[-.,:/][0-9])\+*"
)
_BEFORE_A_NUMBER = re.compile(r"(?:ราคา|โทร|เลข|เลขที่|เบอร์|ทะเบียน|รหัส|จำนวน|ห้อง|พ\.ศ|ต่อ)[ .:]*$")
_AFTER_A_NUMBER = re.compile(
    r" ?(?:฿|บาท|ล้าน|ดอลลาร์|หยวน|เยน|วอน|ชิ้น|กิโล|เมตร|กม\.|ไร่|คะแนน"
    rf"|(?:บ|คน|ราย|ครั้ง|คัน|ปี|วัน)(?![{THAI}]))"
)
_FIVES_THAT_ARE_NO_NUMBER = 7

_KOREAN_LAUGH = re.compile(r"([ㅋㅎㅠㅜ])(?:\1+|(?<=[" + HANGUL + r"].))")
_LAUGH_IN_A_SYLLABLE = re.compile(f"[{HANGUL}](?<![엌녘])(?=ㅋ)")
_FINALS, _FINAL_KIEUK = 28, 24  # a syllable's code counts through its 28 possible finals
_CHINESE_LAUGH = re.compile(r"([哈呵嘿嘻啊])\1\1+")


@functools.cache
def _standard_words() -> frozenset[str]:
    return frozenset(thai_dictionary()) - _STRETCHED_IN_DICTIONARY


class Shortener:
    """Shortens what is stretched in Thai, Korean and Chinese. `words` are the user's own."""

    def __init__(self, words: Collection[str]) -> None:
        self._own_words = words

    @functools.cached_property
    def _words(self) -> frozenset[str]:
        return _standard_words().union(self._own_words) if self._own_words else _standard_words()

    def shorten(self, text: str, changes: Counter[str]) -> str:
        """The normalised `text` with one spelling for each stretched word and laugh."""

        def counted(kind: str, old: str, new: str) -> str:
            if new.strip() != old:
                changes[kind] += 1
            return new

        text = _FIVES.sub(lambda found: counted("laughs", found[0], _thai_laugh(found)), text)

        def thai_repeat(found: re.Match[str]) -> str:
            return counted("stretched words", found[0], found[1] * self._copies(found))

        if has_thai(text):
            text = mend_lines(text, _thai_repeats, lambda line: _THAI_REPEAT.sub(thai_repeat, line))
        if "ㅋ" in text:
            text = _LAUGH_IN_A_SYLLABLE.sub(_without_final_kieuk, text)
        if any(letter in text for letter in "ㅋㅎㅠㅜ"):
            text = _KOREAN_LAUGH.sub(
                lambda found: counted("laughs", found[0], f" {found[0][:2]} "), text
            )
        if any(letter in text and letter * 3 in text for letter in "哈呵嘿嘻啊"):
            text = _CHINESE_LAUGH.sub(lambda found: counted("laughs", found[0], found[0][:2]), text)
        return text

    def _copies(self, found: re.Match[str]) -> int:
        return 1 if found[1] == "ๆ" else _ThaiRepeat(found, self._words).copies()


def _thai_repeats(letters: "Letters") -> "Places":
    """Where a Thai letter is doubled, unless another consonant or a vowel follows, as most do."""
    doubled = (letters[:-1] == letters[1:]).nonzero()[0]
    letter, following = letters.take(doubled), letters.take(doubled + 2, mode="clip")
    is_thai = (letter >= ord("ก")) & (letter <= ord("ๆ"))
    goes_on = (following >= ord("ก")) & (following <= 0x0E4E) & (following != letter)
    goes_on &= (following != ord("ฯ")) & (following != ord("ๆ")) & (letter != ord("ๆ"))
    places: Places = doubled[is_thai & ~goes_on]
    return places


class _ThaiRepeat:
    """A row of one Thai consonant, and the dictionary words that end or begin in it.

    Keeping the copies that give the fewest dictionary words would be simpler, but it spoils
    correct text: ขอ|ออก becomes ขอก, and ยัง|งง becomes ยัง.
    """

    def __init__(self, found: re.Match[str], words: Collection[str]) -> None:
        self._words = words
        self._letter, self._typed = found[1], len(found[0])
        preceding = found.string[max(found.start() - _CONTEXT, 0) : found.start()]
        following = found.string[found.end() : found.end() + _CONTEXT]
        self._before = _thai_letters(preceding[::-1])[::-1]
        self._after = _thai_letters(following).partition("ๆ")[0]
        self._has_dot = following.startswith(".") and not following.startswith("..")

    def copies(self) -> int:
        """How many copies of the letter belong to the words around the row."""
        typed = self._typed
        once, twice = self._ends_word(1), self._ends_word(2)
        if typed == 2:  # so the row ends its run
            is_stretched = once >= max(self._ends_word(0), 2) and not twice and not self._has_dot
            return 1 if is_stretched else 2
        if (typed == 3 and self._is_spelt_with_three()) or (typed == 4 and self._ends_word(4)):
            return typed
        is_confused = self._letter == "ง" and not once and self._ends_word(0) == len(self._before)
        ending = 2 if twice >= max(once, 1) or is_confused else 1
        if not self._after or re.match(f"[{THAI_LEADING_VOWEL}]", self._after):
            return ending
        # More letters follow, so the last copies may begin the next word.
        if typed == 3 and self._is_inside_word(2):
            return 2
        if once < 2 and (inner := next(filter(self._is_inside_word, (2, 1)), 0)):
            return inner
        plain, single, double = map(self._begins_word, range(3))
        if double >= max(plain, single, 1):
            return min(ending + 2, typed)
        is_before_a_vowel = not "ก" <= self._after[0] <= "ฮ"
        return ending + (is_before_a_vowel or single >= max(plain, 1))

    def _is_spelt_with_three(self) -> bool:
        """Whether the row is in one word, where two words meet, or an abbreviation."""
        once, twice = self._ends_word(1), self._ends_word(2)
        is_listed_abbreviation = f"{self._letter * 3}." in self._words
        return bool(
            not self._before  # Only the end of a word is stretched.
            or self._ends_word(3) >= max(once, twice, 1)
            or self._is_inside_word(3)  # แวววาว
            or self._begins_word(2)  # รอ|ออก
            # ระบบ|บัญชี
            or (twice >= max(once, 1) and re.match("[ก-ฮ\u0e30-\u0e39\u0e47-\u0e4b]", self._after))
            or self._has_word_between_words()
            or (self._letter == "ง" and f"{self._before}ง".endswith(_BEFORE_CONFUSED))  # ยัง|งง
            or (self._has_dot and is_listed_abbreviation)  # ของ|สสส.
            or (once < 2 and (self._has_dot or is_listed_abbreviation))
        )

    def _has_word_between_words(self) -> bool:
        """Whether two copies are a word and the third begins the next, as in ริม กก การ์เด้น."""
        return (
            self._letter != "อ"  # which may be a stretched vowel
            and self._letter * 2 in self._words
            and self._ends_word(0) > max(self._ends_word(1), 2)
            and self._begins_word(1) > self._begins_word(0)
            and not self._is_inside_word(2)
        )

    def _ends_word(self, copies: int) -> int:
        """The most letters before the row that make a word with so many copies, or 0."""
        end, sizes = self._letter * copies, range(len(self._before), 0, -1)
        return next((size for size in sizes if self._before[-size:] + end in self._words), 0)

    def _begins_word(self, copies: int) -> int:
        """The most letters after the row that make a word with so many copies, or 0."""
        start, sizes = self._letter * copies, range(len(self._after), 0, -1)
        return next((size for size in sizes if start + self._after[:size] in self._words), 0)

    def _is_inside_word(self, copies: int) -> bool:
        return any(
            self._before[start:] + self._letter * copies + self._after[:end] in self._words
            for start in range(len(self._before))
            for end in range(1, len(self._after) + 1)
        )


def _thai_letters(text: str) -> str:
    found = _THAI_LETTERS.match(text)
    return found[0] if found else ""


def _thai_laugh(found: re.Match[str]) -> str:
    """Five is "ha" in Thai. A row of fives is a laugh there, unless it stands as a number does."""
    text, start, end = found.string, found.start(), found.end()
    before = text[max(start - 40, 0) : start].rpartition("\n")[2]
    after = text[end : end + 40].partition("\n")[0]
    is_long = len(found[0]) >= _FIVES_THAT_ARE_NO_NUMBER
    if re.search(f"[{THAI}]", before + after):
        is_laugh = not _AFTER_A_NUMBER.match(after) and (
            is_long or not _BEFORE_A_NUMBER.search(before)
        )
    else:
        is_laugh = is_long and not re.search(r"\w", before + after)
    return "555" if is_laugh else found[0]


def _without_final_kieuk(found: re.Match[str]) -> str:
    """A keyboard puts the first ㅋ of a laugh under the syllable before it: 다ㅋㅋ gives 닼ㅋ."""
    code = ord(found[0])
    has_kieuk = (code - ord("가")) % _FINALS == _FINAL_KIEUK
    return chr(code - _FINAL_KIEUK) + "ㅋ" if has_kieuk else found[0]


LATIN_REPEAT = re.compile(r"([a-z])\1\1|hahaha|hehehe", re.IGNORECASE)
_LATIN_STRETCH = re.compile(r"([aeiou])\1\1\1|[aeiou][a-z]?(.)\2\2\2", re.IGNORECASE)
_LATIN_LAUGH = re.compile(r"a?(h[ae])\1\1+h?", re.IGNORECASE)
_REPEATS = re.compile(r"(.)\1+", re.IGNORECASE)
_LONG_REPEATS = re.compile(r"(.)\1\1+", re.IGNORECASE)
# Roman numerals, hexadecimal numbers, and DNA or RNA.
_LATIN_CODE = re.compile(r"[ivxlcdm]+|[a-f]+|[acgtu]{8,}|(.)\1+", re.IGNORECASE)
_OFTEN_STRETCHED = (
    "all amazing aww baby bad been best boo bye cool cute damn deep feel food free good goodbye "
    "happy hell hello help hey hmm hot kiss lol long look love miss more much need nice no oh ok "
    "okay omg oops please pretty really see sleep so soon sorry still sweet thanks too very way "
    "week well what why will wow yay yeah yes you yummy"
)
_BY_DISTINCT_LETTERS = {_REPEATS.sub(r"\1", word): word for word in _OFTEN_STRETCHED.split()}


def shorten_latin(token: str) -> str:
    """Three of a letter are stretching only in a common English word, and four in any word."""
    if not (token.isascii() and token.isalpha() and LATIN_REPEAT.search(token)):
        return token
    if _LATIN_LAUGH.fullmatch(token):
        return token.lstrip("aA")[:4]
    word = _BY_DISTINCT_LETTERS.get(_REPEATS.sub(r"\1", token.lower()))
    if word and not (token.isupper() and len(token) <= 5):  # SSSO is an abbreviation
        return word.upper() if token.isupper() else token[0] + word[1:]
    if _LATIN_CODE.fullmatch(token) or not _LATIN_STRETCH.search(token):
        return token
    return _LONG_REPEATS.sub(r"\1", token)


def count_stretched_latin(text: str) -> int:
    words = re.findall(r"\b[A-Za-z]{4,}\b", text) if LATIN_REPEAT.search(text) else []
    return sum(count for word, count in Counter(words).items() if shorten_latin(word) != word)
