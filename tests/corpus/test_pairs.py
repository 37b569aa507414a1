import io
import json

import numpy as np
import pytest

import w2vcli
from tests import corpora
from tests.kernels import plain
from w2vcli import TextSettings, UsageError, W2VError, WindowOptions
from w2vcli.corpus.pair_reading import count_pairs
from w2vcli.inputs.options import InputFormat
from w2vcli.inputs.sources import find_sources
from w2vcli.progress import ignore
from w2vcli.training.schedule import Schedule

SENTENCES = [["the", "fat", "cat", "sat", "on", "the", "mat"], ["แมว", "กิน", "ปลา"], ["alone"]]


def tsv(inputs, text=None, min_count=1, **windows):
    stream = io.BytesIO()
    w2vcli.write_pairs(inputs, stream, text, WindowOptions(**windows), min_count=min_count)
    return stream.getvalue().decode()


@pytest.fixture
def tokens(tmp_path):
    return corpora.write(tmp_path / "corpus.tok", SENTENCES)


@pytest.fixture
def arrays(tmp_path, tokens):
    w2vcli.write_pairs(tokens, tmp_path / "corpus.npz", None, WindowOptions(window=2))
    return tmp_path / "corpus.npz"


def test_tsv_is_in_corpus_order(tokens):
    examples = list(plain.windows(SENTENCES, 2))
    assert tsv(tokens, window=2) == "".join(
        f"{w}\t{c}\n" for w, context in examples for c in context
    )
    cbow = tsv(tokens, window=2, model="cbow")
    assert cbow == "".join(f"{word}\t{' '.join(context)}\n" for word, context in examples)
    assert "sat\tfat cat on the\n" in cbow


def test_no_pair_crosses_lines_or_files(tmp_path):
    (tmp_path / "a.txt").write_text("red blue")
    (tmp_path / "b.txt").write_text("cow pig")
    (tmp_path / "both.txt").write_text("red blue\ncow pig")
    expected = "red\tblue\nblue\tred\ncow\tpig\npig\tcow\n"
    assert tsv([tmp_path / "a.txt", tmp_path / "b.txt"]) == tsv(tmp_path / "both.txt") == expected


def test_rare_words_go_before_windows_form(tokens):
    assert tsv(tokens, window=1, min_count=2) == "the\tthe\n" * 2


@pytest.mark.parametrize("model", ["skipgram", "cbow"])
def test_arrays_hold_the_same_examples(tmp_path, tokens, model):
    w2vcli.write_pairs(tokens, tmp_path / "out.npz", None, WindowOptions(model=model, window=2))
    with np.load(tmp_path / "out.npz") as stored:
        words = stored["vocabulary"].tobytes().decode().split("\n")
        table = (
            stored["pairs"] if model == "skipgram" else np.c_[stored["targets"], stored["contexts"]]
        )
        assert (stored["format_version"], stored["counts"][0], table.dtype) == (1, 2, np.int32)
        assert json.loads(stored["settings"].item())["window"] == 2
    lines = [f"{words[w]}\t{' '.join(words[c] for c in rest if c >= 0)}\n" for w, *rest in table]
    assert "".join(lines) == tsv(tokens, window=2, model=model)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["corpus.tok", "out.npz"]


@pytest.mark.parametrize("model", ["skipgram", "cbow"])
@pytest.mark.parametrize("name", ["out.npz", "out.pairs", "out.pairs.gz"])
def test_pairs_train_like_their_text(tmp_path, model, name):
    sentences = corpora.topics()
    small = corpora.write(tmp_path / "small.tok", sentences[:5])
    w2vcli.write_pairs(small, tmp_path / name, None, WindowOptions(model=model, window=2))
    exact = {"dim": 8, "epochs": 20, "optimizer": "sgd", "batch_size": 0, "weight_decay": 0}
    from_text = w2vcli.train(small, window=2, model=model, **exact)
    assert w2vcli.train(tmp_path / name, **exact).losses == pytest.approx(
        from_text.losses, rel=0.01
    )

    large = corpora.write(tmp_path / "large.tok", sentences)
    w2vcli.write_pairs(large, tmp_path / name, None, WindowOptions(model=model, window=2))
    trained = w2vcli.train(tmp_path / name, dim=16, epochs=3, negative=5, sample=0)
    assert (trained.info["settings"]["model"], corpora.purity(trained)) == (model, 1)


def test_only_the_first_column_of_own_pairs_gets_vectors(tmp_path):
    likes = ["ann\tjazz", "bob\tjazz", "ann\tsoul", "bob\tsoul", "cy\trock", "di\trock"]
    (tmp_path / "likes.pairs").write_text("\ufeff" + " \r\n\r\n".join(likes), encoding="utf-8")
    model = w2vcli.train(tmp_path / "likes.pairs")
    assert model.words == ["ann", "bob", "cy", "di"]
    assert (
        w2vcli.train(tmp_path / "likes.pairs", preset="gensim", min_count=1, sample=0).words
        == model.words
    )
    assert [model.neighbors(name, 1)[0].word for name in ("ann", "cy")] == ["bob", "di"]
    assert w2vcli.train(tmp_path / "likes.pairs", vectors="output").words == [
        "jazz",
        "rock",
        "soul",
    ]


def test_a_dropped_word_takes_only_its_own_pairs_with_it(tmp_path):
    (tmp_path / "own.pairs").write_text("rare\ta b\na\tb once\nb\ta\na\tb\nb\tsingle\n")
    sources = find_sources(tmp_path / "own.pairs", TextSettings(), stdin_format=InputFormat.PAIRS)
    corpus = count_pairs(sources, TextSettings(), tmp_path / "ids", ignore, cbow=True).encode(
        min_count=2
    )
    (found,) = Schedule(corpus, corpora.settings(model="cbow")).shards.all_contexts()
    pairs = np.array(corpus.vocabulary.words)[found.pairs()]
    assert pairs.tolist() == [["a", "b"], ["b", "a"], ["a", "b"]]


@pytest.mark.parametrize("line", ["a b", "a\tb\t3", "a b\tc", "\tb", "a\t"])
def test_a_bad_line_is_named(tmp_path, line):
    (tmp_path / "own.tsv").write_text(f"x\ty\n{line}\n")
    with pytest.raises(W2VError, match=r"own\.tsv, line 2"):
        w2vcli.train(tmp_path / "own.tsv", text=TextSettings(input_format="pairs"))


@pytest.mark.parametrize("option", [{"window": 3}, {"model": "cbow"}, {"full_windows_only": True}])
def test_pairs_fix_the_window(arrays, option):
    with pytest.raises(UsageError, match="cannot apply"):
        w2vcli.train(arrays, **option)
    assert w2vcli.train(arrays, window=2, epochs=1).info["settings"]["window"] == 2


def test_pairs_do_not_mix_with_text(arrays, tokens):
    with pytest.raises(UsageError, match="mixed"):
        w2vcli.train([arrays, tokens])


@pytest.mark.parametrize(
    "damage",
    [
        {"pairs": np.array([[0, 99]], np.int32)},
        {"pairs": np.array([[0, -1]], np.int32)},
        {"pairs": np.array([[0, 2**32]])},
        {"pairs": np.zeros((2, 3), np.int32)},
        {"pairs": np.zeros((2, 2))},
        {"counts": np.array([1])},
        {"settings": np.array([{}], object)},
        {"format_version": np.array(2)},
    ],
)
def test_wrong_arrays_are_refused(arrays, damage):
    with np.load(arrays) as stored:
        parts = dict(stored)
    np.savez(arrays, **parts | damage)
    with pytest.raises(W2VError, match=r"corpus\.npz"):
        w2vcli.train(arrays)


def test_a_file_cut_short_is_refused(arrays):
    whole = arrays.read_bytes()
    for length in (0, 10, len(whole) // 2, whole.rindex(b"Written by w2v") - 1):
        arrays.write_bytes(whole[:length])
        with pytest.raises(W2VError, match=r"corpus\.npz is damaged"):
            w2vcli.train(arrays)


def test_one_odd_line_does_not_turn_pairs_into_cbow(tmp_path):
    (tmp_path / "own.pairs").write_text("cat\tfish\ndog\tice cream\ncat\tmilk\ndog\tbone\n")
    with pytest.raises(W2VError, match=r"own\.pairs, line 2.*--model cbow"):
        w2vcli.train(tmp_path / "own.pairs")
    assert "cream" in w2vcli.train(tmp_path / "own.pairs", model="cbow", epochs=1)


@pytest.mark.parametrize("name", ["p.npz.gz", "p.npy", "p.csv", "p.json.xz"])
def test_pairs_are_not_written_under_the_name_of_another_format(tmp_path, tokens, name):
    with pytest.raises(UsageError, match="format"):
        w2vcli.write_pairs(tokens, tmp_path / name)


def test_the_first_line_of_a_users_pairs_is_named_since_it_may_be_a_header(save, tmp_path):
    def notes(path):
        events = []
        w2vcli.train(path, epochs=1, report=events.append)
        return [event.text for event in events if "header" in getattr(event, "text", "")]

    [note] = notes(save("likes.pairs", "user\tsong\nann\tjazz\nbob\tjazz\n"))
    assert "'user' and 'song'" in note
    w2vcli.write_pairs(save("a.tok", "a b c\n"), tmp_path / "ours.pairs")
    assert not notes(tmp_path / "ours.pairs")
