"""Files that a release wrote open whole in every later one. Never rewrite tests/formats/."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import w2vcli

VERSION_1 = Path(__file__).parent / "formats/1"


def test_a_version_1_model():
    model = w2vcli.load(VERSION_1 / "model")
    assert model.words == ["แมว", "cats", "eat", "กิน"]
    assert (model.counts.tolist(), len(model.losses)) == ([3, 2, 2, 2], 3)
    np.testing.assert_allclose(model["แมว"], [0.133473, -0.514826], atol=1e-5)
    np.testing.assert_allclose(model["cat"], [0.433429, -0.334588], atol=1e-5)
    same = w2vcli.train(
        VERSION_1 / "corpus.tok", from_model=VERSION_1 / "model", lr=1e-20, epochs=1
    )
    np.testing.assert_allclose(same.vectors, model.vectors, atol=1e-5)


def test_version_1_pairs():
    from_pairs = w2vcli.train(VERSION_1 / "pairs.npz", epochs=3)
    from_tokens = w2vcli.train(VERSION_1 / "corpus.tok", window=2, epochs=3)
    assert from_pairs.words == from_tokens.words
    assert from_pairs.losses == pytest.approx(from_tokens.losses)


def test_a_version_1_checkpoint(tmp_path):
    shutil.copytree(VERSION_1 / "model.checkpoint", tmp_path / "model.checkpoint")
    options = {"dim": 2, "epochs": 3, "lr": 0.5, "subwords": True, "sample": 0, "workers": 1}
    resumed = w2vcli.train(VERSION_1 / "corpus.tok", tmp_path / "model", resume=True, **options)
    np.testing.assert_allclose(resumed.vectors, w2vcli.load(VERSION_1 / "model").vectors, atol=1e-3)
