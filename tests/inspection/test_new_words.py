import math
import random
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from w2vcli.inspection import new_words
from w2vcli.inspection.new_words import NewWordFinder, unspaced_runs

FILLER = [first + second + "าน" for first in "กขคงจชดตทบปพมรลวส" for second in "รลวมนบด"]


def lines_with(*phrases, times=12, seed=0, lines=600):
    """Runs of random words, with each phrase inside `times` of them."""
    generator = random.Random(seed)
    runs = [generator.choices(FILLER, k=8) for _ in range(lines)]
    for phrase in phrases:
        for run in generator.sample(runs, times):
            run.insert(generator.randrange(len(run)), phrase)
    return [" ".join(run) for run in runs]


def found_in(lines):
    finder = NewWordFinder()
    finder.add(lines)
    return finder.finish()


def words_in(lines):
    return [new.word for new in found_in(lines)]


@pytest.mark.parametrize("cut", ["ซา โน เวียร์", "โค ล ดิ แม็ก ซ์ เท ค", "卡洛 維 茲", "맘 충"])
def test_scraps_that_keep_together_are_one_word_and_its_parts_are_not(cut):
    (new,) = found_in(lines_with(cut))
    assert (new.word, new.count, new.pieces) == (cut.replace(" ", ""), 12, tuple(cut.split()))


def test_a_korean_noun_with_its_particle_is_no_word():
    assert words_in(lines_with("학교 에서")) == []


def test_the_commoner_word_comes_first():
    lines = lines_with("ซู มิ", times=6) + lines_with("ลา เวน", times=30, seed=1)
    assert words_in(lines) == ["ลาเวน", "ซูมิ"]


def test_a_word_needs_four_different_lines():
    assert words_in(lines_with("ซู มิ", times=3) * 20) == []
    assert words_in(lines_with("ซู มิ", times=4)) == ["ซูมิ"]


def test_a_name_comes_without_its_title():
    assert words_in(lines_with("นาย ธน พัช")) == ["ธนพัช"]


def test_a_name_comes_without_a_common_word_that_always_precedes_it():
    lines = lines_with("โรงแรม เซ็น จู รี่") + lines_with("โรงแรม", times=100, seed=1)
    assert words_in(lines)[0] == "เซ็นจูรี่"


def test_phrases_with_function_words_rank_below_rarer_names():
    lines = lines_with("คาด ว่า", "更 多", times=40) + lines_with("ซู มิ", times=5, seed=1)
    assert words_in(lines)[0] == "ซูมิ"


def test_two_common_words_that_were_cut_in_the_wrong_place_are_no_word():
    lines = lines_with("แล้ วจะ", times=5)
    assert words_in(lines) == ["แล้วจะ"]
    assert words_in(lines + lines_with("แล้ว", "จะ", times=500, seed=1)) == []


def test_different_cuts_of_a_word_are_counted_together():
    (new,) = found_in(lines_with("ซา โนเวียร์") + lines_with("ซาโน เวียร์", times=5, seed=1))
    assert (new.count, new.pieces) == (17, ("ซา", "โนเวียร์"))


def test_a_long_corpus_is_searched_in_sections_whose_counts_add_up(monkeypatch):
    monkeypatch.setattr(new_words, "SECTION_TOKENS", 4000)
    finder = NewWordFinder()
    for seed in range(10):
        finder.add(lines_with("ซู มิ", times=30, seed=seed))
        assert len(finder._lines) < 8000 / 8
    assert [(new.word, new.count) for new in finder.finish()] == [("ซูมิ", 300)]


@pytest.mark.parametrize("lines", [[], ["ก"], ["ก ก ก ก ก ก ก ก ก ก ก ก"], ["ก ข\n" * 5 + "ก ข"]])
def test_tiny_corpora_have_no_impossible_scores(lines):
    assert all(new.count >= 4 for new in found_in(lines))


def test_runs_end_where_the_text_parts_its_tokens():
    text = "ฉันกิน ข้าว,ปลาและ ok ไก่ย่าง\nonly latin\n小猫吃鱼。好"
    tokens = "ฉัน กิน ข้าว ปลา ok ไก่ ย่าง\nonly latin\n小猫 吃 鱼 好\n"  # และ is a stop word
    assert unspaced_runs(tokens, text) == ["ฉัน กิน\nข้าว\nปลา\nไก่ ย่าง", "小猫 吃 鱼\n好"]
    assert unspaced_runs(tokens, None) == ["ฉัน กิน ข้าว ปลา\nไก่ ย่าง", "小猫 吃 鱼 好"]


@given(st.lists(st.lists(st.sampled_from("abc"), min_size=1, max_size=12), min_size=1, max_size=30))
def test_counts_and_entropies_agree_with_a_plain_count(runs):
    ids, words = new_words.number_tokens(map(" ".join, runs))
    for n, starts, which, counts in new_words.frequent_ngrams(ids, np.bincount(ids)):
        places = [(run, at) for run in runs for at in range(len(run) - n + 1)]
        plain = Counter(tuple(run[at : at + n]) for run, at in places)
        ngrams = {
            w: tuple(words[i] for i in ids[s : s + n]) for s, w in zip(starts, which, strict=True)
        }
        assert {ngrams[w]: counts[w] for w in ngrams} == {g: c for g, c in plain.items() if c >= 4}
        entropies = new_words.neighbor_entropy(which, ids[starts - 1], counts)
        for w, ngram in ngrams.items():
            before = Counter(
                run[at - 1] if at else object()
                for run, at in places
                if tuple(run[at : at + n]) == ngram
            )
            shares = [count / counts[w] for count in before.values()]
            assert entropies[w] == pytest.approx(-sum(p * math.log(p) for p in shares), abs=1e-9)
