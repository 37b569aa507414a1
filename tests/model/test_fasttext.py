import gzip

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.model.samples import damaged, gensim_data
from w2vcli.errors import W2VError
from w2vcli.model.formats.loading import load
from w2vcli.model.subwords import fasttext_buckets

UNSEEN = ["rejections", "Zebra", "THE", "ทะเล", "хозяйки", "který-ž", "😀x"]
GENSIM_DATA, fasttext = gensim_data(), pytest.importorskip("gensim.models.fasttext")
TOY = (GENSIM_DATA / "toy-model.bin").read_bytes()


@pytest.mark.parametrize(
    "name",
    [
        *("lee_fasttext", "lee_fasttext_new", "non_ascii_fasttext", "cp852_fasttext"),
        *("crime-and-punishment", "toy-model", "toy-model-pretrained"),
    ],
)
def test_words_get_the_vectors_that_gensim_gives(name):
    model, peer = (
        read(GENSIM_DATA / f"{name}.bin") for read in (load, fasttext.load_facebook_vectors)
    )
    # gensim gives n-grams to the end-of-sentence marker, which fastText does not.
    words = [word for word in model.words if word != "</s>"] + UNSEEN
    assert np.allclose(model[words], peer[words], atol=1e-6)
    assert model.counts[1] == peer.get_vecattr(model.words[1], "count")


@pytest.mark.parametrize(
    "name", ["toy-model", "crime-and-punishment", "pang_lee_polarity_fasttext"]
)
def test_known_words_equal_the_vec_file_that_fasttext_wrote(name):
    model, text = (load(GENSIM_DATA / f"{name}{suffix}") for suffix in (".bin", ".vec"))
    assert model.words == text.words
    assert np.allclose(model.vectors, text.vectors, atol=1e-4)


@given(
    st.lists(st.text("abé猫😀", min_size=1, max_size=6), min_size=1, max_size=4),
    st.integers(1, 4),
    st.integers(0, 3),
)
def test_buckets_agree_with_gensim(words, shortest, more):
    sizes = shortest, shortest + more, 1000
    owners, buckets = fasttext_buckets([word.encode() for word in words], *sizes)
    for number, word in enumerate(words):
        assert sorted(buckets[owners == number]) == sorted(fasttext.ft_ngram_hashes(word, *sizes))


def test_subwords_survive_compression_and_a_model_folder(tmp_path):
    (tmp_path / "toy.bin.gz").write_bytes(gzip.compress(TOY))
    load(tmp_path / "toy.bin.gz").save(tmp_path / "toy.w2v")
    assert np.array_equal(
        load(tmp_path / "toy.w2v")[UNSEEN], load(GENSIM_DATA / "toy-model.bin")[UNSEEN]
    )


@pytest.mark.filterwarnings("error")
@given(content=damaged(TOY[:400]), is_compressed=st.booleans())
def test_a_damaged_model_is_named_or_gives_finite_vectors(tmp_path_factory, content, is_compressed):
    path = tmp_path_factory.mktemp("fasttext") / "toy.bin"
    content += TOY[400:]
    path.write_bytes(gzip.compress(content) if is_compressed else content)
    try:
        outcome = np.isfinite(load(path).vectors).all()
    except W2VError as error:
        outcome = "toy.bin" in str(error)
    assert outcome
