"""What Windows does differently. These run on it, and elsewhere with the cause simulated."""

import errno
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import psutil
import pytest

import w2vcli
from tests import manual
from w2vcli import quoting
from w2vcli.cli import app
from w2vcli.files import atomic
from w2vcli.inputs.formats.xml_elements import XmlReader
from w2vcli.inputs.sources import Source

SENTENCES = [["sea", "sky", "sand"]] * 5
on_windows = pytest.mark.skipif(os.name != "nt", reason="needs Windows")


@on_windows
def test_the_readmes_commands_run_and_can_be_repeated(samples, tmp_path):
    shutil.copytree(samples, tmp_path / samples.name)
    blocks = manual.BLOCK.findall(manual.README.read_text("utf-8"))
    lines = [line.partition(" #")[0] for block in blocks for line in manual.commands(*block)]
    assert len(lines) > 5
    programs = [code for language, code in blocks if language == "python"]
    for line in [*lines, *(line for line in lines if line.startswith("w2v train"))]:
        # The pipes are made here, so that the status of every stage is seen.
        data = b""
        for stage in line.split("|"):
            if stage.startswith("echo "):
                data = shlex.split(stage)[1].encode()
                continue
            command = f'"{sys.executable}" -m w2vcli {stage.strip().removeprefix("w2v ")}'
            done = subprocess.run(command, input=data, capture_output=True, cwd=tmp_path)
            assert done.returncode == 0, f"{stage}\n{done.stderr.decode()}"
            data = done.stdout
    for program in programs:
        command = [sys.executable, "-X", "utf8", "-c", program]
        subprocess.run(command, input=b"", cwd=tmp_path, check=True)


def test_a_model_is_trained_twice_and_replaced_while_it_is_loaded(tmp_path, monkeypatch):
    monkeypatch.setattr(Path, "is_mount", None)  # Python 3.11 has none on Windows.
    monkeypatch.setattr(atomic, "OPEN_FILES_ARE_LOCKED", True)
    path = tmp_path / "m.w2v"
    first = w2vcli.train(SENTENCES, path, dim=8, subwords=True)
    loaded = w2vcli.load(path)
    if sys.platform == "linux":
        assert not [part for part in psutil.Process().memory_maps() if str(path) in part.path]
    w2vcli.train(SENTENCES, path, dim=4)
    assert w2vcli.load(path).dim == 4
    np.testing.assert_array_equal(loaded["seas"], first["seas"])
    loaded.save(path)
    assert [entry.name for entry in tmp_path.iterdir()] == ["m.w2v"]


def test_a_rename_waits_for_a_file_that_is_open_for_a_moment(tmp_path, monkeypatch):
    refusals, replace = [PermissionError(errno.EACCES, "Access is denied")] * 2, Path.replace

    def replace_once_closed(source, target):
        if refusals:
            raise refusals.pop()
        return replace(source, target)

    monkeypatch.setattr(atomic, "OPEN_FILES_ARE_LOCKED", True)
    monkeypatch.setattr(Path, "replace", replace_once_closed)
    with atomic.atomic_file(tmp_path / "out") as file:
        file.write(b"new")
    assert (tmp_path / "out").read_bytes() == b"new"


def test_a_corpus_may_lie_on_another_drive(samples, tmp_path, monkeypatch):
    """Under Wine the project is on Z: and the temporary folder on C:."""

    def on_another_drive(*_paths):
        raise ValueError("path is on mount 'D:', start on mount 'C:'")

    if os.name != "nt":
        monkeypatch.setattr(os.path, "relpath", on_another_drive)
    model = w2vcli.train(samples / "english.txt", tmp_path / "m.w2v", epochs=1)
    assert model.info["corpus"]["sources"] == ["english.txt"]


STOPPED_FROM_ANOTHER_THREAD = """
import pathlib, signal, sys, threading, time
from w2vcli.cli.app import main
def press_keys(number=getattr(signal, sys.argv.pop())):
    while not pathlib.Path("m.checkpoint/state.npz").exists():
        time.sleep(0.01)
    signal.raise_signal(number)
threading.Thread(target=press_keys, daemon=True).start()
main()
"""


@pytest.mark.parametrize("keys", ["SIGINT", pytest.param("SIGBREAK", marks=on_windows)])
def test_ctrl_c_saves(samples, tmp_path, keys):
    """Windows runs the handler of a console's Ctrl-C or Ctrl-Break in a thread of its own."""
    call = ["train", samples / "english.txt", "-o", "m", "--epochs", "100000", "--loss", "negative"]
    call += ["--workers", "2", "--checkpoint-every", "0", keys]
    command = [sys.executable, "-c", STOPPED_FROM_ANOTHER_THREAD, *call]
    done = subprocess.run(command, input=b"", cwd=tmp_path, capture_output=True, timeout=300)
    assert done.returncode > 128
    assert done.stderr.decode().endswith("To go on, add --resume.\n")


def test_a_closed_pipe_ends_quietly(tmp_path):
    (tmp_path / "a.tok").write_text("a b c d e f\n" * 100_000)
    command = [sys.executable, "-m", "w2vcli", "tokenize", "a.tok"]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(command, cwd=tmp_path, **pipes) as process:
        assert process.stdout.readline() == b"a b c d e f\n"
        process.stdout.close()
        assert process.stderr.read() == b""


def test_wildcards_are_expanded_in_inputs_and_nowhere_else(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(app, "_IS_WINDOWS", True)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    for name, text in {"b[1].txt": "three yes\n", "a.txt": "one two\n", "years": ""}.items():
        Path(name).write_text(text)
    call = ["tokenize", "a*.txt", "~/b[1].tx?", "--drop", "ye*s", "-o", "~/out.tok"]
    app.app(call, standalone_mode=False)
    assert Path("out.tok").read_text() == "one two\nthree\n"


@on_windows
def test_the_command_leaves_a_pattern_alone(w2v, tmp_path):
    (tmp_path / "yes.txt").write_text("one yes\n")
    (tmp_path / "nest").touch()
    assert w2v("tokenize", "*.txt", "--drop", "ne*").stdout == "o yes\n"


@pytest.mark.parametrize(
    ("shell", "typed"),
    [
        ("powershell", r"--drop '^\$\d+' 'Ann''s news\' C:\news\a.txt"),
        ("cmd", r'--drop "^\$\d+" "Ann' + "'" + r's news\\" C:\news\a.txt'),
        ("bash", shlex.join(["--drop", r"^\$\d+", "Ann's news\\", r"C:\news\a.txt"])),
    ],
)
def test_hints_use_the_shells_own_quotes(monkeypatch, shell, typed):
    monkeypatch.setattr(quoting, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr("shellingham.detect_shell", lambda: (shell, ""))
    assert quoting.shell_words(["--drop", r"^\$\d+", "Ann's news\\", r"C:\news\a.txt"]) == typed


def test_xml_is_read_past_the_end_of_a_32_bit_index():
    class Parser:
        fed = CurrentByteIndex = 0

        def Parse(self, data, is_final=False):
            self.fed += len(data)
            self.CurrentByteIndex = (self.fed + 2**31) % 2**32 - 2**31

    class Gigabyte(str):
        def lstrip(self):
            return self

        def encode(self, errors):
            return range(2**30)

    reader = XmlReader(Source(None, "dump.xml", "xml"), lambda *_: False)
    reader._parser = parser = Parser()
    assert list(reader.read(iter([Gigabyte()] * 5))) == []
    assert parser.fed == 5 * 2**30


@pytest.mark.parametrize("command", [["train", "-o", "m"], ["tokenize"]])
def test_thai_that_powershell_has_piped_is_refused(w2v, samples, tmp_path, command):
    piped = (samples / "poem.txt").read_text("utf-8").encode("ascii", "replace")
    message = w2v(*command, "-", stdin=piped.replace(b"\n", b"\r\n"), status=1).stderr
    assert "PowerShell" in message
    assert "name the file" in message
    assert not list(tmp_path.iterdir())


def test_what_powershell_has_spoilt_is_named_in_files(tmp_path):
    (tmp_path / "saved.tok").write_text("sea sky\n", "utf-16")
    with pytest.raises(w2vcli.W2VError, match="utf-16, which PowerShell's > writes"):
        w2vcli.train(tmp_path / "saved.tok")
    (tmp_path / "lost.tok").write_text("???? ??? 2567 ?????\n" * 20)
    with pytest.raises(w2vcli.W2VError, match="question marks in the place of its words"):
        w2vcli.train(tmp_path / "lost.tok")
    meant = w2vcli.TextSettings(encoding_errors="replace")
    assert "???" in w2vcli.train(tmp_path / "lost.tok", tmp_path / "m", meant, epochs=1)


@pytest.mark.parametrize(
    "text",
    ["What???? Why????", "???? ทำไม", "who ? me ? you ? why ? " * 9, "a ? b ?", "so ???", ""],
)
def test_real_question_marks_pass(read, stdin, text):
    stdin(text)
    assert read("-").split() == w2vcli.tokenize([text])[0]
