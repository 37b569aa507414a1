"""Runs the docs' examples: each line of a code block that starts with `w2v`, and Python blocks."""

import csv
import importlib.util
import os
import random
import re
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest

import w2vcli
from benchmarks.trainers import gensim_file
from tests import corpora
from tests.reference import reference

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
WORDS = "ข้าว น้ำ ชาวนา ทะเล ข้าวเหนียว king man woman queen 고양이 애교 new york city"


@pytest.fixture(scope="module")
def stand_ins(tmp_path_factory):
    """The files that the examples name."""
    folder, generator = tmp_path_factory.mktemp("docs"), random.Random(0)
    sentences = [generator.choices(WORDS.split(), k=8) for _ in range(300)]
    shutil.copytree(ROOT / "sample_corpora", folder / "sample_corpora")
    (folder / "news").mkdir()
    for name in ("news.tok", "news/monday.txt", "more.txt", "queries.txt"):
        corpora.write(folder / name, [["ข้าว"]] if name == "queries.txt" else sentences)
    (folder / "likes.pairs").write_text("ann\tjazz\nbob\tjazz\n")
    model = w2vcli.train(folder / "news.tok", folder / "news.w2v", subwords=True, dim=8)
    w2vcli.write_vector_file(model, folder / "cc.th.300.vec.gz")
    with zipfile.ZipFile(folder / "talks.zip", "w") as archive:
        archive.writestr(
            "talks.xml", "<all><content>A man (laughs) talks. A man walks.</content></all>"
        )
    (folder / "wordsim353.tsv").write_text("king\tqueen\t8\nking\tman\t5\nman\tcity\t1\n")
    (folder / "groups.tsv").write_text("king\tpeople\nqueen\tpeople\nข้าว\tfood\n", "utf-8")
    texts = [" ".join(sentence) for sentence in sentences]
    labelled = [("text", "label"), *((text, "king" in text) for text in texts)]
    for name, rows in {
        "train.csv": labelled,
        "test.csv": labelled[:50],
        "sts.csv": [(texts[n], texts[n + 1], n % 5) for n in range(20)],
    }.items():
        with (folder / name).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(rows)
    shutil.copy(gensim_file("toy-model.bin"), folder / "cc.th.300.bin")
    shutil.copy(gensim_file("questions-words.txt"), folder)
    return folder


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, stand_ins, tmp_path):
    shutil.copytree(stand_ins, tmp_path, dirs_exist_ok=True)
    text = page.read_text("utf-8")
    env = {**os.environ, "PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]}
    prose = re.sub(r"(?ms)^```(?!sh)\w+\n.*?^```", "", text)
    blocks = re.findall(r"(?ms)^```sh\n(.*?)^```", prose) + re.findall(r"(?m)^    (w2v .*)", prose)
    lines = [line for block in blocks for line in block.splitlines() if line.startswith("w2v ")]
    # The prompt needs a terminal, and completion would write to the home folder.
    calls = [["bash", "-c", line] for line in lines if not re.search("prompts|completion", line)]
    for code in re.findall(r"(?ms)^```python\n(.*?)^```", text):
        # PyTorch is too large to require. Without it, an example runs up to where it is imported.
        if not importlib.util.find_spec("torch"):
            code = code.partition("import torch")[0]
        calls.append([sys.executable, "-c", code])
    for call in calls:
        done = subprocess.run(
            call, cwd=tmp_path, env=env, capture_output=True, text=True, check=False
        )
        assert done.returncode == 0, f"{call[-1]}\n{done.stderr}"
        assert "Error" not in done.stderr, f"{call[-1]}\n{done.stderr}"
    for target in re.findall(r"\]\((?!http)([^)#]+)", text):
        assert (page.parent / target).exists()


def test_the_command_reference_is_current():
    assert (ROOT / "docs/commands.md").read_text("utf-8") == reference(), "Run: make docs"
    assert not re.findall(r"<[a-z].*?>|\{|x>=", (ROOT / "docs/commands.md").read_text("utf-8"))


def test_the_makefile_rebuilds_only_what_changed(tmp_path):
    shutil.copytree(ROOT / "sample_corpora", tmp_path / "sample_corpora")
    shutil.copy(ROOT / "Makefile", tmp_path)
    (tmp_path / "env").mkdir()
    command = Path(sysconfig.get_path("scripts")) / "w2v"

    def stages():
        call = ["make", "demo", "VENV=env", "-o", "env/installed", f"W2V={command}"]
        done = subprocess.run(call, cwd=tmp_path, capture_output=True, text=True, check=True)
        return re.findall(r"(?m)^\S+w2v (\S+) (\S+)", done.stdout)

    assert len(stages()) == 6
    assert stages() == [("neighbors", "build/poem.w2v")]
    with (tmp_path / "sample_corpora/english.txt").open("a") as file:
        file.write("One more line.\n")
    assert [stage for stage, _ in stages()] == ["tokenize", "train", "neighbors"]
