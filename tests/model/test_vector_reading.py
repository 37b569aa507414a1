import bz2
import gzip
import lzma
import pickle
import struct
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.model.samples import as_gensim, damaged, gensim_data, random_model
from w2vcli.errors import W2VError
from w2vcli.model.formats import vector_reading
from w2vcli.model.formats.loading import load

GENSIM_DATA = gensim_data()

ROWS = "แมว 1 -2.5\ncat 0.5 3e0\n".encode()
TEXT = b"2 2\n" + ROWS
PACKED = ["แมว ".encode() + struct.pack("<2f", 1, -2.5), b"cat " + struct.pack("<2f", 0.5, 3)]
BINARY = b"2 2\n" + b"".join(PACKED)
LAYOUTS = {
    "text": TEXT,
    "glove": ROWS,
    "gensim binary": BINARY,
    "word2vec.c binary": b"2 2\n" + b"\n".join(PACKED) + b"\n",
    "fastText": b"2 2\n" + ROWS.replace(b"\n", b" \n"),
    "Windows": b"\xef\xbb\xbf" + TEXT.replace(b"\n", b"\r\n"),
    "tabs": TEXT.replace(b" ", b"\t"),
    "blank lines": b"\n" + TEXT.replace(b"\n", b"\n\n"),
    "no last newline": TEXT.rstrip(),
    "gzip": gzip.compress(TEXT, mtime=0),
    "bzip2": bz2.compress(BINARY),
    "xz": lzma.compress(ROWS),
}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("vectors") / "v.bin"

    def write_and_load(content, **options):
        path.write_bytes(content)
        return load(path, **options)

    return write_and_load


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_loads_whatever_its_name(read, layout):
    model = read(LAYOUTS[layout])
    assert (model.words, model.vectors.tolist()) == (["แมว", "cat"], [[1, -2.5], [0.5, 3]])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (pickle.dumps({"a": 1}), "a Python pickle"),
        (struct.pack("<2i", 793712314, 12), "a fastText model"),
        (b"", "empty"),
        (b"0 5\n", "no vectors"),
        (TEXT.decode().encode("utf-16"), "UTF-16"),
        (b"the cat sat on the mat\n", "run w2v train"),
        (b"0.5\t0.25\n1.5\t2.0\n", "no words"),
        (b"3 2\n" + ROWS, "line 3: .* 2 of the 3 words"),
        (b"1 2\n" + ROWS, "line 3: the header promises only 1"),
        (b"3" + BINARY[1:], "row 2: .* 2 of the 3 words"),
        (b"1" + BINARY[1:], "row 2: the header promises only 1"),
        (BINARY[:-1], "row 2: .*cut short"),
        (b"2 3\n" + ROWS, "line 2: expected a word and 3 numbers"),
        (b"2 1\n" + ROWS, "line 2: expected a word and 1 numbers"),
        (ROWS + b"dog 1\n", "line 3: expected"),
        (ROWS + b"dog 1 2 3\n", "line 3: expected"),
        (ROWS + b"dog 1 two\n", 'line 3: "two" is not a number'),
        (ROWS + b"dog 1 nan\n", 'line 3: a value of "dog"'),
        (ROWS + b"dog 1 1e39\n", 'line 3: a value of "dog"'),
        (TEXT.decode().encode("tis-620"), "line 2: the word is not UTF-8"),
        (b"3 3\ncat 0.1,0.2,0.3\ndog 0.1,0.2,0.4\ncar 0.9,0.1,0.0\n", "line 2: .* commas"),
        (b"1 2\ncat 0,125 -0,5\n", "line 2: .* commas"),
        (b"1 2\ncat [0.1, 0.2]\n", "line 2: .* commas"),
        (b"cat,0.1,0.2\n", "line 1: .* commas"),
        (b"50 2\n" + b"".join(b"w%02d abcdefgh\n" % n for n in range(50)), "line 2: expected"),
        (ROWS * 100 + b"caf\xe9 1 2\n" * 11, "line 201: .* 11 of .* another encoding"),
        (TEXT.replace(b"\n", b"\r"), "CR"),
        (gzip.compress(TEXT, mtime=0)[:-9], "truncated"),
    ],
)
def test_what_is_wrong_is_named(read, content, message):
    with pytest.raises(W2VError, match=rf"v\.bin.*{message}"):
        read(content)


@pytest.mark.parametrize("header", [b"999999999999 2", b"2 999999", b"2 999999999999", b"2 0"])
@pytest.mark.parametrize("body", [TEXT[3:], BINARY[3:]])
def test_a_false_header_allocates_nothing(read, header, body):
    tracemalloc.start()
    with pytest.raises(W2VError):
        read(header + body)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3 * vector_reading.CHUNK_BYTES


def test_words_keep_their_spaces(read):
    words = ["a", ". . .", "x\xa0y", "\u3000", "p\u2028q", "\x85"]
    assert read("".join(f"{word} 1 2\n" for word in words).encode()).words == words


def test_the_first_of_a_repeated_word_is_kept_and_reported(read):
    notes = []
    model = read(b"3 1\na 1\nb 2\na 3\n", report=notes.append)
    assert (model.words, model.vectors.tolist()) == (["a", "b"], [[1], [2]])
    assert '"a"' in notes[0].text


@pytest.mark.parametrize("word", [b"", b"caf\xe9"])
@pytest.mark.parametrize("place", range(3))
@pytest.mark.parametrize("binary", [False, True])
def test_a_row_with_no_usable_word_is_passed_over(read, word, place, binary):
    rows = PACKED[:] if binary else ROWS.splitlines(keepends=True)
    rows.insert(place, word + b" " + (struct.pack("<2f", 7, 8) if binary else b"7 8\n"))
    notes = []
    model = read(b"3 2\n" + b"".join(rows), report=notes.append)
    assert (model.words, model.vectors.tolist()) == (["แมว", "cat"], [[1, -2.5], [0.5, 3]])
    assert (f"row {place + 1}:" if binary else f"line {place + 2}:") in notes[0].text


def test_the_quirks_of_glove_and_word2vec_c_are_read(read):
    assert read(TEXT + b"<unk> 0 0\n").words[-1] == "<unk>"
    cut_word = ("ก" * 40).encode()[:98]
    assert read(b"1 2\n" + cut_word + b" 1 2\n").words == ["ก" * 32 + "\ufffd"]


@pytest.mark.parametrize("binary", [False, True])
def test_rows_that_cross_a_chunk_are_whole(tmp_path, monkeypatch, binary):
    monkeypatch.setattr(vector_reading, "CHUNK_BYTES", 101)
    model = random_model()
    as_gensim(model).save_word2vec_format(tmp_path / "v", binary=binary)
    loaded = load(tmp_path / "v")
    assert loaded.words == model.words
    assert np.array_equal(loaded.vectors, model.vectors)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("layout", ["text", "glove", "gensim binary", "gzip"])
@given(data=st.data())
def test_a_damaged_file_is_named_or_gives_finite_vectors(read, layout, data):
    try:
        outcome = np.isfinite(read(data.draw(damaged(LAYOUTS[layout]))).vectors).all()
    except W2VError as error:
        outcome = "v.bin" in str(error)
    assert outcome


GENSIM_FILES = [
    *(path for path in GENSIM_DATA.glob("*.vec") if "polarity" not in path.name),
    *GENSIM_DATA.glob("*.cbow1_*.txt"),
    *GENSIM_DATA.glob("*_vectors.bin"),
    *GENSIM_DATA.glob("high_precision.kv.*"),
    GENSIM_DATA / "word2vec_pre_kv_c",
    GENSIM_DATA / "test_glove.txt",
]
GENSIM_FAULTS = {
    "pretrained.vec": "1 of the 3 words",
    "w2v_keyedvectors_load_test.modeldata": "line 2: the word is not UTF-8",
    "word2vec_3.3": "pickle",
}


@pytest.mark.parametrize("name", sorted({f.name for f in GENSIM_FILES} - set(GENSIM_FAULTS)))
def test_gensims_files_load_as_in_gensim(name):
    peer = pytest.importorskip("gensim").models.KeyedVectors.load_word2vec_format(
        GENSIM_DATA / name, binary=name.endswith(".bin"), no_header="glove" in name
    )
    model = load(GENSIM_DATA / name)
    assert model.words == peer.index_to_key
    assert np.array_equal(model.vectors, peer.vectors)


@pytest.mark.parametrize("name", GENSIM_FAULTS)
def test_gensims_other_files_are_named_for_what_they_are(name):
    with pytest.raises(W2VError, match=GENSIM_FAULTS[name]):
        load(GENSIM_DATA / name)


def test_one_published_model_in_three_layouts(test_data):
    first, *others = map(load, sorted((test_data / "data/vectors").iterdir()))
    assert (first.vectors.shape, len(others)) == ((41, 100), 2)
    for model in others:
        assert model.words == first.words
        assert np.allclose(model.vectors, first.vectors, atol=1e-6)
