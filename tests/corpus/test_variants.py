"""Traditional and simplified Chinese in one corpus. The texts are model-written."""

from itertools import product

import numpy as np
import pytest

import w2vcli

TRADITIONAL = ["中國 的 學生 喜歡 麵", "她 的 髮 很 長 發 了 信", "皇后 在 台 上 後 來 面 很 大"]
SIMPLIFIED = ["中国 的 学生 喜欢 电脑", "电脑 发 了 信"]
QUICK = {"dim": 4, "epochs": 1, "workers": 1, "min_count": 1}


def trained(lines, **options):
    return w2vcli.train([line.split() for line in lines], **QUICK, **options)


def test_two_spellings_are_one_word_shown_in_the_commoner_script_and_found_by_either(
    tmp_path, save
):
    trained([*TRADITIONAL * 2, *SIMPLIFIED, *["電腦 很 大"]], output=tmp_path / "m")
    model = w2vcli.load(tmp_path / "m")
    counts = dict(zip(model.words, model.counts.tolist(), strict=True))
    assert (counts["中國"], counts["電腦"]) == (3, 3)
    assert not {"中国", "电脑"} & counts.keys()
    assert {"髮", "發", "麵", "面"} <= counts.keys()
    assert [model.lookup(word).word for word in ("中国", "電腦", "长")] == ["中國", "電腦", "長"]
    assert model.tokenize("中国的电脑") == model.tokenize("中國的電腦") == ["中國", "的", "電腦"]
    w2vcli.write_text_vectors(model, save("a.tok", "中国 的 電腦\n"), tmp_path / "a.npy")
    assert np.array_equal(np.load(tmp_path / "a.npy"), model.embed(["中國的电脑"]))


def test_a_corpus_in_one_script_keeps_its_distinctions():
    model = trained([*TRADITIONAL * 40, "后 裡 里 臺", "中国 的 信"])
    assert {"後", "后", "裡", "里", "臺", "台", "中國", "中国"} <= set(model.words)
    assert "学生" not in model


@pytest.mark.parametrize("options", [{"keep_variants": True}, {"preset": "gensim"}])
def test_variants_are_kept_on_request(options):
    assert {"中國", "中国"} <= set(trained([*TRADITIONAL, *SIMPLIFIED] * 20, **options).words)


def test_training_goes_on_in_the_spellings_of_its_base(tmp_path):
    base = trained([*TRADITIONAL * 2, *SIMPLIFIED], output=tmp_path / "m")
    newer = w2vcli.train(
        texts=["中国的问题", "中国的問題", "问题"], from_model=tmp_path / "m", **QUICK
    )
    assert set(newer.words) - set(base.words) == {"問題"}


@pytest.mark.parametrize(
    ("lines", "shown"),
    [
        (["東部 東部 電腦 接著 頭髮", "东北部 接着"], {"東部", "電腦", "接著", "頭髮", "東北部"}),
        (
            ["東部 接著 頭髮", "东北部 电脑 电脑 电脑 接着"],
            {"东部", "电脑", "接着", "头发", "东北部"},
        ),
    ],
)
def test_a_model_has_one_script_throughout_and_knows_the_forms_of_taiwan(lines, shown):
    assert set(trained(lines).words) == shown


@pytest.mark.parametrize("others", ["電腦 電腦 電腦 電腦 電腦", "电脑 电脑 电脑 电脑 电脑"])
def test_no_traditional_word_is_answered_as_another(others):
    model = trained(["發 曆 台 中國", f"发 中国 {others}"])
    for word in ("髮", "歷", "颱"):
        assert word not in model
        assert model.tokenize(word) == [word]


def test_japanese_is_left_alone():
    model = trained(["机 の 上 に 機 が ある", "学生 は 国 の 電話 を 使う 会社 员"] * 5)
    assert not model.recipe.merges_variants
    assert {"机", "機", "学生", "電話"} <= set(model.words)


def test_in_a_japanese_corpus_lines_without_kana_are_japanese(save):
    text = save("ja.txt", "東京都議会選挙の結果が出たのはきのうです\n東京都議会選挙\n" * 3)
    model = w2vcli.train(text, **QUICK)
    assert model.counts[model.index["選挙"]] == 6
    assert model.tokenize("東京都議会選挙")[-1] == "選挙"


def test_a_little_quoted_chinese_does_not_count():
    assert not trained(["a b c d"] * 100 + ["中國 中国"]).recipe.merges_variants


@pytest.mark.parametrize(("share", "is_mixed"), [(0.015, False), (0.025, True)])
def test_a_script_that_has_only_rare_words_still_counts_in_a_long_corpus(share, is_mixed):
    """The shares come from a sample of the tokens, in which each of these words is unlikely."""
    rare = ["".join(letters) for letters in product("电脑国学问题东发长欢", repeat=4)]
    simple = rare[: int(200_000 * share)]
    model = trained(["中國 學生 電腦 問題"] * ((200_000 - len(simple)) // 4) + [" ".join(simple)])
    assert model.recipe.merges_variants == is_mixed
