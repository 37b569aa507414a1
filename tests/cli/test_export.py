import pytest

from tests.model.samples import royal
from w2vcli.cli.export import export
from w2vcli.errors import W2VError


def test_an_export_serves_as_a_model(w2v, tmp_path):
    royal().save(tmp_path / "m.w2v")
    w2v("export", "m.w2v", "-o", "m.bin.gz")
    glove = w2v("export", "m.bin.gz", "--format", "glove").stdout
    assert glove.startswith("king 1.00000000 1.00000000 0.00000000 ")
    assert len(glove.splitlines()) == len(royal())


@pytest.mark.parametrize(("source", "output"), [("m.w2v", "m.w2v/vocab.tsv"), ("v.txt", "v.txt")])
def test_an_output_never_replaces_the_model(tmp_path, source, output):
    royal().save(tmp_path / "m.w2v")
    (tmp_path / "v.txt").write_text("a 1 2\n")
    with pytest.raises(W2VError, match="also an input"):
        export(tmp_path / source, tmp_path / output)
