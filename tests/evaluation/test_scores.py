import csv
import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr

from tests.model.samples import (
    ROYAL,
    as_gensim,
    damaged,
    gensim_data,
    model_of,
    royal,
    royal_with_subwords,
)
from w2vcli.errors import W2VError
from w2vcli.evaluation import scores as evaluation
from w2vcli.evaluation.scores import Scorer, Section, evaluate, score_beside, spearman
from w2vcli.evaluation.sets import EvaluationSet, Pair, Question, read_evaluation_set
from w2vcli.intervals import intervals
from w2vcli.model.embeddings import Embeddings
from w2vcli.progress import ignore

PAIRS = (Pair("cat", "แมว", 9.5), Pair("king", "queen", 7), Pair("cat", "man", 0.25))
CSV = "cat,แมว,9.5\nking,queen,7\ncat,man,0.25\n"
WIDE = "word1,word2,POS,{},sd\ncat,แมว,N,9.5,1\nking,queen,N,7,2\ncat,man,N,0.25,3\n"
ANALOGIES = ": people\nman king woman queen\nman king woman cat\n: other\nman king dog cat\n"


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("sets") / "set.txt"

    def write_and_read(content, *options):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_evaluation_set(path, *options)

    return write_and_read


@pytest.mark.parametrize(
    "text",
    [
        CSV,
        "\ufeffWord 1,Word 2,Human (mean)\r\n" + CSV.replace("\n", "\r\n"),
        "# Made up\n" + CSV.replace(",", "\t"),
        CSV.replace(",", "  ").replace("\n", "\r"),
        CSV.replace(",", ";").replace(".", ","),
        "My 3 pairs,,\n,,\nfirst,second,how alike\n" + CSV.replace("\n", ",,\n") + ",,\n",
        '"cat", "แมว", "9.5"\n"king", "queen", "7"\n"cat", "man", "0.25"',
        ",a,b,c\n0,cat,แมว,9.5\n1,king,queen,7\n2,cat,man,0.25\n",
        "pos,word1,word2,x\nn,cat,แมว,9.5\nn,king,queen,7\nn,cat,man,0.25\n",
        "a,b,mean,1,2\ncat,แมว,9.5,9,10\nking,queen,7,7,7\ncat,man,0.25,0,0.5\n",
        WIDE.format("SimLex999"),
    ],
)
def test_similarity_files_are_read_as_people_save_them(read, text):
    assert read(text).pairs == PAIRS


@pytest.mark.parametrize("row", ["n,cat,dog,9.5\n", "cat,dog,9.5,the same\n"])
def test_a_third_column_of_text_without_names_is_asked_about(read, row):
    with pytest.raises(W2VError, match="--pair-columns"):
        read(row * 3)


def test_an_ambiguous_score_column_is_asked_for(read):
    with pytest.raises(W2VError, match=r"4 \(liking\), 5 \(sd\).*--score-column"):
        read(WIDE.format("liking"))
    assert read(WIDE.format("liking"), "Liking").pairs == PAIRS
    assert [pair.score for pair in read(WIDE.format("score"), 5).pairs] == [1, 2, 3]
    with pytest.raises(W2VError, match="no column of scores 3"):
        read(WIDE.format("score"), "3")


@pytest.mark.parametrize(
    ("text", "note"), [(WIDE.format("score"), "4 (score)"), ("cat,king,n/a\n" + CSV, "line 1 has")]
)
def test_a_guess_is_reported(read, text, note):
    notes = []
    read(text, None, notes.append)
    assert note in notes[0].text


@pytest.mark.parametrize("separator", [" ", "\t", ","])
def test_analogies_need_no_sections_and_may_hold_numerals(read, separator):
    items = read("a1 b1 c1 d1\none 1 two 2\nx y z w\n".replace(" ", separator))
    assert (items.kind, items.questions[1]) == ("analogy", Question("one", "1", "two", "2"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no word pairs"),
        (CSV + "cat,king,high\n", "line 4"),
        (CSV + "cat,king,nan\n", "line 4"),
        (CSV + "cat,king,7,5\n", "line 4"),
        (CSV + "cat,5\n", "line 4"),
        (CSV + '"cat,king,5\n' + CSV, "line 4"),
        ("word1,word2,score\ncat,king,n/a\n" + CSV, "line 2"),
        (ANALOGIES + "man king woman\n", "line 6"),
        (CSV.encode("tis-620"), "line 1 is not UTF-8"),
        ("a,b,1\n".encode("utf-16-le"), "not UTF-8"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(read, content, message):
    with pytest.raises(W2VError, match=message):
        read(content)


@pytest.mark.parametrize(
    "text", [CSV, WIDE.format("score"), ANALOGIES], ids=["csv", "wide", "abcd"]
)
@given(data=st.data())
def test_a_damaged_file_is_named_or_scored(read, text, data):
    try:
        outcome = Scorer(royal()).score(read(data.draw(damaged(text.encode())))).total > 0
    except W2VError as error:
        outcome = "set.txt" in str(error)
    assert outcome


def test_a_word_is_never_paired_with_its_gloss(read):
    glossed = "1,แมว,cat,หมา,dog,3.5\n2,แมว,cat,ปลา,fish,2.5\n3,แมว,cat,ข้าว,rice,0.5\n"
    with pytest.raises(W2VError, match=r"2 \(แมว\), 3 \(cat\), .*--pair-columns"):
        read(glossed, 6)
    assert read(glossed, None, ignore, [2, 4]).pairs[0] == ("แมว", "หมา", 3.5)
    named = read("n,th1,en1,th2,en2,x\n" + glossed, None, ignore, ["EN1", "en2"])
    assert named.pairs[0] == ("cat", "dog", 3.5)
    with pytest.raises(W2VError, match="takes two of"):
        read(glossed, None, ignore, [2, 6])


SENTENCES = (
    Pair("The king, a man.", '"King" is a man', 5),
    Pair("#cat and water", "แมวกินน้ำทุกวัน", 3),
    Pair("A queen, a woman.", "The cat is here", 0.5),
)


@pytest.mark.parametrize("layout", ["csv", "tsv", "wide"])
def test_sentence_pairs_are_told_from_word_pairs(read, layout):
    text = io.StringIO()
    if layout == "csv":
        csv.writer(text).writerows(SENTENCES)
    elif layout == "tsv":
        text.writelines(f"{a}\t{b}\t{score}\n" for a, b, score in SENTENCES)
    else:
        text.write("genre\tid\tscore\tsentence1\tsentence2\n")
        text.writelines(f"news\t7\t{score}\t{a}\t{b}\n" for a, b, score in SENTENCES)
    items = read(text.getvalue())
    assert (items.kind, items.pairs) == ("sentences", SENTENCES)


def test_a_quoted_sentence_may_have_line_breaks(read):
    items = read('a b c,d e f,1\n"a ""b""\nc\nd","e,\nf g",2\nh i 5" j,k l m,3\nn o p,q r s,4\n')
    assert [pair.words for pair in items.pairs[1:3]] == [
        ('a "b" c d', "e, f g"),
        ('h i 5" j', "k l m"),
    ]


def test_sentences_are_scored_by_their_pooled_vectors():
    pairs = (*SENTENCES, Pair("no such words", "the king", 9))
    result = Scorer(royal()).score(EvaluationSet("", "sentences", pairs))
    assert (result.score, result.covered, result.total) == (pytest.approx(1), 3, 4)


def test_models_are_compared_over_the_items_that_all_cover(read):
    lacking = model_of({word: row for word, row in ROYAL.items() if word != "woman"})
    scorers = {"all": Scorer(royal()), "lacking": Scorer(lacking)}
    results = score_beside(scorers, read(CSV + "woman,cat,10\n"))
    assert [(r.model, r.score, r.covered, r.total) for r in results] == [
        (name, pytest.approx(1), 3, 4) for name in scorers
    ]
    assert [result.difference for result in results] == [None, (0, 0)]
    assert [result.score for result in score_beside(scorers, read(ANALOGIES))] == [None, None]


@pytest.mark.parametrize("items", [400, 20_000])
def test_intervals_agree_with_the_formula_for_a_share(items):
    first, second = np.arange(items) < 0.5 * items, np.arange(items) < 0.6 * items
    (score, _), (_, difference) = intervals(
        [lambda rows: first[rows].mean(), lambda rows: second[rows].mean()], items
    )
    for interval, share in ((score, 0.5), (difference, 0.1)):
        error = 1.96 * np.sqrt(share * (1 - share) / items)
        assert interval == pytest.approx((share - error, share + error), abs=0.15 * error)


def test_published_sentence_files_are_read_whole(test_data):
    for path in (test_data / "data/texts").glob("*-sts-*"):
        items = read_evaluation_set(path)
        assert (items.kind, len(items.pairs)) == ("sentences", 1500 - path.name.startswith("th"))


def test_published_files_are_read_whole(test_data):
    sets = {path.stem: read_evaluation_set(path) for path in (test_data / "data/eval").iterdir()}
    assert len(sets.pop("bn-analogy-gender").questions) == 1260
    assert sets["en-simlex-999"].pairs[0].score == 1.58
    assert len(sets) == 7
    for name, items in sets.items():
        assert (items.kind, len(items.pairs)) == ("similarity", int(name.rpartition("-")[2]))


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), max_size=20))
def test_spearman_agrees_with_scipy(rows):
    first, second = np.array(rows, dtype=float).reshape(-1, 2).T
    varies = len(set(first)) > 1 and len(set(second)) > 1
    expected = pytest.approx(spearmanr(first, second).statistic) if varies else None
    assert spearman(first, second) == expected


def test_scores_come_with_coverage_and_sections(read):
    scorer = Scorer(royal())
    result = scorer.score(read(CSV + "cat,dog,8\n"))
    assert (result.score, result.covered, result.total) == (pytest.approx(1), 3, 4)
    result = scorer.score(read(ANALOGIES))
    assert (result.kind, result.score, result.covered, result.total) == ("analogy", 0.5, 2, 3)
    assert result.sections == (Section("people", 0.5, 2, 2), Section("other", None, 0, 1))


def test_top_limits_the_words():
    scores = Scorer(royal(), top=5).score_each(EvaluationSet("", "similarity", PAIRS))
    assert np.isnan(scores.values).tolist() == [True, False, False]


def test_subwords_cover_unseen_words_but_not_unseen_answers():
    scorer = Scorer(royal_with_subwords())
    unseen = Pair("queens", "queen", 10), Pair("zzz", "queen", 1)
    pairs = EvaluationSet("", "similarity", PAIRS + unseen)
    result = scorer.score(pairs)
    assert (result.score, result.covered, result.composed) == (pytest.approx(1), 4, 1)
    assert Scorer(royal_with_subwords(), compose=False).score(pairs).covered == 3
    questions = (
        Question("woman", "queens", "man", "king"),
        Question("man", "king", "woman", "queens"),
    )
    result = scorer.score(EvaluationSet("", "analogy", questions=questions))
    assert (result.score, result.covered, result.composed) == (1, 1, 1)


@pytest.mark.parametrize("top", [None, 900])
def test_scores_agree_with_gensim_on_cased_vectors(tmp_path, monkeypatch, top):
    monkeypatch.setattr(evaluation, "TILE_WORDS", 100)
    random = np.random.default_rng(0)
    # A word is the sum of its stem and its form, with enough noise that some answers are wrong.
    stems, forms = random.normal(size=(100, 1, 12)), random.normal(size=(1, 6, 12))
    clean = np.tile((stems + forms).reshape(-1, 12), (2, 1))
    words = [f"{s}{stem}f{form}" for s in "sS" for stem in range(100) for form in range(6)]
    order = random.permutation(len(words))
    vectors = (clean + random.normal(0, 0.4, clean.shape))[order].astype(np.float32)
    model = Embeddings([words[row] for row in order], vectors)
    draws = random.integers(0, [105, 105, 6, 6], (1000, 4))
    questions, pairs = tmp_path / "questions.txt", tmp_path / "pairs.tsv"
    lines = (f"s{s}f{f} S{s}f{g} s{t}f{f} s{t}f{g}\n" for s, t, f, g in draws)
    questions.write_text(": all\n" + "".join(lines))
    pairs.write_text("".join(f"s{s}f{f}\tS{t}f{g}\t{-abs(f - g)}\n" for s, t, f, g in draws))
    peer, limit = as_gensim(model), top or len(words)

    score, sections = peer.evaluate_word_analogies(questions, restrict_vocab=limit)
    result = evaluate(model, questions, top)
    assert 0.2 < score < 0.9
    assert result.score == pytest.approx(score)
    assert result.covered == len(sections[-1]["correct"]) + len(sections[-1]["incorrect"])

    _, correlation, unknown = peer.evaluate_word_pairs(pairs, restrict_vocab=limit)
    result = evaluate(model, pairs, top)
    assert result.score == pytest.approx(correlation.statistic, abs=1e-5)
    assert result.covered == round(10 * (100 - unknown))


@pytest.mark.parametrize(
    ("name", "total"),
    [("wordsim353.tsv", 353), ("simlex999.txt", 999), ("questions-words.txt", 19544)],
)
def test_gensims_files_are_read_whole(name, total):
    assert evaluate(royal(), gensim_data() / name).total == total
