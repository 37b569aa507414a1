import random
from itertools import pairwise

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from w2vcli.errors import W2VError
from w2vcli.kernels.deepcut import HALF, PLACES, SPACE, WIDEST, word_start_scores
from w2vcli.tokenizing.segmenters import deepcut

LETTERS = [chr(code) for code in range(0xE01, 0xE5C)] + list(".aZ7'`猫")


def plain_scores(letters):
    """The network layer by layer, on a whole window for each letter."""
    weights = {name: array.astype(float) for name, array in deepcut.read_weights().items()}

    def batch_norm(name, x):
        return x * weights[f"{name}/batchnorm/mul_1"] + weights[f"{name}/batchnorm/add_1"]

    def dense(name, x):
        return x @ weights[f"{name}/MatMul"] + weights[f"{name}/BiasAdd"]

    around = sliding_window_view(letters, PLACES)
    windows = np.hstack([around[:, HALF + 1 :], around[:, HALF - 1 :: -1], around[:, [HALF]]])
    embedded = batch_norm("batch_normalization", weights["embedding/embedding_lookup"][windows])
    features = []
    for width in range(1, WIDEST + 1):
        n = f"_{width - 1}" if width > 1 else ""
        filters = weights[f"conv1d{n}/conv1d"][:, :, 0]
        sums = np.tensordot(sliding_window_view(embedded, width, axis=1), filters, [(2, 3), (1, 2)])
        active = np.maximum(sums + weights[f"conv1d{n}/BiasAdd"].ravel(), 0)
        projected = dense(f"time_distributed{n}/dense{n}", active)
        features.append(np.pad(projected, [(0, 0), (0, width - 1), (0, 0)]))
    kinds = weights["embedding_1/embedding_lookup"][deepcut.kinds_of_letters()][windows]
    joined = np.concatenate([embedded, np.max(features, axis=0), kinds], axis=2)
    flat = batch_norm("batch_normalization_1", joined).reshape(len(windows), -1)
    return dense("dense_13", np.maximum(dense("dense_12", flat), 0)).ravel()


@pytest.fixture
def published(monkeypatch):
    """pythainlp's module, which runs the model on ONNX Runtime."""
    monkeypatch.setenv("ORT_DISABLE_TELEMETRY", "1")
    monkeypatch.setenv("PYTHAINLP_READ_ONLY", "1")
    pytest.importorskip("onnxruntime")
    from pythainlp.tokenize import deepcut

    return deepcut


@pytest.mark.parametrize("length", [1, 2, 9, 10, 11, 22, 150])
def test_the_kernel_scores_as_the_plain_network_does(length):
    letters = deepcut.numbered("".join(random.Random(length).choices(LETTERS, k=length)))
    scores = word_start_scores(deepcut.folded_network(), letters)
    np.testing.assert_allclose(scores, plain_scores(letters), rtol=1e-4, atol=1e-3)


def test_the_kernel_scores_every_letter_as_the_onnx_model_does(published):
    assert published._CHARS[SPACE] == " "
    letters = [letter for letter in published._CHARS if len(letter) == 1 and letter != " "]
    text = "".join(random.Random(0).sample(letters + LETTERS, len(letters + LETTERS)))
    numbers, kinds = published._create_feature_array(text)
    [expected] = published._get_session().run(None, {"input_1": numbers, "input_2": kinds})
    ours = deepcut.numbered(text)
    assert ours[HALF:-HALF].tolist() == numbers[:, -1].tolist()
    assert np.take(deepcut.kinds_of_letters(), ours[HALF:-HALF]).tolist() == kinds[:, -1].tolist()
    scores = word_start_scores(deepcut.folded_network(), ours)
    np.testing.assert_allclose((1 + np.tanh(scores / 2)) / 2, expected.ravel(), atol=1e-4)


def test_runs_cut_together_are_as_the_onnx_model_cuts_each(published, samples, monkeypatch):
    monkeypatch.setattr(deepcut, "_LETTERS_AT_ONCE", 37)
    poem = "".join((samples / "poem.txt").read_text("utf-8").split())
    runs = [poem, *(poem[start:end] for start, end in pairwise([0, 1, 3, 12, 40, len(poem)]))]
    segment = deepcut.load()
    assert segment(runs) == [" ".join(published.segment(run)) for run in runs]
    assert segment([]) == []


@pytest.mark.parametrize("content", [None, b"", b"not a model"])
def test_missing_weights_are_named(monkeypatch, tmp_path, content):
    if content is not None:
        (tmp_path / "deepcut.onnx").write_bytes(content)
    monkeypatch.setattr(deepcut, "pythainlp_file", tmp_path.joinpath)
    with pytest.raises(W2VError, match="lacks the deepcut weights"):
        deepcut.folded_network.__wrapped__()
