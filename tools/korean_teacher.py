"""Korean cuts to learn from: Kiwi's morphemes, as far as they are slices of the word."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import count, pairwise
from typing import Any

from kiwipiepy import Kiwi

from tools.table_learning import LEAST_COUNT, Lesson, lesson_of_words
from w2vcli.tokenizing.scripts import HANGUL

_WORD = re.compile(f"[{HANGUL}]+")
_NOMINAL = ("N", "XPN", "XSN", "XR")  # Kiwi's tags for nouns, and their affixes and roots
_PLURAL = ("들", "XSN")


def teach(lines: Iterable[str]) -> Lesson:
    """Kiwi reads each word in its sentence. The word is taught as it is most often cut."""
    kiwi = Kiwi(num_workers=1, load_multi_dict=False)
    cuts: dict[str, Counter[str]] = defaultdict(Counter)
    for line in lines:
        gaps = set(_gaps(kiwi.tokenize(line)))
        for word in _WORD.finditer(line):
            inside = [gap for gap in range(word.start() + 1, word.end()) if gap in gaps]
            pieces = pairwise([word.start(), *inside, word.end()])
            cuts[word[0]][" ".join(line[start:end] for start, end in pieces)] += 1
    counts = Counter({each.most_common(1)[0][0]: each.total() for each in cuts.values()})
    counts.update(dict.fromkeys(_nouns(kiwi), LEAST_COUNT))
    return lesson_of_words(counts)


def _nouns(kiwi: Kiwi) -> Iterator[str]:
    """The standard nouns of Kiwi's dictionary, since our text lacks many everyday ones."""
    for number in count():
        try:
            entry = kiwi.morpheme(number)
        except ValueError:  # past the last one
            return
        if entry.tag in ("NNG", "NNP") and _WORD.fullmatch(entry.form):
            first = kiwi.tokenize(f"{entry.form}의")[0]  # Kiwi does not find those of dialects.
            if first.form == entry.form and not first.oov:
                yield entry.form


def _gaps(morphemes: list[Any]) -> Iterator[int]:
    for before, after in pairwise(morphemes):
        share_a_syllable = after.start < before.start + before.len  # as in 갔다, from 가, 았 and 다
        if not share_a_syllable and not _are_one_noun(before, after):
            yield after.start


def _are_one_noun(before: Any, after: Any) -> bool:
    """One syllable on a noun makes a word of its own, such as 선생님 or 과학자, unless a plural."""
    are_nominal = before.tag.startswith(_NOMINAL) and after.tag.startswith(_NOMINAL)
    return are_nominal and 1 in (before.len, after.len) and (after.form, after.tag) != _PLURAL
