import pytest

from tests.model.samples import royal
from w2vcli.cli.export_tsv import export_tsv
from w2vcli.errors import W2VError


def test_the_folder_is_named_after_the_model(w2v, tmp_path):
    royal().save(tmp_path / "my poem.w2v")
    done = w2v("export-tsv", "my poem.w2v/", "--top", 2)
    metadata = tmp_path / "my poem-projector/metadata.tsv"
    assert metadata.read_text() == "word\tcount\nking\t13\nqueen\t12\n"
    assert "--logdir 'my poem-projector'" in done.stderr


def test_a_vector_file_is_not_replaced_by_its_own_export(tmp_path):
    (tmp_path / "vectors.tsv").write_text("a\t1\t2\n")
    with pytest.raises(W2VError, match="also an input"):
        export_tsv(tmp_path / "vectors.tsv", tmp_path)
