"""The index against a plain ranking, which is written from the manual's page on searching."""

import math
import re
import unicodedata
from collections import Counter

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from tests.model.samples import model_of
from w2vcli import Index
from w2vcli.arrays import unit

KNOWN = ["cat", "cats", "scatter", "dog", "dogma", "ox", "fox"]
MODEL = model_of(dict(zip(KNOWN, np.random.default_rng(0).normal(size=(7, 3)), strict=True)))
PARTS = [*KNOWN, "catdog", "Cat", "cát", "dog-ma", "a", "12", "112", "๑๒", "1,200", "1200", "ox,"]


def plain_words(text):
    """What is left once case, accents, punctuation and the script of digits are ignored."""
    text = unicodedata.normalize("NFD", re.sub(r"(?<=\d),(?=\d{3})", "", text.lower()))
    letters = (str(int(c)) if c.isdecimal() else c for c in text if not unicodedata.combining(c))
    return re.findall(r"\w+", "".join(letters))


def plain_match(query, text):
    wanted, words = plain_words(query), plain_words(text)
    has_words, letters = set(wanted) <= set(words), "".join(wanted)
    if re.search(rf"(?<!\w)(?<!\d,){re.escape(query.lower())}(?!\w|,\d)", text.lower()):
        return 4
    spans = ("".join(words[a:b]) for b in range(len(words) + 1) for a in range(b))
    if letters in spans and (len(letters) > 2 or has_words):
        return 2
    inside = rf"(?<!\d){' *'.join(wanted)}(?!\d)" if letters.isdecimal() else " *".join(wanted)
    return int(has_words or (len(letters) > 2 and bool(re.search(inside, " ".join(words)))))


def lines(parts, most):
    return st.lists(st.sampled_from(parts), min_size=1, max_size=most).map(" ".join)


def without_mixed_numbers(query):
    words = plain_words(query)
    return not query.endswith(",") and (len(words) == 1 or not any(map(str.isdecimal, words)))


@settings(max_examples=200)
@given(lines(PARTS, 2).filter(without_mixed_numbers), st.lists(lines(PARTS, 5), max_size=8))
def test_a_score_begins_with_how_closely_the_text_holds_the_query(query, texts):
    index = Index(MODEL, texts=texts, workers=1)
    hits = index.search(query, 8)
    expected = {text: match for text in texts if (match := plain_match(query, text))}
    assert {hit.text: int(5 * hit.score + 1e-6) for hit in hits if hit.score >= 0.2} == expected
    assert index.search(query, 2) == hits[:2]
    for hit in hits:
        assert (hit.record, hit.occurrences) == (texts.index(hit.text) + 1, texts.count(hit.text))


def plain_relevance(query, documents):
    """Each document is a list of texts."""

    def ngrams(letters):
        return [(letters[n : n + 4],) for n in range(len(letters) - 3)]

    def terms(text):
        counts = Counter([*text.split(), *ngrams(text.replace(" ", ""))])
        return Counter({term: min(count, 7) for term, count in counts.items()})

    def opening(text):
        letters = text.replace(" ", "")
        return ngrams(letters[: min(len(letters) // 8, 36)])

    def idf(term):
        return math.log((len(documents) + 1) / (sum(term in own for own in counts) + 0.5))

    counts = [sum(map(terms, document), Counter()) for document in documents]
    lengths = [sum(map(len, document)) for document in documents]
    wanted, words = terms(query), set(query.split())
    for document, own, length in zip(documents, counts, lengths, strict=True):
        norm = 1.1 * (0.15 + 0.85 * length / np.mean(lengths))
        opens = {term for text in document for term in opening(text)}
        letters = sum(idf(t) * (own[t] / (own[t] + norm) + 0.35 * (t in opens)) for t in wanted)
        present = [word for word in KNOWN if word in own]
        near = sum(idf(w) * max([0, *(unit(MODEL[w]) @ unit(MODEL[present]).T)]) for w in words)
        cosine = (MODEL.embed(document) @ MODEL.embed([query])[0]).max()
        total = letters / sum(map(idf, wanted)) + 0.22 * near / sum(map(idf, words)) + 0.3 * cosine
        yield max(total / 1.87, 0)


@given(
    lines(KNOWN, 3).filter(lambda query: len(query) > 3),
    st.lists(lines(KNOWN, 25), unique=True, min_size=1),
)
def test_the_rest_of_a_score_is_the_relevance(query, texts):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("w2vcli.tokenizing.records.batch_size", lambda recipe: 100)
        index = Index(MODEL, texts=iter(texts), workers=1)
    assume(all(word in " ".join(texts).split() for word in query.split()))  # None is respelt.
    scores = {hit.text: 5 * hit.score for hit in index.search(query, len(texts))}
    nearest = [hit.text for hit in index.search(query, 2, by="meaning")]
    for text, relevance in zip(texts, plain_relevance(query, [[t] for t in texts]), strict=True):
        if text in nearest and not plain_match(query, text):  # It may have been moved up.
            assert scores.get(text, 0) >= relevance - 0.003
            continue
        assert scores.get(text, 0) == pytest.approx(plain_match(query, text) + relevance, abs=0.003)


def test_files_are_scored_by_all_their_records_and_shown_by_the_best(save):
    files = [["fox", "a cat", "dogma"], ["ox ox", "a cat", "fox", "fox", "dog"], ["fox", "cats"]]
    paths = [save(f"{n}.txt", "\n".join(texts)) for n, texts in enumerate(files)]
    index = Index(MODEL, paths)
    scores = {hit.file: 5 * hit.score for hit in index.search("dog cat", per_file=True)}
    expected = np.add([0, 1, 0], list(plain_relevance("dog cat", files)))
    assert [scores[str(path)] for path in paths] == pytest.approx(expected, abs=0.003)
    hits = index.search("dog", 2, per_file=True)
    assert [(hit.record, hit.text) for hit in hits] == [(5, "dog"), (3, "dogma")]


@given(lines(KNOWN, 3), st.lists(lines(KNOWN, 4), unique=True, min_size=1))
def test_by_meaning_a_score_is_the_cosine_of_embed(query, texts):
    hits = Index(MODEL, texts=texts).search(query, len(texts), by="meaning")
    scores, cosines = (
        {hit.text: hit.score for hit in hits},
        MODEL.embed(texts) @ MODEL.embed([query])[0],
    )
    assert [scores.get(text, 0) for text in texts] == pytest.approx(cosines.clip(0), abs=0.01)


def test_a_text_that_is_near_everything_loses_to_one_that_is_near_the_query():
    generator = np.random.default_rng(0)
    crowd = {f"c{n}x": generator.normal([1, 0, 0], 0.02) for n in range(300)}
    model = model_of({"wanted": [1, 1, 0], "vague": [1, 0.05, 0], "apt": [0, 1, 0], **crowd})
    index = Index(model, texts=["vague", "apt", *crowd])
    hubness = index._file.hubness
    assert hubness[0] > hubness[1] + 0.2
