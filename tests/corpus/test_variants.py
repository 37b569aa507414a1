"""Traditional and simplified Chinese in one corpus. The texts are model-written."""

import numpy as np
import pytest

import w2vcli

TRADITIONAL = ["中國 的 學生 喜歡 麵", "她 的 髮 很 長 發 了 信", "皇后 在 台 上 後 來 面 很 大"]
SIMPLIFIED = ["中国 的 学生 喜欢 电脑", "电脑 发 了 信"]
QUICK = {"dim": 4, "epochs": 1, "workers": 1, "min_count": 1}


def trained(lines, **options):
    return w2vcli.train([line.split() for line in lines], **QUICK, **options)


def test_two_spellings_are_one_word_shown_in_the_commoner_and_found_by_either(tmp_path, save):
    trained([*TRADITIONAL * 2, *SIMPLIFIED, *["電腦 很 大"]], output=tmp_path / "m")
    model = w2vcli.load(tmp_path / "m")
    counts = dict(zip(model.words, model.counts.tolist(), strict=True))
    assert (counts["中國"], counts["电脑"], "中国" in counts, "電腦" in counts) == (
        3,
        3,
        False,
        False,
    )
    assert {"髮", "發", "麵", "面"} <= counts.keys()
    assert [model.lookup(word).word for word in ("中国", "電腦", "长")] == ["中國", "电脑", "長"]
    assert model.tokenize("中国的电脑") == model.tokenize("中國的電腦") == ["中國", "的", "电脑"]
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
    assert set(newer.words) - set(base.words) == {"问题"}


def test_a_little_quoted_chinese_does_not_count():
    assert not trained(["a b c d"] * 100 + ["中國 中国"]).recipe.merges_variants
