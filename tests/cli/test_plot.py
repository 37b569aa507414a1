from pathlib import Path

import pytest

from tests.model.samples import ROYAL, royal
from w2vcli.cli.plot import plot
from w2vcli.errors import UsageError, W2VError


def test_the_page_holds_no_path_and_replaces_an_earlier_map(w2v, tmp_path):
    royal().save(tmp_path / "m.w2v")
    for top in (3, 4):
        assert f"{top} of the 11 words" in w2v("plot", tmp_path / "m.w2v", "--top", top).stderr
    page = (tmp_path / "m.html").read_text(encoding="utf-8")
    assert '"queen"' in page
    assert tmp_path.name not in page
    assert "บทกวี.txt" not in page


def test_the_users_own_page_and_the_model_are_left_alone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    royal().save("m.w2v")
    Path("m.html").write_text("<p>The corpus came from this page.")
    with pytest.raises(W2VError, match="left as it is"):
        plot(Path("m.w2v"))
    with pytest.raises(W2VError, match="also an input"):
        plot(Path("m.w2v"), Path("m.w2v/model.json"))
    Path("m.svg").write_text("<svg/>")
    Path("words.svg").write_text("king")
    with pytest.raises(W2VError, match="left as it is"):
        plot(Path("m.w2v"), words=Path("words.svg"))
    with pytest.raises(W2VError, match="also an input"):
        plot(Path("m.w2v"), Path("words.svg"), words=Path("words.svg"))


def test_a_figure_draws_the_chosen_words_or_the_commonest(w2v, tmp_path):
    royal().save(tmp_path / "m.w2v")
    (tmp_path / "words.tsv").write_text("cat\tpets\nzebra\twild\n물\n", encoding="utf-8")
    plot(tmp_path / "m.w2v", tmp_path / "m.svg", top=3)
    figure = (tmp_path / "m.svg").read_text(encoding="utf-8")
    assert [word for word in ROYAL if f">{word}<" in figure] == ["king", "queen", "man"]
    assert w2v("plot", "m.w2v", "--words", "words.tsv").stderr.splitlines() == [
        "Not in the model, so left out: zebra",
        "Wrote m.svg, a figure of 2 of the 3 words.",
    ]
    figure = (tmp_path / "m.svg").read_text(encoding="utf-8")
    assert [word for word in ROYAL if f">{word}<" in figure] == ["cat", "물"]


@pytest.mark.parametrize(
    "options",
    [
        *({"output": Path(name)} for name in ["f.png", "f.PDF", "f.eps", "f.html.gz", "-"]),
        {"output": Path("f.html"), "words": Path("words.tsv")},
        {"top": 5, "words": Path("words.tsv")},
    ],
)
def test_another_format_and_an_idle_option_are_refused(tmp_path, monkeypatch, options):
    monkeypatch.chdir(tmp_path)
    royal().save("m.w2v")
    with pytest.raises(UsageError):
        plot(Path("m.w2v"), **options)
    assert [path.name for path in tmp_path.iterdir()] == ["m.w2v"]
