import json
import random
import statistics
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy.stats import ttest_ind

import w2vcli
from tests.model.samples import random_model
from w2vcli.lexicons.measures import weat


def lists(words, size=8):
    return {word: "abxy"[number // size] for number, word in enumerate(words[: 4 * size])}


def biased():
    """x lies with a, and y with b."""
    model = random_model(32, 20)
    model.vectors[:, 0] += np.tile(np.repeat([3, -3], 8), 2)
    return model


def test_positions_and_the_effect_size_are_those_of_the_paper():
    model = biased()
    groups = lists(model.words)
    a, b, x, y = ([word for word in groups if groups[word] == name] for name in "abxy")

    def cosines(word):
        return [[model.similarity(word, other) for other in pole] for pole in (a, b)]

    def s(word):
        return statistics.mean(cosines(word)[0]) - statistics.mean(cosines(word)[1])

    result = w2vcli.associate(model, groups, ["a", "b"], ["x", "y"])
    gap = statistics.mean(map(s, x)) - statistics.mean(map(s, y))
    assert result.weat.effect == pytest.approx(gap / statistics.stdev(map(s, x + y)))
    assert 0 < result.weat.low < result.weat.effect < result.weat.high
    assert result.weat.p < 0.01
    for word, _, position, low, high in result.positions:
        welch = ttest_ind(*cosines(word), equal_var=False).confidence_interval()
        assert (position, low, high) == pytest.approx((s(word), *welch))


@pytest.mark.parametrize("coherent", ["targets", "attributes"])
def test_random_words_seldom_give_an_effect(coherent):
    """The other two lists are each of one kind, which is what fools the usual test."""
    generator, found, by_targets_alone = np.random.default_rng(0), 0, 0
    for _ in range(150):
        kinds = np.repeat(generator.normal(size=(2, 20)), 10, axis=0)
        both = [kinds + generator.normal(size=(20, 20)), generator.normal(size=(20, 20))]
        targets, attributes = both if coherent == "targets" else both[::-1]
        result = weat(targets @ attributes.T / 20, 10, 10, [])
        found += result.p < 0.05
        by_targets_alone += result.p_targets < 0.05
    assert found <= 12
    assert by_targets_alone > 40 or coherent == "attributes"


def test_the_command_prints_and_draws(w2v, tmp_path):
    model = biased()
    model.save(tmp_path / "m")
    listed = lists(model.words) | {"<nowhere>": "x"}
    (tmp_path / "l.tsv").write_text("".join(f"{w}\t{group}\n" for w, group in listed.items()))
    call = ["associate", "m", "l.tsv", "--axis", "a", "b"]
    done = w2v(*call, "-o", "f.svg")
    rows = [line.split("\t") for line in done.stdout.splitlines()]
    assert [row[1] for row in rows] == ["x"] * 8 + ["y"] * 8
    assert "left out: <nowhere>" in done.stderr
    drawn = ElementTree.parse(tmp_path / "f.svg").findall(".//*[@id='words']//{*}text")
    assert [text.text for text in drawn] == [row[0] for row in rows]
    figures = dict(
        line.split("\t") for line in w2v(*call, "--targets", "y", "x").stdout.splitlines()
    )
    assert float(figures["high"]) < 0
    assert json.loads(w2v(*call, "--targets", "x", "y", "--json").stdout)["words"]["x"] == 8
    assert "It has: a, b, x, y" in w2v(*call, "--targets", "x", "z", status=1).stderr
    assert "is for a corpus" in w2v(*call, "--seed", 2, status=2).stderr


def test_a_pole_of_one_word_has_no_interval():
    with pytest.raises(w2vcli.W2VError, match="an interval needs two"):
        w2vcli.associate(biased(), {"w0": "a", "w1": "b", "w2": "b", "w3": ""}, ["a", "b"])


@pytest.mark.slow
def test_a_corpus_is_resampled_too(save):
    generator = random.Random(0)
    topics = [[f"{kind}{n}" for kind in kinds for n in range(8)] for kinds in ("ax", "by", "cd")]
    lines = (" ".join(generator.choices(generator.choice(topics), k=10)) for _ in range(2500))
    groups = {word: word[0] for words in topics[:2] for word in words}
    result = w2vcli.associate(save("c.tok", "\n".join(lines)), groups, "ab", "xy", workers=1)
    assert result.resamples == 10
    assert result.weat.low > 1
    assert result.weat.p_corpus <= result.weat.p < 0.01
    assert all(each.low < each.position < each.high for each in result.positions)
