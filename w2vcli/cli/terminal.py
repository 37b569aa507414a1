"""Messages on stderr. Words and file names are shown as text, never as markup or escapes."""

import sys

_CONTROLS = {code: f"\\x{code:02x}" for code in [*range(0x20), *range(0x7F, 0xA0)] if code != 0x0A}


def printable(text: str) -> str:
    """Spell out the control characters that a terminal would obey."""
    return text.translate(_CONTROLS)


def say(text: str) -> None:
    """Write one message to stderr."""
    sys.stderr.write(printable(text) + "\n")
    sys.stderr.flush()
