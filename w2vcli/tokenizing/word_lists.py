"""The user's dictionary and stop words: reading them, and keeping entries such as `c++` whole."""

import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

import regex

from w2vcli.inputs.decoding import read_small_file
from w2vcli.tokenizing.cleaning.normalize import normalize_word
from w2vcli.tokenizing.scripts import HAN, THAI_LEADING_VOWEL
from w2vcli.tokenizing.segmenters import ENDING

_LARGEST_LIST = 64_000_000  # bytes
# A line of a jieba dictionary: the word, and then its frequency, its part of speech, or both.
_TAG = "[a-z]|[abdimnrstuvz][dfgqrstvxz]|[av]n|nr(?:t|fg)|eng"
_WITH_COLUMNS = re.compile(rf"(.+?)(?: (\d+))?(?: ({_TAG}))?")
_HAN = re.compile(f"[{HAN}]")


def read_word_lists(paths: Iterable[Path], keep_case: bool) -> list[str]:
    """The entries as the corpus would spell them, without the columns that may follow them."""
    return sorted({entry for path in paths for entry in _read_word_list(path, keep_case)})


def _read_word_list(path: Path, keep_case: bool) -> set[str]:
    rows = read_small_file(path, _LARGEST_LIST, "a word list")
    lines = [" ".join(row.strip().split("\t")[0].split()) for row in rows]
    entries = (" ".join(normalize_word(entry, keep_case).split()) for entry in _first_column(lines))
    return set(entries) - {""}


def _first_column(lines: list[str]) -> Iterator[str]:
    """The words of a jieba dictionary. In another list, `windows 10` and `plan b` stay whole."""
    rows = [found for line in lines if (found := _WITH_COLUMNS.fullmatch(line))]
    chinese = sum(row[1] != row[0] and bool(_HAN.search(row[1])) for row in rows)
    is_jieba = chinese >= len(rows) / 2
    for row in rows:
        has_columns = is_jieba or _HAN.search(row[1]) or (row[2] and row[3])
        yield row[1] if has_columns else row[0]


# Normalising removes control characters, so no text can hold this one.
MARK = "\x01"

_SPACED = (
    r"[\p{L}\p{N}\p{M}--\p{Thai}--\p{Han}--\p{Hiragana}--\p{Katakana}"
    r"--\p{Lao}--\p{Khmer}--\p{Myanmar}]"
)
_INSIDE_A_WORD = regex.compile(
    rf"(?<={_SPACED})(?={_SPACED})|(?=[\p{{M}}\u0e30\u0e32\u0e33])|(?<=[{THAI_LEADING_VOWEL}])",
    regex.V1,
)


class WholeWords:
    """Hides each word as a mark and hex digits, so that no later step can cut it.

    An entry counts only as a whole word, or where one of the `endings` letters follows it.
    """

    def __init__(self, words: Collection[str], endings: str = "") -> None:
        self._ending = re.compile(f"[\\0{endings}]")
        self._marks = {word: marked(word) for word in words}
        lengths: dict[str, set[int]] = {}
        for word in words:
            lengths.setdefault(word[0], set()).add(len(word))
        self._lengths = {first: sorted(each, reverse=True) for first, each in lengths.items()}
        self._first_letter = regex.compile(f"[\\0{regex.escape(''.join(lengths))}]")

    def mark(self, text: str) -> str:
        """Mark the longest word at each place, from the left."""
        if not self._marks:
            return text
        parts, done = [], 0
        for found in self._first_letter.finditer(text):
            start = found.start()
            if start < done:
                continue
            for length in self._lengths[found[0]]:
                end = start + length
                mark = self._marks.get(text[start:end])
                if not mark or _INSIDE_A_WORD.match(text, start):
                    continue
                has_ending = bool(self._ending.match(text, end))
                if has_ending or not _INSIDE_A_WORD.match(text, end):
                    parts += [text[done:start], f" {mark} ", ENDING * has_ending]
                    done = end
                    break
        return "".join([*parts, text[done:]])


def marked(word: str) -> str:
    """A form of `word` that no step cuts or changes."""
    return MARK + word.replace(" ", "_").encode().hex()


def unmark(chunk: str) -> str:
    """The token that a chunk beginning with `MARK` stands for."""
    return bytes.fromhex(chunk[1:]).decode()
