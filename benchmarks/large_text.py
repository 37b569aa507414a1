"""Writes 1 GB of raw text with over a million words: TOKENS.tok OUTPUT.txt

It is eight copies of a corpus, in which all but the 3,000 commonest words get one of 24 endings.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

from w2vcli.corpus.counted import count_tokens
from w2vcli.kernels.windows import BREAK

COPIES, UNCHANGED = 8, 3_000
ENDINGS = [consonant + vowel for consonant in "bkmrvz" for vowel in "aiou"]


def main(source, output):
    with tempfile.TemporaryDirectory() as folder, output.open("wb") as file:
        corpus = count_tokens([source.read_bytes()], Path(folder, "ids"), source.name).encode(1)
        words = [f"{word} ".encode() for word in corpus.vocabulary.words]
        spellings = np.empty((len(words) + 1, len(ENDINGS)), object)
        spellings[:UNCHANGED] = [[word] for word in words[:UNCHANGED]]
        for column, ending in enumerate(ENDINGS):
            suffix = f"{ending} ".encode()
            spellings[UNCHANGED:BREAK, column] = [word[:-1] + suffix for word in words[UNCHANGED:]]
        spellings[BREAK] = b"\n"
        random = np.random.default_rng(0)
        for _ in range(COPIES):
            for ids in corpus.blocks():
                file.write(b"".join(spellings[ids, random.integers(len(ENDINGS), size=len(ids))]))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
