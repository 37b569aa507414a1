import bz2
import gzip
import io
import lzma
import zipfile
from pathlib import Path

import pytest

from w2vcli.compression import open_binary
from w2vcli.errors import UsageError, W2VError
from w2vcli.text.settings import Engine, InputFormat, TextSettings
from w2vcli.text.sources import default_stem, find_sources


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


PACKERS = {
    "gz": gzip.compress,
    "BZ2": bz2.compress,
    "xz": lzma.compress,
    "zip": lambda data: zipped({"a.csv": data, "__MACOSX/._a.csv": "\0"}),
}


@pytest.mark.parametrize("suffix", PACKERS)
def test_archives_are_read_whole_or_named_as_damaged(read, save, suffix):
    packed = PACKERS[suffix](b"text\nRed fish\n")
    path = save(f"a.CSV.{suffix}", packed)
    assert read(path) == "red fish\n"
    with open_binary(path) as file:
        assert file.read() == b"text\nRed fish\n"
    for damaged in (packed[:-9], packed[: len(packed) // 2], b""):
        with pytest.raises(W2VError, match=rf"a\.CSV\.{suffix} .*damaged"):
            read(save(path.name, damaged))


def test_compressed_stdin(read, stdin):
    stdin(gzip.compress(b"Red fish"))
    assert read("-") == "red fish\n"


def test_a_zip_is_read_by_the_names_inside(read, save):
    path = save("all.zip", zipped({"b.xml": "<text>two</text>", "a.txt": "one", ".hidden": "x"}))
    assert read(path) == "one\ntwo\n"
    with pytest.raises(W2VError, match="2 files"), open_binary(path):
        pass
    with pytest.raises(W2VError, match="office document"):
        read(save("a.docx", zipped({"[Content_Types].xml": "", "word/document.xml": ""})))


def test_a_folder_is_read_in_order_without_hidden_files_and_outputs(read, save, tmp_path, notes):
    outputs = ["a.w2v/vocab.tsv", "a.w2v/model.json", "a.w2v/vectors.npy", "a.w2v.checkpoint/x"]
    outputs += ["all.tok", "all.npz", "view/vectors.tsv", "view/projector_config.pbtxt"]
    for name in [".git/config", ".DS_Store", "Thumbs.db", *outputs]:
        save(name, "unwanted")
    for name in ["c.txt", "a.txt", "b/b.txt"]:
        save(name, name[0])
    save("map.html", '<head><meta name="generator" content="w2v plot">')
    (tmp_path / "b" / "loop").symlink_to(tmp_path)
    assert read(tmp_path) == "a\nb\nc\n"
    assert "all.npz and 2 more" in notes[0]


def test_a_folder_of_token_files_is_read(read, save):
    assert read(save("a.tok", "Red fish").parent) == "Red fish\n"


def test_inputs_are_checked_before_any_is_read(save, tmp_path):
    (tmp_path / "empty").mkdir()
    save("a.tar.gz", "")
    for name, message in {
        "absent.txt": "No such file",
        "empty": "no text",
        "a.tar.gz": "Unpack",
    }.items():
        with pytest.raises(W2VError, match=f"{name}.*{message}"):
            find_sources(
                [save("a.txt", ""), tmp_path / name], TextSettings(), stdin_format=InputFormat.TEXT
            )


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.tok", {"keep_case": True}),
        ("a.tok", {"engines": ["newmm"]}),
        ("a.tok", {"drop": "x"}),
        ("a.txt", {"field": "body"}),
        ("a.npz", {"encoding": "big5"}),
    ],
)
def test_an_option_that_cannot_apply_is_refused(read, save, name, options):
    option = next(iter(options)).replace("_", "-").removesuffix("s")
    with pytest.raises(UsageError, match=f"--{option}"):
        read(save(name, "cat"), **options)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("แมว กิน", "tis-620"),
        ("貓 吃", "big5"),
        ("물 밥", "cp949"),
        ("a b", "utf-16"),
        ("a b", "utf-16-le"),
    ],
)
@pytest.mark.parametrize("name", ["a.txt", "a.tok"])
def test_other_encodings_need_to_be_named(read, save, name, text, encoding):
    path = save(name, f"{text}\r\n".encode(encoding))
    with pytest.raises(W2VError, match=f"{name}, line 1.*--encoding"):
        read(path)
    assert read(path, encoding=encoding) == f"{text}\n"


@pytest.mark.parametrize("name", ["a.txt", "a.tok"])
@pytest.mark.parametrize("bad", [b"\xff", b"\xe0\xb8", b"\0"])
def test_a_late_bad_byte_is_given_with_its_line(read, save, name, bad):
    with pytest.raises(W2VError, match="line 100001:"):
        read(save(name, b"red fish\n" * 100_000 + bad))


@pytest.mark.parametrize(
    ("name", "stem"),
    [("d/news.TXT.gz", "news"), ("news.v2.tok", "news.v2"), ("news.v2", "news.v2"), ("a.zip", "a")],
)
def test_default_stem(name, stem):
    assert default_stem(Path(name)) == stem


def test_settings_take_strings():
    settings = TextSettings(
        input_format="csv", engines=["nlpo3"], dictionary="words.txt", drop=None
    )
    assert (settings.input_format, settings.engines) == (InputFormat.CSV, (Engine.NLPO3,))
    assert (settings.dictionary, settings.drop) == ((Path("words.txt"),), ())


@pytest.mark.parametrize(
    "options", [{"engines": ["newmm", "deepcut"]}, {"engines": ["mecab"]}, {"encoding": "hex"}]
)
def test_wrong_settings_are_refused(options):
    with pytest.raises(UsageError, match="--en"):
        TextSettings(**options)
