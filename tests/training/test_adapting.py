"""`--from` vectors that have no network: a vector file, or any matrix."""

import numpy as np
import pytest

import w2vcli
from tests import corpora
from w2vcli.arrays import unit

QUICK = {"workers": 1, "min_count": 1}
TEXT = corpora.topics(seed=1)


@pytest.fixture(scope="module")
def base():
    """It knows the text's topics, and a topic `z` that the text lacks."""
    more = [[f"z{word[1:]}" for word in words] for words in corpora.topics(60, seed=2)]
    trained = w2vcli.train(corpora.topics() + more, dim=20, **QUICK)
    return w2vcli.Embeddings(trained.words, trained.vectors)


def test_what_the_base_knew_is_kept_and_new_words_land_among_their_kind(base):
    notes, text = [], [[word.replace("11", "fresh") for word in words] for words in TEXT]
    model = w2vcli.train(text, from_model=base, report=notes.append, **QUICK)
    assert (corpora.purity(model), model.dim) == (1, 20)
    assert {"afresh", "a11", "z1"} <= set(model.words)
    assert model.info["base"]["words_covered"] == pytest.approx(11 / 12, abs=0.001)
    assert any("The base has 92% of the text's words" in str(note) for note in notes)


def test_the_scale_of_the_base_changes_nothing(base, tmp_path):
    w2vcli.write_vector_file(w2vcli.Embeddings(base.words, 5 * base.vectors), tmp_path / "5.bin")
    plain, scaled = (w2vcli.train(TEXT, from_model=b, **QUICK) for b in (base, tmp_path / "5.bin"))
    assert plain.words == scaled.words
    np.testing.assert_allclose(plain.vectors, scaled.vectors, atol=1e-4)


def test_the_weight_goes_from_the_text_alone_to_the_base_alone(base):
    """In this text, a1 belongs with the b words."""
    text = [[{"a1": "b1", "b1": "a1"}.get(word, word) for word in words] for words in TEXT * 3]
    models = [w2vcli.train(text, from_model=base, base_weight=w, **QUICK) for w in (0, 0.3, 3, 1e9)]
    leanings = [m.similarity("a1", "a2") - m.similarity("a1", "b2") for m in models]
    assert leanings == sorted(leanings)
    assert leanings[0] < -0.5 < 0.5 < leanings[-1]
    assert set(models[1].info["base"]["moved_most"][:2]) == {"a1", "b1"}
    centred = unit(unit(base.vectors) - unit(base.vectors).mean(axis=0))
    np.testing.assert_allclose(models[-1][base.words], centred, atol=1e-3)


def test_a_base_that_knows_nothing_counts_for_next_to_nothing():
    generator = np.random.default_rng(0)
    words = [f"t{topic}w{n}" for topic in range(50) for n in range(20)]
    text = [
        generator.choice(words[at : at + 20], 20).tolist() for at in [*range(0, 1000, 20)] * 100
    ]
    junk = w2vcli.Embeddings(words, generator.normal(size=(1000, 100)))
    model = w2vcli.train(text, from_model=junk, epochs=5, **QUICK)
    assert model.info["base"]["text_share"] > 0.95


def test_the_text_is_cut_as_it_would_be_alone_so_that_new_words_stay_whole():
    base = w2vcli.Embeddings(["โรง", "พยาบาล", "ไป", "中国"], np.eye(4))
    model = w2vcli.train(texts=["ไปโรงพยาบาล 中國 中國 電腦 中国 电脑 電腦"], from_model=base)
    assert set(model.words) == {*base.words, "โรงพยาบาล", "電腦"}
    assert model.tokenize("ไปโรงพยาบาล中國") == ["ไป", "โรงพยาบาล", "中国"]


def test_a_base_without_the_words_or_with_one_twice_is_refused():
    with pytest.raises(w2vcli.W2VError, match="nothing to add"):
        w2vcli.train(TEXT, from_model=w2vcli.Embeddings(["x", "y"], np.eye(2)))
    with pytest.raises(w2vcli.W2VError, match="twice"):
        w2vcli.train(TEXT, from_model=w2vcli.Embeddings(["a1", "a1"], np.eye(2)))


def test_gensim_gets_a_copy_and_its_names_are_explained(base):
    for mistake, ours in [
        (lambda: w2vcli.train(TEXT, vector_size=8), "use dim"),
        (lambda: w2vcli.train(TEXT, sg=1), "use model"),
        (lambda: base.wv, "to_gensim"),
        (lambda: base.most_similar("a1"), "use neighbors"),
        (lambda: base.neighbors("a1", topn=3), "use k"),
    ]:
        with pytest.raises((w2vcli.UsageError, AttributeError, TypeError), match=ours):
            mistake()
    pytest.importorskip("gensim")
    model = w2vcli.Embeddings(base.words, base.vectors, np.arange(len(base), 0, -1))
    keyed = model.to_gensim()
    assert keyed.most_similar("a1", topn=1)[0][0] == model.neighbors("a1", 1)[0].word
    assert keyed.get_vecattr(model.words[0], "count") == len(model)


@pytest.mark.heavy
def test_the_manuals_recipe_brings_what_a_transformer_knows():
    transformers = pytest.importorskip("sentence_transformers")
    kinds = ["แมว หมา ม้า ลิง", "แดง เขียว เหลือง ดำ", "แม่ พ่อ ป้า ลุง", "สอง สาม ห้า เจ็ด"]
    texts = [" ".join(one_of_each) for one_of_each in zip(*map(str.split, kinds), strict=True)]
    words = w2vcli.train(texts=texts).words
    teacher = transformers.SentenceTransformer(
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    )
    model = w2vcli.train(texts=texts, from_model=w2vcli.Embeddings(words, teacher.encode(words)))
    nearest = [(kind, model.neighbors(w, 1)[0].word) for kind in kinds for w in kind.split()]
    assert sum(word in kind.split() for kind, word in nearest) >= 13
    assert model.dim == 384
