import numpy as np
import pytest

import w2vcli
from tests import corpora
from w2vcli import UsageError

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
    old = w2vcli.train(OLD, tmp_path / "old", dim=20, subwords=subwords)
    same = w2vcli.train(OLD, from_model=tmp_path / "old", lr=1e-20, epochs=1)
    np.testing.assert_allclose(same.vectors, old.vectors, atol=1e-4)
    assert same.losses[0] == pytest.approx(old.losses[-1], rel=0.1)


def test_a_vector_file_is_a_start_too(tmp_path):
    old = w2vcli.train(OLD, dim=20)
    w2vcli.write_vector_file(old, tmp_path / "old.vec")
    new = w2vcli.train(NEW, from_model=tmp_path / "old.vec")
    assert new.neighbors("afresh", 1)[0].word[0] == "a"
    np.testing.assert_array_equal(new["g1"], old["g1"])


def test_the_original_cannot_be_the_output_or_change_its_size(tmp_path):
    w2vcli.train(OLD, tmp_path / "old", dim=4, epochs=1)
    with pytest.raises(UsageError, match="leaves"):
        w2vcli.train(NEW, tmp_path / "old", from_model=tmp_path / "old")
    with pytest.raises(UsageError, match="--dim 5"):
        w2vcli.train(NEW, from_model=tmp_path / "old", dim=5)
