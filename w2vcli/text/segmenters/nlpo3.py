"""Thai, by the Rust port of newmm, with the same dictionary."""

import importlib.util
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
    package = importlib.util.find_spec("pythainlp")
    assert package
    assert package.origin
    standard = (Path(package.origin).parent / "corpus" / "words_th.txt").read_text("utf-8-sig")
    with tempfile.TemporaryDirectory(prefix="w2v-") as folder:
        path = Path(folder, "words.txt")
        path.write_text("\n".join([*standard.splitlines(), *words]), "utf-8")
        nlpo3.load_dict(str(path), folder)
    return folder
