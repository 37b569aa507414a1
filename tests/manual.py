"""Runs the examples of the README and the manual. `python -m tests.manual` rewrites their output.

A page's blocks run in order, in one folder. In a `console` block, each line that starts with `$` is
a command, and the lines below it are what it prints on a terminal, stderr apart. In an `sh` block,
the lines that call `w2v` run. A `python` block runs whole. Indented calls of `w2v` run first.
"""

import csv
import os
import random
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import zipfile
from contextlib import suppress
from pathlib import Path

import w2vcli
from tests import corpora
from tests.model.samples import gensim_data

ROOT = Path(__file__).parent.parent
README = ROOT / "README.md"
PAGES = [README, *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"(?ms)^```(?P<language>\w*)\n(?P<code>.*?)^```")
TOLERANCE = 0.05
"""How far a shown decimal may be from the printed one, since processors round differently."""

_DECIMAL = re.compile(r"-?\d+\.\d+")
_WORDS = "ข้าว น้ำ ชาวนา ทะเล ข้าวเหนียว king man woman queen 고양이 애교 new york city"


def write_stand_ins(folder):
    """The files that the manual's examples name."""
    generator = random.Random(0)
    sentences = [generator.choices(_WORDS.split(), k=8) for _ in range(300)]
    (folder / "news").mkdir()
    for name in ("news.tok", "news/monday.txt", "more.txt"):
        corpora.write(folder / name, sentences)
    (folder / "queries.txt").write_text("ข้าว\n", "utf-8")
    (folder / "likes.pairs").write_text("ann\tjazz\nbob\tjazz\n")
    model = w2vcli.train(folder / "news.tok", folder / "news.w2v", dim=8)
    w2vcli.write_vector_file(model, folder / "cc.th.300.vec.gz")
    enough_to_compare = [*_WORDS.split(), *(f"word{number}" for number in range(100))]
    for name in ("2020.w2v", "2024.w2v"):
        year = [generator.choices(enough_to_compare, k=8) for _ in range(600)]
        w2vcli.train(year, folder / name, dim=8)
    rows = [("year", "text")]
    for year in ("2020", "2024"):
        lines = [generator.choices(enough_to_compare, k=8) for _ in range(2600)]
        (folder / year).mkdir()
        corpora.write(folder / year / "all.txt", lines)
        rows += [(year, " ".join(line)) for line in lines]
    with (folder / "articles.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    with zipfile.ZipFile(folder / "talks.zip", "w") as archive:
        archive.writestr(
            "talks.xml", "<all><content>A man (laughs) talks. A man walks.</content></all>"
        )
    (folder / "wordsim353.tsv").write_text("king\tqueen\t8\nking\tman\t5\nman\tcity\t1\n")
    (folder / "groups.tsv").write_text("king\tpeople\nqueen\tpeople\nข้าว\tfood\n", "utf-8")
    groups = {"male": "king man", "female": "queen woman", "town": "city york", "farm": "ข้าว น้ำ"}
    listed = "".join(f"{w}\t{group}\n" for group, words in groups.items() for w in words.split())
    for name in ("seeds.tsv", "pruned.tsv", "words.tsv"):
        (folder / name).write_text(listed, "utf-8")
    texts = [" ".join(sentence) for sentence in sentences]
    labelled = [("text", "label"), *((text, "king" in text) for text in texts)]
    for name, rows in {
        "train.csv": labelled,
        "test.csv": labelled[:50],
        "sts.csv": [(texts[n], texts[n + 1], n % 5) for n in range(20)],
    }.items():
        with (folder / name).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(rows)
    shutil.copy(gensim_data() / "questions-words.txt", folder)


def commands(language, code):
    """The shell commands of a block that are meant to run."""
    if language == "console":
        return re.findall(r"(?m)^\$ (.*)", code)
    return re.findall(r"(?m)^(?:mpiexec .* )?w2v .*", code) if language == "sh" else []


def with_real_output(page, stand_ins, folder):
    """Run a page's examples in an empty folder, and give its text with what they printed."""
    shutil.copytree(ROOT / "sample_corpora", folder / "sample_corpora")
    if page != README:  # Its reader has nothing but the samples.
        shutil.copytree(stand_ins, folder, dirs_exist_ok=True)

    def run(block):
        language, code = block.groups()
        if language == "python":
            _on_terminal([sys.executable, "-c", code], folder)
        session = [f"$ {line}\n{_in_shell(line, folder)}" for line in commands(language, code)]
        return f"```console\n{''.join(session)}```" if language == "console" else block[0]

    text = page.read_text("utf-8")
    for line in re.findall(r"(?m)^    (w2v .*)", BLOCK.sub("", text)):
        _in_shell(line, folder)
    return BLOCK.sub(run, text)


def agrees(shown, real):
    """Whether two lines have the same words, with decimals that are near enough."""
    decimals = zip(_DECIMAL.findall(shown), _DECIMAL.findall(real), strict=True)
    return _DECIMAL.sub("0.0", shown).split() == _DECIMAL.sub("0.0", real).split() and all(
        abs(float(a) - float(b)) <= TOLERANCE for a, b in decimals
    )


def _in_shell(line, folder):
    # Any stage may fail a pipe, except where `head` closes it early on purpose.
    options = [] if "| head" in line else ["-o", "pipefail"]
    return _on_terminal(["bash", *options, "-c", line], folder)


def _on_terminal(call, folder):
    """What a call prints with a terminal as its stdout, without colours or trailing blanks."""
    path = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
    env = {**os.environ, "PATH": path, "TERM": "xterm", "COLUMNS": "100"}
    screen, terminal = os.openpty()
    printed = b""
    with tempfile.TemporaryFile() as stderr, os.fdopen(screen, "rb", buffering=0) as reader:
        streams = {"stdin": subprocess.DEVNULL, "stdout": terminal, "stderr": stderr}
        with subprocess.Popen(call, cwd=folder, env=env, **streams) as process:
            os.close(terminal)
            with suppress(OSError):  # That is how Linux says that the terminal was closed.
                while chunk := reader.read(65536):
                    printed += chunk
        stderr.seek(0)
        messages = stderr.read().decode()
    assert process.returncode == 0, f"{call[-1]}\n{messages}"
    assert "Error" not in messages, f"{call[-1]}\n{messages}"
    text = re.sub(r"\x1b\[[\d;]*m", "", printed.decode()).rstrip()
    return "".join(f"{line.rstrip()}\n" for line in text.splitlines())


def main():
    with tempfile.TemporaryDirectory() as stand_ins:
        write_stand_ins(Path(stand_ins))
        for page in PAGES:
            if "```console" in page.read_text("utf-8"):
                with tempfile.TemporaryDirectory() as folder:
                    page.write_text(with_real_output(page, stand_ins, Path(folder)), "utf-8")


if __name__ == "__main__":
    main()
