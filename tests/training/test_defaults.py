"""What `resolve` picks. The defaults were measured, so a change here needs a new measurement."""

import numpy as np
import pytest

import w2vcli
from tests import corpora
from w2vcli.corpus.encoded import PairLayout
from w2vcli.training.defaults import resolve
from w2vcli.training.network import Network
from w2vcli.training.schedule import Schedule

NAMES = ["model", "loss", "window", "epochs", "lr", "negative", "sample", "min_count", "vectors"]


def picked(tokens, words=10_000, pairs=None, base=None, **asked):
    return resolve(asked, tokens, np.full(words, 10), pairs, base)


@pytest.mark.parametrize(
    ("tokens", "words", "expected"),
    [
        (60, 45, ["skipgram", "softmax", 5, 300, 0.02, None, 0, 1, "input"]),
        (2_000, 400, ["skipgram", "softmax", 5, 300, 0.02, None, 0, 1, "input"]),
        (2_000, 401, ["skipgram", "negative", 5, 50, 0.05, 5, 0.01, 1, "blend"]),
        (50_000, 5_000, ["skipgram", "negative", 5, 15, 0.05, 5, 0.0006, 2, "blend"]),
        (1_000_000, 20_000, ["skipgram", "negative", 5, 15, 0.05, 5, 0.0001, 4, "blend"]),
        (2_000_000, 30_000, ["cbow", "negative", 8, 11, 0.11, 5, 0.00003, 4, "blend"]),
        (5_000_000, 40_000, ["cbow", "negative", 15, 11, 0.075, 5, 0.0001, 4, "blend"]),
        (20_000_000, 80_000, ["cbow", "negative", 15, 9, 0.075, 5, 0.0001, 5, "blend"]),
        (10**10, 900_000, ["cbow", "negative", 15, 5, 0.075, 5, 0.0001, 5, "blend"]),
    ],
)
def test_defaults_follow_the_size_of_the_corpus(tokens, words, expected):
    settings = picked(tokens, words)
    assert [settings.get(name) for name in NAMES] == expected
    assert (settings["dim"], settings["center"], settings["subwords"]) == (100, False, False)
    assert settings.get("noise_power") == (0.5 if settings["loss"] == "negative" else None)


def test_defaults_follow_what_was_asked():
    assert picked(10**6, subwords=True)["epochs"] == 9
    assert picked(10**6, model="cbow")["window"] == 15
    for asked in ({"subwords": True}, {"vectors": "input"}, {"loss": "hierarchical"}):
        assert picked(3 * 10**6, **asked)["model"] == "skipgram"
    assert picked(3 * 10**6, window=40)["lr"] == picked(3 * 10**6, sample=0)["lr"] == 0.075
    plain = picked(2 * 10**7, vectors="mean")
    assert (plain["epochs"], plain["negative"], plain["center"]) == (12, 11, False)
    tree = picked(10**6, loss="hierarchical")
    assert (tree["lr"], tree["vectors"], tree["center"]) == (0.025, "input", True)
    assert "negative" not in tree


def test_each_source_of_settings_fills_only_what_those_before_it_left():
    stored = {"loss": "negative", "window": 9, "negative": 7, "subwords": True}
    base = w2vcli.Embeddings(["a"], np.ones((1, 3)), np.array([10**6]), {"settings": stored})
    pairs = PairLayout({"model": "skipgram", "window": 2}, 2)
    assert picked(10**6, base=base)["window"] == 9
    assert picked(10**6, base=base, preset="gensim")["window"] == 5
    assert picked(10**6, base=base, preset="gensim", window=3)["window"] == 3
    assert picked(10**6, pairs=pairs, base=base, preset="gensim")["window"] == 2
    assert picked(10**6, base=base, preset="gensim")["dim"] == 3


def zipfian_topics(tokens=150_000, words=1_000, topics=10):
    """Word i has the frequency 1 / i. The first 20 go anywhere, and the rest keep to a topic."""
    random, ranks = np.random.default_rng(0), np.arange(words)
    sentences = []
    for topic in range(topics):
        chances = np.where(ranks < 20, 1, topics * (ranks % topics == topic)) / (ranks + 1)
        drawn = random.choice(words, (tokens // topics // 10, 10), p=chances / chances.sum())
        sentences += drawn.astype(str).tolist()
    return [sentences[index] for index in random.permutation(len(sentences))]


@pytest.mark.parametrize(
    "options", [{}, {"model": "cbow"}, {"loss": "hierarchical"}, {"repeatable": True}]
)
def test_rare_and_frequent_words_are_learnt_from_skewed_counts(options):
    model = w2vcli.train(zipfian_topics(), dim=32, workers=2, **options)
    for ranks in (range(20, 120), range(800, 1000)):
        words = [str(rank) for rank in ranks if str(rank) in model]
        nearest = [answer.neighbors[0].word for answer in model.answers(words, 1)]
        assert np.mean([a[-1] == b[-1] for a, b in zip(words, nearest, strict=True)]) > 0.9


def test_negatives_and_subsampling_follow_skewed_counts(tmp_path):
    corpus = corpora.encoded(tmp_path, zipfian_topics())
    schedule = Schedule(corpus, corpora.settings(sample=1e-3))
    counts, shards = corpus.vocabulary.counts, schedule.shards
    centres = [ids[rows[:, 0]] for ids, rows in (shards.examples(c, c) for c in range(len(shards)))]
    ratio = 1e-3 * counts.sum() / counts
    kept = np.bincount(np.concatenate(centres), minlength=len(counts)) / counts
    np.testing.assert_allclose(kept[:50], np.minimum(1, ratio**0.5 + ratio)[:50], rtol=0.15)

    aliases = Network(schedule).targets.aliases
    own = aliases[:, 0] / 2**32
    drawn = own + np.bincount(aliases[:, 1], 1 - own, len(own))
    np.testing.assert_allclose(drawn, counts**0.5 / (counts**0.5).mean(), rtol=1e-5)
