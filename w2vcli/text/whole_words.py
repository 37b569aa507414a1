"""Keeps dictionary words whole where no engine can: `c++`, `โควิด-19`, `new york`."""

from collections.abc import Collection

import regex

from w2vcli.text.scripts import THAI_LEADING_VOWEL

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
    """Hides each word as a mark and hex digits, so that no later step can cut it."""

    def __init__(self, words: Collection[str]) -> None:
        self._marks = {word: MARK + word.replace(" ", "_").encode().hex() for word in words}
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
                if mark and not any(_INSIDE_A_WORD.match(text, at) for at in (start, end)):
                    parts += [text[done:start], mark]
                    done = end
                    break
        return " ".join([*parts, text[done:]])


def unmark(chunk: str) -> str:
    """The token that a chunk beginning with `MARK` stands for."""
    return bytes.fromhex(chunk[1:]).decode()
