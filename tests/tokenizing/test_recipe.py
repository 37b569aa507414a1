"""The recipe, and its way from text through tokens and pairs to a model, and back to text."""

import gzip
import json
import pickle
import random
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import w2vcli
from tests.model.samples import model_of
from w2vcli import TextSettings, UsageError, W2VError
from w2vcli.model.matching import MatchingTokenizer
from w2vcli.tokenizing.chinese import chinese_converter
from w2vcli.tokenizing.recipe import Recipe
from w2vcli.tokenizing.segmenters import ENGINES, Engine
from w2vcli.tokenizing.stop_words import StopWords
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


@given(
    st.lists(
        st.lists(st.sampled_from([*"abcx", "a,", "(b", "-"]), max_size=8), min_size=1, max_size=12
    )
)
def test_the_tokenizer_joins_what_the_phrases_stage_does(tmp_path_factory, sentences):
    folder, lines = tmp_path_factory.mktemp("phrases"), [" ".join(words) for words in sentences]
    (folder / "a.txt").write_text("\n".join(lines) + "\n")
    (folder / "stop").write_text("x")
    text, joining = TextSettings(stopwords=folder / "stop"), {"min_count": 2, "threshold": -0.2}
    w2vcli.write_phrases(folder / "a.txt", folder / "a.tok", text, **joining)
    recipe = Recipe.from_json(json.loads((folder / "a.tok.json").read_text())["recipe"])
    tokenizer = Tokenizer(recipe)
    expected = (folder / "a.tok").read_text().splitlines()
    assert [" ".join(tokenizer.cut(line)) for line in lines] == expected


def test_stop_words_stay_out_of_queries_and_vectors_and_further_training():
    model = w2vcli.train("raw.txt", "m", TextSettings(stopwords="stop.txt"), **QUICK)
    texts = ["however, the plan failed because of the weather", "the war ended"]
    assert w2vcli.search(model, "because of the war", texts=texts)[0].text == "the war ended"
    assert np.array_equal(*model.embed(["because of the war zorblat", "war zorblat"]))
    assert not np.array_equal(*model.embed(["war", "war zorblat"]))
    assert w2vcli.train("raw.txt", from_model="m", **QUICK).words == model.words


def test_no_other_word_is_taken_for_a_stop_word():
    w2vcli.train("raw.txt", "m", TextSettings(stopwords="stop.txt"), **QUICK)
    words = [f"w{number}" for number in range(5000)]
    assert w2vcli.load("m").tokenize(" ".join(["the", *words])) == words


def test_stop_words_stay_out_though_a_token_has_them_as_its_parts():
    text = TextSettings(stopwords="stop.txt")
    w2vcli.train(texts=["the state_of_the_art of war"], output="m", text=text, **QUICK)
    assert w2vcli.load("m").tokenize("the art of war") == ["art", "war"]
    assert "of" not in w2vcli.train(texts=["the art of war"], from_model="m", **QUICK)


def test_an_entry_stays_whole_where_the_other_script_is_commoner(save):
    text = TextSettings(dictionary=save("names.txt", "薩爾蒙德\n"))
    model = w2vcli.train(texts=["萨尔蒙德说话", "萨尔蒙德说话", "薩爾蒙德說話"], text=text, **QUICK)
    assert model.tokenize("薩爾蒙德說話") == ["萨尔蒙德", "说话"]


@pytest.mark.parametrize("name", ["small.txt", "small.tok"])
def test_a_small_file_that_is_already_cut_does_not_change_how_the_rest_is_cut(save, name):
    save(name, "ชาว นา ปลูก ข้าว ที่ โรง เรียน และ แมว กิน ปลา\n")
    model = w2vcli.train([name, "raw.txt"], **{**QUICK, "min_count": 2})
    assert model.recipe.origin == "recorded"
    assert list(map(model.tokenize, NEW_TEXT)) == w2vcli.tokenize(NEW_TEXT)


def test_no_phrase_reaches_across_punctuation(save, tmp_path):
    save("a.txt", "He left. She cried\n" * 8)
    w2vcli.write_phrases("a.txt", "a.tok")
    assert (tmp_path / "a.tok").read_text() == "he_left she_cried\n" * 8
    assert w2vcli.train("a.tok", **QUICK).tokenize("he, left she cried") == [
        "he",
        "left",
        "she_cried",
    ]


PIECES = {
    "en": ["The", "war", "of", "New York", "C++", "state_of_the_art", "left.", "she", "e-mail"],
    "th": ["ชาวนา", "ปลูกข้าว", "ที่", "ทุ่งกุลาร้องไห้", "และ", "แมว", "โรง", "เรียน", "กินปลาทู"],
    "zh": [
        "我们",
        "我們",
        "在",
        "图书馆",
        "圖書館",
        "薩爾蒙德",
        "萨尔蒙德",
        "学习",
        "學習",
        "头发",
        "頭髮",
    ],
    "ko": ["고양이는", "학교에서", "김지은이", "먹는다"],
    "bn": ["ঢাকায়", "আমির", "বইগুলো"],
}


@pytest.mark.parametrize("seed", range(40))
def test_a_model_cuts_each_line_of_its_corpus_into_the_tokens_that_it_trained_on(save, seed):
    generator = random.Random(seed)

    def lines(count, is_cut):
        for language in generator.choices(list(PIECES), k=count):
            space = "" if language in ("th", "zh") and not is_cut else " "
            yield space.join(generator.choices(PIECES[language], k=generator.randint(5, 9)))

    kinds = generator.choice([[False], [True], [False, True], [True] * 12 + [False]])
    files = [list(lines(20, is_cut)) for is_cut in kinds]
    inputs = [save(f"{n}.txt", "\n".join(content) + "\n") for n, content in enumerate(files)]
    options = {
        "stopwords": "stop.txt",
        "dictionary": save("entries.txt", "c++\nทุ่งกุลาร้องไห้\n薩爾蒙德\n김지은\nnew york\nunused\n"),
        "keep_case": True,
        "keep_punctuation": True,
        # Naming a Thai engine would remove the cuts of a file, which is then another text.
        "engines": ["spaces"] if any(kinds) else generator.choice(["deepcut", "spaces"]),
    }
    text = TextSettings(
        **{name: value for name, value in options.items() if generator.random() < 0.5}
    )
    if generator.random() < 0.5:
        w2vcli.write_phrases(inputs, "a.tok", text, min_count=2, threshold=0.1)
        w2vcli.train("a.tok", "m", **QUICK)
    else:
        w2vcli.write_tokens(inputs, "a.tok", text)
        w2vcli.train(inputs, "m", text, **QUICK)
    model = w2vcli.load("m")
    cut = [model.tokenize(line) for content in files for line in content]
    # The vocabulary has one spelling for both Chinese scripts, and its counts show which.
    simplified = chinese_converter("t2s")
    expected = Path("a.tok").read_text("utf-8").splitlines()
    assert [simplified(" ".join(tokens)) for tokens in cut] == list(map(simplified, expected))
    counts = Counter(token for tokens in cut for token in tokens)
    assert [counts[word] for word in model.words] == model.counts.tolist()


def test_a_model_holds_no_word_beyond_its_vocabulary(tmp_path):
    text = TextSettings(stopwords="stop.txt", dictionary="words.txt", drop="0800000000")
    w2vcli.write_phrases("raw.txt", "a.tok", text, min_count=3, threshold=0.1)
    model = w2vcli.train("a.tok", "m", max_vocab=2, **QUICK)
    stored = (tmp_path / "m/model.json").read_text("utf-8")
    assert not any(word in stored for word in ("ann", "because", "secret", "0800", "ended"))
    assert ("c++" in stored) == any("c++" in word for word in model.words)
    assert {pair.replace(" ", "_") for pair in model.recipe.phrases[0]} <= set(model.words)


def test_the_digest_of_a_stop_word_depends_on_its_whole_list():
    (_, first), (_, second) = (min(StopWords().with_words(["ann", w]).lists) for w in ("bo", "cy"))
    assert first.isdisjoint(second)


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


@pytest.mark.parametrize("length", [0, 5, 100])
def test_a_damaged_stamp_stops_the_run(length):
    w2vcli.write_tokens("raw.txt", "a.tok")
    Path("a.tok.json").write_bytes(Path("a.tok.json").read_bytes()[:length])
    with pytest.raises(W2VError, match=r"a\.tok\.json is damaged"):
        w2vcli.train("a.tok", **QUICK)


@pytest.mark.parametrize(
    ("old", "new", "convert"),
    [("a.tok", "a.tok.gz", gzip.compress), ("a.tok.gz", "a.tok", gzip.decompress)],
)
def test_a_file_finds_its_stamp_after_gzip_or_gunzip(save, old, new, convert):
    w2vcli.write_tokens("raw.txt", old, TextSettings(keep_links=True))
    save(new, convert(Path(old).read_bytes()))
    Path(old).unlink()
    assert w2vcli.train(new, **QUICK).recipe.keep_links


def test_options_state_how_tokens_without_a_recipe_were_cut():
    text = TextSettings(engines="deepcut", stopwords="stop.txt")
    sentences = [*w2vcli.tokenize(LINES, text), ["war_ended", "soon"]]
    model = w2vcli.train(sentences, text=text, **QUICK)
    assert model.recipe.origin == "stated"
    assert model.tokenize(LINES[1]) == sentences[1]
    assert model.tokenize("The war ended") == ["war_ended"]
    with pytest.raises(UsageError, match="says what was removed"):
        w2vcli.train([["the", "war"]], text=text, **QUICK)


def test_raw_text_is_fitted_to_a_model_of_text_that_was_already_cut(save):
    path = save("cut.txt", "ชาว นา ปลูก ข้าว ที่ โรง เรียน และ แมว กิน ปลา\n" * 3)
    model = w2vcli.train(path, **QUICK)
    assert model.tokenize("แมวกินปลาที่โรงเรียน") == ["แมว", "กิน", "ปลา", "ที่", "โรง", "เรียน"]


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
    fitted = MatchingTokenizer(Recipe(origin="assumed"), counts).cut(text)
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
        {"short_stopword_digests": ["x"]},
        {"stopword_lists": [{"salt": "x" * 99, "digests": []}]},
        {"version": 99},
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
