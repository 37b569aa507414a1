import pickle
import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.model.plain_ngrams import ngrams_of
from tests.model.samples import (
    INFO,
    ROYAL,
    any_model,
    as_gensim,
    model_of,
    random_model,
    royal,
    royal_with_subwords,
)
from w2vcli.errors import UsageError, W2VError
from w2vcli.model import neighbors as search
from w2vcli.model.embeddings import Embeddings
from w2vcli.model.formats.loading import load
from w2vcli.model.lookup import QueryError, UnknownWordError, join_arguments, parse
from w2vcli.model.subwords import SCHEME, Subwords


def test_a_model_reads_like_a_mapping():
    model = royal()
    assert (len(model), model.dim, list(model)) == (len(ROYAL), 5, list(ROYAL))
    assert model["queen"].tolist() == ROYAL["queen"]
    assert ("king" in model, "prince" in model, 3 in model) == (True, False, False)
    assert model.similarity("king", "queen") == pytest.approx(0.5)
    with pytest.raises(KeyError, match=r'^"prince" is not'):
        model["prince"]


def test_a_list_of_words_gives_a_matrix_and_the_index_their_rows():
    model = royal()
    assert model[["Queen", "king"]].tolist() == [ROYAL["queen"], ROYAL["king"]]
    assert model[[]].shape == (0, 5)
    assert [model.index[word] for word in model] == list(range(len(model)))


def test_a_vector_has_neighbours_too():
    model = royal()
    assert model.neighbors(model["king"], 3)[0] == ("king", pytest.approx(1))
    assert dict(model.neighbors(model["king"], 3)[1:]) == pytest.approx(
        dict(model.neighbors("king", 2))
    )
    assert model.neighbors([0, 0, 0, 0, 2], 1, "euclidean") == [("น้ำ", 1)]
    for wrong in ([1, 2], ["king"] * 5, [np.nan] * 5, [0] * 5):
        with pytest.raises(W2VError):
            model.neighbors(wrong)


@pytest.mark.parametrize("counts", [[9, 5, 5, 1], [5, 1, 9, 5]])
def test_min_count_leaves_out_rare_neighbours_but_not_rare_queries(counts):
    table = {"a": [1, 0], "b": [1, 1], "c": [0, 1], "d": [-1, 1]}
    model = model_of(table, counts=np.array(counts))
    for word in table:
        common = [n for n in model.neighbors(word) if counts[model.index[n.word]] >= 5]
        assert model.neighbors(word, min_count=5) == common
    with pytest.raises(UsageError, match="The most is 9"):
        model.neighbors("a", min_count=10)
    with pytest.raises(UsageError, match="has none"):
        model_of(table).answers(["a"], min_count=2)


def test_a_loaded_model_can_be_pickled_after_use(tmp_path):
    royal_with_subwords().save(tmp_path / "m")
    model = load(tmp_path / "m")
    before = model.embed(["the queens"])
    assert np.array_equal(pickle.loads(pickle.dumps(model)).embed(["the queens"]), before)


def test_words_that_are_typed_with_spaces_are_not_found_without():
    assert "anyone" not in model_of({"any_one": [1]})


def test_changing_a_looked_up_vector_leaves_the_model_alone():
    model = royal()
    model["king"][:] = 0
    assert model["king"].tolist() == ROYAL["king"]


@pytest.mark.parametrize("metric", ["cosine", "euclidean"])
@given(seed=st.integers(0, 999), words=st.integers(2, 40), k=st.integers(1, 45))
def test_tiled_search_agrees_with_a_plain_sort(metric, seed, words, k):
    model = random_model(words, 4, seed)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(search, "TILE_WORDS", 7)
        patch.setattr(search, "TILE_QUERIES", 3)
        answers = model.answers(model.words[:8], k, metric)
    vectors = model.vectors.astype(float)
    for row, answer in enumerate(answers):
        if metric == "cosine":
            scores = vectors @ vectors[row] / np.linalg.norm(vectors, axis=1)
            scores /= np.linalg.norm(vectors[row])
        else:
            scores = np.linalg.norm(vectors - vectors[row], axis=1)
        order = np.argsort(-scores if metric == "cosine" else scores)
        expected = order[order != row][:k]
        assert [word for word, _ in answer.neighbors] == [model.words[i] for i in expected]
        assert [score for _, score in answer.neighbors] == pytest.approx(scores[expected])


def test_neighbours_and_sums_agree_with_gensim():
    model = random_model(2000, 16)
    peer = as_gensim(model)
    for n in range(0, 90, 3):
        a, b, c = model.words[n : n + 3]
        for query, terms in [(a, ([a], [])), (f"{a} - {b} + {c}", ([a, c], [b]))]:
            ours, theirs = dict(model.neighbors(query)), dict(peer.most_similar(*terms))
            assert list(ours) == list(theirs)
            assert ours == pytest.approx(theirs, abs=1e-5)


def test_a_tie_goes_to_the_more_frequent_word():
    model = model_of({word: [1, 2] for word in "abcdef"})
    assert [word for word, _ in model.neighbors("c", 3)] == ["a", "b", "d"]


def test_euclidean_neighbours_far_from_the_origin_are_exact():
    model = model_of({f"w{n}": [10_000, 10_000 + n / 8] for n in range(50)})
    assert model.neighbors("w49", 2, "euclidean") == [("w48", 0.125), ("w47", 0.25)]


@pytest.mark.parametrize(
    "query", ["king - man + woman", "king-man+woman", "King -man +woman", "- man + king + woman"]
)
def test_a_sum_leaves_its_own_words_out(query):
    words = [word for word, _ in royal().neighbors(query, k=99)]
    assert words[0] == "queen"
    assert set(ROYAL) - set(words) == {"king", "man", "woman"}


@pytest.mark.parametrize("query", ["", " ", "king man", "king +", "king + + man", "cat - cat"])
def test_a_query_that_means_nothing_is_refused(query):
    with pytest.raises(QueryError):
        royal().neighbors(query)


def test_words_that_look_like_sums_stay_whole():
    is_word = {"c++", "+", "-1", "e-mail", "new_york", "a", "b"}.__contains__
    assert parse("c++ - e-mail + -1", is_word) == [(1, "c++"), (-1, "e-mail"), (1, "-1")]
    assert parse("+", is_word) == [(1, "+")]
    assert parse("a-b", is_word) == [(1, "a-b")]
    assert parse("new york", is_word) == [(1, "new_york")]


def test_bare_operators_join_arguments():
    assert join_arguments(["king", "-", "man", "+", "woman", "cat"]) == [
        "king - man + woman",
        "cat",
    ]


@given(st.text("ab+- \t"))
def test_any_query_gets_neighbours_or_a_reason(query):
    (answer,) = model_of({"a": [1, 0], "b": [0, 1], "c": [1, 1]}).answers([query])
    assert bool(answer.neighbors) != bool(answer.error)


@pytest.mark.parametrize(("k", "metric"), [(0, "cosine"), (3, "manhattan")])
def test_wrong_arguments_are_refused(k, metric):
    with pytest.raises(UsageError):
        royal().neighbors("king", k, metric)


def test_a_zero_vector_brings_no_nan():
    model = model_of({"zero": [0, 0], "a": [1, 0], "b": [-1, 0]})
    assert model.neighbors("a") == [("zero", 0), ("b", -1)]
    assert model.neighbors("zero", metric="euclidean") == [("a", 1), ("b", 1)]
    with pytest.raises(QueryError, match="zero vector"):
        model.neighbors("zero")


@pytest.mark.filterwarnings("error")
@given(any_model(), st.sampled_from(["cosine", "euclidean"]))
def test_any_finite_vectors_rank_every_other_word_once(model, metric):
    (answer,) = model.answers(model.words[:1], metric=metric)
    if answer.error:
        assert not model.vectors[0].any()
    else:
        assert sorted(word for word, _ in answer.neighbors) == sorted(model.words[1:])
        assert np.isfinite([score for _, score in answer.neighbors]).all()


def test_a_vector_that_is_not_finite_is_named():
    with pytest.raises(W2VError, match='"b" is not finite'):
        model_of({"a": [1, 0], "b": [np.nan, 0]}).neighbors("a")


def test_words_and_vectors_must_match():
    with pytest.raises(W2VError, match="2 words"):
        Embeddings(["a", "b"], np.zeros((3, 2), np.float32))


@pytest.mark.parametrize(
    ("stored", "typed"),
    [
        ("cat", "Cat"),
        ("Berlin", "berlin"),
        ("น้ำ", "น\u0e49\u0e4d\u0e32"),
        ("แมว", "เเมว"),
        ("ไม้", "ไม\u0e49\u0e49"),
        ("물", unicodedata.normalize("NFD", "물")),
        (unicodedata.normalize("NFD", "물"), "물"),
        ("\u09af\u09bc", "\u09df"),
        ("\u09df", "\u09af\u09bc"),
        ("\u11ab", "ㄴ"),
        ("\u11b8니다", "ㅂ니다"),
        ("แลนด์_บริดจ์", "แลนด์บริดจ์"),
        ("แลนด์_บริดจ์", "เเลนด์บริดจ์"),
        ("โควิด_19", "โควิด19"),
        ("人工_智能", "人工智能"),
    ],
)
def test_a_word_is_found_by_another_spelling(stored, typed):
    assert model_of({"other": [1, 0], stored: [0, 1]}).lookup(typed).word == stored


@pytest.mark.parametrize(("typed", "word"), [("มากกก", "มาก"), ("Soooo", "so")])
def test_a_query_is_cleaned_as_a_corpus_is(typed, word):
    assert model_of({"มาก": [1], "so": [2]}).lookup(typed).word == word


def test_the_exact_spelling_wins_and_an_ambiguous_one_is_not_guessed():
    model = model_of({"us": [1], "US": [2], "Polish": [3], "POLISH": [4]})
    assert [model[word][0] for word in ("US", "us", "Us")] == [2, 1, 1]
    with pytest.raises(UnknownWordError, match="Polish, POLISH"):
        model["polish"]


@pytest.mark.parametrize(
    ("word", "changes", "reason"),
    [
        ("kign", {}, r"fewer than 3 times \(--min-count\).* Near spellings: king"),
        ("x", {"settings": {"max_vocab": len(ROYAL)}}, "11 most frequent words"),
        ("x", {"settings": {"max_vocab": len(ROYAL) + 1}}, "12 most frequent words"),
        (
            "x",
            {"corpus": {"input": "text", "distinct_words": 11}},
            r"missing from the text that was trained on\.$",
        ),
        ("x", {"text": {"stopwords": "gone.txt"}}, "a stop word"),
        (
            "x",
            {"corpus": {"input": "tokens", "distinct_words": 40}},
            "missing from .* or seen fewer",
        ),
        ("x", {"settings": {"min_count": 3, "from": "old.w2v"}}, r"not in the model\.$"),
        ("แมวกินน้ำ", {"corpus": {}, "text": {}}, r"not in the model\."),
        ("?", {}, "--keep-punctuation"),
        ("แมวกินน้ำ", {}, r"cut into แมว \| "),
        ("king,man", {}, r'"king \+ man". Near spellings: king'),
        ("x" * 10_000, {}, "x…"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_an_unknown_word_is_explained(word, changes, reason):
    with pytest.raises(UnknownWordError, match=reason):
        royal(info={**INFO, **changes})[word]


def test_an_unseen_word_is_the_mean_of_its_trained_pieces():
    pieces = ngrams_of("queens")[:2]
    vectors = np.array([[1, 0, 0, 0, 0], [0, 3, 0, 0, 0], [9, 9, 9, 9, 9]], np.float32)
    model = royal(subwords=Subwords(SCHEME, [*pieces, "unrelated"], vectors))
    entry = model.lookup("Queens")
    assert (entry.word, entry.composed) == ("queens", True)
    assert entry.vector.tolist() == [0.5, 1.5, 0, 0, 0]
    assert "queens" not in model
    assert not model.lookup("queen").composed


def test_composed_words_are_marked_and_a_word_with_no_piece_stays_unknown():
    composed, unknown = royal_with_subwords().answers(["queens + king", "zzz"])
    assert composed.composed == ("queens",)
    assert composed.neighbors[0].word == "queen"
    assert isinstance(unknown.error, UnknownWordError)


@pytest.mark.parametrize("kind", ["text", "tokens"])
def test_in_raw_text_a_number_is_a_neighbour_only_of_a_number(kind):
    numbers = {str(2000 + n): [1, n / 1000] for n in range(60)} | {
        "1,000.5": [1, 0],
        "๒๕๖๗": [1, 0],
    }
    table = {"brand": [1, 0], **numbers, "4g": [1, 1], "shop": [0, 1]}
    model = model_of(table, info={"corpus": {"input": kind}})
    for query in ("brand", "brand + brand"):
        found = [word for word, _ in model.neighbors(query, 2)]
        assert (found == ["4g", "shop"]) == (kind == "text")
    assert model.neighbors("2030", 1)[0].word in ("2029", "2031")


@pytest.mark.parametrize(
    ("typed", "stem"),
    [("학교에서는", "학교"), ("사람들의", "사람"), ("বাংলাদেশের", "বাংলাদেশ"), ("ঘরে", "ঘর")],
)
def test_a_query_with_a_particle_finds_its_stem(typed, stem):
    model = model_of({word: [1] for word in ["학교", "사람", "폭력", "বাংলাদেশ", "ঘর"]})
    assert (model.lookup(typed).word, typed in model) == (stem, False)
    with pytest.raises(UnknownWordError):
        model["학교폭력"]
