from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tests.model.plain_ngrams import ngrams_of
from w2vcli.model.subwords import SCHEME, Subwords
from w2vcli.training.ngrams import shared_ngrams

LETTERS = ["ab<>", "กาเิ่์ะ", "고양이ᄀ", "猫狗か", "কি্ষা", "éa\u0301я😀"]
WORDS = st.one_of(*(st.text(letters, max_size=80) for letters in [*LETTERS, "".join(LETTERS)]))


@given(st.lists(WORDS, min_size=1, max_size=30), st.integers(1, 300), st.integers(1, 2))
def test_a_vocabularys_ngrams_are_those_of_its_words(words, most, fewest_words):
    each = [ngrams_of(word) if word else [] for word in words]
    holders = Counter(ngram for ngrams in each for ngram in ngrams)
    expected = [ngram for ngram, count in holders.most_common(most) if count >= fewest_words]
    names, (listed, edges) = shared_ngrams(words, most, fewest_words)
    assert names == expected
    for ngrams, start, stop in zip(each, edges[:-1], edges[1:], strict=True):
        assert [names[n] for n in listed[start:stop]] == [n for n in ngrams if n in expected]


@given(st.lists(st.text("ab<\t กา", max_size=9), min_size=1, max_size=9))
def test_an_unseen_word_is_the_mean_of_its_known_ngrams(words):
    names = list(dict.fromkeys(ngrams_of("abab<a") + ngrams_of("กากกา")))
    table = np.random.default_rng(0).random((len(names), 3), np.float32)
    is_found, vectors = Subwords(SCHEME, names, table).compose(words)
    for word, found, vector in zip(words, is_found, vectors, strict=True):
        rows = [names.index(ngram) for ngram in ngrams_of(word) if ngram in names]
        assert found == bool(rows)
        np.testing.assert_allclose(vector, table[rows].sum(axis=0) / max(1, len(rows)), atol=1e-6)


def test_words_may_come_in_several_blocks():
    words = [f"w{number}x" for number in range(5000)]
    names, (listed, edges) = shared_ngrams(words, 10**6)
    assert [names[n] for n in listed[edges[-2] :]] == ngrams_of(words[-1])
