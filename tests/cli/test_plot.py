from pathlib import Path

import pytest

from tests.model.samples import royal
from w2vcli.cli.plot import plot
from w2vcli.errors import W2VError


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
    with pytest.raises(W2VError, match="w2v did not write it"):
        plot(Path("m.w2v"))
    with pytest.raises(W2VError, match="also an input"):
        plot(Path("m.w2v"), Path("m.w2v/model.json"))
