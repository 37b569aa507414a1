from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests import corpora
from tests.kernels import plain
from w2vcli.corpus.windows import Shards
from w2vcli.kernels.windows import Windows
from w2vcli.training.schedule import Schedule


def listed(shards):
    words = np.array(shards.corpus.vocabulary.words)
    return [
        (words[word], words[context].tolist())
        for batch in shards.all_contexts()
        for word, context in zip(
            batch.words, np.split(batch.contexts, batch.counts.cumsum()), strict=False
        )
    ]


@given(
    st.lists(st.lists(st.sampled_from("abcdef"), max_size=25), max_size=5),
    st.integers(1, 6),
    st.integers(1, 12),
    st.booleans(),
    st.booleans(),
)
def test_no_window_is_lost_at_a_border(tmp_path_factory, sentences, window, size, full, skip):
    sentences = [*sentences, ["z"]]
    corpus = corpora.encoded(tmp_path_factory.getbasetemp(), sentences)
    shards = Shards(corpus, Windows(window, False, False, full, skip, False), size)
    assert listed(shards) == list(plain.windows(sentences, window, full, skip))


def test_a_window_shrinks_to_each_radius_equally_often(tmp_path):
    corpus = corpora.encoded(tmp_path, [["a"] * 40_000])
    _, examples = Shards(corpus, Windows(4, False, True, False, False, False), 40_000).examples(
        0, 5
    )
    widths = Counter((examples[4:-4, 2] - examples[4:-4, 1]).tolist())
    assert dict(widths) == pytest.approx({3: 10_000, 5: 10_000, 7: 10_000, 9: 10_000}, rel=0.04)


def test_subsampling_thins_by_the_formula_and_windows_reach_across(tmp_path):
    corpus = corpora.encoded(tmp_path, [["x", *["the"] * 8, "y"]] * 5000)
    shards = Shards(corpus, Windows(1, *[False] * 5), size=100_000, sample=0.04)
    chance = (0.04 / 0.8) ** 0.5 + 0.04 / 0.8
    examples = listed(shards)
    assert Counter(word for word, _ in examples) == pytest.approx(
        {"x": 5000, "y": 5000, "the": 40_000 * chance}, rel=0.03
    )
    assert examples.count(("x", ["y"])) == pytest.approx(5000 * (1 - chance) ** 8, rel=0.2)


def test_each_token_is_visited_once_an_epoch_as_the_rate_falls_in_one_line(tmp_path):
    sentences = [["long" * 20, "words" * 20] * 5] * 500 + [["a", "b"] * 5] * 500
    schedule = Schedule(corpora.encoded(tmp_path, sentences), corpora.settings(epochs=3, lr=0.5))
    orders = np.array([schedule.shard(step) for step in range(schedule.steps)]).reshape(3, -1)
    assert len({tuple(order) for order in orders}) == 3
    for order in orders:
        found = [schedule.shards.examples(shard, seed=1) for shard in order]
        centres = np.concatenate([ids[examples[:, 0]] for ids, examples in found])
        assert np.bincount(centres).tolist() == [2500] * 4
    rates = [schedule.rate(step) for step in range(schedule.steps + 1)]
    np.testing.assert_allclose(rates, np.linspace(0.5, 0.5e-4, len(rates)))
