import heapq
from collections import Counter

import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests import corpora
from tests.kernels import plain
from w2vcli.corpus.encoded import EncodedCorpus
from w2vcli.kernels import reference
from w2vcli.kernels.cbow import train_cbow
from w2vcli.kernels.rows import RowBlock
from w2vcli.kernels.sampling import LAPS, build_aliases, build_tree, choose_targets
from w2vcli.kernels.skipgram import train_skipgram
from w2vcli.training.network import Network
from w2vcli.training.schedule import Schedule

# Few words, so that rows repeat within a window and among the targets.
SENTENCES = [
    ["walk", "walks", "talk", "walk", "talks", "stalk", "walk", "talk", "balk", "walks"] * 2,
    ["talk", "talk"],
    ["chalk"],
    ["stalk", "walked", "talked", "walk"],
]


def test_plain_rule_is_the_gradient_of_its_loss():
    random = np.random.default_rng(0)
    inputs, targets = random.normal(size=(3, 5)), random.normal(size=(4, 5))
    signs = np.array([1, -1, -1, 1])
    for array, change in zip(
        (inputs, targets), reference.changes(inputs, targets, signs, 1), strict=True
    ):
        slope = plain.gradient(lambda: reference.loss(inputs, targets, signs), array)
        np.testing.assert_allclose(change, -slope, atol=1e-6)


def test_plain_cbow_moves_the_mean_down_its_gradient():
    weights = np.random.default_rng(0).normal(size=(6, 5))
    signs, moved = np.array([1, -1, -1]), weights.copy()

    def loss():
        return reference.loss(weights[:3].mean(axis=0, keepdims=True), weights[3:], signs)

    reference.train_example(moved, [{0: 1}, {1: 1}, {2: 1}], [3, 4, 5], signs, 1, cbow=True)
    undivided = np.array([3, 3, 3, 1, 1, 1])[:, None]
    np.testing.assert_allclose(
        moved - weights, -undivided * plain.gradient(loss, weights), atol=1e-6
    )


def run(network, weights, ids, examples, rate, seed=7):
    """The kernel's loss, and the targets and signs that it chose for each example."""
    workspace, windows = network.workspace(), network.schedule.shards.windows
    ngrams = network.ngrams.of_words if network.ngrams.names else None
    parts = windows, network.targets, ngrams, (rate, rate), np.uint64(seed)
    train = train_cbow if windows.cbow else train_skipgram
    loss, _ = train(weights, ids, examples, *parts, workspace)
    rows = (workspace.lists.rows - weights.ctypes.data) // weights.strides[0]
    lists = zip(rows[: len(examples)], workspace.lists.signs, strict=False)
    return loss, [(rows[signs != 0], signs[signs != 0]) for rows, signs in lists]


def rows_of(network, word):
    starts, rows, gains = network.ngrams.of_words
    if not len(rows):
        return {word: 1}
    own = slice(starts[word], starts[word + 1])
    return dict(zip(rows[own], gains[own], strict=True))


def network_for(folder, **options):
    settings = corpora.settings(**options)
    network = Network(Schedule(corpora.encoded(folder, SENTENCES), settings))
    used = network.weights[:, : settings["dim"]]
    used[:] = np.random.default_rng(1).normal(scale=1.5 / settings["dim"] ** 0.25, size=used.shape)
    return network


@pytest.mark.parametrize("subwords", [False, True])
@pytest.mark.parametrize(("model", "at_once"), [("skipgram", 1), ("cbow", 1), ("cbow", 2)])
@pytest.mark.parametrize(
    ("dim", "window", "loss"),
    [
        (1, 1, {"negative": 1}),
        (16, 2, {"negative": 5, "skip_same_word": True}),
        (100, 5, {"negative": 6}),
        (53, 30, {"negative": 20}),
        (50, 5, {"loss": "hierarchical"}),
    ],
)
def test_kernel_follows_the_plain_rule(tmp_path, model, at_once, subwords, dim, window, loss):
    network = network_for(tmp_path, model=model, subwords=subwords, dim=dim, window=window, **loss)
    ids, examples = network.schedule.shards.examples(0, seed=3)
    assert len(examples) == 26
    rate = 3e-4  # The kernel works in tiles, which differs from one step by the square of this.
    for index in range(len(examples)):
        some = examples[index : index + at_once]
        fast, slow = network.weights.copy(), network.weights.astype(np.float64)
        fast_loss, targets = run(network, fast, ids, some, rate, index)
        repeats = [sum(ids[low:high] == ids[centre]) for centre, low, high in some]
        if some[-1, 0] == some[0, 0] + 1:  # Neighbours share a rate.
            repeats = [max(repeats)] * 2
        slow_loss = 0
        for (centre, low, high), chosen, count in zip(some, targets, repeats, strict=True):
            words = [ids[at] for at in range(low, high) if at != centre]
            words = [w for w in words if not (loss.get("skip_same_word") and w == ids[centre])]
            if contexts := [rows_of(network, word) for word in words]:
                calmed = rate * min(1, 3 / count) ** 2
                slow_loss += reference.train_example(
                    slow, contexts, *chosen, calmed, model == "cbow"
                )
        if not slow_loss:
            assert (fast == network.weights).all()
        assert fast_loss == pytest.approx(slow_loss, rel=0.03, abs=1e-4)
        change = slow - network.weights
        np.testing.assert_allclose(fast, slow, atol=0.04 * abs(change).max() + 1e-6)
        assert not fast[:, dim:].any()


@pytest.mark.parametrize("subwords", [False, True])
@pytest.mark.parametrize("model", ["skipgram", "cbow"])
def test_a_shard_is_its_examples_one_after_another(tmp_path, model, subwords):
    network = network_for(tmp_path, model=model, subwords=subwords, loss="hierarchical", window=2)
    ids, examples = network.schedule.shards.examples(0, seed=3)
    whole, single = network.weights.copy(), network.weights.copy()
    whole_loss, *_ = run(network, whole, ids, examples, 1e-4)
    losses = [run(network, single, ids, examples[i : i + 1], 1e-4)[0] for i in range(len(examples))]
    assert whole_loss == pytest.approx(sum(losses), rel=0.01)
    np.testing.assert_allclose(whole, single, atol=0.02 * abs(single - network.weights).max())


@pytest.mark.parametrize("score", [-300, -20, -3, -0.3, 0, 0.01, 1, 7, 50])
def test_loss_and_slope_are_exact_at_any_score(tmp_path, score):
    network = network_for(tmp_path, dim=1, negative=1)
    weights, words = network.weights, len(network.weights) // 2
    weights[:words, 0], weights[words:, 0], weights[words, 0] = 1, 0, score
    loss, [(rows, _)] = run(
        network, weights, np.array([0, 1], np.int32), np.array([[0, 0, 2]], np.int32), 1
    )
    assert loss == pytest.approx(np.logaddexp(0, -score) + np.log(2), abs=5e-5)
    assert weights[rows[0], 0] - score == pytest.approx(1 / (1 + np.exp(score)), abs=2e-5)


def test_a_word_is_never_its_own_negative(tmp_path):
    network = network_for(tmp_path, dim=4, negative=5000)
    example = np.array([0, 1], np.int32), np.array([[0, 0, 2]], np.int32)
    _, [(rows, signs)] = run(network, network.weights, *example, 0)
    assert signs.tolist() == [1] + [-1] * 5000
    first_output = len(network.weights) - network.targets.words
    assert rows[0] == first_output
    assert set(rows[1:]) == set(range(first_output + 1, len(network.weights)))


counts = st.lists(st.integers(1, 2**40), min_size=2, max_size=40).map(lambda c: sorted(c)[::-1])


@given(counts)
def test_alias_table_gives_each_word_its_share(counts):
    shares = np.array(counts) / np.mean(counts)
    aliases = np.zeros((len(counts), 2), np.uint32)
    build_aliases(shares.copy(), np.zeros(len(counts), np.int32), aliases)
    own = aliases[:, 0] / 2**32
    np.testing.assert_allclose(
        own + np.bincount(aliases[:, 1], 1 - own, len(own)), shares, atol=1e-6
    )


@given(counts)
def test_tree_has_distinct_codes_of_the_least_total_length(counts):
    inner = len(counts) - 1
    parents = np.zeros(inner + len(counts), np.int32)
    build_tree(np.array([0] * inner + counts), parents)

    def depth(node):
        return 0 if parents[node] < 0 else 1 + depth(parents[node] // 2)

    heap, least = sorted(counts), 0
    while len(heap) > 1:
        joined = heapq.heappop(heap) + heapq.heappop(heap)
        heapq.heappush(heap, joined)
        least += joined
    assert sum(count * depth(inner + word) for word, count in enumerate(counts)) == least
    assert sorted(parents) == list(range(-1, 2 * inner))


@numba.njit
def choose(word, example, targets, state, lists):
    """With rows one byte long that start at 0, a target's address is its word."""
    return choose_targets(word, example, targets, RowBlock(0, 1, 0, 0), 0, state, lists)


def test_a_negative_serves_a_few_examples_that_lie_far_apart(tmp_path):
    words = [f"w{n}" for n in range(20_000)]
    settings = corpora.settings(dim=1, negative=5, sample=0)
    network = Network(Schedule(corpora.encoded(tmp_path, [words]), settings))
    lists = network.workspace().lists
    ring, state, served = len(lists.counts), np.uint64(1), {}
    for example in range(3 * LAPS * ring):
        state = np.uint64(choose(example % 7, example, network.targets, state, lists))
        own, *negatives = lists.rows[example % ring, :6]
        assert own == example % 7
        assert own not in negatives
        for k, negative in enumerate(negatives):
            served.setdefault((negative, k, example % ring), []).append(example)
    runs = Counter(map(len, served.values()))
    assert runs.most_common(1)[0][0] == LAPS
    assert sum(count for length, count in runs.items() if length > LAPS) <= 2  # Drawn twice.


def test_reused_negatives_keep_their_shares_and_avoid_the_true_word(tmp_path):
    network = network_for(tmp_path, dim=1, negative=5, noise_power=1)
    lists, state, counts = (
        network.workspace().lists,
        np.uint64(1),
        network.schedule.vocabulary.counts,
    )
    drawn, rarest = np.zeros(len(counts)), len(counts) - 1
    for example in range(20_000):
        word = rarest if example < 19_000 else example % 3
        state = np.uint64(choose(word, example, network.targets, state, lists))
        negatives = lists.rows[example % len(lists.counts), 1:6]
        assert word not in negatives
        np.add.at(drawn, negatives, word == rarest)
    np.testing.assert_allclose(drawn[:-1] / drawn.sum(), counts[:-1] / counts[:-1].sum(), atol=0.02)


def test_words_of_one_passage_share_a_branch(tmp_path, monkeypatch):
    passages = [[f"{letter}{topic}" for letter in "abcd"] * 3 for topic in range(4)]
    schedule = Schedule(corpora.encoded(tmp_path, passages), corpora.settings(loss="hierarchical"))
    parents = Network(schedule).targets.parents
    monkeypatch.setattr(EncodedCorpus, "middle_places", lambda _: np.zeros(16))
    assert sorted(parents) == sorted(Network(schedule).targets.parents)
    for passage in passages:
        leaves = [15 + schedule.vocabulary.words.index(word) for word in passage]
        assert len({parents[parents[leaf] // 2] // 2 for leaf in leaves}) == 1
