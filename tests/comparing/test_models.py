import json

import numpy as np
import pytest

import w2vcli
from tests.model.samples import random_model
from w2vcli.comparing.compare import compare

WORDS = [f"w{rank}" for rank in range(1200)]
COUNTS = 6000 // np.arange(1, 1201)
SPACE = np.random.default_rng(0).normal(size=(1200, 12))
SWAPPED = {"w40": "w90", "w90": "w40"}


def trained(seed, dim=12, swaps=(), counts=COUNTS):
    """The same space, turned at random, with the more noise the rarer a word is."""
    random = np.random.default_rng(seed)
    rows = [WORDS.index(dict(swaps).get(word, word)) for word in WORDS]
    noisy = SPACE[rows] + random.normal(size=SPACE.shape) / np.sqrt(COUNTS)[:, None]
    turn = np.linalg.qr(random.normal(size=(dim, 12)))[0].T
    return w2vcli.Embeddings(WORDS, noisy @ turn + 0.1, counts)


@pytest.mark.parametrize("options", [{}, {"dim": 30}, {"counts": None}])
def test_the_swapped_words_come_first(options):
    a, b = trained(1), trained(2, swaps=SWAPPED, **options)
    assert {change.word for change in compare(a, b, k=2)} == set(SWAPPED)
    assert {change.word for change in compare(b, a, k=2)} == set(SWAPPED)


def test_the_ranking_has_the_length_and_the_counts_that_were_asked_for():
    assert len(compare(trained(1), trained(2))) == 20
    ranked = compare(trained(1), trained(2), k=30, min_count=20)
    assert len(ranked) == 30
    assert all(change.count_a >= 20 for change in ranked)


def test_a_word_shows_what_came_and_went():
    a, b = trained(1), trained(2, swaps=SWAPPED)
    moved, stayed = compare(a, b, ["W40", "w3"], k=5)
    assert (moved.word, moved.count_a, moved.count_b) == ("w40", 146, 146)
    assert moved.neighbors_a == [found.word for found in a.neighbors("w40", 5, min_count=10)]
    assert (moved.went, moved.came) == (moved.neighbors_a, moved.neighbors_b)
    assert stayed.cosine > 0.95


def test_models_that_share_too_few_words_are_refused():
    other = w2vcli.Embeddings(WORDS[:50] + [f"x{word}" for word in WORDS[50:]], SPACE)
    with pytest.raises(w2vcli.W2VError, match="share 50 words"):
        compare(trained(1), other)
    with pytest.raises(w2vcli.UsageError, match="--min-count"):
        compare(other, other, min_count=5)


def test_the_command(w2v, tmp_path):
    trained(1).save(tmp_path / "a")
    w2vcli.write_vector_file(trained(2, swaps=SWAPPED), tmp_path / "b.vec")
    done = w2v("compare", "a", "b.vec", "-k", 2)
    rows = sorted(line.split("\t") for line in done.stdout.splitlines())
    assert [(word, a, b) for word, _, a, b in rows] == [("w40", "146", "-"), ("w90", "65", "-")]
    assert "1,200 that the models share. It is no test" in done.stderr
    done = w2v("compare", "a", "b.vec", "nowhere", "w40", "-k", 3, "--json", status=1)
    (shown,) = json.loads(done.stdout)
    assert len(shown["came"]) == 3
    assert '"nowhere" is not in the first model' in done.stderr


def test_a_word_whose_vector_is_zeros_is_not_compared():
    before, after = random_model(600, 20), random_model(600, 20)
    after.vectors[[50, 60]] = after.vectors[[60, 50]]
    before.vectors[100:130] = 0
    assert {change.word for change in w2vcli.compare(before, after, k=2)} == {"w50", "w60"}
    with pytest.raises(w2vcli.W2VError, match="not in the first model"):
        w2vcli.compare(before, after, ["w100"])


@pytest.mark.parametrize("kind", ["text", "tokens"])
def test_numbers_of_raw_text_are_ranked_only_when_named(kind):
    words, vectors = ["2020", *random_model(600).words[1:]], random_model(600, 20).vectors
    moved = vectors[[1, 0, *range(2, 600)]]
    a, b = (w2vcli.Embeddings(words, v, info={"corpus": {"input": kind}}) for v in (vectors, moved))
    assert ("2020" in [change.word for change in w2vcli.compare(a, b)]) == (kind == "tokens")
    assert w2vcli.compare(a, b, ["2020"])[0].change > 2.5
