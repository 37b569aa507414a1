import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.model.samples import random_model, royal
from w2vcli.errors import W2VError
from w2vcli.text import aligned
from w2vcli.texts.search import search

WORDS = st.lists(st.integers(0, 12), max_size=5)


def found(query, texts, **options):
    return [hit.record for hit in search(royal(), query, texts=texts, **options)]


def test_the_word_itself_ranks_first_and_a_synonym_next():
    assert found("cat", ["king", "แมว", None, "man " * 500 + "cat", "cat"])[:3] == [5, 4, 2]


def test_a_rare_name_outweighs_a_common_word():
    assert found("king Zorblatt", ["the king", "queen", "we met Zorblatt"])[0] == 3


def test_all_words_keeps_only_records_with_each_as_a_token():
    assert found("cat king", ["cat queen", "cats king", "King, cat!"], all_words=True) == [3]


@given(WORDS.filter(bool), st.lists(WORDS, max_size=20), st.integers(1, 6))
def test_streaming_agrees_with_scoring_each_record_plainly(query, records, k):
    model = random_model(40, 4)
    space, rows = model.word_space, sorted(set(query))
    directions, weights = space.directions(model.vectors), space.weights**1.5
    matches = np.maximum(0.6 * (directions @ directions.T), np.eye(40))
    scores = {}
    for number, record in enumerate(records, 1):
        if record:
            table = matches[np.ix_(rows, record)]
            recall = np.average(table.max(axis=1), weights=weights[rows])
            precision = np.average(table.max(axis=0), weights=weights[record])
            scores[number] = round(recall * (0.6 + 0.4 * precision), 9)
    best = sorted(filter(scores.get, scores), key=lambda number: -scores[number])[:k]
    query_text, *texts = (" ".join(f"w{row}" for row in each) for each in [query, *records])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(aligned, "batch_size", lambda settings: 12)
        hits = search(model, query_text, texts=iter(texts), k=k)
    assert hits == [(pytest.approx(scores[n]), None, n, texts[n - 1]) for n in best]


@pytest.mark.parametrize(
    ("query", "options"),
    [
        ("?!", {}),
        (" ".join(map(str, range(1001))), {}),
        ("cat", {"k": 0}),
        ("cat", {"inputs": "a"}),
    ],
    ids=["no words", "too long", "k", "two inputs"],
)
def test_a_wrong_call_is_refused(query, options):
    with pytest.raises(W2VError):
        found(query, ["cat"], **options)
