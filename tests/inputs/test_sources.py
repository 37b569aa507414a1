import bz2
import gzip
import io
import json
import lzma
import tarfile
import zipfile
from pathlib import Path

import psutil
import pytest

from w2vcli.errors import UsageError, W2VError
from w2vcli.inputs.compression import compressing, open_binary
from w2vcli.inputs.options import InputFormat
from w2vcli.inputs.sources import default_stem, find_sources
from w2vcli.tokenizing.segmenters import Engine
from w2vcli.tokenizing.settings import TextSettings
from w2vcli.tokenizing.token_writing import write_tokens


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def tarred(members, mode="w:gz"):
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode=mode) as archive:
        for name, content in members.items():
            data = content.encode() if isinstance(content, str) else content
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return file.getvalue()


def zstd_packed(data):
    file = io.BytesIO()
    with compressing(file, Path("a.zst")) as stream:
        stream.write(data)
    return file.getvalue()


def stamp(kind, *sources):
    return json.dumps(
        {"generator": "w2v", "kind": kind, "sha256": "", "sources": sources}, indent=2
    )


PACKERS = {
    "gz": gzip.compress,
    "BZ2": bz2.compress,
    "xz": lzma.compress,
    "zst": zstd_packed,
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
    save("all.tok.json", stamp("tokens", "a.txt", "b.txt", "c.txt"))
    save("map.html", '<head><meta name="generator" content="w2v plot">')
    (tmp_path / "b" / "loop").symlink_to(tmp_path)
    assert read(tmp_path) == "a\nb\nc\n"
    assert "2 .tsv, 1 .json, 1 .npy, 1 .npz, 1 .tok, 1 .html, 1 .pbtxt" in notes[0]


def test_a_folder_of_token_files_is_read(read, save):
    assert read(save("a.tok", "Red fish").parent) == "Red fish\n"


def test_inputs_are_checked_before_any_is_read(save, tmp_path):
    (tmp_path / "empty").mkdir()
    save("a.zip", "")
    for name, message in {
        "absent.txt": "(No such file|not found|cannot find)",
        "empty": "no text",
        "a.zip": "damaged",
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
        ("a.pairs", {"drop": "x"}),
        ("a.tok", {"keep_links": True}),
        ("a.txt", {"no_header": True}),
        ("a.txt", {"skip_bad_rows": True}),
        ("a.xlsx", {"encoding": "big5"}),
        ("a.txt", {"field": "body"}),
        ("a.npz", {"encoding": "big5"}),
    ],
)
def test_an_option_that_cannot_apply_is_refused(read, save, name, options):
    option = next(iter(options)).replace("_", "-").replace("engines", "engine")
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
    [
        ("d/news.TXT.gz", "news"),
        ("news.v2.tok", "news.v2"),
        ("news.v2", "news.v2"),
        ("a.zip", "a"),
        ("a.tar.gz", "a"),
    ],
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


@pytest.mark.parametrize("suffix", ["gz", "BZ2", "xz", "zst"])
def test_every_stream_is_read_or_named_as_damaged(read, save, suffix):
    one, two = (PACKERS[suffix](text) for text in (b"one\n" * 200_000, b"two\n"))
    for padding in (b"", b"\0" * 4, b"\0" * 100_000):
        path = save(f"a.tok.{suffix}", one + padding + two + padding)
        assert read(path) == "one\n" * 200_000 + "two\n"
    for later in (bytes([two[0] ^ 1]) + two[1:], two[:3], two[:-5]):
        with pytest.raises(W2VError, match="damaged"):
            read(save(f"a.tok.{suffix}", one + later))


@pytest.mark.parametrize(
    ("name", "mode"), [("a.tar", "w"), ("a.tar.xz", "w:xz"), ("a.tgz", "w:gz")]
)
def test_a_tar_is_read_in_its_own_order(read, save, name, mode):
    members = {"./b.csv": "text\none", "./a.txt.gz": gzip.compress(b"two"), "./._a.txt.gz": "\0"}
    assert read(save(name, tarred(members, mode))) == "one\ntwo\n"


@pytest.mark.parametrize(("suffix", "pack"), [("zip", zipped), ("tgz", tarred)])
def test_a_folder_of_archives_keeps_only_one_open(save, tmp_path, suffix, pack):
    for number in range(5):
        save(f"{number}.{suffix}", pack({"a.txt": f"a{number}", "b.txt": f"b{number}"}))
    sources = find_sources(tmp_path, TextSettings(), stdin_format=InputFormat.TEXT)
    texts, opened = [], psutil.Process().open_files
    for source in [*sources, *reversed(sources)]:
        with source.open() as file:
            texts.append(file.read().decode())
        assert sum(each.path.startswith(str(tmp_path)) for each in opened()) == 1
    in_order = [f"{letter}{number}" for number in range(5) for letter in "ab"]
    assert texts == [*in_order, *reversed(in_order)]


def test_a_zip_in_a_tar_is_refused(read, save):
    with pytest.raises(W2VError, match=r"a\.tgz/b\.zip is a zip archive.*Unpack"):
        read(save("a.tgz", tarred({"b.zip": zipped({"b.txt": "cat"})})))


def test_a_damaged_tar_is_not_read_in_part(read, save):
    whole = tarred({"a.txt": "one", "b.txt": "two"}, "w")
    for damaged in (whole[:1024], whole[:1100], whole[:1538], whole[:1024] + b"?" + whole[1025:]):
        with pytest.raises(W2VError, match=r"a\.tar.* damaged"):
            read(save("a.tar", damaged))


BESIDE_THE_TEXT = {
    "a.txt": "Red fish, blue fish",
    "a.txt.gz": gzip.compress(b"Red fish, blue fish"),
    "a.tok": "other cuts\n",
    "all.tok": "red fish blue fish\n",
    "all.tok.json": stamp("tokens", *["a.txt"] * 1000),
    "new.txt": "redfish\t12\n",
    "new.txt.json": stamp("words"),
    "pairs.tsv": "red\tfish\n",
    "pairs.tsv.json": stamp("pairs", "elsewhere.txt"),
    "logo.png": b"\x89PNG\r\n\0",
    "letter.docx": zipped({"[Content_Types].xml": ""}),
    "page.html": "",
    "page_files/frame.html": "<p>advertisement",
    "page_files/saved_resource": "var a;",
    "train/state.json": "{}",
    "dataset_info.json": "{}",
    "_SUCCESS": "",
    "_committed_1": '{"added": []}',
    "w-pages-articles-multistream-index.txt.bz2": bz2.compress(b"600:1:Cat"),
    "desktop.ini": "[.ShellClassInfo]".encode("utf-16"),
    "README.md": "About this corpus",
    "glove.txt": "red 0.1 -0.2 3e-05\nfish 0.5 0.25 1.5\n",
    "vectors.txt": "1 2000\nred" + " 0.125" * 2000 + "\n",
    "vectors.bin": b"1 1\nred \0\0\0\0",
    "layer.npy": "",
    "layer.words.txt": "red\nfish\n",
    "m.w2v/model.json": "{}",
    "m.w2v/vectors.npy": "",
    "m.w2v/vocab.tsv": "red\t1",
}


@pytest.mark.parametrize("kind", ["folder", "zip", "tar"])
def test_folders_and_archives_give_each_text_once(read, save, notes, tmp_path, kind):
    if kind == "folder":
        for name, text in BESIDE_THE_TEXT.items():
            save(f"d/{name}", text)
        path = tmp_path / "d"
    else:
        path = save(f"d.{kind}", (zipped if kind == "zip" else tarred)(BESIDE_THE_TEXT))
    assert read(path) == "red fish blue fish\n"
    (note,) = notes
    assert "6 .txt, 3 without a suffix, 3 .json, 2 .tok" in note


def test_a_file_that_is_reached_twice_is_read_once(read, save, notes):
    path = save("d/a.txt", "cat")
    assert read(path.parent, path, path.parent / ".." / "d" / "a.txt") == "cat\n"
    assert "read once" in notes[0]


def test_the_corpus_is_never_the_part_left_out(read, save):
    folder = save("d/wiki.tok", "red fish\n" * 10).parent
    save("d/README", "A corpus. " * 100)
    assert read(folder) == "red fish\n" * 10
    save("d/notes.txt", "Cat")
    with pytest.raises(W2VError, match=r"wiki\.tok, which may have been made from the text"):
        read(folder)


@pytest.mark.parametrize(
    ("sources", "text"),
    [
        (["a.txt", "b.txt"], "cat\ndog\n"),
        (["elsewhere.txt"], "cat\nhen\ndog\n"),
        (["a.txt", "elsewhere.txt"], None),
        ([], None),
    ],
)
def test_a_stamp_tells_whether_tokens_repeat_the_text_beside_them(read, save, sources, text):
    for name, content in {"a.txt": "cat", "b.txt": "dog", "all.tok": "hen"}.items():
        folder = save(f"d/{name}", content).parent
    save("d/all.tok.json", stamp("tokens", *sources))
    assert read(folder, input_format="tokens") == "hen\n"
    if text:
        assert read(folder) == text
    else:
        with pytest.raises(W2VError, match="Name the files"):
            read(folder)


def test_tokens_from_a_pipe_are_a_corpus(read, save):
    save("d/a.tok.json", stamp("tokens"))
    assert read(save("d/a.tok", "cat").parent) == "cat\n"


def test_a_stamp_that_a_wildcard_names_is_no_text(read, save):
    tokens, beside = save("a.tok", "cat"), save("a.tok.json", stamp("tokens", "a.txt"))
    assert read(tokens, beside) == "cat\n"
    with pytest.raises(W2VError, match="record of the file beside it"):
        read(beside)


def test_files_without_a_suffix_are_read_and_unknown_ones_need_a_format(read, save, notes):
    for name in ("AA/wiki_00", "_chat.txt", "news.2020", "more.dat"):
        save(f"d/{name}", name[-3:])
    save("d/plot.svg", "<svg><text>cat</text></svg>")
    folder = save("d/logo.png", b"\x89PNG\0").parent
    assert read(folder).split() == ["00", "txt", "020"]
    assert "1 .png, 1 .dat" in notes[0]
    assert read(folder, input_format="text").split() == ["00", "txt", "dat", "020"]
    with pytest.raises(W2VError, match=r"no text files, but 1 \.dat.*--input-format"):
        read(save("e/a.dat", "cat").parent)


@pytest.mark.parametrize("name", ["windows-874", "MS874", "x-windows-874", "cp874"])
def test_windows_thai_goes_by_all_its_names(read, save, name):
    assert read(save("a.txt", "แมว…".encode("cp874")), encoding=name) == "แมว\n"


def test_the_last_runs_output_is_left_out_of_its_folder(save):
    folder = save("d/a.txt", "Red fish").parent
    write_tokens(save("old.txt", "old text"), output := folder / "all.tok")
    write_tokens(folder, output, workers=1)
    assert output.read_text() == "red fish\n"


def test_a_failed_encoding_names_its_superset(read, save):
    path = save("a.txt", "貓\n這裏".encode("cp950"))
    with pytest.raises(W2VError, match=r"line 2.*--encoding.*cp950, big5hkscs"):
        read(path, encoding="big5")
    assert read(path, encoding="cp950") == "貓\n這裏\n"


@pytest.mark.parametrize(("name", "line"), [("a.txt", "do g"), ("a.tok", "do\ufffdg")])
def test_a_bad_byte_can_be_passed(read, save, notes, name, line):
    path = save(name, b"cat\ndo\xffg\nhen\n")
    with pytest.raises(W2VError, match=r"line 2.*--encoding-errors replace"):
        read(path)
    assert read(path, encoding_errors="replace") == f"cat\n{line}\nhen\n"
    assert "1 damaged" in notes[0]


def test_word_lists_in_a_folder_are_not_its_text(read, save):
    folder = save("d/a.txt", "the c++").parent
    lists = {
        "dictionary": save("d/words.txt", "c++\t12"),
        "stopwords": save("d/stop.txt", "the\nof"),
    }
    assert read(folder, **lists) == "c++\n"


@pytest.mark.parametrize(
    ("kept", "others"),
    [
        ("data-0.arrow", ["cache-0123456789abcdef.arrow", "dataset_info.json"]),
        ("part-0.parquet", ["_temporary/0/part-0.parquet", "_delta_log/0.json"]),
        ("_day=1/part-0.parquet", ["_SUCCESS"]),
        ("part-0.csv", ["_temporary/0/part-0.csv"]),
        ("_posts/a.md", []),
    ],
)
def test_a_dataset_gives_the_files_that_its_library_reads(save, tmp_path, kept, others):
    for name in (kept, *others):
        save(f"set/{name}", name)
    found = find_sources(tmp_path / "set", TextSettings(), stdin_format=InputFormat.TEXT)
    assert [source.path for source in found] == [tmp_path / "set" / kept]
