"""What a corpus repeats: whole lines, and the words that many lines begin or end with."""

import os
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import regex

from w2vcli.inputs.decoding import LONGEST_RECORD
from w2vcli.inputs.repeats import SeenLines

_KEPT_CHARACTERS = 200  # of a line, for showing it and for comparing its ends
_SHORTEST_AFFIX = 16
_MOST_REPEATS = 50_000
_SAMPLED_LINES = 5000
_SHOWN_LINES, _SHOWN_AFFIXES = 5, 3
_NUMBER = re.compile(r"\d+")
_LINK_OR_TAG = re.compile(r"://|www\.|[<>]")


@dataclass(frozen=True)
class Affix:
    """The start or end of a `share` of the different lines, and a pattern for `--drop`."""

    text: str
    at_start: bool
    share: float
    pattern: str


class Boilerplate:
    """Counts repeats exactly. Of the lines themselves, it remembers only the commonest."""

    def __init__(self, seen: SeenLines) -> None:
        self.characters = self.repeated_characters = self.repeated_lines = 0
        self._seen = seen
        self._repeats: Counter[str] = Counter()
        self._unfinished: list[str] = []
        self._new_lines = self._unfinished_length = 0
        self._random = random.Random(0).random
        self._sample: dict[int, tuple[str, str]] = {}  # starts, and reversed ends

    def add(self, text: str) -> None:
        """Take the corpus's next stretch. A line may go on from one to the next."""
        *lines, rest = text.split("\n")
        if lines:
            is_comparable = self._unfinished_length <= LONGEST_RECORD  # as for --dedupe
            lines[0] = "".join([*self._unfinished, lines[0]]) if is_comparable else ""
            self._unfinished, self._unfinished_length = [], 0
            self._add_lines(lines)
        self._unfinished_length += len(rest)
        if self._unfinished_length <= LONGEST_RECORD:
            self._unfinished.append(rest)

    def _add_lines(self, lines: list[str]) -> None:
        counts = Counter(filter(None, map(str.strip, lines)))
        self.characters += sum(len(line) * count for line, count in counts.items())
        new = list(self._seen.new_lines(counts))
        counts.subtract(new)
        for line, count in (+counts).items():
            self.repeated_lines += count
            self.repeated_characters += count * len(line)
            self._repeats[line[:_KEPT_CHARACTERS]] += count
        if len(self._repeats) > _MOST_REPEATS:
            self._repeats = Counter(dict(self._repeats.most_common(_MOST_REPEATS // 5)))
        for line in new:  # Each has the same chance to be in the sample at the end.
            self._new_lines += 1
            if (place := int(self._random() * self._new_lines)) < _SAMPLED_LINES:
                place = place if self._new_lines > _SAMPLED_LINES else self._new_lines - 1
                self._sample[place] = line[:_KEPT_CHARACTERS], line[-_KEPT_CHARACTERS:][::-1]

    def repeated_share(self) -> float:
        return self.repeated_characters / max(self.characters, 1)

    def commonest_lines(self) -> list[tuple[str, int]]:
        """The most repeated lines, each with the number of times that it occurs."""
        return [(line, repeats + 1) for line, repeats in self._repeats.most_common(_SHOWN_LINES)]

    def affixes(self) -> list[Affix]:
        """What at least 20 different lines, and 2% of them, have in common but for numbers."""
        starts, ends = ([pair[side] for pair in self._sample.values()] for side in (0, 1))
        found = [(text, True, count) for text, count in _common_prefixes(starts)]
        for text, count in _common_prefixes(ends):
            if not text.endswith("\n"):  # A whole line is among the starts already.
                found.append((text[::-1], False, count))
        return [
            Affix(text.strip(), at_start, count / len(starts), _pattern(text, at_start))
            for text, at_start, count in sorted(found, key=lambda affix: -affix[2])
            # Numbers, signs, links and tags are no words of the corpus.
            if sum(map(str.isalpha, text)) >= 3 and not _LINK_OR_TAG.search(text)
        ][:_SHOWN_AFFIXES]


def _common_prefixes(lines: list[str]) -> Iterator[tuple[str, int]]:
    """All that the lines of a large group with one beginning share, and the size of that group."""
    groups = defaultdict(list)
    for line in lines:
        line = _NUMBER.sub("0", line) + ("\n" if len(line) < _KEPT_CHARACTERS else "")
        groups[line[:_SHORTEST_AFFIX]].append(line)
    for group in groups.values():
        if len(group) >= max(20, len(lines) / 50):
            yield os.path.commonprefix(group), len(group)  # noqa: RUF071


def _pattern(affix: str, at_start: bool) -> str:
    """`affix` has 0 for any number, and ends with LF if it is a whole line."""
    words = [regex.escape(word).replace("0", r"\d+") for word in affix.split()]
    start = r"^\h*" if at_start else ""
    end = r"\h*$" if affix.endswith("\n") or not at_start else ""
    return "(?m)" + start + r"\h+".join(words) + end
