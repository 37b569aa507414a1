"""What `inspect` counts, and the findings that follow from it."""

import io
import itertools
from collections import Counter
from pathlib import Path

import pytest

from w2vcli.inputs.options import InputFormat
from w2vcli.inputs.sources import find_sources
from w2vcli.inspection.findings import findings
from w2vcli.inspection.report import inspect_corpus
from w2vcli.tokenizing.settings import TextSettings
from w2vcli.tokenizing.token_writing import write_tokens

LINES = [" ".join(words) for words in itertools.permutations(["ox", "be", "at", "my", "up", "so"])]


@pytest.fixture
def inspected(tmp_path):
    def inspect(content, name="a.txt", workers=1, find_new_words=False, **options):
        (tmp_path / name).write_text(content, "utf-8")
        settings = TextSettings(**options)
        sources = find_sources(tmp_path / name, settings, stdin_format=InputFormat.TEXT)
        return inspect_corpus(sources, settings, workers=workers, find_new_words=find_new_words)

    return inspect


def advice(corpus, min_count=1):
    found = findings(corpus, Path("new.txt"))
    return {finding.name: (finding.is_problem, *finding.options) for finding in found}


@pytest.mark.parametrize("options", [{}, {"split_sentences": True}, {"dedupe": True}])
def test_the_figures_are_those_of_the_tokens(options, inspected, samples, tmp_path):
    text = "\n\n".join(path.read_text("utf-8") for path in sorted(samples.glob("*.txt")))
    corpus, output = inspected(text * 2 + "a long line " * 20_000, **options), io.BytesIO()
    write_tokens(tmp_path / "a.txt", output, TextSettings(**options), workers=1)
    counts = Counter(output.getvalue().decode().split())
    assert corpus.tokens == counts.total() == corpus.scripts.total()
    assert corpus.lines == len(list(filter(None, output.getvalue().split(b"\n"))))
    assert corpus.common_words() == dict(counts.most_common(30))
    kept = [count for count in counts.values() if count >= 5]
    assert corpus.vocabulary(5) == (len(kept), sum(kept) / counts.total())


def test_scripts_and_samples(inspected):
    corpus = inspected("แมวกินปลา Cat 12 小猫 고양이 বিড়াল ᚠ!\n", keep_punctuation=True)
    once = ["Latin", "Numbers", "Han", "Hangul", "Bengali", "Other", "Signs"]
    assert corpus.scripts == {"Thai": 3, **dict.fromkeys(once, 1)}
    ((line, tokens),) = corpus.samples.items()
    assert line.startswith("แมวกินปลา Cat")
    assert tokens[:4] == ("แมว", "กิน", "ปลา", "cat")


def test_records_are_rows_and_lines_are_sentences(inspected):
    corpus = inspected('id,text\n1,"one\ntwo"\n2,three\n', "a.csv")
    assert (corpus.records, corpus.lines) == (2, 3)


def test_what_cleaning_changed_is_counted_once(inspected):
    corpus = inspected("see https://example.org/a &amp; https://example.org/b now\n")
    assert corpus.cleaned == {"links": 2, "entities": 1}


def test_workers_make_no_difference(inspected):
    text = "".join(f"{n} {line} https://example.org\n" for n in range(30) for line in LINES)
    one, two = (vars(inspected(text, workers=n, find_new_words=True)) for n in (1, 2))
    for facts in (one, two):
        lines = facts.pop("boilerplate")
        facts["repeats"] = lines.repeated_share(), lines.commonest_lines(), lines.affixes()
    assert one == two


def test_a_poem_with_a_refrain_is_only_small(inspected):
    poem = "the sea is wide\nrow the boat\nthe sky is grey\nrow the boat\n"
    assert advice(inspected(poem)) == {"small": (False, "--from", "MODEL")}


def test_the_parts_of_a_long_line_are_no_repeats(inspected):
    line = "word " * 50_000 + "\n"
    assert [inspected(line * n).boilerplate.repeated_lines for n in (1, 2)] == [0, 1]


def test_many_repeats_are_a_problem_until_dedupe(inspected):
    text = "\n".join(LINES * 2)
    assert advice(inspected(text))["repeats"] == (True, "--dedupe")
    assert "repeats" not in advice(inspected(text, dedupe=True))


@pytest.mark.parametrize("name", ["a.txt", "a.tok"])
@pytest.mark.parametrize(
    ("finding", "start"), [("boilerplate", "from our own reporter"), ("numbers", "3.5 12:30")]
)
def test_a_suggested_pattern_ends_its_finding(finding, start, name, inspected):
    text = "".join(f"{start} {line}\n" for line in LINES)
    _, *as_text, flag, pattern = advice(inspected(text, name))[finding]
    assert (as_text, flag) == (["--input-format", "text"] * (name == "a.tok"), "--drop")
    corpus = inspected(text, name, drop=pattern, input_format="text")
    assert finding not in advice(corpus)
    assert corpus.tokens == 6 * len(LINES)


def test_findings_about_words(inspected):
    assert advice(inspected("... !\n")) == {"no_words": (True,)}
    assert advice(inspected("\n".join("abcdefghijkl")))["single_words"] == (True,)


def test_new_words_are_suggested_only_for_text_that_a_segmenter_cuts(inspected):
    raw, cut = "แมวของฉันชอบกินปลาทอด\n" * 2000, "แมว ของ ฉัน ชอบ กิน ปลา ทอด\n" * 2000
    assert advice(inspected(raw))["new_words"] == (False, "--new-words", "new-words.txt")
    assert "new_words" not in advice(inspected(raw, find_new_words=True))
    assert "new_words" not in advice(inspected(cut))
    assert "new_words" not in advice(inspected(cut, "a.tok"))


def test_files_of_one_kind_are_one_finding(tmp_path):
    for name in "abc":
        (tmp_path / f"{name}.txt").write_text('{"body": "cats eat fish"}\n')
    sources = find_sources(tmp_path, TextSettings(), stdin_format=InputFormat.TEXT)
    (finding,) = findings(inspect_corpus(sources, TextSettings()), None)
    assert "a.txt and 2 more look like JSON" in finding.text


def test_one_odd_file_among_many_is_only_a_tip(tmp_path):
    for number, line in enumerate([*LINES[:30], '{"body": "cats eat fish"}']):
        (tmp_path / f"{number}.txt").write_text(line)
    sources = find_sources(tmp_path, TextSettings(), stdin_format=InputFormat.TEXT)
    finding, *_ = findings(inspect_corpus(sources, TextSettings()), None)
    assert (finding.name, finding.is_problem) == ("format", False)
    assert "apart from the others" in finding.text
