"""The grammar of a query: one word, or words joined by + and -."""

import re
from collections.abc import Callable, Iterable

from w2vcli.errors import W2VError

_SIGNS = {"+": 1, "-": -1, "\N{MINUS SIGN}": -1, "\N{EN DASH}": -1}
_OPERATOR = re.compile(f"([{re.escape(''.join(_SIGNS))}])")


class QueryError(W2VError):
    """A query that has no answer. Other queries can still be asked."""


def join_arguments(arguments: Iterable[str]) -> list[str]:
    """Make queries of a command's arguments: a bare operator joins those on either side of it."""
    queries: list[list[str]] = []
    for argument in arguments:
        if queries and (argument in _SIGNS or queries[-1][-1] in _SIGNS):
            queries[-1].append(argument)
        else:
            queries.append([argument])
    return [" ".join(parts) for parts in queries]


def parse(query: str, is_word: Callable[[str], bool]) -> list[tuple[int, str]]:
    """The sign and word of each term. What the vocabulary holds, such as `c++`, is never split."""
    parts = query.split()
    for whole in dict.fromkeys([query, " ".join(parts), "_".join(parts)]):
        if is_word(whole):
            return [(1, whole)]
    if not parts:
        raise QueryError("The query is empty. Give a word, or a sum such as: king - man + woman")
    if len(parts) > 1 or "+" in query:
        parts = [token for part in parts for token in _split_unspaced(part, is_word)]
    if len(parts) == 1:
        return [(1, parts[0])]
    if parts[0] not in _SIGNS:
        parts.insert(0, "+")
    operators, words = parts[::2], parts[1::2]
    if (
        len(operators) != len(words)
        or any(operator not in _SIGNS for operator in operators)
        or any(word in _SIGNS and not is_word(word) for word in words)
    ):
        raise QueryError(
            f'"{query}" is not a word or a sum. Put one + or - between every two words, '
            "as in: king - man + woman"
        )
    return [(_SIGNS[operator], word) for operator, word in zip(operators, words, strict=True)]


def _split_unspaced(part: str, is_word: Callable[[str], bool]) -> list[str]:
    """Split `king-man+woman` or `-man`, but leave `well-known` whole even if it is unseen."""
    tokens = [token for token in _OPERATOR.split(part) if token]
    is_sum = len(tokens) > 1 and ("+" in part or part[0] in _SIGNS) and tokens[-1] not in _SIGNS
    return tokens if is_sum and not is_word(part) else [part]
