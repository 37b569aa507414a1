"""Two kinds of file that cutting would spoil without a sign: lists of ids, and escaped text.

Either could also be meant as it is, so the reading never changes. The user is told the options.
"""

import re
from dataclasses import dataclass

from w2vcli.inputs.options import InputFormat

_HEAD_CHARACTERS = 1 << 13
_ID = re.compile(r"(?=\D*\d)[\w:/#-]+", re.ASCII)
_FEWEST_IDS = 20
# Unlike the \n of C:\news or \neq, one that was a line break seldom has a small letter after it.
_ESCAPED_BREAK = re.compile(r"\\n(?![a-z])")


@dataclass(frozen=True)
class Guess:
    """The file "looks like `kind`". `advice` is a sentence that leads up to `options`."""

    kind: str
    advice: str
    options: tuple[str, ...] = ()


def guess_misreading(head: str, read_as: InputFormat) -> Guess | None:
    """What the raw text that begins with `head` looks like, if it is of either kind."""
    head = head[:_HEAD_CHARACTERS]
    items = re.findall(r"[^\s,;|]+", head) if head.isascii() and read_as is InputFormat.TEXT else []
    if len(items) >= _FEWEST_IDS and sum(map(bool, map(_ID.fullmatch, items))) > 0.9 * len(items):
        separators = "".join(sign for sign in ",;|" if sign in head)
        dropping = ("--drop", f"[{separators}]") if separators else ()
        advice = "To keep each one exactly as it is:"
        return Guess("lists of ids", advice, ("--input-format", "tokens", *dropping))
    if len(_ESCAPED_BREAK.findall(head)) >= max(2, head.count("\n") / 20):
        advice = "To keep the n from sticking to the next word:"
        return Guess(r"text with \n in the place of line breaks", advice, ("--drop", r"\\[nrt]"))
    return None
