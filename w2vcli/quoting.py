"""Keeps users' words and file names mere text, on a screen and in a command that we suggest."""

import re
import shlex
import sys
from collections.abc import Iterable

_CONTROLS = {code: f"\\x{code:02x}" for code in [*range(0x20), *range(0x7F, 0xA0)] if code != 0x0A}


def printable(text: str) -> str:
    """Spell out the control characters that a terminal would obey."""
    return text if text.isprintable() else text.translate(_CONTROLS)  # The test is far quicker.


def shell_words(arguments: Iterable[str]) -> str:
    """Arguments as they must be typed in the user's shell."""
    quote = {"cmd": _for_cmd, "powershell": _for_powershell, "pwsh": _for_powershell}
    return " ".join(map(quote.get(_shell(), shlex.quote), arguments))


def _shell() -> str:
    if sys.platform != "win32":
        return "sh"
    import shellingham

    try:
        return str(shellingham.detect_shell()[0])
    except OSError:  # No parent is a shell, as in a notebook, whose ! runs cmd.
        return "cmd"


def _is_plain_on_windows(argument: str) -> bool:
    return bool(re.fullmatch(r"[\w./\\:-]+", argument))


def _for_cmd(argument: str) -> str:
    if _is_plain_on_windows(argument):
        return argument
    # Backslashes are literal, except before a quotation mark.
    return '"' + re.sub(r'(\\+)(?="|\Z)', r"\1\1", argument).replace('"', '""') + '"'


def _for_powershell(argument: str) -> str:
    if _is_plain_on_windows(argument):
        return argument
    # It takes curly quotation marks for straight ones.
    return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", argument) + "'"
