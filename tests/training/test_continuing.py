import json

import numpy as np
import pytest

import w2vcli
from tests import corpora
from tests.model.samples import random_model
from w2vcli import TextSettings, UsageError, W2VError

OLD = corpora.topics()
# Two of the old topics again, with a new word in place of one of theirs.
NEW = [
    [w.replace("a11", "afresh") for w in words]
    for words in corpora.topics(seed=1)
    if words[0][0] in "ab"
]


@pytest.mark.parametrize(
    "options", [{"subwords": True}, {"subwords": False}, {"loss": "hierarchical"}, {"bias": True}]
)
def test_new_words_join_an_untouched_model(tmp_path, options):
    old = w2vcli.train(OLD, tmp_path / "old", dim=20, **options)
    before = corpora.contents(tmp_path / "old")
    new = w2vcli.train(NEW, tmp_path / "new", from_model=tmp_path / "old")
    assert corpora.contents(tmp_path / "old") == before
    assert set(new) == {*old, "afresh"}
    assert corpora.purity(new) == 1
    assert new.counts.sum() == 12 * (len(OLD) + len(NEW))
    assert list(zip(-new.counts, new.words, strict=True)) == sorted(
        zip(-new.counts, new.words, strict=True)
    )
    np.testing.assert_allclose(new["g1"] - new["h1"], old["g1"] - old["h1"], atol=1e-5)


@pytest.mark.parametrize("subwords", [False, True])
def test_training_starts_exactly_where_the_model_ended(tmp_path, subwords):
    old = w2vcli.train(OLD, tmp_path / "old", dim=20, subwords=subwords, vectors="mean")
    same = w2vcli.train(OLD, from_model=tmp_path / "old", lr=1e-20, epochs=1)
    np.testing.assert_allclose(same.vectors, old.vectors, atol=1e-4)
    assert same.losses[0] == pytest.approx(old.losses[-1], rel=0.1)


def test_the_original_cannot_be_the_output_or_change_its_size(tmp_path):
    w2vcli.train(OLD, tmp_path / "old", dim=4, epochs=1)
    with pytest.raises(UsageError, match="leaves"):
        w2vcli.train(NEW, tmp_path / "old", from_model=tmp_path / "old")
    with pytest.raises(UsageError, match="--dim 5"):
        w2vcli.train(NEW, from_model=tmp_path / "old", dim=5)


def test_a_little_new_text_does_not_outweigh_much_old_text(tmp_path):
    old = w2vcli.train(corpora.topics(3000), tmp_path / "old", dim=20)
    mixed = [["a1", "b2", "b3", "b4", "b5", "b6"]] * 20 + NEW[:40]

    def topic_of_a1(**options):
        new = w2vcli.train(mixed, from_model=tmp_path / "old", epochs=100, **options)
        return new.similarity("a1", "a2") - new.similarity("a1", "b2")

    before = old.similarity("a1", "a2") - old.similarity("a1", "b2")
    assert topic_of_a1() > 0.8 * before
    assert topic_of_a1(base_weight=0) < 0.5 * before
    with pytest.raises(UsageError, match="only with --from"):
        w2vcli.train(mixed, base_weight=2)


@pytest.mark.parametrize("vectors", ["input", "output", "mean"])
def test_a_vector_file_and_the_new_words_stay_one_space(tmp_path, vectors):
    old = w2vcli.train(OLD, dim=20)
    w2vcli.write_vector_file(old, tmp_path / "old.vec")
    # Each topic gets one new word, which must not be nearest to the other new ones.
    text = [[word.replace("11", "fresh") for word in words] for words in corpora.topics(seed=1)]
    new = w2vcli.train(text, tmp_path / "new", from_model=tmp_path / "old.vec", vectors=vectors)
    assert corpora.purity(new) == 1
    again = w2vcli.train(NEW, from_model=tmp_path / "new")
    for model in (new, again):
        assert model.neighbors("g11", 1)[0].word[0] == "g"


def test_the_way_of_cutting_is_inherited(tmp_path):
    (tmp_path / "words.txt").write_text("New York\nnever seen\n")
    (tmp_path / "old.txt").write_text("Paris is not New York\n")
    (tmp_path / "more.txt").write_text("I like Paris and New York\n")
    text = TextSettings(keep_case=True, dictionary=tmp_path / "words.txt")
    w2vcli.train(tmp_path / "old.txt", tmp_path / "old", text, epochs=1)
    w2vcli.train(tmp_path / "more.txt", tmp_path / "new", from_model=tmp_path / "old", epochs=1)
    newest = w2vcli.train(tmp_path / "more.txt", from_model=tmp_path / "new", epochs=1)
    assert set(newest.words) == {"Paris", "is", "not", "New_York", "I", "like", "and"}


@pytest.mark.parametrize(
    "change",
    [
        {"negative": 0},
        {"window": -1},
        {"window": "5"},
        {"loss": "hierarchical"},
        {"vectors": "output"},
    ],
)
def test_inherited_settings_are_checked_like_typed_ones(tmp_path, change):
    w2vcli.train(OLD, tmp_path / "old", dim=4, epochs=1)
    manifest = json.loads((tmp_path / "old/model.json").read_text())
    manifest["settings"] |= change
    (tmp_path / "old/model.json").write_text(json.dumps(manifest))
    with pytest.raises(W2VError, match="old is damaged"):
        w2vcli.train(NEW, from_model=tmp_path / "old")


@pytest.mark.parametrize("name", ["output", "shift"])
@pytest.mark.parametrize("damage", [lambda a: a[:-1], lambda a: a[:, 1:], lambda a: a * np.nan])
def test_a_damaged_matrix_of_the_base_is_refused(tmp_path, name, damage):
    w2vcli.train(OLD, tmp_path / "old", dim=4, epochs=1)
    path = tmp_path / f"old/{name}.npy"
    np.save(path, damage(np.load(path)))
    with pytest.raises(W2VError, match=f"old is damaged: .*{name}"):
        w2vcli.train(NEW, from_model=tmp_path / "old")


@pytest.mark.parametrize(("marker", "added"), [("<UNK>", "rome"), ("Paris", "Rome")])
def test_the_case_of_a_vector_file_is_told_by_its_words(tmp_path, marker, added):
    w2vcli.write_vector_file(
        w2vcli.Embeddings([marker, "is", "big"], np.eye(3)), tmp_path / "a.vec"
    )
    assert added in w2vcli.train(texts=["Rome is big"], from_model=tmp_path / "a.vec").words


def test_the_words_of_a_vector_file_keep_their_order_and_get_counts(tmp_path):
    w2vcli.write_vector_file(base := random_model(300), tmp_path / "base.vec")
    model = w2vcli.train([["w290", "new"]] * 3, from_model=tmp_path / "base.vec", min_count=1)
    untouched = [word for word in base.words if word != "w290"]
    assert [word for word in model.words if word in untouched] == untouched
    assert (model.words[:3], model.words[-1]) == (base.words[:3], "new")
    assert len(model.neighbors("w0", k=400, min_count=5)) == 299
