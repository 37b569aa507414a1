import math
import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.model.samples import model_of, royal
from tests.searching.plain_terms import plain_ngrams
from w2vcli import Index, TextSettings, W2VError, search
from w2vcli.arrays import unit
from w2vcli.tokenizing.recipe import Recipe
from w2vcli.tokenizing.stop_words import StopWords
from w2vcli.upgrading import ANY_WORD

KNOWN = ["cat", "cats", "scatter", "dog", "dogma", "ox", "fox"]
MODEL = model_of(dict(zip(KNOWN, np.random.default_rng(0).normal(size=(7, 3)), strict=True)))
WORDS = st.lists(st.sampled_from([*KNOWN, "catdog", "a"]), max_size=25)


def found(query, texts, model=None, **options):
    return [hit.record for hit in search(model or royal(), query, texts=texts, **options)]


def with_recipe(words, **parts):
    table = dict(zip(words, np.eye(len(words)), strict=True))
    return model_of(table, info={"text": replace(Recipe(), **parts).to_json()})


def test_the_word_itself_ranks_first_and_a_synonym_next():
    assert found("cat", ["king", "แมว", None, "man " * 500 + "cat", "cat"])[:3] == [5, 4, 2]


def test_a_rare_name_outweighs_a_common_word():
    assert found("king Zorblatt", ["the king", "queen", "we met Zorblatt"])[0] == 3


def test_all_words_keeps_only_records_with_each_as_a_token():
    assert found("cat king", ["cat queen", "cats king", "King, cat!"], all_words=True) == [3]


@pytest.mark.parametrize(
    ("query", "holder", "other"),
    [
        ("부산", "우리는 부산에서 만났다", "일부 산업"),
        ("银行", "他去了工商银行", "银子不行"),
        ("猫", "熊猫很可爱", "cat"),
        ("ঢাকা", "আমরা ঢাকায় থাকি", "টাকা"),
        ("รถ", "เขานั่งรถไฟ", "ถนน"),
        ("ข้าว", "ข้าวเหนียวมะม่วง", "ข้าราชการก้าวหน้า"),
        ("cat", "two wildcats", "แมว"),
    ],
)
def test_a_long_text_that_holds_the_query_inside_a_word_comes_first(query, holder, other):
    assert found(query, [other, "king", "man " * 200 + holder])[0] == 3


def test_a_word_is_found_in_a_phrase_and_in_another_case():
    phrases = with_recipe(["new_york", "city"], phrases=(frozenset(["new york"]),))
    assert phrases.tokenize("New York") == ["new_york"]
    assert found("york", ["a city", "New York"], phrases, all_words=True) == [2]
    cased = model_of({"King": [1, 0], "king": [0, 1], "queen": [0, 1], "Lear": [1, 0]})
    assert cased.tokenize("King Lear") == ["King", "Lear"]
    assert found("king", ["queen", "King Lear"], cased) == [2, 1]


def test_a_model_that_merges_chinese_variants_finds_either_inside_a_word():
    model = with_recipe(["銀行", "猫"], merges_variants=True)
    texts = ["猫", "工商银行", "中央銀行"]
    assert {*found("银行", texts, model)} == {*found("銀行", texts, model)} == {2, 3}


def test_equal_texts_are_one_hit_that_counts_them():
    texts = ["a king", "#cat #king", "cat", "#cat #king", "#cat #king"]
    hits = search(royal(), "cat king", texts=texts, text=TextSettings(dedupe=True))
    assert sorted((hit.record, hit.occurrences) for hit in hits) == [(1, 1), (2, 3), (3, 1)]


@pytest.mark.parametrize(
    "stopwords", [StopWords().with_words(["the"]), StopWords(short_digests=frozenset([ANY_WORD]))]
)
def test_a_name_that_matches_a_stop_word_digest_is_found_and_stop_words_are_not(stopwords):
    model = with_recipe(["war", "peace"], stopwords=stopwords)
    assert found("Zorblatt", ["the war", "the Zorblatt"], model) == [2]
    texts = ["the war", "the Zorblatt", *(f"the peace {n}" for n in range(200))]
    assert sorted(found("the Zorblatt war", texts, model)) == [1, 2]


def test_stop_words_that_are_given_leave_the_query_even_if_the_model_knows_them(save):
    text = TextSettings(stopwords=save("stop.txt", "king\n"))
    assert found("king cat", ["king", "a cat"], text=text) == [2]


def plain_scores(query, documents, per_file):
    """Each document is a list of texts, and each text a list of words."""
    present = [word for word in KNOWN if any(word in text for d in documents for text in d)]
    near = {}
    for word in filter(KNOWN.__contains__, query):
        cosines = {other: unit(MODEL[word]) @ unit(MODEL[other]) for other in present}
        nearest = sorted(present, key=cosines.get, reverse=True)[:4]
        near |= {w: cosines[w] for w in nearest if cosines[w] > 0 and w not in query}
    ngrams = [(ngram,) for ngram in plain_ngrams(" ".join(query), is_query=True)]
    weights = dict.fromkeys([*query, *ngrams], 1) | {w: cosine / 2 for w, cosine in near.items()}

    def term_counts(text):
        words = text[: min(max(len(text) - 1, 0) // 10, 4)] * 2 + text
        counts = Counter([*words, *((ngram,) for ngram in plain_ngrams(" ".join(words)))])
        return Counter({term: min(count, 15) for term, count in counts.items()})

    counts = [sum(map(term_counts, document), Counter()) for document in documents]
    lengths = [sum(len(" ".join(text)) for text in document) for document in documents]
    for term in weights:
        weights[term] *= math.log((len(counts) + 1) / (sum(term in c for c in counts) + 0.5))
    for document, own, length in zip(documents, counts, lengths, strict=True):
        norm = 0.9 * (0.25 + 0.75 * length * len(lengths) / max(sum(lengths), 1))
        bm25 = sum(weight * own[term] / (own[term] + norm) for term, weight in weights.items())
        holds = not per_file and bm25 > 0 and " ".join(query) in " ".join(document[0])
        yield (bm25 / sum(weights.values()) + all(word in own for word in query) + holds) / 3


@given(WORDS.map(lambda words: words[:3]).filter(bool), st.lists(WORDS), st.integers(1, 6))
def test_the_index_agrees_with_scoring_each_text_plainly(query, records, k):
    texts = [" ".join(words) for words in records]
    distinct = list(dict.fromkeys(texts))
    scores = plain_scores(query, [[text.split()] for text in distinct], per_file=False)
    expected = {text: score for text, score in zip(distinct, scores, strict=True) if score}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("w2vcli.tokenizing.records.batch_size", lambda recipe: 100)
        hits = search(MODEL, " ".join(query), texts=iter(texts), k=k, workers=1)
    assert [hit.score for hit in hits] == pytest.approx(sorted(expected.values())[::-1][:k], 1e-4)
    for hit in hits:
        assert hit == (pytest.approx(expected[hit.text], 1e-4), None, *hit[2:])
        assert (hit.record, hit.occurrences) == (texts.index(hit.text) + 1, texts.count(hit.text))


def test_files_are_scored_by_all_their_records_and_shown_by_the_best(save):
    files = [["fox", "a cat", "dogma"], ["ox ox", "a cat", "fox", "fox", "dog"], ["fox", "cats"]]
    paths = [save(f"{n}.txt", "\n".join(lines)) for n, lines in enumerate(files)]
    documents = [[line.split() for line in lines] for lines in files]
    expected = list(plain_scores(["dog", "cat"], documents, per_file=True))
    hits = search(MODEL, "dog cat", paths, per_file=True)
    assert [hit.file for hit in hits] == [str(paths[n]) for n in (1, 0, 2)]
    assert [hit.score for hit in hits] == pytest.approx(sorted(expected, reverse=True), 1e-4)
    assert [hit[2:] for hit in search(MODEL, "dog", paths, per_file=True, k=2)] == [
        (5, "dog"),
        (3, "dogma"),
    ]


def test_of_equals_the_earlier_comes_first():
    assert found("cat", [f"cat {letter}" for letter in "abcdefgh"], k=3) == [1, 2, 3]


def test_threads_get_the_hits_that_one_does():
    texts = [f"{a} {b} แมวกินน้ำ{n}" for a in KNOWN for b in KNOWN for n in range(3)]
    alone, shared = Index(MODEL, texts=texts), Index(MODEL, texts=texts)
    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(shared.search, texts)) == list(map(alone.search, texts))


def test_any_string_comes_back_as_it_was():
    texts = ["cat \ud800\0", "cat\r\n\ndog\n"]
    assert sorted(hit.text for hit in search(MODEL, "cat", texts=texts)) == sorted(texts)


@pytest.mark.parametrize(
    ("query", "options", "message"),
    [
        ("?!", {}, "no words"),
        (" ".join(map(str, range(1001))), {}, "over 1,000"),
        ("cat", {"k": 0}, "at least 1"),
        ("cat", {"inputs": "a"}, "either"),
        ("cat", {"per_file": True}, "strings"),
    ],
    ids=["no words", "too long", "k", "two inputs", "no files"],
)
def test_a_wrong_call_is_refused(query, options, message):
    with pytest.raises(W2VError, match=re.escape(message)):
        found(query, ["cat"], **options)
