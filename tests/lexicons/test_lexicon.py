import json

import numpy as np
import pytest

import w2vcli
from tests.model.samples import model_of, royal_with_subwords
from w2vcli.arrays import unit
from w2vcli.lexicons.synonyms import solr_lines
from w2vcli.model.word_groups import read_word_groups

KINDS = "abcdefghijklmnopqrst"


@pytest.fixture
def model():
    """Twenty kinds of thirty words, all far from the origin, and rare scraps near their mean."""
    generator = np.random.default_rng(0)
    words = [f"{kind}{n}" for kind in KINDS for n in range(30)] + [f"z{n}" for n in range(100)]
    centres = np.repeat(generator.normal(size=(20, 30)), 30, axis=0)
    vectors = np.vstack([centres, np.zeros((100, 30))]) + 3
    vectors += generator.normal(size=vectors.shape) * np.repeat([0.9, 0.05], [600, 100])[:, None]
    return w2vcli.Embeddings(words, vectors, np.repeat([50, 3], [600, 100]))


def seeds(*kinds):
    return {f"{kind}{n}": kind for kind in kinds for n in range(6)}


def new_words(result):
    return [row for row in result.words if row.is_new]


def test_each_group_grows_with_its_kind_and_is_scored_as_the_manual_says(model):
    groups = seeds("a", "b") | {"c0": "-", "c1": "-"}
    result = w2vcli.lexicon(model, groups, 15)
    assert [row.word[0] for row in new_words(result)] == ["a"] * 15 + ["b"] * 15
    centred = unit(unit(model.vectors) - unit(model.vectors).mean(axis=0))
    first = new_words(result)[0]
    own = centred[model.index[first.word]]
    cosine, push = own @ unit(centred[:6].sum(axis=0)), own @ unit(centred[60:62].sum(axis=0))
    assert first.score == pytest.approx((cosine - 0.15 * push) * 50 / 58, abs=1e-4)
    assert [row.word for row in result.words[-2:]] == ["c0", "c1"]


def test_a_seed_of_another_kind_is_named_and_would_not_be_found(model):
    checks = w2vcli.lexicon(model, seeds("a") | {"k0": "a"}, 30).checks
    assert checks["a"] == (7, 6, ["k0"])


def test_a_composed_word_is_named_kept_in_the_list_and_not_used():
    notes, model = [], royal_with_subwords()
    result = w2vcli.lexicon(model, ["king", "queens"], 2, report=notes.append)
    assert new_words(result) == new_words(w2vcli.lexicon(model, ["king"], 2))
    assert result.words[1] == ("queens", "", None, None, False)
    assert "could only be composed: queens" in notes[0].text


def test_the_output_is_a_word_list_for_another_round_and_for_plot(w2v, model, tmp_path):
    model.save(tmp_path / "m")
    (tmp_path / "s.tsv").write_text("a0\na1\na2\nnowhere\nb0\t-\n")
    done = w2v("lexicon", "m", "s.tsv", "-k", 3, "-o", "one.tsv")
    assert "seeds would be found from the others" in done.stderr
    listed = read_word_groups(tmp_path / "one.tsv")
    assert (len(listed), listed["nowhere"], listed["b0"]) == (8, "", "-")
    assert w2v("lexicon", "m", "s.tsv", "-k", 3).stdout == (tmp_path / "one.tsv").read_text()
    assert len(json.loads(w2v("lexicon", "m", "one.tsv", "-k", 3, "--json").stdout)["words"]) == 11
    assert "a figure of 6" in w2v("plot", "m", "--words", "one.tsv", "-o", "f.svg").stderr
    w2v("lexicon", "m", "one.tsv", "-o", "s.tsv", status=1)
    assert (tmp_path / "s.tsv").read_text().startswith("a0\na1")


def test_a_group_that_is_typed_in_several_ways_is_one(save):
    listed = read_word_groups(save("l.tsv", "a\tCafé\nb\tCAFE\u0301\nc\tcafé.\t0.5\t12\n"))
    assert set(listed.values()) == {"Café"}


def test_synonyms_are_close_and_mutual_and_stay_text():
    crowd = {f"c{n}": [1, 0.001 * n, 0] for n in range(12)}
    model = model_of({**crowd, "odd": [1, 0, 0.7], "new_york": [0, 0, 1], "a,=>b": [0, 0.1, 1]})
    found = w2vcli.lexicon(
        model, {"c5": "", "odd": "", "new york": "", "c4": "-"}, 2, format="synonyms"
    )
    assert found.synonyms.keys() == {"c5", "new york"}
    assert "c4" not in found.synonyms["c5"]
    assert solr_lines(found.synonyms)[1] == r"new york => new york, a\,\=>b"
