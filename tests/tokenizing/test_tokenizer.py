import importlib.util
import os
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import w2vcli
from w2vcli.errors import UsageError, W2VError
from w2vcli.tokenizing import router, segmenters
from w2vcli.tokenizing.batches import Batch
from w2vcli.tokenizing.recipe import Recipe
from w2vcli.tokenizing.segmenters import Engine
from w2vcli.tokenizing.settings import TextSettings
from w2vcli.tokenizing.tokenizer import Tokenizer


def cut(text, **options):
    return " ".join(w2vcli.tokenize([text], TextSettings(**options), workers=1)[0])


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("What's up, Doc? It's 3.14, or 1,000!", "what's up doc it's 3.14 or 1,000"),
        (
            "the end.Next 'one' _two_ hot_dog e.g. well-known",
            "the end next one two hot_dog e.g well known",
        ),
        ("বিড়াল মাছ খায়।", "বিড়াল মাছ খায়"),
        ("กินน้ำ", "กินน้ำ"),
        ("Word2Vecคือcafé", "word2vec คือ café"),
        ("ปีพ.ศ.2510", "ปี พ.ศ. 2510"),
        ("แมว\u200bนอน", "แมว นอน"),
        ("แมวๆๆนอน", "แมว ๆ นอน"),
        ("我\xa0爱\u3000tea", "我 爱 tea"),
        ("我喜欢แมว고양이를 বিড়াল", "我 喜欢 แมว 고양이 를 বিড়াল"),
        ("老師喜歡圖書館", "老師 喜歡 圖書館"),
        ("물 '사랑'이라는 2020년", "물 사랑 이다 라는 2020 년"),
        ("😀東京に行く", "東京 に 行く"),
        ("ខ្ញុំស្រឡាញ់អ្នក", "ខ្ញុំ ស្រឡាញ់ អ្នក"),
        ("ຂ້ອຍກິນເຂົ້າ", "ຂ້ອຍ ກິນເຂົ້າ"),
        ("ကျွန်တော်ကျောင်းသွားတယ်", "ကျွန်တော် ကျောင်း သွား တယ်"),
        ("love ❤\ufe0f 猫\ud83d", "love 猫"),
    ],
)
def test_each_script_is_cut_by_its_own_rules(text, tokens):
    assert cut(text) == tokens


def test_punctuation_and_case_are_kept_on_request():
    text = "Wait... “Yes”! 👩\u200d🌾🇹🇭 猫。"
    assert (
        cut(text, keep_case=True, keep_punctuation=True) == 'Wait ... " Yes " ! 👩\u200d🌾 🇹🇭 猫 。'
    )


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ('Dr. J. Fox ran 3.5 km. "Why?" So did I. ok', "dr j fox ran 3.5 km|why|so did i|ok"),
        ("猫睡觉。狗吃肉！鱼呢？", "猫 睡觉|狗 吃 肉|鱼 呢"),
        ("মা আসেন।বাবা যান॥", "মা আসেন|বাবা যান"),
        ("ডা. রহিম ও এম. এ. খান এলেন৷ তারা খেলেন।", "ডা রহিম ও এম এ খান এলেন|তারা খেলেন"),
        ("মা আসেন| বাবা যান |", "মা আসেন|বাবা যান"),
        ("See http://a.example/b. Go", "see|go"),
        ("ปี พ.ศ. 2510", "ปี พ.ศ. 2510"),
        ("\n\none.\n\n...\ntwo", "one|two"),
    ],
)
def test_sentences(text, lines):
    block = Tokenizer(Recipe().with_options(TextSettings(split_sentences=True))).cut_batch(
        Batch(text + "\n")
    )
    assert block.decode() == lines.replace("|", "\n") + "\n"


def test_drop_comes_before_all_else_and_fuses_nothing():
    assert cut("one(Applause)two (quiet)", drop=r"\([A-Z]\w*\)") == "one two quiet"
    assert cut("one 22", drop=r"\d*") == "one"


@pytest.mark.parametrize("pattern", ["(", "(?a)(?u)x", "(" * 5000])
def test_a_bad_pattern_is_named(pattern):
    with pytest.raises(UsageError, match="--drop"):
        cut("one", drop=["fine", pattern])


def test_every_pattern_and_word_list_applies(save):
    assert cut("one two three", drop=["one", "three"]) == "two"
    assert cut("one two three", stopwords=[save("a", "one"), save("b", "three")]) == "two"
    assert cut("c++ c#", dictionary=[save("a", "c++"), save("b", "c#")]) == "c++ c#"


def test_the_columns_of_a_jieba_dictionary_are_not_part_of_its_words(save):
    words = save("jieba.dict", "c++ 3 nz\nSmart Home系统 200\n云原生平台 nrt\n猫猫鱼干 5 n\nc# 9")
    found = cut("c++和Smart Home系统做云原生平台吃猫猫鱼干c#", dictionary=words)
    assert found == "c++ 和 smart_home系统 做 云原生平台 吃 猫猫鱼干 c#"
    words = save("words.txt", "windows 10\nplan b\n云原生平台 5 n")
    assert cut("windows 10 plan b 云原生平台", dictionary=words) == "windows_10 plan_b 云原生平台"


def test_kiwi_gets_no_part_of_a_laugh():
    skip_unless_installed("kiwi")
    assert cut("좋았닼ㅋㅋㅋ", engines=["kiwi"]) == cut("좋았다", engines=["kiwi"]) + " ㅋㅋ"


def test_loading_an_engine_leaves_the_environment_as_it_was(monkeypatch):
    monkeypatch.delenv("PYTHAINLP_READ_ONLY", raising=False)
    before = dict(os.environ)
    assert cut("ฉันรักแมว") == "ฉัน รัก แมว"
    assert os.environ == before


def test_stop_words_are_spelt_like_the_corpus(save):
    stopwords = save("stop.txt", "\ufeffTHE \r\n\r\ndon’t\r\n\u0e40\u0e40ละ")
    assert cut("The cat don't แมวและหมา", stopwords=stopwords) == "cat แมว หมา"


@pytest.mark.parametrize(
    ("engine", "entry", "text", "tokens"),
    [
        ("newmm", "\u0e40\u0e40มวส้มจี๊ด", "ฉันรักแมวส้มจี๊ดมาก", "ฉัน รัก แมวส้มจี๊ด มาก"),
        ("nlpo3", "แมวส้มจี๊ด", "ฉันรักแมวส้มจี๊ดมาก", "ฉัน รัก แมวส้มจี๊ด มาก"),
        ("deepcut", "รักแมว", "ฉันรักแมวมาก", "ฉัน รักแมว มาก"),
        ("newmm", "โควิด-19", "โรคโควิด-19ระบาด", "โรค โควิด-19 ระบาด"),
        ("jieba", "貓咪圖書館 5 n", "我喜歡貓咪圖書館", "我 喜歡 貓咪圖書館"),
        ("icu", "東京猫", "東京猫に行く", "東京猫 に 行く"),
        ("kiwi", "바다고양이\tNNP", "바다고양이는", "바다고양이 는"),
        (
            "newmm",
            "C++\nNew York",
            "c++ in New York, abc++ new yorker",
            "c++ in new_york abc new yorker",
        ),
    ],
)
def test_the_dictionary_adds_words(save, engine, entry, text, tokens):
    skip_unless_installed(engine)
    assert cut(text, engines=[engine], dictionary=save("words.txt", entry)) == tokens
    assert cut(text, engines=[engine]) != tokens


@pytest.mark.parametrize("encoding", ["cp874", "utf-16", "utf-16-le"])
def test_a_word_list_must_be_utf8(save, encoding):
    with pytest.raises(W2VError, match=r"words\.txt.* not UTF-8"):
        cut("a", dictionary=save("words.txt", "แมว\n".encode(encoding)))


def test_a_missing_extra_says_how_to_install_it(monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(W2VError, match=r'pip install "\.\[ko\]"'):
        cut("물", engines=["kiwi"])


MIXED = st.text(
    st.one_of(
        st.characters(),
        st.sampled_from(
            "กาแมว่้ำๆ.猫愛のー물ㅎক্ាກa1'_ \t\r\n\xa0\u3000\u200b\u200d\u2028\x85\x01\x1c\ud83d"
        ),
    )
)


@pytest.mark.parametrize("everything", [False, True])
@given(text=MIXED)
def test_no_token_is_empty_or_holds_whitespace(everything, text):
    settings = TextSettings(keep_punctuation=everything, keep_case=everything)
    lines = (
        Tokenizer(Recipe().with_options(settings))
        .cut_batch(Batch(text + "\n"))
        .decode()
        .split("\n")
    )
    assert len(lines) == text.count("\n") + 2
    for line in filter(None, lines):
        assert line.split(" ") == line.split()


@pytest.mark.parametrize(
    ("unit", "engine"), [("ตากลม", "newmm"), ("กข", "newmm"), ("猫吃鱼", "jieba"), ("あ", "icu")]
)
def test_engines_get_bounded_work_and_lose_nothing(monkeypatch, unit, engine):
    lengths, load = [], segmenters.load

    def spy(*arguments):
        segment = load(*arguments)
        return lambda runs: lengths.extend(map(len, runs)) or segment(runs)

    monkeypatch.setattr(segmenters, "load", spy)
    assert cut(unit * 10_000, engines=[engine]).replace(" ", "") == unit * 10_000
    assert max(lengths, default=0) <= router.WINDOW
    assert sum(lengths) <= 2 * len(unit) * 10_000


def test_windows_cut_a_long_run_as_the_library_does(samples):
    run = "".join((samples / "poem.txt").read_text("utf-8").split()) * 20
    assert [cut(run, engines="newmm")] == segmenters.load(Engine.NEWMM, [])([run])


PIECES = [
    "แมว",
    "กิน",
    "พ.ศ.",
    "貓咪",
    "图书馆",
    "물은",
    "ok",
    "বইটি",
    *"\u0e48ๆ\u3007\ufa6eT恤の(，. \n\n",
]


@pytest.mark.parametrize("options", [{}, {"keep_punctuation": True, "keep_case": True}])
def test_lines_cut_together_are_as_each_line_cut_alone(options):
    text = "".join(random.Random(0).choices(PIECES, k=5000))
    together = (
        Tokenizer(Recipe().with_options(TextSettings(**options)))
        .cut_batch(Batch(text + "\n"))
        .decode()
    )
    plain = Tokenizer(Recipe().with_options(TextSettings(**options)))
    assert together == "".join(" ".join(plain.cut(line)) + "\n" for line in text.split("\n"))


@pytest.mark.parametrize("engine", ["newmm", "deepcut"])
def test_the_published_cuts_of_the_poem(test_data, read, engine):
    published = (test_data / "reference" / f"poem.{engine}.tok").read_text("utf-8")
    assert read(test_data / "reference" / "poem.txt", engines=[engine]) == published


@pytest.mark.heavy
def test_deepcut_agrees_with_the_original_on_real_lines(test_data, read, save):
    gold = (test_data / "data/segmentation/th-wisesight-1000.label").read_text("utf-8")
    path = save("posts.txt", "\n".join(gold.replace("|", "").splitlines()[:300]))
    assert read(path, engines=["deepcut-keras"]) == read(path, engines=["deepcut"])


@pytest.mark.heavy
def test_deepcut_keras_cuts_as_its_package_does(samples):
    segmenters.load(Engine.DEEPCUT_KERAS, [])  # imports Keras without its folder in the home
    import deepcut

    for line in (samples / "poem.txt").read_text("utf-8").split():
        assert cut(line, engines=["deepcut-keras"]).split() == deepcut.tokenize(line)


def skip_unless_installed(engine):
    try:
        segmenters.check_installed(Engine(engine))
    except W2VError as error:
        pytest.skip(str(error))


def test_a_particle_is_parted_from_any_entry_of_the_dictionary(save):
    pytest.importorskip("kiwipiepy")
    words = save("words.txt", "구름 도서관\tNNP\n지하철2\nA형\n")
    text = TextSettings(engines="kiwi", dictionary=words, keep_punctuation=True)
    [tokens] = w2vcli.tokenize(["구름 도서관을 지하철2가 A형을"], text)
    assert tokens == ["구름_도서관", "을", "지하철2", "가", "a형", "을"]


def test_no_file_of_the_current_folder_changes_the_cuts(w2v, tmp_path):
    for name in ("t2s.json", "TSPhrases.ocd2", "TSCharacters.ocd2"):
        (tmp_path / name).write_text("{")
    assert w2v("tokenize", "-", stdin="我們學習中文").stdout == "我們 學習 中文\n"


@pytest.mark.parametrize(
    ("text", "tokens", "at_spaces"),
    [
        ("학교에서 고양이를", "학교 에서 고양이 를", "학교에서 고양이를"),
        ("মানুষকে", "মানুষ কে", "মানুষকে"),
    ],
)
def test_stems_are_parted_unless_the_engine_is_spaces(text, tokens, at_spaces):
    assert (cut(text), cut(text, engines="spaces")) == (tokens, at_spaces)


def test_the_default_engines_part_endings_from_any_entry(save):
    words = save("words.txt", "구름 도서관\nA형\nনীল নদী\n")
    assert (
        cut("구름 도서관을 A형이 নীল নদীকে", dictionary=words) == "구름_도서관 을 a형 이 নীল_নদী কে"
    )
