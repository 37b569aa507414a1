import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from w2vcli.inputs.dropping import dropper
from w2vcli.inputs.repeats import SeenLines
from w2vcli.inspection import boilerplate
from w2vcli.inspection.boilerplate import Boilerplate

BODIES = ["".join(letters) for letters in itertools.permutations("abcdefg")]


def counted(*batches):
    with SeenLines() as seen:
        result = Boilerplate(seen)
        for batch in batches:
            text = "".join(f"{line}\n" for line in batch)
            result.add(text[: len(text) // 2])
            result.add(text[len(text) // 2 :])
    return result


@given(st.lists(st.lists(st.sampled_from(["a", " a", "bb", "ccc", "", " "]))))
def test_repeats_are_the_lines_that_dedupe_leaves_out(batches):
    with SeenLines() as seen:
        kept = list(seen.new_lines(itertools.chain(*batches)))
    result = counted(*batches)
    assert result.repeated_lines == seen.repeats
    assert result.characters - result.repeated_characters == sum(len(k.strip()) for k in kept)


@pytest.mark.parametrize(
    ("template", "text"),
    [
        ("City Desk (no. {n}) [*]:  {body}", "City Desk (no. 0) [*]:"),
        ("{body} - read more on page {n}", "- read more on page 0"),
        ("ข่าวจากสำนักข่าวเมืองเรา\t{body}", "ข่าวจากสำนักข่าวเมืองเรา"),
    ],
)
def test_the_pattern_of_an_affix_drops_it_and_nothing_else(template, text):
    bodies = BODIES[::100]
    lines = [template.format(n=n * 7, body=body) for n, body in enumerate(bodies)]
    (affix,) = counted(lines, BODIES[1::100]).affixes()
    assert (affix.text, affix.share) == (text, 0.5)
    assert [dropper([affix.pattern])(line).strip() for line in lines] == bodies


def test_lines_that_differ_only_in_a_number_are_one_finding():
    (affix,) = counted([f"Page {n}" for n in range(30)]).affixes()
    drop = dropper([affix.pattern])
    assert (drop("Page 77").strip(), drop("Page 7 is torn")) == ("", "Page 7 is torn")


def test_links_and_numbers_are_no_boilerplate():
    lines = [f"https://example.org/news/{n}" for n in range(50)] + [f"{n}." for n in range(50)]
    assert counted(lines).affixes() == []


def test_common_lines_and_affixes_outlast_a_full_table(monkeypatch):
    monkeypatch.setattr(boilerplate, "_MOST_REPEATS", 200)
    monkeypatch.setattr(boilerplate, "_SAMPLED_LINES", 1000)
    batches = [
        [
            *2 * BODIES[at : at + 30],
            "Print",
            *(f"From our own reporter: {b}" for b in BODIES[at : at + 3]),
        ]
        for at in range(0, 5040, 30)
    ]
    result = counted(*batches)
    assert len(result._repeats) <= 200
    assert result.commonest_lines()[0] == ("Print", 168)
    (affix,) = result.affixes()
    assert (affix.text, affix.share) == ("From our own reporter:", pytest.approx(3 / 33, abs=0.03))
