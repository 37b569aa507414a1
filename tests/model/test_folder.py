import errno
import json
import os
import shutil
import signal
import subprocess
import sys
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.model.samples import INFO, any_model, damaged, model_of, royal, royal_with_subwords
from w2vcli.errors import W2VError
from w2vcli.model.embeddings import Embeddings
from w2vcli.model.folder import check_model_place, read_manifest, save_model
from w2vcli.model.formats.loading import load

PARTS = [
    "model.json",
    "vectors.npy",
    "vocab.tsv",
    "loss.tsv",
    "pieces.txt",
    "piece_vectors.npy",
    "piece_projection.npy",
]


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


@pytest.fixture
def saved(tmp_path):
    royal_with_subwords().save(tmp_path / "m.w2v")
    return tmp_path / "m.w2v"


def test_every_part_comes_back(tmp_path):
    model = royal_with_subwords()
    model.weights = {"output": model.vectors[:, ::2], "centre": model.vectors[0]}
    model.save(tmp_path / "m")
    loaded = load(tmp_path / "m")
    assert (loaded.words, loaded.losses) == (model.words, model.losses)
    assert loaded.info == read_manifest(tmp_path / "m").info == INFO
    assert loaded.counts.tolist() == model.counts.tolist()
    assert loaded.subwords.ngrams == model.subwords.ngrams
    assert np.array_equal(loaded["queens"], model["queens"])
    for name, matrix in model.weights.items():
        assert np.array_equal(loaded.weights[name], matrix)
        assert np.array_equal(np.load(tmp_path / "m" / f"{name}.npy"), matrix)
    assert isinstance(loaded.vectors.base, np.memmap) == (os.name != "nt")
    assert (tmp_path / "m/vocab.tsv").read_bytes().startswith(b"king\t13\nqueen\t12\n")


@given(any_model())
def test_any_model_comes_back_bit_for_bit(tmp_path_factory, model):
    path = tmp_path_factory.getbasetemp() / "any.w2v"
    model.save(path)
    loaded = load(path)
    assert (loaded.words, loaded.counts) == (model.words, None)
    assert loaded.vectors.tobytes() == model.vectors.tobytes()


def test_saving_a_loaded_model_over_itself_gives_the_same_bytes(saved):
    before = contents(saved)
    load(saved).save(saved)
    assert contents(saved) == before


def test_a_view_is_saved_in_slices(tmp_path, monkeypatch):
    monkeypatch.setattr("w2vcli.model.npy.SLICE_BYTES", 1 << 16)
    view = np.arange(1000 * 1024, dtype=np.float32).reshape(1000, 1024)[:, :1000]
    model = Embeddings([f"w{row}" for row in range(1000)], view)
    tracemalloc.start()
    model.save(tmp_path / "m")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < view.nbytes / 8
    assert np.array_equal(load(tmp_path / "m").vectors, view)


def test_pieces_that_are_not_utf8_are_named(saved):
    (saved / "pieces.txt").write_bytes(b"\xff\n")
    with pytest.raises(W2VError, match=r"pieces\.txt is damaged"):
        load(saved)["queens"]


@pytest.mark.parametrize("name", ["../outside", "vectors", "piece_vectors"])
def test_a_further_matrix_needs_a_file_of_its_own(tmp_path, name):
    with pytest.raises(W2VError, match="cannot be the names"):
        royal(weights={name: np.ones((1, 1), np.float32)}).save(tmp_path / "m")
    assert not list(tmp_path.iterdir())


def test_an_open_model_outlives_its_replacement(saved):
    model = load(saved)
    model_of({"a": [1]}).save(saved)
    assert np.array_equal(model["queens"], royal_with_subwords()["queens"])


def test_replacing_keeps_the_users_files_and_drops_stale_parts(saved):
    (saved / "notes").mkdir()
    (saved / "notes/a.txt").write_text("mine")
    (saved / "output.npy").write_text("mine too")
    if os.name == "posix":
        (saved / "link").symlink_to("nowhere")
        saved.chmod(0o700)
    royal(weights={"output": np.ones((2, 2), np.float32)}).save(saved)
    files = contents(saved)
    assert set(files) == {*PARTS[:4], "output.npy", "output.npy~", "notes/a.txt"}
    assert (files["notes/a.txt"], files["output.npy~"]) == (b"mine", b"mine too")
    if os.name == "posix":
        assert (saved / "link").is_symlink()
        assert saved.stat().st_mode & 0o777 == 0o700
    assert list(saved.parent.iterdir()) == [saved]


@pytest.mark.posix
def test_a_link_to_a_model_stays_a_link(saved):
    link = saved.with_name("latest")
    link.symlink_to(saved)
    model_of({"a": [1]}).save(link)
    assert link.is_symlink()
    assert load(saved).words == ["a"]


def test_a_full_disk_leaves_the_previous_model(saved, monkeypatch):
    def full(_descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = contents(saved.parent)
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(W2VError, match=r"m\.w2v: No space"):
        model_of({"a": [1]}).save(saved)
    assert contents(saved.parent) == before


KILLED_SAVE = """
import os, signal, sys
from pathlib import Path
from w2vcli.model import folder as store
from w2vcli.model.embeddings import Embeddings

model = Embeddings(["a"], [[1]])
target, staging, kills = Path("m.w2v"), Path("staging"), 0
while True:
    os.system("rm -rf m.w2v .m.w2v* staging; cp -R old m.w2v; mkdir staging")
    if not (child := os.fork()):
        steps = iter(range(kills, -1, -1))
        def count(event, _):
            if event.startswith(("os.", "open", "shutil.")) and not next(steps):
                signal.raise_signal(signal.SIGKILL)
        sys.addaudithook(count)
        store.save_model(model, target, staging)
        os._exit(0)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    store.check_model_place(target)
    target.rename(f"after/{kills}")
    if status != -signal.SIGKILL:
        sys.exit(status)
    kills += 1
"""


@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="needs fork and SIGKILL")
def test_a_kill_at_any_step_leaves_a_whole_model_and_the_users_file(tmp_path):
    royal().save(tmp_path / "old")
    (tmp_path / "old/notes.txt").write_text("mine")
    (tmp_path / "after").mkdir()
    subprocess.run([sys.executable, "-c", KILLED_SAVE], cwd=tmp_path, check=True)
    outcomes = list((tmp_path / "after").iterdir())
    assert len(outcomes) > 10
    assert {len(load(folder)) for folder in outcomes} == {len(royal()), 1}
    assert all((folder / "notes.txt").read_text() == "mine" for folder in outcomes)


def test_only_a_model_or_an_empty_folder_is_replaced(tmp_path, saved, monkeypatch):
    for name in ("empty", "photos", "other"):
        (tmp_path / name).mkdir()
    (tmp_path / "photos/cat.jpg").touch()
    (tmp_path / "other/model.json").write_text('{"format": "layers-model"}')
    (tmp_path / "file").touch()
    for name in ("photos", "other", "file", "missing/m.w2v"):
        with pytest.raises(W2VError, match=name.replace("/", ".")):
            save_model(royal(), tmp_path / name)
    for source in (saved, saved / "vocab.tsv"):
        with pytest.raises(W2VError, match="also an input"):
            check_model_place(saved, [source])
    save_model(royal(), tmp_path / "empty")
    monkeypatch.chdir(tmp_path / "empty")
    with pytest.raises(W2VError, match="current folder"):
        check_model_place(Path())


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 99}, r"version 99.*Upgrade"),
        ({"parts": {"weights": ["../outside"], "subword_scheme": None}}, "damaged"),
    ],
)
def test_a_newer_or_false_manifest_is_neither_read_nor_replaced(saved, change, message):
    path = saved / "model.json"
    path.write_text(json.dumps(json.loads(path.read_bytes()) | change))
    for use in (load, royal().save):
        with pytest.raises(W2VError, match=message):
            use(saved)


@pytest.mark.parametrize("part", PARTS)
def test_a_missing_part_is_named(saved, part):
    (saved / part).unlink()
    with pytest.raises(W2VError, match=part):
        load(saved)


@pytest.mark.parametrize("part", [part for part in PARTS if part != "loss.tsv"])
def test_a_part_cut_in_half_is_named(saved, part):
    os.truncate(saved / part, (saved / part).stat().st_size // 2)
    with pytest.raises(W2VError, match=part):
        load(saved)["queens"]


def test_a_pickled_array_is_not_opened(saved):
    np.save(saved / "vectors.npy", np.array([{}], dtype=object))
    with pytest.raises(W2VError, match=r"vectors\.npy is damaged"):
        load(saved)


@pytest.mark.filterwarnings("ignore")
@given(st.sampled_from(PARTS), st.data())
def test_a_damaged_part_gives_an_error_or_a_usable_model(tmp_path_factory, part, data):
    folder = tmp_path_factory.mktemp("damaged")
    royal_with_subwords().save(folder)
    (folder / part).write_bytes(data.draw(damaged((folder / part).read_bytes())))
    try:
        outcome = load(folder).answers(["king", "queens", "zzz"])
    except W2VError as error:
        outcome = str(error)
    assert outcome


def test_a_reader_gets_one_model_or_the_other(saved, monkeypatch):
    old = load(saved)
    new = Embeddings([word + "!" for word in old.words], -old.vectors)
    open_memmap, swaps = np.lib.format.open_memmap, iter([new.save])

    def swap_after_the_words_are_read(path, mode):
        next(swaps, str)(saved)
        return open_memmap(path, mode)

    monkeypatch.setattr(np.lib.format, "open_memmap", swap_after_the_words_are_read)
    loaded = load(saved)
    assert (loaded.words, loaded.vectors.tolist()) == (new.words, new.vectors.tolist())


def test_a_reader_finds_a_folder_between_its_two_renames_and_leaves_it(saved):
    words = load(saved).words
    saved.rename(saved.with_name(".m.w2v.w2v-old"))
    assert load(saved).words == words
    assert not saved.exists()


@pytest.mark.parametrize("version", ["1", "2"])
def test_a_sorted_vocabulary_is_refused(tmp_path, version):
    path = shutil.copytree(
        Path(__file__).parents[1] / "formats" / version / "model", tmp_path / "m"
    )
    lines = (path / "vocab.tsv").read_bytes().splitlines()
    (path / "vocab.tsv").write_bytes(b"\r\n".join(lines) + b"\r\n")
    assert load(path).words[0] == "แมว"
    for order in (sorted(lines), [lines[0], *lines[:0:-1]]):
        (path / "vocab.tsv").write_bytes(b"\n".join(order))
        with pytest.raises(W2VError, match="sorted or edited"):
            load(path)
