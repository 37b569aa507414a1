"""Recognises text that Windows PowerShell has sent through a pipe, as ASCII."""

import re

POWERSHELL_PIPE = "A pipe in Windows PowerShell turns every letter beyond ASCII into one."
_SAMPLE_CHARACTERS = 1 << 16
# A real question mark follows a word, or in a token file stands alone.
_LOST_LETTERS = re.compile(r"(?<![A-Za-z0-9?!])\?{2,}")


def is_question_marks(text: str, fewest: int = 4) -> bool:
    """Whether text is ASCII, and question marks have taken the place of a fifth or more of it."""
    if not (text := text.removeprefix("\ufeff")).isascii():
        return False
    sample = text[:_SAMPLE_CHARACTERS]
    lost = sum(map(len, _LOST_LETTERS.findall(sample)))
    return lost >= max(fewest, sum(map(len, sample.split())) / 5)
