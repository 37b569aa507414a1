"""The README and the manual: their examples and their links."""

import re
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest

import w2vcli
from tests import manual
from tests.manual import BLOCK, PAGES, README, ROOT
from tests.reference import reference

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@pytest.fixture(scope="module")
def stand_ins(tmp_path_factory):
    folder = tmp_path_factory.mktemp("docs")
    manual.write_stand_ins(folder)
    return folder


def prose(page):
    return BLOCK.sub("", page.read_text("utf-8"))


def anchors(page):
    """The anchors that GitHub gives to a page's headings."""
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.slow
@pytest.mark.posix
@each_page
def test_examples_run_and_print_what_is_shown(page, stand_ins, tmp_path):
    shown = page.read_text("utf-8").splitlines()
    real = manual.with_real_output(page, stand_ins, tmp_path).splitlines()
    # Lines that agree are made equal, so that a failure shows only the others.
    real[: len(shown)] = [
        a if manual.agrees(a, b) else b for a, b in zip(shown, real, strict=False)
    ]
    assert shown == real, "If the new output is right, run: python -m tests.manual"


@pytest.mark.parametrize(
    ("real", "agrees"),
    [
        ("1  0.79  queen", True),
        ("1 0.70 queen", False),
        ("1 0.80 king", False),
        ("2 0.80 queen", False),
        ("1 queen", False),
    ],
)
def test_words_must_be_equal_and_decimals_near(real, agrees):
    assert manual.agrees("1 0.80 queen", real) == agrees


@each_page
def test_links_and_benchmarks_exist(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose(page)):
        linked = page.parent / target if target else page
        assert linked.exists()
        assert not anchor or anchor in anchors(linked), f"{target}#{anchor}"
    for name in re.findall(r"python -m benchmarks\.(\w+)", page.read_text("utf-8")):
        assert (ROOT / "benchmarks" / f"{name}.py").exists()


def test_the_readme_links_to_every_page():
    assert {ROOT / name for name in re.findall(r"docs/[\w-]+\.md", prose(README))} == {*PAGES[1:]}


def test_the_architecture_names_files_that_exist():
    names = re.findall(r"`([\w/]+\.py)`", prose(ROOT / "docs/architecture.md"))
    assert names
    assert [name for name in names if not (ROOT / "w2vcli" / name).exists()] == []


def test_the_changelog_has_this_version():
    assert f"\n## {w2vcli.__version__}\n" in prose(ROOT / "CHANGELOG.md")


@pytest.mark.slow
def test_the_command_reference_is_current():
    assert (ROOT / "docs/commands.md").read_text("utf-8") == reference(), "Run: make docs"
    assert not re.findall(r"<[a-z].*?>|\{|x>=", (ROOT / "docs/commands.md").read_text("utf-8"))


@pytest.mark.slow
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
