import numpy as np
import pytest

import w2vcli
from tests import corpora
from w2vcli.kernels.cbow import train_cbow
from w2vcli.kernels.merge import exchange_rows
from w2vcli.kernels.skipgram import train_skipgram
from w2vcli.training.hogwild import Hogwild
from w2vcli.training.network import Network
from w2vcli.training.schedule import Schedule

SETTINGS = [{}, {"model": "cbow", "subwords": True}, {"loss": "hierarchical"}]


def schedule_for(folder, **options):
    corpus = corpora.encoded(folder, corpora.topics(1000))
    schedule = Schedule(corpus, corpora.settings(dim=10, **options))
    assert schedule.epoch_steps > 4
    return schedule


@pytest.mark.parametrize("options", SETTINGS)
def test_steps_in_one_call_are_their_parts_one_after_another(tmp_path, options):
    schedule = schedule_for(tmp_path, sample=0.01, **options)
    network, shards, steps = Network(schedule), schedule.shards, range(1, schedule.epoch_steps)
    train = train_cbow if shards.windows.cbow else train_skipgram
    ngrams = network.ngrams.of_words if network.ngrams.names else None
    expected, losses, workspace = network.weights.copy(), [], network.workspace()
    for step in steps:
        forming_seed, training_seed = schedule.seeds(step)
        examples = shards.examples(schedule.shard(step), forming_seed)
        rates = schedule.rate(step), schedule.rate(step + 1)
        rules = shards.windows, network.targets, ngrams, rates, np.uint64(training_seed)
        losses.append(train(expected, *examples, *rules, workspace))
    np.testing.assert_array_equal(
        network.train_on(steps, network.weights, network.workspace()), losses
    )
    np.testing.assert_array_equal(network.weights, expected)


@pytest.mark.parametrize("options", SETTINGS)
def test_own_copies_of_busy_rows_change_nothing_for_one_thread(tmp_path, options):
    network = Network(schedule_for(tmp_path, **options))
    expected, workspace = network.weights.copy(), network.workspace(hot_words=30)
    # The last step is no multiple of this period, and must be exchanged all the same.
    workspace = workspace._replace(hot=workspace.hot._replace(period=3))
    exchange_rows(network.weights, workspace.hot)
    network.train_on(range(4), expected, network.workspace())
    network.train_on(range(4), network.weights, workspace)
    np.testing.assert_allclose(network.weights, expected, atol=1e-4)


@pytest.mark.parametrize("threads", [1, 2, 5, 16])
@pytest.mark.parametrize("stopping", [False, True])
def test_threads_take_the_first_steps_once_each(tmp_path, monkeypatch, threads, stopping):
    taken = []

    def train_on(_, steps, *arguments):
        taken.extend(steps)
        return np.column_stack([steps, np.ones(len(steps))])

    monkeypatch.setattr(Network, "train_on", train_on)
    losses = Hogwild(schedule_for(tmp_path), threads).train(range(7, 500), lambda: stopping)
    assert sorted(taken) == losses[:, 0].tolist() == list(range(7, 7 + len(taken)))
    assert 0 < len(taken) <= 493


@pytest.mark.parametrize("workers", [2, 16])
def test_threads_with_own_copies_still_learn(workers):
    assert corpora.purity(w2vcli.train(corpora.topics(3000), workers=workers, dim=16)) == 1
