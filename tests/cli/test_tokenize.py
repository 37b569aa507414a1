import gzip
import json
import os
import signal
import subprocess
import sys
import zipfile

import psutil
import pytest

COMMAND = [sys.executable, "-m", "w2vcli", "tokenize"]


def test_utf8_in_an_ascii_locale_and_nothing_in_the_home(w2v, tmp_path):
    env = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "HOME": str(tmp_path)}
    done = w2v(
        "tokenize", "-", "--engine", "deepcut", stdin="\ufeffฉันรักทะเล Tea\r\n\r\n猫", env=env
    )
    assert (done.stdout, done.stderr) == ("ฉัน รัก ทะเล tea\n\n猫\n", "")
    assert not list(tmp_path.iterdir())


def test_the_output_is_compressed_as_its_name_says(w2v, tmp_path):
    w2v("tokenize", "-", "-o", "a.tok.gz", stdin="Red fish")
    assert gzip.decompress((tmp_path / "a.tok.gz").read_bytes()) == b"red fish\n"


def test_a_failed_run_leaves_inputs_and_outputs_whole(w2v, tmp_path):
    (tmp_path / "good.txt").write_bytes(b"Red fish")
    (tmp_path / "bad.txt").write_bytes(b"caf\xe9")
    w2v("tokenize", "-", "-o", "out.tok", stdin="old")
    contents = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    assert "bad.txt" in w2v("tokenize", "good.txt", "bad.txt", "-o", "out.tok", status=1).stderr
    assert "also an input" in w2v("tokenize", "good.txt", "-o", "good.txt", status=1).stderr
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == contents


@pytest.mark.parametrize("ending", ["interrupt", "kill", "closed pipe"])
def test_workers_end_quietly_with_the_command(tmp_path, ending):
    (tmp_path / "a.txt").write_text("Red fish, blue fish.\n" * 200_000)
    with subprocess.Popen(
        [*COMMAND, tmp_path / "a.txt", "--workers", "2"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert process.stdout.readline() == b"red fish blue fish\n"
        assert psutil.Process(process.pid).children()
        if ending == "closed pipe":
            process.stdout.close()
        else:
            os.killpg(process.pid, signal.SIGINT if ending == "interrupt" else signal.SIGKILL)
        # The workers share stderr, so its end shows that they have all gone.
        assert process.communicate(timeout=60)[1].strip() == b""
        assert process.returncode != 0


def test_a_script_needs_no_main_guard(tmp_path):
    (tmp_path / "a.txt").write_text("Red fish\n" * 100_000)
    (tmp_path / "script.py").write_text(
        "from w2vcli.tokenizing.token_writing import write_tokens\n"
        "print('started')\n"
        "write_tokens('a.txt', 'a.tok', workers=2)\n"
    )
    assert subprocess.check_output([sys.executable, "script.py"], cwd=tmp_path) == b"started\n"
    assert (tmp_path / "a.tok").read_text() == "red fish\n" * 100_000


def test_the_gensim_recipe_is_one_command(w2v, tmp_path, samples):
    talk = (samples / "english.txt").read_text().replace("\n", " (Loud\napplause) ")
    file = f"<file><title>Heading</title><content>{talk} What's next?</content></file>"
    with zipfile.ZipFile(tmp_path / "talks.zip", "w") as archive:
        archive.writestr("talks.xml", f"<xml>{file * 5}</xml>")
    text = ["talks.zip", "--field", "content", "--drop", r"\([^)]*\)", "--split-sentences"]
    recipe = ["--model", "cbow", "--dim", 100, "--window", 5, "--min-count", 5, "--workers", 4]
    w2v("train", *text, *recipe)

    vocabulary = (tmp_path / "talks.w2v" / "vocab.tsv").read_text().split()[::2]
    assert {"man", "what's"} <= set(vocabulary)
    assert not {"applause", "heading", "The"} & set(vocabulary)
    assert json.loads((tmp_path / "talks.w2v" / "model.json").read_text())["text"][
        "split_sentences"
    ]
    assert len(w2v("neighbors", "talks.w2v", "man").stdout.splitlines()) == 10


def test_a_redirected_output_is_never_read_back(tmp_path):
    (tmp_path / "a.txt").write_text("Red fish\n")
    with (tmp_path / "out.txt").open("w") as output:
        output.write("an earlier run\n")
        output.flush()
        subprocess.run([*COMMAND, tmp_path], stdout=output, check=True, timeout=60)
        done = subprocess.run(
            [*COMMAND, output.name], stdout=output, stderr=subprocess.PIPE, timeout=60, check=False
        )
    assert b"also the output" in done.stderr
    assert (tmp_path / "out.txt").read_text() == "an earlier run\nred fish\n"


def test_options_repeat_and_rows_stay_aligned(w2v, tmp_path):
    (tmp_path / "a.csv").write_text("title,body\nCat one,two fish\n,\n")
    options = ["--field", "title", "--field", "body", "--drop", "one", "--drop", "two"]
    assert w2v("tokenize", "a.csv", *options, "--aligned").stdout == "cat fish\n\n"


def test_a_terminal_gets_no_escape_codes(tmp_path):
    pty = pytest.importorskip("pty")
    (tmp_path / "a.tok").write_text("red\x1b[2J fish\n")
    screen, terminal = pty.openpty()
    with os.fdopen(screen, "rb", buffering=0) as shown, os.fdopen(terminal, "wb") as output:
        subprocess.run([*COMMAND, tmp_path / "a.tok"], stdout=output, check=True, timeout=60)
        assert shown.read(100).startswith(rb"red\x1b[2J fish")
