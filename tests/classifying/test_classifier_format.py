"""A classifier that a release wrote answers alike in every later one. Never rewrite its file."""

from pathlib import Path

import numpy as np

from w2vcli import Classifier


def test_version_1():
    classifier = Classifier.load(Path(__file__).parents[1] / "formats/1/topics.clf")
    assert classifier.classes_.tolist() == ["food", "sky", "zoo"]
    np.testing.assert_allclose(
        classifier.predict_proba(["Noodles and ข้าว!", "thunder ฝนตก"]),
        [[0.6033, 0.2337, 0.163], [0.1856, 0.6476, 0.1668]],
        atol=1e-4,
    )
