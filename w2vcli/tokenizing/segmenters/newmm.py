"""Thai, by pythainlp's maximal matching over its dictionary."""

import gc
from collections.abc import Sequence
from functools import partial

from pythainlp.corpus import thai_words
from pythainlp.tokenize import Trie, newmm, word_dict_trie

from w2vcli.tokenizing.segmenters import Segment, one_by_one


def load(words: Sequence[str]) -> Segment:
    # The trie is many objects in no cycle. Collecting as it grows doubles the wait for a poem.
    collecting = gc.isenabled()
    gc.disable()
    try:
        # A custom dictionary replaces the standard one, so it must hold those words too.
        trie = Trie([*thai_words(), *words]) if words else word_dict_trie()
    finally:
        if collecting:
            gc.enable()
    return one_by_one(partial(newmm.segment, custom_dict=trie))
