"""Thai, by the Rust port of newmm, with the same dictionary."""

import tempfile
from collections.abc import Sequence
from functools import cache
from itertools import repeat
from pathlib import Path

import nlpo3

from w2vcli.tokenizing.segmenters import Segment, thai_dictionary


def load(words: Sequence[str]) -> Segment:
    dictionary = _dictionary_with(tuple(words))
    return lambda runs: list(map(" ".join, map(nlpo3.segment, runs, repeat(dictionary))))


@cache  # nlpo3 keeps every dictionary for as long as the process lives
def _dictionary_with(words: tuple[str, ...]) -> str:
    with tempfile.TemporaryDirectory(prefix="w2v-") as folder:
        path = Path(folder, "words.txt")
        path.write_text("\n".join([*thai_dictionary(), *words]), "utf-8")
        nlpo3.load_dict(str(path), folder)
    return folder
