"""A cache of bounded size. Words and phrases repeat, so most need to be cut only once."""

from collections.abc import Callable

_MOST_CHARACTERS = 12_000_000
_CHARACTERS_AN_ENTRY = 40


class Memo(dict[str, str]):
    """`memo[text]` is `function(text)`. A hit costs one dictionary look-up and no Python call."""

    def __init__(self, function: Callable[[str], str]) -> None:
        self._function = function
        self._characters = 0

    def __missing__(self, text: str) -> str:
        if self._characters > _MOST_CHARACTERS:
            self.clear()
            self._characters = 0
        self._characters += len(text) + _CHARACTERS_AN_ENTRY
        result = self[text] = self._function(text)
        return result
