import numpy as np
import pytest
from hypothesis import given

from tests.model.samples import any_model, model_of, random_model, royal
from w2vcli.errors import W2VError
from w2vcli.model.formats.loading import load
from w2vcli.model.formats.vector_writing import write_vector_file

FORMATS = ["word2vec", "word2vec-binary", "glove"]


def in_gensim(path, file_format):
    return pytest.importorskip("gensim").models.KeyedVectors.load_word2vec_format(
        str(path), binary=file_format == "word2vec-binary", no_header=file_format == "glove"
    )


@pytest.mark.parametrize("file_format", FORMATS)
@given(model=any_model(least_dim=2))
def test_we_and_gensim_read_back_every_bit(tmp_path_factory, file_format, model):
    path = tmp_path_factory.getbasetemp() / "exported"
    write_vector_file(model, path, file_format)
    ours, theirs = load(path), in_gensim(path, file_format)
    assert ours.words == theirs.index_to_key == model.words
    assert ours.vectors.tobytes() == theirs.vectors.tobytes() == model.vectors.tobytes()


@pytest.mark.parametrize("file_format", FORMATS)
def test_one_dimension_is_not_taken_for_a_header_or_for_text(tmp_path, file_format):
    # Packed, the first value starts with a digit and a line feed.
    model = model_of({"7": np.frombuffer(b"1\n\x80?", "<f4"), "8": [2]})
    write_vector_file(model, tmp_path / "v", file_format)
    assert load(tmp_path / "v").vectors.tobytes() == model.vectors.tobytes()


@pytest.mark.parametrize(
    ("name", "file_format"),
    [("v.vec", "word2vec"), ("v.bin", "word2vec-binary"), ("v.bin.gz", "word2vec-binary")],
)
def test_the_name_chooses_format_and_compression(tmp_path, name, file_format):
    model = random_model()
    assert write_vector_file(model, tmp_path / name) == file_format
    assert np.array_equal(in_gensim(tmp_path / name, file_format).vectors, model.vectors)


@pytest.mark.parametrize("table", [{"new york": [1]}, {"a": [np.inf]}])
def test_what_cannot_be_read_back_is_refused_and_the_old_file_stays(tmp_path, table):
    write_vector_file(royal(), tmp_path / "v")
    with pytest.raises(W2VError):
        write_vector_file(model_of(table), tmp_path / "v")
    assert load(tmp_path / "v").words == royal().words
