"""`compare` on corpora of made-up stories, each of which repeats its own few words."""

import csv
import json
import random

import numpy as np
import pytest

import w2vcli
from w2vcli.comparing import block_test
from w2vcli.corpus.blocks import equal_blocks
from w2vcli.corpus.counted import count_tokens
from w2vcli.progress import ignore

TOPICS = [[f"{topic}{n}" for n in range(25)] for topic in "abcdefgh"]


def stories(seed, count=400, mover=0):
    """`mouse` belongs to the topic `mover`, and `cat` always to the first."""
    generator, lines = random.Random(seed), []
    for _ in range(count):
        topic = generator.randrange(len(TOPICS))
        words = [*generator.sample(TOPICS[topic], 8), "the", "of"]
        words += ["mouse"] * (topic == mover) + ["cat"] * (topic == 0)
        lines += [" ".join(generator.choices(words, k=10)) for _ in range(6)]
    return lines


@pytest.fixture
def write(save):
    return lambda name, lines: save(name, "\n".join(lines) + "\n")


def test_a_word_that_moved_comes_first_with_its_contexts_and_lines(write):
    first, second = stories(1), [*stories(2, mover=3), *["only here a1 d2"] * 12]
    a, b = write("a.txt", first), write("b.txt", second)
    changes = w2vcli.compare(a, b, workers=1)
    assert changes[0].word == "mouse"
    assert "cat" not in [change.word for change in changes]
    assert len(changes) == changes.summary["differing"] <= 4
    assert changes.summary["only_b"] == {"here": 12, "only": 12}
    mouse, cat = w2vcli.compare(a, b, ["MOUSE", "cat"], workers=1)
    assert (mouse.differs, cat.differs) == (True, False)
    assert mouse.count_a == " ".join(first).split().count("mouse")
    assert {word[0] for word in mouse.contexts_a if word != "cat"} == {"a"}
    assert {word[0] for word in mouse.contexts_b} == {"d"}
    for lines, path, text in ((mouse.lines_a, a, first), (mouse.lines_b, b, second)):
        assert len(lines) == 3
        for line in lines:
            assert (line.file, line.text) == (str(path), text[line.record - 1])
            assert "mouse" in line.text


@pytest.mark.slow
@pytest.mark.parametrize("second_stories", [400, 2400])
def test_where_nothing_differs_next_to_nothing_is_listed(write, second_stories):
    listed = [
        len(
            w2vcli.compare(
                write("a.tok", stories(seed)),
                write("b.tok", stories(seed + 100, second_stories)),
                workers=1,
            )
        )
        for seed in range(10)
    ]
    assert sum(count > 0 for count in listed) <= 3
    assert sum(count > 3 for count in listed) <= 1


def test_the_gap_is_that_of_the_manual(tmp_path):
    text = "\n".join([*stories(1, 60), *stories(2, 60, mover=3)]) + "\n"
    corpus = count_tokens([text.encode()], tmp_path / "ids", "it").encode(1)
    words, ids = corpus.vocabulary.words, corpus.read(0, corpus.length).tolist()
    generator = np.random.default_rng(0)
    weights = generator.uniform(0.5, 1, len(words)).astype(np.float32)
    vectors = generator.normal(size=(len(words), 4)).astype(np.float32) * weights[:, None]
    word, sides = words.index("the"), equal_blocks(3000, corpus.length - 3000)
    means, sizes = [], []
    for block in (*sides[0], *sides[1]):
        counts, places = np.zeros(len(words)), [at for at in block if ids[at] == word]
        for place in places:
            for step in (-1, 1):
                for at in range(place + step, place + 6 * step, step):
                    if at not in block or ids[at] < 0:
                        break
                    counts[ids[at]] += 1
        means.append(np.sqrt(counts) @ vectors / (np.sqrt(counts) @ weights or 1))
        sizes.append(min(len(places), 9) ** 0.5)

    def mean_product(wanted):
        pairs = [(i, j) for i in range(80) for j in range(i + 2, 80)]
        pairs = [(i, j) for i, j in pairs if (i >= len(sides[0])) + (j >= len(sides[0])) == wanted]
        products = [means[i] @ means[j] for i, j in pairs]
        return np.average(products, weights=[sizes[i] * sizes[j] for i, j in pairs])

    contexts = block_test.Contexts(vectors, weights)
    found = block_test.block_means(corpus, contexts, np.array([word]), [*sides[0], *sides[1]])
    split = np.arange(80)[None] < len(sides[0])
    expected = (mean_product(0) + mean_product(2)) / 2 - mean_product(1)
    assert block_test._Pairing(split).gaps(*found)[0, 0] == pytest.approx(expected, abs=1e-5)
    gaps = block_test.measure_gaps(corpus, contexts, np.array([word]), sides, 1, ignore)
    assert abs(gaps.gaps[0] - expected) < gaps.spreads[0] / 3


def test_the_command_compares_two_values_of_a_column(w2v, tmp_path):
    rows = zip(stories(1), stories(2, mover=3), stories(3, mover=5), strict=True)
    with (tmp_path / "t.csv").open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["year", "text"])
        for each in rows:
            writer.writerows(zip(["2020.0", "2024", "2030"], each, strict=True))
    table = ["--in", "t.csv", "--by", "year", "--workers", 1]
    done = w2v("compare", 2020, 2024, "-k", 1, *table)
    assert [line.split("\t")[0] for line in done.stdout.splitlines()] == ["mouse"]
    assert "words tested" in done.stderr
    done = w2v("compare", 2020, 2024, "mouse", "zebra", "--json", *table, status=1)
    found = json.loads(done.stdout)
    assert (found["tokens_a"], found["tokens_b"]) == (24_000, 24_000)
    assert {line["record"] % 3 for line in found["words"][0]["lines_b"]} == {2}
    assert '"zebra" is not in the model' in done.stderr
    assert "It has: 2020, 2024, 2030" in w2v("compare", 2020, 1999, *table, status=1).stderr


def test_what_cannot_be_tested_is_refused(write):
    a, small = write("a.txt", stories(1)), write("small.txt", stories(2, 10))
    with pytest.raises(w2vcli.W2VError, match=r"small\.txt has 600 tokens, and a test needs"):
        w2vcli.compare(a, small)
    with pytest.raises(w2vcli.UsageError, match="on both sides"):
        w2vcli.compare(a, [a, small])
    with pytest.raises(w2vcli.UsageError, match="One side is a model"):
        w2vcli.compare(a, w2vcli.Embeddings(["a"], [[1.0]]))
    with pytest.raises(w2vcli.UsageError, match="Give both"):
        w2vcli.compare("x", "y", by="year")
