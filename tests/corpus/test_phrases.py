import io
import random
from unittest import mock

import pytest

from w2vcli.corpus import phrases
from w2vcli.corpus.phrases import write_phrases
from w2vcli.errors import UsageError
from w2vcli.inputs import decoding
from w2vcli.tokenizing.settings import TextSettings


@pytest.fixture
def join(tmp_path):
    def run(text, **options):
        path, output = tmp_path / "in.tok", io.BytesIO()
        path.write_text(text, "utf-8")
        write_phrases([path], output, **options)
        return output.getvalue().decode()

    return run


def corpus(seed):
    """Random words, among which some phrases recur and overlap."""
    chance = random.Random(seed)
    units = [f"w{n}" for n in range(40)] + ["new york", "new york city", "ha ha ha ha", "แมว ส้ม"]
    return [" ".join(chance.choices(units, k=chance.randrange(60))).split() for _ in range(60)]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("score", "scoring", "threshold"), [("npmi", "npmi", 0.3), ("word2vec", "default", 3.0)]
)
@pytest.mark.parametrize(("chunk_bytes", "pairs_in_memory"), [(1 << 19, 1 << 21), (13, 100)])
def test_phrases_are_gensims(join, seed, score, scoring, threshold, chunk_bytes, pairs_in_memory):
    gensim = pytest.importorskip("gensim.models.phrases")
    sentences = corpus(seed)
    model = gensim.Phrases(sentences, min_count=3, threshold=threshold, scoring=scoring)
    with (
        mock.patch.object(decoding, "_CHUNK_BYTES", chunk_bytes),
        mock.patch.object(phrases, "_PAIRS_IN_MEMORY", pairs_in_memory),
        mock.patch.object(phrases, "_TOKENS_TO_JOIN", chunk_bytes),
    ):
        text = "".join(" ".join(sentence) + "\n" for sentence in sentences)
        found = join(text, score=score, threshold=threshold, min_count=3)
    assert "new_york" in found
    assert found == "".join(" ".join(model[sentence]) + "\n" for sentence in sentences)


def test_a_second_run_makes_longer_phrases(join):
    once = join("".join(f"a{n} new york city b{n}\n" for n in range(6)))
    assert once.startswith("a0 new_york city b0\n")
    assert join(once).startswith("a0 new_york_city b0\n")


def test_a_token_with_an_underscore_is_not_a_pair(join):
    assert join("hot_dog stand\n" * 9 + "hot dog\n") == "hot_dog_stand\n" * 9 + "hot dog\n"


@pytest.mark.parametrize("text", ["", "\n\n", "red\nblue\n" * 9, "yes !\n" * 9])
def test_nothing_is_joined_across_lines_or_with_punctuation(join, text):
    assert join(text) == text


def test_a_threshold_above_one_means_the_word2vec_score(join):
    text = "".join(f"a{n} new york b{n}\n" for n in range(20))
    assert "new_york" in join(text, threshold=2)
    assert join(text, threshold=50) == text


@pytest.mark.parametrize(
    "options",
    [
        {"score": "npmi", "threshold": 10},
        {"threshold": float("nan")},
        {"min_count": 0},
        {"score": "x"},
    ],
)
def test_wrong_options_are_refused(join, options):
    with pytest.raises(UsageError):
        join("a b\n", **options)


@pytest.mark.parametrize("removal", ["stopwords", "drop", "link"])
def test_no_phrase_spans_a_removed_word(tmp_path, removal):
    gap = "http://a.example" if removal == "link" else "you"
    (tmp_path / "stop").write_text("you")
    lines = "".join(f"{gap} w{n} thank {gap} much x{n} new york {gap}\n{gap}\n" for n in range(6))
    (tmp_path / "a.txt").write_text(lines)
    options = {"stopwords": {"stopwords": tmp_path / "stop"}, "drop": {"drop": "you"}, "link": {}}
    write_phrases(tmp_path / "a.txt", tmp_path / "a.tok", TextSettings(**options[removal]))
    expected = "".join(f"w{n} thank much x{n} new_york\n\n" for n in range(6))
    assert (tmp_path / "a.tok").read_text() == expected
