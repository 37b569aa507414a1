import json
import math
import re
import threading

import numpy as np
import pytest

import w2vcli
from tests import corpora
from w2vcli import UsageError, W2VError
from w2vcli.training.network import Network


@pytest.fixture
def tokens(tmp_path):
    return corpora.write(tmp_path / "topics.tok", corpora.topics())


@pytest.mark.parametrize("model", ["skipgram", "cbow"])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"subwords": False, "workers": 3},
        {"subwords": True, "workers": 3, "repeatable": True},
        {"loss": "hierarchical", "workers": 2, "repeatable": True},
        {"loss": "softmax"},
        {"window": 40, "negative": 30, "dim": 7},
    ],
)
def test_every_way_of_training_finds_the_topics(model, options):
    trained = w2vcli.train(corpora.topics(), model=model, **options)
    assert corpora.purity(trained) == 1
    assert trained.losses[-1] < trained.losses[0]
    assert len(trained.losses) == trained.info["settings"]["epochs"]


@pytest.mark.parametrize("model", ["skipgram", "cbow"])
@pytest.mark.parametrize("negative", [1, 5, 8])
def test_loss_starts_at_that_of_a_coin_toss(model, negative):
    trained = w2vcli.train(corpora.topics(), model=model, negative=negative, lr=1e-9, epochs=1)
    assert trained.losses == pytest.approx([(1 + negative) * math.log(2)], rel=1e-4)


def test_loss_is_alike_on_one_thread_and_two():
    sentences = corpora.topics(4000)
    one, two = (w2vcli.train(sentences, epochs=4, sample=0, workers=n).losses for n in (1, 2))
    assert one == pytest.approx(two, rel=0.03)


@pytest.mark.parametrize("subwords", [False, True])
@pytest.mark.parametrize(
    "options", [{}, {"model": "cbow"}, {"window": 50}, {"workers": 8, "repeatable": True}]
)
def test_a_word_repeated_thousands_of_times_does_not_ruin_the_rest(options, subwords):
    spam = [["zzz"] * 3000, ["z555", "z5555"] * 2000]
    sentences = corpora.topics(2000) + spam * 2
    model = w2vcli.train(sentences, sample=0, epochs=3, subwords=subwords, **options)
    assert abs(model.vectors).max() < 20
    assert corpora.purity(model) > 0.95


def test_the_tail_of_a_long_line_is_trained():
    line = ["a", "b"] * 12_000 + ["x", "y"] * 50
    options = {"dim": 8, "window": 1, "epochs": 2, "sample": 0, "vectors": "input", "center": False}
    untrained = w2vcli.train([line], lr=1e-20, **options)
    assert np.linalg.norm(w2vcli.train([line], **options)["y"] - untrained["y"]) > 0.1


@pytest.mark.parametrize("options", [{"workers": 1}, {"workers": 3, "repeatable": True}])
def test_a_seed_repeats_byte_for_byte(tmp_path, tokens, options):
    for name, seed in (("a", 5), ("b", 5), ("c", 6)):
        w2vcli.train(tokens, tmp_path / name, seed=seed, epochs=3, **options)
    a, b, c = (corpora.contents(tmp_path / name) for name in "abc")
    assert a == b
    assert a["vectors.npy"] != c["vectors.npy"]


def test_vectors_are_the_chosen_weights(tokens):
    def vectors(kind, center=False, **options):
        options = {"workers": 1, "epochs": 2, "dim": 6, **options}
        return w2vcli.train(tokens, vectors=kind, center=center, **options).vectors

    mean = (vectors("input") + vectors("output")) / 2
    np.testing.assert_allclose(vectors("mean"), mean, atol=1e-6)
    np.testing.assert_allclose(vectors("mean", center=True), mean - mean.mean(axis=0), atol=1e-5)
    bias = vectors("input+bias") - vectors("input", bias=True)
    assert abs(bias).max() > 1e-3 > np.ptp(bias, axis=0).max()


def test_a_poem_keeps_every_word_and_stays_small(tmp_path, samples):
    model = w2vcli.train(samples / "poem.txt", tmp_path / "poem.w2v", subwords=True)
    assert len(model) == model.info["corpus"]["distinct_words"]
    assert sum(map(len, corpora.contents(tmp_path / "poem.w2v").values())) < 400_000
    assert [path.name for path in tmp_path.iterdir()] == ["poem.w2v"]


@pytest.mark.parametrize("vectors", ["input", "output", "mean"])
def test_an_unseen_word_is_composed_near_its_relatives(tmp_path, vectors):
    stems = dict(
        zip(
            "abcdefgh",
            ["river", "stone", "ทะเล", "ภูเขา", "고양이", "বিড়াল", "山水", "cloud"],
            strict=True,
        )
    )
    sentences = [
        [stems[word[0]] + "x" * int(word[1:]) for word in words] for words in corpora.topics()
    ]
    w2vcli.train(sentences, tmp_path / "m", subwords=True, dim=24, vectors=vectors)
    model = w2vcli.load(tmp_path / "m")
    for stem in stems.values():
        assert model.lookup(stem + "s").composed
        assert model.neighbors(stem + "s", 1)[0].word.startswith(stem)
    with pytest.raises(W2VError):
        model.lookup("qqqq")


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", {}, "has no words"),
        ("a\nb\nc\n", {}, "no pairs from its 3 distinct words. Each line is a sentence"),
        ("a b\nc a\n", {"min_count": 2}, "2 rare words were dropped: lower --min-count"),
        ("a b c\n", {"full_windows_only": True}, "lines of 11 words"),
        ("a a a\n", {}, "only the word 'a'"),
        ("a b c\n", {"dim": 10**12}, r"need [\d,.]+ GB"),
        ("a b c\n", {"dim": 10**12, "negative": 5}, r"need [\d,.]+ GB"),
        ("a b c\n", {"sample": 1e-30}, "left no pairs"),
        ("a b c d\n" * 50, {"lr": 1e6}, "--lr"),
        ("a b c d\n" * 50, {"lr": 50, "negative": 5}, "--lr"),
        ("a b c d\n" * 50, {"lr": 1e6, "negative": 5}, "--lr"),
        ("a b c d\n" * 50, {"lr": 1e9, "optimizer": "sgd"}, "--lr"),
        ("a b c d\n" * 50, {"lr": 1e6, "loss": "hierarchical", "model": "cbow"}, "--lr"),
        (" ".join(map(str, range(10_001))), {"loss": "softmax", "min_count": 1}, "--loss negative"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_failed_run_says_why_and_leaves_the_old_model(tmp_path, tokens, text, options, message):
    w2vcli.train(tokens, tmp_path / "m.w2v", epochs=1, dim=4)
    before = corpora.contents(tmp_path / "m.w2v")
    tokens.write_text(text)
    with pytest.raises(W2VError, match=message):
        w2vcli.train(tokens, tmp_path / "m.w2v", **options)
    assert corpora.contents(tmp_path / "m.w2v") == before
    assert sorted(path.name for path in tmp_path.iterdir()) == ["m.w2v", "topics.tok"]


@pytest.mark.parametrize("repeatable", [False, True])
def test_a_failing_thread_stops_the_others(tmp_path, tokens, monkeypatch, repeatable):
    train, threads = Network.train_on, threading.active_count()

    def failing(network, steps, *arguments):
        if steps.start > 20 and threading.current_thread() is not threading.main_thread():
            raise MemoryError
        return train(network, steps, *arguments)

    monkeypatch.setattr(Network, "train_on", failing)
    with pytest.raises(MemoryError):
        w2vcli.train(tokens, tmp_path / "m", workers=3, repeatable=repeatable, epochs=100_000)
    assert threading.active_count() == threads
    assert list(tmp_path.iterdir()) == [tokens]


@pytest.mark.parametrize(
    "options",
    [
        {"loss": "softmax", "negative": 5},
        {"loss": "negative", "dropout": 0.1},
        {"negative": 5, "bias": True},
        {"loss": "hierarchical", "vectors": "mean"},
        {"loss": "hierarchical", "vectors": "output"},
        {"loss": "softmax", "subwords": True},
        {"vectors": "input+bias", "bias": False},
        {"dim": 0},
        {"dim": 2.5},
        {"lr": math.nan},
        {"model": "glove"},
        {"vector_size": 10},
    ],
)
def test_wrong_options_are_refused_before_the_corpus_is_opened(tmp_path, options):
    with pytest.raises(UsageError):
        w2vcli.train(tmp_path / "missing.txt", tmp_path / "m", **options)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, {"loss": "softmax", "min_count": 1}),
        ({"negative": 3}, {"loss": "negative", "negative": 3}),
        ({"subwords": True}, {"loss": "negative"}),
        ({"preset": "gensim", "min_count": 1}, {"model": "cbow", "lr": 0.025, "sample": 0.001}),
        ({"preset": "gensim", "min_count": 1, "loss": "hierarchical"}, {"model": "cbow"}),
        ({"preset": "encoder-decoder"}, {"dim": 16, "dropout": 0.25, "vectors": "input+bias"}),
        ({"preset": "encoder-decoder", "bias": False, "dim": 3}, {"dim": 3, "vectors": "input"}),
        ({"preset": "encoder-decoder", "negative": 2}, {"loss": "negative", "window": 2}),
    ],
)
def test_options_steer_and_override(tmp_path, options, expected):
    w2vcli.train(corpora.topics(20), tmp_path / "m", epochs=2, **options)
    settings = json.loads((tmp_path / "m/model.json").read_text())["settings"]
    assert settings | expected | {"epochs": 2} == settings


@pytest.mark.parametrize("options", [{}, {"negative": 2}, {"model": "cbow", "vectors": "output"}])
def test_a_word_that_never_stands_in_a_pair_is_not_in_the_model(options):
    sentences = [
        ["a", "b", "c"],
        ["alone"],
        ["alone"],
        ["same", "same"],
        ["d", "rare"],
        ["d"],
        ["a", "b", "c"],
    ]
    model = w2vcli.train(sentences, min_count=2, skip_same_word=True, epochs=2, **options)
    assert model.words == ["a", "b", "c"]
    assert "same" in w2vcli.train(sentences, epochs=2, **options)


def test_a_model_names_no_path_pattern_or_unused_entry(tmp_path):
    folder = tmp_path / "home-of-somebody/clients"
    folder.mkdir(parents=True)
    for name in ("secret-a.txt", "secret-b.txt"):
        (folder / name).write_text("call Secret Name about new york now\n")
    (tmp_path / "secret-words.txt").write_text("new york\nsecret entry\n")
    (tmp_path / "secret-stop.txt").write_text("about\n")
    lists = {"dictionary": tmp_path / "secret-words.txt", "stopwords": tmp_path / "secret-stop.txt"}
    text = w2vcli.TextSettings(drop="Secret Name", **lists)
    info = w2vcli.train(folder, tmp_path / "m", text, epochs=1).info
    w2vcli.write_pairs(folder, tmp_path / "p.npz", text)
    assert (info["corpus"]["sources"], info["text"]["dictionary_words"]) == (
        ["clients"],
        ["new york"],
    )
    assert len(info["text"]["stopword_lists"]) == 1
    with np.load(tmp_path / "p.npz") as pairs:
        stored = (tmp_path / "m/model.json").read_text() + pairs["settings"].item()
    assert not re.search("(?i)secret|somebody|about", stored)


@pytest.mark.parametrize("name", ["-", "m.vec", "m.bin.gz", "m.npy"])
def test_a_model_is_not_written_under_the_name_of_another_format(
    tmp_path, tokens, monkeypatch, name
):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(UsageError):
        w2vcli.train(tokens, name)
    assert list(tmp_path.iterdir()) == [tokens]


def test_raw_strings_train_as_the_lines_of_a_file_do(samples):
    lines = (samples / "thai.txt").read_text("utf-8").splitlines()
    from_file = w2vcli.train(samples / "thai.txt", epochs=3)
    from_strings = w2vcli.train(texts=[*lines, None, math.nan], epochs=3)
    assert from_strings.words == from_file.words
    np.testing.assert_array_equal(from_strings.vectors, from_file.vectors)
    for sentences in (lines, ["The cat sat."], ["แมวกินปลา", "หมากินข้าว"], ["แมวกินปลา"]):
        with pytest.raises(W2VError, match="texts="):
            w2vcli.train(sentences)


def test_negatives_may_be_drawn_by_a_negative_power(save):
    pairs = save("likes.pairs", "ann\tjazz\nbob\tjazz\nbob\tfolk\n" * 20)
    model = w2vcli.train(pairs, noise_power=-0.5, dim=4, epochs=2)
    assert model.info["settings"]["noise_power"] == -0.5
    assert np.isfinite(model.vectors).all()
