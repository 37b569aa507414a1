"""Batches, the units of cutting: stretches of text of bounded size, however long the lines are."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from w2vcli.errors import W2VError
from w2vcli.tokenizing.recipe import Recipe
from w2vcli.tokenizing.scripts import HAN, KANA, THAI_LEADING_VOWEL, UNSPACED_LETTER

LONGEST_TOKEN = 1_000_000  # characters in text, bytes in a token file

# Where a long line may be parted, safest first. The later places may be inside a word.
_BORDERS = (
    r"\s(?!\u0e46|[^<>\n]{0,300}>)",  # outside an HTML tag
    r"\s(?!\u0e46)",  # not before ๆ, which repeats the word before it
    r"[，。、；！？।॥\u200b]|[,;!?](?=\D)",
    rf"(?<![{THAI_LEADING_VOWEL}])(?=[{THAI_LEADING_VOWEL}])",
    rf"(?<![{THAI_LEADING_VOWEL}])(?=[{UNSPACED_LETTER}{HAN}{KANA}])",
    r"[-/|()<>\"=+*#\s]",
)


@dataclass(frozen=True)
class Batch:
    """Raw text to cut, or bytes that are in .tok form already."""

    content: str | bytes
    source_name: str = ""
    starts_line: bool = True
    is_treebank: bool = False
    """Whether all that stands between two spaces is one word."""

    @property
    def needs_cutting(self) -> bool:
        return isinstance(self.content, str)


def batch_size(recipe: Recipe) -> int:
    """The characters in a batch: at most a second or two of work."""
    return 1 << 12 if recipe.is_heavy else 1 << 16


def bounded_texts(chunks: Iterable[str], size: int, source_name: str) -> Iterator[str]:
    """Regroup text into portions of about `size` characters. The last one ends with LF."""
    parts, length, ended = [], 0, True
    for chunk in chunks:
        parts.append(chunk)
        length += len(chunk)
        if length <= size:
            continue
        text, start = "".join(parts), 0
        while len(text) - start > size and (end := _border(text, start, size)):
            yield text[start:end]
            start, ended = end, text[end - 1] == "\n"
        parts, length = [text[start:]], len(text) - start
        if length > LONGEST_TOKEN:
            raise token_too_long(source_name)
    text = "".join(parts)
    if text or not ended:
        yield text if text.endswith("\n") else text + "\n"


def token_too_long(source_name: str) -> W2VError:
    return W2VError(
        f"{source_name} has a token longer than the limit of {LONGEST_TOKEN:,} characters "
        "(bytes in a token file). Remove it, or put spaces in it."
    )


def _border(text: str, start: int, size: int) -> int:
    """The end of the portion that begins at `start`, or 0 if there is no place for one yet."""
    if end := text.rfind("\n", start, start + size) + 1:
        return end
    middle = start + size // 2
    for first, stop in [
        (middle, start + size),
        (middle, start + LONGEST_TOKEN + 1),
        (start + 1, middle),
    ]:
        for border in _BORDERS:
            if found := re.compile(border).search(text, first, stop):
                return found.end()
    return 0
