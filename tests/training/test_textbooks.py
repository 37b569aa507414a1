"""The results that word2vec tutorials publish, and the same behaviour on our own sentences."""

from collections import Counter

import numpy as np
import pytest

import w2vcli
from tests.kernels import plain

SEEDS = range(20)
PETS = [
    "my cat eats fish",
    "my dog eats fish",
    "the red bus stops",
    "the red tram stops",
    "my bus stops",
]


def lowest_loss(sentences):
    """The entropy of a context given its word, which no model can beat."""
    pairs = Counter((w, c) for w, context in plain.windows(sentences, 2) for c in context)
    words = Counter(word for word, _ in pairs.elements())
    return -sum(n * np.log(n / words[word]) for (word, _), n in pairs.items()) / pairs.total()


def test_a_tiny_corpus_gets_the_same_right_answer_from_any_seed():
    sentences = [line.split() for line in PETS]
    models = [w2vcli.train(sentences, window=2, dim=16, seed=seed) for seed in range(5)]
    for model in models:
        assert [model.neighbors(word, 1)[0].word for word in ("cat", "tram")] == ["dog", "bus"]
        assert 1 <= model.losses[-1] / lowest_loss(sentences) < 1.03


def test_encoder_decoder_cuts_raw_thai_with_deepcut(samples):
    model = w2vcli.train(samples / "poem.txt", preset="encoder-decoder", epochs=30)
    named = w2vcli.train(
        samples / "poem.txt", text=w2vcli.TextSettings(engines=["deepcut"]), epochs=1
    )
    assert model.words == named.words != w2vcli.train(samples / "poem.txt", epochs=1).words
    assert model.losses[-1] < model.losses[0]


def test_encoder_decoder_keeps_the_cuts_of_cut_text(tmp_path, samples):
    w2vcli.write_tokens(samples / "poem.txt", tmp_path / "cut.txt")
    model = w2vcli.train(tmp_path / "cut.txt", preset="encoder-decoder", epochs=1)
    assert set(model) == set((tmp_path / "cut.txt").read_text("utf-8").split())


@pytest.mark.parametrize(
    ("name", "lowest", "nearest"),
    [
        ("royal.txt", 1.3204, {"queen": ["king"]}),
        ("four-sentences.txt", 1.3523, {"he": ["she"], "king": ["man", "woman", "queen"]}),
        ("pokemon.txt", 1.3185, {"皮卡丘": ["皮丘"]}),
        ("bengali.txt", 0.9425, {"শুভ": ["সুন্দর"]}),
        ("poem.deepcut.tok", 1.4280, {"ฟ้า": ["กว้าง"]}),
    ],
)
def test_published_neighbours(test_data, name, lowest, nearest):
    path = test_data / "reference" / name
    text = w2vcli.TextSettings(engines="spaces") if name == "bengali.txt" else None
    models = [w2vcli.train(path, text=text, window=2, dim=16, seed=seed) for seed in SEEDS]
    assert all(lowest - 1e-4 <= model.losses[-1] <= 1.03 * lowest for model in models)
    for word, answers in nearest.items():
        assert sum(model.neighbors(word, 1)[0].word in answers for model in models) >= 18


def test_published_encoder_decoder(test_data):
    poem = test_data / "reference/poem.deepcut.tok"
    models = [w2vcli.train(poem, preset="encoder-decoder", seed=seed) for seed in SEEDS]
    assert all(1.5 <= min(model.losses) <= 1.6 for model in models)
    for word, nearest in [("ฟ้า", "กว้าง"), ("จิตมนุษย์", "สุด"), ("วัดดู", "ได้")]:
        lists = [[found.word for found in m.neighbors(word, 50, "euclidean")] for m in models]
        assert np.median([1 + found.index(nearest) for found in lists]) <= 3


def test_published_pairs(w2v, test_data):
    reference = test_data / "reference"
    options = ["--engine", "deepcut", "--window", 2, "--skip-same-word"]
    lines = w2v("pairs", reference / "poem.txt", *options).stdout.splitlines()
    assert lines[:26] == (reference / "poem.line1.pairs.tsv").read_text("utf-8").splitlines()
    assert (len(lines), len({line.split("\t")[0] for line in lines})) == (172, 45)


def test_published_cbow(w2v, tmp_path, test_data):
    call = [test_data / "reference/four-sentences-joined.txt", "--model", "cbow", "--window", 2]
    assert len(w2v("pairs", *call, "--full-windows-only").stdout.splitlines()) == 12
    w2v("train", *call, "--full-windows-only", "--dim", 2, "--bias", "--vectors", "mean", "-o", "m")
    model = w2vcli.load(tmp_path / "m")
    assert model.dim == 2
    assert model.losses[-1] < model.losses[0] / 2
