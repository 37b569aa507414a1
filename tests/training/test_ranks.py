"""Training on several ranks, with threads in their place. test_mpi.py has real ones."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import w2vcli
from tests import corpora
from tests.training.test_defaults import zipfian_topics
from tests.training.thread_cluster import ThreadCluster
from w2vcli.training.network import Network
from w2vcli.training.ranks import MergePlan
from w2vcli.training.schedule import Schedule

FORMATS = Path(__file__).parents[1] / "formats"


def on_ranks(ranks, *arguments, **options):
    return w2vcli.train(*arguments, cluster=ThreadCluster(ranks), **{"workers": 1, **options})


@pytest.mark.parametrize(
    ("ranks", "options"),
    [
        (8, {}),
        (2, {"model": "cbow", "workers": 2}),
        (3, {"loss": "hierarchical"}),
        (2, {"subwords": True, "workers": 2, "repeatable": False}),
    ],
)
def test_ranks_learn_what_one_does(ranks, options):
    sentences, options = corpora.topics(3000), {"dim": 20, "epochs": 6, "sample": 0, **options}
    model, alone = on_ranks(ranks, sentences, **options), w2vcli.train(sentences, **options)
    assert (corpora.purity(model), model.info["settings"]["ranks"]) == (1, ranks)
    assert model.losses[-1] == pytest.approx(alone.losses[-1], rel=0.1)


def test_rare_words_are_learnt_too():
    model = on_ranks(4, zipfian_topics(), dim=32)
    words = [str(rank) for rank in range(800, 1000) if str(rank) in model]
    nearest = [answer.neighbors[0].word for answer in model.answers(words, 1)]
    assert np.mean([a[-1] == b[-1] for a, b in zip(words, nearest, strict=True)]) > 0.9


def test_a_corpus_may_have_fewer_shards_than_there_are_threads():
    model = on_ranks(3, corpora.topics(60), workers=2, loss="negative", epochs=200)
    assert corpora.purity(model) > 0.9


@pytest.mark.parametrize("ranks", [2, 3, 7])
def test_each_shard_is_trained_once_an_epoch_and_always_by_the_same_rank(tmp_path, ranks):
    corpus = corpora.encoded(tmp_path, corpora.topics(4000))
    schedule = Schedule(corpus, corpora.settings(epochs=3, workers=ranks), ranks)
    plan = MergePlan(Network(schedule))
    for start in range(0, schedule.steps, schedule.epoch_steps):
        rounds = list(plan.rounds(range(start, start + schedule.epoch_steps)))
        for rank in range(ranks):
            steps = [step for steps, _ in rounds for step in schedule.steps_of(rank, steps)]
            assert sorted(map(schedule.shard, steps)) == list(schedule.shards_of(rank))
        assert all(len(set(rows.tolist())) == len(rows) for _, rows in rounds)
        assert len(rounds[-1][1]) == 2 * len(corpus.vocabulary)


@pytest.mark.parametrize("ranks", [2, 3])
def test_ranks_cut_and_count_as_one_does(tmp_path, monkeypatch, ranks):
    monkeypatch.setattr("w2vcli.tokenizing.feed.batch_size", lambda recipe: 200)
    lines = [["The", f"แมวกินปลา{n % 50},", *words] for n, words in enumerate(corpora.topics(400))]
    inputs = [corpora.write(tmp_path / name, lines) for name in ("raw.txt", "cut.tok")]
    with inputs[0].open("a") as file:
        file.write("a line of several batches " * 100)
    options = {"dim": 4, "epochs": 1, "min_count": 1}
    model, alone = on_ranks(ranks, inputs, **options), w2vcli.train(inputs, **options)
    assert (model.words, model.counts.tolist()) == (alone.words, alone.counts.tolist())
    assert model.info["corpus"] == alone.info["corpus"]


def test_a_fault_late_in_the_text_is_told_as_on_one_machine(tmp_path):
    path = corpora.write(tmp_path / "raw.txt", corpora.topics(40_000))
    path.write_bytes(path.read_bytes() + b"\xff\n")
    with pytest.raises(w2vcli.W2VError, match=r"line 40,?001"):
        on_ranks(2, path)


def test_a_checkpoint_that_ranks_of_version_3_wrote(tmp_path):
    shutil.copytree(FORMATS / "3/ranks/model.checkpoint", tmp_path / "model.checkpoint")
    notes, options = [], {"dim": 8, "epochs": 60, "sample": 0, "resume": True}
    corpus = FORMATS / "3/ranks/topics.tok"
    model = on_ranks(2, corpus, tmp_path / "model", report=notes.append, **options)
    assert any("Resuming at" in str(note) for note in notes)
    assert corpora.purity(model) == 1
    assert max(model.losses[5:]) < 0.7 * model.losses[0]
