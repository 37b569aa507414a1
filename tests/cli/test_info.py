import json
import sys

from tests.model.samples import INFO, royal
from w2vcli.cli.info import info


def test_json_holds_everything(w2v, tmp_path):
    royal().save(tmp_path / "m.w2v")
    facts = json.loads(w2v("info", "m.w2v", "--json").stdout)
    assert facts == {"words": 11, "dim": 5, **INFO, "losses": [4, 2.5, 2.25]}


def test_a_pipe_gets_names_and_values(tmp_path, capsys):
    royal().save(tmp_path / "m.w2v")
    info(tmp_path / "m.w2v")
    facts = dict(line.split("\t") for line in capsys.readouterr().out.splitlines())
    assert (facts["settings.window"], facts["corpus.tokens"]) == ("2", "1234")
    assert facts["loss.3"] == "2.25"


def test_a_terminal_gets_the_curve(tmp_path, capsys, monkeypatch):
    royal().save(tmp_path / "m.w2v")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    info(tmp_path / "m.w2v")
    screen = capsys.readouterr().out
    for shown in ("skipgram", "1,234", "บทกวี.txt", "4.0000 to 2.2500 in 3 epochs", "█"):
        assert shown in screen


def test_another_tools_file_has_a_size_and_a_format(tmp_path, capsys):
    (tmp_path / "v.txt").write_text("a 1 2\n")
    info(tmp_path / "v.txt")
    assert capsys.readouterr().out == "words\t1\ndim\t2\nformat\tglove\n"
