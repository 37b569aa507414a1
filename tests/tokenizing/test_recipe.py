"""The recipe, and its way from text through tokens and pairs to a model, and back to text."""

import json
import pickle
import random
import string

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import w2vcli
from tests.model.samples import model_of
from w2vcli import TextSettings, UsageError, W2VError
from w2vcli.tokenizing.recipe import Recipe, StopWords
from w2vcli.tokenizing.segmenters import ENGINES, Engine
from w2vcli.tokenizing.tokenizer import Tokenizer

QUICK = {"dim": 4, "epochs": 1, "workers": 1, "min_count": 1}
LINES = [
    "The New York times said that the war ended because of C++",
    "ชาวนาปลูกข้าวหอมมะลิที่ทุ่งกุลาร้องไห้ และแมวกินปลาทู",
    "我们在北京大学学习中文，고양이는 학교에서 생선을 먹는다",
    "new york city is in new york, and Ann lives in the new city",
]
NEW_TEXT = [*LINES, "because of the war in new york city", "แมวและชาวนากินข้าวหอมมะลิ ann zorblat"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, save):
    monkeypatch.chdir(tmp_path)
    save("raw.txt", "\n".join(LINES * 3) + "\n")
    save("stop.txt", "the\nof\nbecause\nann\nและ\n")
    save("words.txt", "c++\nทุ่งกุลาร้องไห้\nUnused Secret\n")


def notes_of(function, *arguments, **options):
    events = []
    function(*arguments, report=events.append, **options)
    return " ".join(getattr(event, "text", "") for event in events)


@pytest.mark.parametrize(
    "engine",
    [
        pytest.param(engine, marks=[pytest.mark.slow] * (engine == "kiwi"))
        for engine in Engine
        if engine != "deepcut-keras"
    ],
)
def test_a_model_of_tokens_embeds_raw_text_as_a_model_of_that_text_does(engine):
    for package in ENGINES[engine].packages:  # The extras are not installed under Wine.
        pytest.importorskip(package)
    text = TextSettings(
        engines=engine, stopwords="stop.txt", dictionary="words.txt", keep_emoji=True
    )
    w2vcli.write_tokens("raw.txt", "a.tok.gz", text)
    direct = w2vcli.train("raw.txt", text=text, **QUICK)
    w2vcli.train("a.tok.gz", "staged", **QUICK)
    staged = w2vcli.load("staged")
    assert staged.info["text"] == direct.info["text"]
    assert np.array_equal(staged.embed(NEW_TEXT), direct.embed(NEW_TEXT))
    assert [staged.tokenize(line) for line in LINES] == w2vcli.tokenize(LINES, text)


@pytest.mark.parametrize("name", ["a.npz", "a.pairs"])
def test_pairs_pass_the_recipe_on(name):
    text = TextSettings(engines="deepcut", stopwords="stop.txt", keep_case=True)
    w2vcli.write_tokens("raw.txt", "a.tok", text)
    w2vcli.write_pairs("a.tok", name)
    assert w2vcli.train(name, **QUICK).recipe == w2vcli.train("raw.txt", text=text, **QUICK).recipe


@pytest.mark.parametrize("first", ["raw.txt", "a.tok"])
def test_phrases_are_joined_as_in_the_corpus(tmp_path, first):
    text, joining = TextSettings(stopwords="stop.txt"), {"min_count": 3, "threshold": 0.1}
    w2vcli.write_tokens("raw.txt", "a.tok", text)
    w2vcli.write_phrases(first, "once.tok", text if first == "raw.txt" else None, **joining)
    w2vcli.write_phrases("once.tok", "twice.tok", **joining)
    model = w2vcli.train("twice.tok", "m", **QUICK)
    expected = [line.split() for line in (tmp_path / "twice.tok").read_text("utf-8").splitlines()]
    assert any(token.count("_") == 3 for token in expected[0])
    assert [model.tokenize(line) for line in LINES] == expected[:4]
    newer = w2vcli.train("raw.txt", from_model="m", **QUICK)
    assert (newer.words, newer.counts.tolist()) == (model.words, (2 * model.counts).tolist())
    assert [newer.tokenize(line) for line in LINES] == expected[:4]


@given(st.lists(st.lists(st.sampled_from("abcx"), max_size=8), min_size=1, max_size=12))
def test_the_tokenizer_joins_what_the_phrases_stage_does(tmp_path_factory, sentences):
    folder, lines = tmp_path_factory.mktemp("phrases"), [" ".join(words) for words in sentences]
    (folder / "a.txt").write_text("\n".join(lines) + "\n")
    (folder / "stop").write_text("x")
    text, joining = TextSettings(stopwords=folder / "stop"), {"min_count": 2, "threshold": -0.2}
    w2vcli.write_phrases(folder / "a.txt", folder / "a.tok", text, **joining)
    recipe = Recipe.from_json(json.loads((folder / "a.tok.json").read_text())["recipe"])
    tokenizer = Tokenizer(recipe, dict.fromkeys("abc", 1))
    expected = (folder / "a.tok").read_text().splitlines()
    assert [" ".join(tokenizer.cut(line)) for line in lines] == expected


def test_stop_words_stay_out_of_queries_and_vectors_and_further_training():
    model = w2vcli.train("raw.txt", "m", TextSettings(stopwords="stop.txt"), **QUICK)
    texts = ["however, the plan failed because of the weather", "the war ended"]
    assert w2vcli.search(model, "because of the war", texts=texts)[0].text == "the war ended"
    assert np.array_equal(*model.embed(["because of the war zorblat", "war zorblat"]))
    assert not np.array_equal(*model.embed(["war", "war zorblat"]))
    assert "digests" in notes_of(w2vcli.train, "raw.txt", "newer", from_model="m", **QUICK)
    assert w2vcli.load("newer").words == model.words


def test_giving_the_stop_words_again_spares_every_new_word():
    model = w2vcli.train("raw.txt", "m", TextSettings(stopwords="stop.txt"), **QUICK)
    twin = next(w for n in range(10_000) if model.recipe.stopwords.may_hold(w := f"w{n}"))
    text = TextSettings(stopwords="stop.txt")
    newer = w2vcli.train(texts=[f"the {twin} war"], text=text, from_model="m", **QUICK)
    assert (twin in newer, "the" in newer) == (True, False)
    assert newer.tokenize(f"the {twin}") == [twin]


def test_a_model_holds_no_word_beyond_its_vocabulary(tmp_path):
    text = TextSettings(stopwords="stop.txt", dictionary="words.txt", drop="0800000000")
    w2vcli.write_phrases("raw.txt", "a.tok", text, min_count=3, threshold=0.1)
    model = w2vcli.train("a.tok", "m", max_vocab=2, **QUICK)
    stored = (tmp_path / "m/model.json").read_text("utf-8")
    assert not any(word in stored for word in ("ann", "because", "secret", "0800", "ended"))
    assert ("c++" in stored) == any("c++" in word for word in model.words)
    assert {pair.replace(" ", "_") for pair in model.recipe.phrases[0]} <= set(model.words)


def test_a_list_of_stop_words_cannot_be_read_back():
    generator = random.Random(0)
    names = ["".join(generator.choices(string.ascii_lowercase, k=7)) for _ in range(20_000)]
    stored = Recipe.from_json(Recipe(stopwords=StopWords.of(names[:10])).to_json()).stopwords
    matches = list(filter(stored.may_hold, names))
    assert matches[:10] == names[:10]
    assert 100 < len(matches) < 200


def test_a_pickled_vectorizer_needs_no_word_list(tmp_path):
    text = TextSettings(stopwords="stop.txt", dictionary="words.txt")
    given = w2vcli.train("raw.txt", **QUICK)
    fitted = [w2vcli.Vectorizer(text=text, **QUICK), w2vcli.Vectorizer(given, text=text)]
    rows = [vectorizer.fit(LINES).transform(NEW_TEXT) for vectorizer in fitted]
    stored = pickle.dumps(fitted)
    (tmp_path / "stop.txt").write_text("war")
    (tmp_path / "words.txt").unlink()
    assert np.array_equal([each.transform(NEW_TEXT) for each in pickle.loads(stored)], rows)


def test_inputs_that_are_cut_otherwise_are_refused_by_the_difference():
    w2vcli.write_tokens("raw.txt", "a.tok")
    w2vcli.write_tokens("raw.txt", "b.tok", TextSettings(engines="deepcut", keep_case=True))
    w2vcli.train(["a.tok", "raw.txt"], "m", **QUICK)
    for inputs, options in [
        (["a.tok", "b.tok"], {}),
        (["raw.txt", "b.tok"], {}),
        ("b.tok", {"from_model": "m"}),
    ]:
        with pytest.raises(W2VError, match=r"--engine .*deepcut.*, --keep-case"):
            w2vcli.train(inputs, **options, **QUICK)
    with pytest.raises(UsageError, match=r"a\.tok was not cut as these options say: --keep-case"):
        w2vcli.train("a.tok", text=TextSettings(keep_case=True), **QUICK)
    notes = notes_of(w2vcli.write_text_vectors, w2vcli.load("m"), "b.tok", "b.npy")
    assert "b.tok was not cut as the model's text" in notes


def test_a_stale_stamp_is_passed_over_with_a_note(tmp_path):
    w2vcli.write_tokens("raw.txt", "a.tok", TextSettings(keep_links=True))
    (tmp_path / "a.tok").write_text("other tokens\n")
    assert "a.tok.json is passed over" in notes_of(w2vcli.train, "a.tok", "m", **QUICK)
    assert (w2vcli.load("m").recipe.origin, w2vcli.load("m").recipe.keep_links) == (
        "assumed",
        False,
    )


def test_options_state_how_tokens_without_a_recipe_were_cut():
    text = TextSettings(engines="deepcut", stopwords="stop.txt")
    sentences = [*w2vcli.tokenize(LINES, text), ["war_ended", "soon"]]
    model = w2vcli.train(sentences, text=text, **QUICK)
    assert model.recipe.origin == "stated"
    assert model.tokenize(LINES[1]) == sentences[1]
    assert model.tokenize("The war ended") == ["war_ended"]
    with pytest.raises(UsageError, match="says what was removed"):
        w2vcli.train([["the", "war"]], text=text, **QUICK)


def test_text_that_was_cut_already_gives_no_true_recipe(save):
    path = save("cut.txt", "ชาว นา ปลูก ข้าว ที่ โรง เรียน และ แมว กิน ปลา\n" * 3)
    model = w2vcli.train(path, **QUICK)
    assert (model.recipe.origin, model.tokenize("โรงเรียน")) == ("assumed", ["โรง", "เรียน"])


def test_without_a_recipe_cuts_are_fitted_to_the_vocabulary():
    words = ["ไป", "โรง", "เรียน", "กินข้าวเช้า", "<UNK>", "new_york", "\u0e19\u0e49\u0e4d\u0e32"]
    model = model_of({word: [1, n] for n, word in enumerate(words)})
    assert model.tokenize("กินข้าวเช้าไปโรงเรียน") == ["กินข้าวเช้า", "ไป", "โรง", "เรียน"]
    assert model.tokenize("New York Zorblat น้ำ") == ["new_york", "zorblat", words[-1]]
    assert w2vcli.search(model, "zorblat", texts=["ไป", "ไป Zorblat"])[0].record == 2


@given(st.lists(st.sampled_from(["กิน", "ข้าว", "โรง", "เรียน", "า", "中", "文", " "]), max_size=12))
def test_fitting_loses_no_letter(parts):
    counts = {"กินข้าว": 9, "โรง": 5, "เรียนกิน": 3, "中": 2, "ข้าว": 1}
    text = "ก" + "".join(parts)
    fitted = Tokenizer(Recipe(origin="assumed"), counts).cut(text)
    assert "".join(fitted) == "".join(Tokenizer(Recipe()).cut(text))


def test_an_older_model_keeps_its_engines_and_leaves_out_what_may_be_a_stop_word(tmp_path):
    stored = {"engines": ["kiwi"], "stopwords": True, "drop": True, "cleaning": 2}
    assert set(Recipe.from_json(stored).engine_by_script.values()) == {
        "newmm",
        "jieba",
        "icu",
        "kiwi",
        "spaces",
    }
    info = {"text": {"stopwords": True}, "corpus": {"input": "text"}}
    model_of({"war": [1, 0], "city": [0, 1]}, info=info).save("old")
    assert w2vcli.load("old").tokenize("the war") == ["war"]
    with pytest.raises(UsageError, match="Give the same again"):
        w2vcli.train("raw.txt", from_model="old")
    newer = w2vcli.train("raw.txt", text=TextSettings(stopwords="stop.txt"), from_model="old")
    assert newer.tokenize("the times zorblat") == ["times", "zorblat"]


@pytest.mark.parametrize(
    "damage",
    [
        {"engines": ["mecab"]},
        {"dictionary_words": [1]},
        {"keep_case": 7},
        {"stopword_digests": ["x"]},
        {"phrases": ["new york"]},
        {"origin": "guessed"},
    ],
)
def test_a_damaged_recipe_is_refused(damage):
    with pytest.raises(W2VError, match="recipe is damaged"):
        Recipe.from_json(Recipe().to_json() | damage)


def test_a_treebank_keeps_its_own_cuts(read, save):
    forms = ["E-mail", "C++", ",", "กรุงเทพมหานครอมรรัตนโกสินทร์มหินทรายุธยา", "the"]
    rows = "".join(f"{n}\t{form}" + "\t_" * 8 + "\n" for n, form in enumerate(forms, 1))
    assert read(save("a.conllu", rows), stopwords="stop.txt") == f"e-mail c++ {forms[3]}\n"


def test_naming_an_engine_undoes_the_cuts_of_a_file(read, save, notes):
    path = save("scan.txt", "我 们 今 天 在 学 校 学 习 中 文 。\n")
    assert read(path).split()[:2] == ["我", "们"]
    assert "add --engine jieba" in notes[0]
    assert read(path, engines="jieba") == "我们 今天 在 学校 学习 中文\n"
