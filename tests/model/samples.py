"""Small model-written models whose right answers can be seen by eye."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from tests.model.plain_ngrams import ngrams_of
from w2vcli.model.embeddings import Embeddings
from w2vcli.model.subwords import SCHEME, Subwords
from w2vcli.tokenizing.recipe import Recipe

# The axes are: royal, male, female, animal, water.
ROYAL = {
    "king": [1, 1, 0, 0, 0],
    "queen": [1, 0, 1, 0, 0],
    "man": [0, 1, 0, 0, 0],
    "woman": [0, 0, 1, 0, 0],
    "cat": [0, 0, 0, 1, 0],
    "แมว": [0, 0, 0, 2, 0.1],
    "고양이": [0, 0, 0, 3, 0.3],
    "বিড়াল": [0, 0, 0, 1, 0.2],
    "猫": [0, 0, 0, 1, 0.3],
    "น้ำ": [0, 0, 0, 0, 1],
    "물": [0, 0, 0, 0.1, 1],
}
INFO = {
    "w2v": "0.1.0",
    "settings": {"model": "skipgram", "window": 2, "lr": 0.025, "min_count": 3, "max_vocab": None},
    "text": Recipe.from_json({}, was_raw=True).to_json(),
    "corpus": {
        "sources": ["บทกวี.txt"],
        "source_key": "0a0a0a",
        "input": "text",
        "tokens": 1234,
        "distinct_words": 40,
    },
}


def model_of(table, **parts):
    return Embeddings(list(table), np.array(list(table.values()), np.float32), **parts)


def royal(**parts):
    usual = {"counts": np.arange(len(ROYAL), 0, -1) + 2, "info": INFO, "losses": [4.0, 2.5, 2.25]}
    return model_of(ROYAL, **{**usual, **parts})


def royal_with_subwords():
    """Every piece of `queen` has the vector of `queen`, and likewise for `woman`."""
    table = {piece: ROYAL[word] for word in ("queen", "woman") for piece in ngrams_of(word)}
    vectors = np.array(list(table.values()), np.float32)
    return royal(subwords=Subwords(SCHEME, list(table), vectors))


def random_model(words=300, dim=8, seed=0):
    vectors = np.random.default_rng(seed).normal(size=(words, dim)).astype(np.float32)
    return Embeddings([f"w{row}" for row in range(words)], vectors)


def gensim_data():
    """The folder of gensim's own test files. The newest Python may have no gensim."""
    return Path(pytest.importorskip("gensim").__file__).parent / "test" / "test_data"


def as_gensim(model):
    vectors = pytest.importorskip("gensim").models.KeyedVectors(model.dim)
    vectors.add_vectors(model.words, np.array(model.vectors))
    return vectors


@st.composite
def any_model(draw, least_dim=1):
    """Any finite float32 values, under words of any script that a corpus could hold."""
    letters = st.characters(exclude_categories=["Cs", "Cc"], exclude_characters=" \ufeff")
    word = st.text(letters, min_size=1, max_size=6) | st.sampled_from(["7", '"', "nan", "\xa0"])
    words = draw(st.lists(word, min_size=1, max_size=6, unique=True))
    values = st.floats(width=32, allow_nan=False, allow_infinity=False)
    shape = (len(words), draw(st.integers(least_dim, 5)))
    return Embeddings(words, draw(arrays(np.float32, shape, elements=values)))


@st.composite
def damaged(draw, content):
    """`content` with a few stretches removed, replaced or inserted."""
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(content)))
        lost = draw(st.sampled_from([0, 1, 3, len(content)]))
        likely = st.sampled_from([b"\n", b" ", b"\t", b",", b'"', b"9" * 12, b"nan", b"-", b"1e99"])
        content = content[:start] + draw(st.binary(max_size=4) | likely) + content[start + lost :]
    return content
