"""Thai, by the Rust port of newmm, with the same dictionary."""

import importlib.metadata
import tempfile
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path

import nlpo3

from w2vcli.text.segmenters import Segment


def load(words: Sequence[str]) -> Segment:
    return partial(nlpo3.segment, dict_name=_dictionary_with(tuple(words)))


@cache  # nlpo3 keeps every dictionary for as long as the process lives
def _dictionary_with(words: tuple[str, ...]) -> str:
    # Found without importing pythainlp, which would double the time to start.
    standard = importlib.metadata.distribution("pythainlp").locate_file(
        "pythainlp/corpus/words_th.txt"
    )
    with tempfile.TemporaryDirectory(prefix="w2v-") as folder:
        path = Path(folder, "words.txt")
        path.write_text(
            "\n".join([*Path(str(standard)).read_text("utf-8-sig").splitlines(), *words]), "utf-8"
        )
        nlpo3.load_dict(str(path), folder)
    return folder
