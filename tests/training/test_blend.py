import functools
import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import w2vcli
from tests import corpora
from tests.training.test_defaults import zipfian_topics
from w2vcli.arrays import lengths, unit
from w2vcli.corpus.windows import keep_chances
from w2vcli.progress import ignore
from w2vcli.training.blend import BlendWeights, counted_vectors
from w2vcli.training.defaults import resolve
from w2vcli.training.weights import Weights


def plain_counted_vectors(sentences, vocabulary):
    ids = {word: place for place, word in enumerate(vocabulary.words)}
    counts = np.zeros((len(ids), len(ids)))
    for words in sentences:
        for i, word in enumerate(words):
            for j, other in enumerate(words):
                counts[ids[word], ids[other]] += (i != j) * max(0, 1 - (abs(i - j) - 1) / 15)
    keep = keep_chances(vocabulary.counts, 1e-4)
    counts, smoothed = counts * keep, (vocabulary.counts * keep) ** 0.75
    ratios = counts / counts.sum(axis=1, keepdims=True) / (smoothed / smoothed.sum())
    left, values, _ = np.linalg.svd(np.log1p(ratios / 2))
    vectors = unit(left[:, :50] * values[:50] ** 0.3)
    return vectors - vectors.mean(axis=0)


def test_counted_vectors_are_those_of_the_plain_matrix_on_any_threads(tmp_path):
    sentences = [a + b for a, b in zip(corpora.topics(60), corpora.topics(60, 1), strict=True)]
    sentences = [[word for word in words if word[0] < "h"] for words in sentences]
    corpus = corpora.encoded(tmp_path, sentences)
    network = Weights(*np.random.default_rng(1).random((2, len(corpus.vocabulary), 20), np.float32))
    fast = counted_vectors(corpus, network, ThreadPoolExecutor(1), ignore)
    plain = plain_counted_vectors(sentences, corpus.vocabulary)
    np.testing.assert_allclose(fast @ fast.T, plain @ plain.T, atol=2e-3)
    np.testing.assert_array_equal(
        counted_vectors(corpus, network, ThreadPoolExecutor(3), ignore), fast
    )


@pytest.fixture
def train_cbow(monkeypatch):
    """CBOW whose blend has the output rows at full weight, as in a large vocabulary."""
    monkeypatch.setattr(
        "w2vcli.training.blend._ramp", lambda value, zero_at, one_at: zero_at < one_at
    )
    options = {"model": "cbow", "window": 15, "dim": 8, "subwords": False, "workers": 1}
    return functools.partial(w2vcli.train, zipfian_topics(5000), vectors="blend", **options)


def test_cbows_blend_weighs_its_output_rows_up_and_can_be_undone(train_cbow, tmp_path):
    train_cbow(tmp_path / "blended.w2v")
    blended, plain = w2vcli.load(tmp_path / "blended.w2v"), train_cbow(vectors="input")
    rows = Weights.of_model(plain)
    expected = (rows.inputs + 3 * rows.outputs) / 4
    expected -= np.average(expected, axis=0, weights=np.sqrt(blended.counts))
    np.testing.assert_allclose(unit(blended.vectors), unit(expected), atol=1e-5)
    assert np.median(blended.norms) == pytest.approx(np.median(lengths(expected)), abs=1e-5)
    np.testing.assert_allclose(Weights.of_model(blended).inputs, rows.inputs, atol=1e-4)


def test_the_lengths_of_cbows_blend_are_the_weights_of_embed(train_cbow):
    model = train_cbow()
    weights = np.log(1 + 0.02 / (model.counts / model.counts.sum()))
    np.testing.assert_allclose(model.norms / model.norms[-1], weights / weights[-1], rtol=1e-4)
    np.testing.assert_allclose(train_cbow(center=True).vectors.mean(axis=0), 0, atol=1e-5)


@pytest.mark.parametrize("damage", [lambda scale: scale[:, 1:], lambda scale: 0 * scale])
def test_a_blend_with_damaged_scales_is_no_base(train_cbow, tmp_path, damage):
    train_cbow(tmp_path / "old")
    np.save(tmp_path / "old/scale.npy", damage(np.load(tmp_path / "old/scale.npy")))
    with pytest.raises(w2vcli.W2VError, match=r"old is damaged: .*scale"):
        train_cbow(from_model=tmp_path / "old")


def test_seeds_agree_more_than_the_networks_do():
    sentences = zipfian_topics(30_000)

    def agreement(**options):
        models = [w2vcli.train(sentences, seed=seed, workers=1, **options) for seed in (1, 2)]
        lists = [[{n.word for n in a.neighbors} for a in m.answers(m.words[:300])] for m in models]
        return np.mean([len(a & b) for a, b in zip(*lists, strict=True)])

    assert agreement() > agreement(vectors="mean") + 1


@pytest.mark.parametrize("sentences", [300, 666, 668, 1000, 3400, 20_000])
def test_interchangeable_words_are_neighbours_at_any_size(sentences):
    generator, patterns = random.Random(1), ["abc", "dbe", "afg", "hij", "dfj"]
    corpus = [
        [f"{slot}{generator.randrange(8)}" for slot in generator.choice(patterns)]
        for _ in range(sentences)
    ]
    assert corpora.purity(w2vcli.train(corpus, workers=1)) > 0.95


def test_the_shares_change_smoothly_and_end_at_the_plain_mean():
    sizes = np.geomspace(2_000, 2e7, 400)
    shares = np.array([BlendWeights.of(int(tokens), int(15 * tokens**0.5)) for tokens in sizes])
    assert abs(np.diff(shares, axis=0)).max() < 0.03
    assert (shares[0, 0], *shares[-1]) == (0.6, 0, 1)


def test_a_blend_needs_all_the_sentences(tmp_path):
    (tmp_path / "own.pairs").write_text("a\tb\nb\tc\n")
    w2vcli.train(corpora.topics(), tmp_path / "base", dim=4, epochs=1, vectors="mean")
    for corpus, options in [
        (tmp_path / "own.pairs", {}),
        ([["a", "b"]], {"from_model": tmp_path / "base"}),
    ]:
        with pytest.raises(w2vcli.UsageError, match="--vectors blend"):
            w2vcli.train(corpus, vectors="blend", **options)


@pytest.mark.parametrize("corpus", [corpora.topics, lambda: zipfian_topics(30_000)])
def test_training_goes_on_from_a_blend_near_where_it_ended(tmp_path, corpus):
    old = w2vcli.train(corpus(), tmp_path / "old", dim=20)
    same = w2vcli.train(corpus(), from_model=tmp_path / "old", lr=1e-20, epochs=1)
    assert 0 <= old.info["blend"]["output"] < 1
    np.testing.assert_allclose(same.vectors, old.vectors, atol=0.1 * abs(old.vectors).max())
    assert same.losses[0] == pytest.approx(old.losses[-1], rel=0.25)


@pytest.mark.parametrize(
    ("tokens", "asked", "epochs", "lr"),
    [
        (1_000_000, {}, 15, 0.05),
        (2_100_000, {}, 10, 0.055),
        (4_900_000, {}, 9, 0.057),
        (3_000_000, {"epochs": 20}, 20, 0.05),
        (3_000_000, {"vectors": "mean"}, 15, 0.05),
    ],
)
def test_skipgram_on_millions_of_blended_tokens_gets_fewer_epochs_at_a_higher_rate(
    tokens, asked, epochs, lr
):
    settings = resolve({"model": "skipgram", **asked}, tokens, np.full(30_000, tokens // 30_000))
    assert (settings["epochs"], settings["lr"]) == (epochs, lr)


def test_a_run_that_could_not_fit_its_ngrams_is_refused_before_it_trains(monkeypatch):
    sentences = zipfian_topics(30_000)
    words = len(w2vcli.train(sentences, epochs=1))
    monkeypatch.setattr("w2vcli.training.weights.free_memory", lambda: 2_000 * words)
    with pytest.raises(w2vcli.W2VError, match="of memory"):
        w2vcli.train(sentences, epochs=1)
    assert len(w2vcli.train(sentences, epochs=1, subwords=False)) == words
