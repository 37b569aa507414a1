import numpy as np
import pytest

import w2vcli
from tests import corpora
from w2vcli.training.hogwild import HotRows
from w2vcli.training.network import Network
from w2vcli.training.schedule import Schedule


@pytest.mark.parametrize(
    "options", [{}, {"model": "cbow", "subwords": True}, {"loss": "hierarchical"}]
)
def test_own_copies_of_busy_rows_change_nothing_for_one_thread(tmp_path, options):
    settings = corpora.settings(dim=10, **options)
    network = Network(Schedule(corpora.encoded(tmp_path, corpora.topics()), settings))
    expected, hot = network.weights.copy(), HotRows(network, 30, threads=1)
    hot.exchange()
    for step in range(3):
        network.take_step(step, expected, network.workspace())
        network.take_step(step, network.weights, network.workspace(hot.own))
        hot.exchange()
    np.testing.assert_allclose(network.weights, expected, atol=1e-4)


@pytest.mark.parametrize("workers", [2, 16])
def test_threads_with_own_copies_still_learn(workers):
    assert corpora.purity(w2vcli.train(corpora.topics(3000), workers=workers, dim=16)) == 1
