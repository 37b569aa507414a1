import itertools
from xml.etree import ElementTree

import numpy as np
import pytest

from tests.model.samples import model_of, random_model, royal, royal_with_subwords
from w2vcli.errors import UsageError, W2VError
from w2vcli.model.word_groups import read_word_groups
from w2vcli.plotting.figure import write_figure
from w2vcli.progress import Note

SCRIPTS = [
    "น้ำ ผู้ใหญ่ กรุงเทพมหานคร ญี่ปุ่น ปฏิบัติ ที่ เมือง ฌาน พ.ศ.",
    "河 村莊 经济发展 圖書館 t恤",
    "물 고양이 대한민국 ㅋㅋ 학교에서",
    "নদী বিড়াল স্বাস্থ্য রবীন্দ্রনাথ কৃষ্ণ ঐতিহ্য আকাশ",
    "i WWW mammal Illinois doesn't naïve new_york 2020 😀",
]
WORDS = " ".join(SCRIPTS).split()


def part(path, name):
    return ElementTree.parse(path).find(f".//*[@id='{name}']")


def texts(element):
    return [text.text for text in element.findall(".//{*}text")]


@pytest.mark.parametrize(("dim", "spread"), [(2, 0), (2, 0.02), (5, 1)])
def test_a_browser_draws_no_label_over_another_or_over_a_dot(browser, tmp_path, dim, spread):
    vectors = 1 + np.random.default_rng(0).normal(0, spread, (len(WORDS), dim))
    groups = {word: script for script in SCRIPTS for word in script.split()}
    write_figure(model_of(dict(zip(WORDS, vectors, strict=True))), tmp_path / "f.svg", groups)
    browser.open((tmp_path / "f.svg").as_uri())
    labels, dots, (frame,) = map(browser.boxes, ("text", "#words path[fill]", "rect"))
    assert texts(part(tmp_path / "f.svg", "words")) == WORDS
    for a, b in [*itertools.combinations(labels, 2), *itertools.product(labels, dots)]:
        assert a[2] <= b[0] or b[2] <= a[0] or a[3] <= b[1] or b[3] <= a[1]
    assert np.all(np.min(labels, axis=0)[:2] >= frame[:2])
    assert np.all(np.max(labels, axis=0)[2:] <= frame[2:])


def test_groups_have_their_own_colour_and_a_legend(tmp_path):
    groups = {"king": "<royal>", "QUEEN": "<royal>", "cat": "สัตว์", "แมว": "สัตว์", "man": ""}
    write_figure(royal(), tmp_path / "f.svg", groups)
    legend, words = (
        {text.text: text.get("fill") for text in part(tmp_path / "f.svg", name).iter() if text.text}
        for name in ("legend", "words")
    )
    assert texts(part(tmp_path / "f.svg", "legend")) == ["<royal>", "สัตว์"]
    assert words["king"] == words["QUEEN"] == legend["<royal>"]
    assert words["cat"] == words["แมว"] == legend["สัตว์"]
    assert len({words["king"], words["cat"], words["man"]}) == 3


def test_two_dimensions_are_drawn_to_scale_about_the_origin(tmp_path):
    write_figure(model_of({"a": [1, 2], "b": [-3, 1]}), tmp_path / "f.svg")
    dots = part(tmp_path / "f.svg", "words").findall(".//{*}path[@fill]")
    places = np.array([dot.get("d")[1:].partition("m")[0].split() for dot in dots], float)
    assert places / places[0, 0] == pytest.approx(np.array([[1, -2], [-3, -1]]), abs=0.01)
    for tick in part(tmp_path / "f.svg", "frame").findall("{*}text"):
        value = float(tick.text.replace("−", "-")) * places[0, 0]
        x, y = float(tick.get("x")), float(tick.get("y"))
        assert min(abs(x - value), abs(y + value)) < 3


def test_a_halo_lies_between_the_words_and_every_line(tmp_path):
    write_figure(model_of({f"w{n}": [1, 1] for n in range(20)}), tmp_path / "f.svg")
    _, frame, leaders, halos, words, _ = ElementTree.parse(tmp_path / "f.svg").getroot()
    assert [layer.get("id") for layer in (frame, leaders, words)] == ["frame", "leaders", "words"]
    assert (halos.get("{http://www.w3.org/1999/xlink}href"), halos.get("stroke")) == (
        "#words",
        "#fff",
    )
    assert words.findall(".//*[@stroke]") == []


def test_missing_and_composed_words_are_named(tmp_path):
    events = []
    words = ["king", "KING", "zebra", "queens", "woman,people"]
    assert write_figure(royal_with_subwords(), tmp_path / "f.svg", words, report=events.append) == 2
    assert events == [
        Note("Not in the model, so left out: zebra, woman,people"),
        Note("Not in the vocabulary, so composed from subwords: queens"),
        Note("The same word in the model as an earlier one, so left out: KING (like king)"),
    ]
    king, queens = part(tmp_path / "f.svg", "words")
    assert (king.get("font-style"), queens.get("font-style")) == (None, "italic")
    assert queens[0].get("fill") == "#fff" != king[0].get("fill")
    assert texts(part(tmp_path / "f.svg", "notes")) == ["Hollow: composed from subwords."]


def test_a_figure_has_the_labels_of_the_list_and_names_what_stood_in(tmp_path):
    model, events = model_of({"학교": [1, 0], "cat": [0, 1]}), []
    write_figure(model, tmp_path / "f.svg", ["학교에서", "Cat"], report=events.append)
    assert texts(part(tmp_path / "f.svg", "words")) == ["학교에서", "Cat"]
    assert texts(part(tmp_path / "f.svg", "notes")) == ["Drawn: 학교에서 as 학교."]
    assert events == [Note("Answered by a stand-in: 학교에서 as 학교")]


def test_any_word_stays_text(tmp_path):
    words = ["</text><script>", "a&amp;", "]]>", "\x1b\ud800", "ที่" * 50]
    write_figure(model_of({word: [1, n] for n, word in enumerate(words)}), tmp_path / "f.svg")
    assert texts(part(tmp_path / "f.svg", "words")) == [*words[:3], "��", "ที่" * 40 + "…"]


@pytest.mark.parametrize("vectors", [[[0]], [[1, 2, 3]], [[0, 0, 0]] * 9, [[3e38, 1e-40], [0, 0]]])
def test_degenerate_models_still_get_a_figure(tmp_path, vectors):
    model = model_of({f"w{row}": vector for row, vector in enumerate(vectors)})
    write_figure(model, tmp_path / "f.svg")
    assert texts(part(tmp_path / "f.svg", "words")) == model.words
    assert 50 < float(ElementTree.parse(tmp_path / "f.svg").getroot().get("width")[:-2]) < 500


def test_what_cannot_be_drawn_is_refused(tmp_path):
    path, large = tmp_path / "f.svg", random_model(words=501)
    for model, words, error, message in [
        (large, large.words, UsageError, "1 to 500 words"),
        (large, {word: word for word in large.words[:36]}, W2VError, "35 groups"),
        (royal(), "king", W2VError, "Cannot read king"),
        (royal(), ["king,royal"], W2VError, "with a tab"),
        (royal(), {"king": "a", "King": "b"}, W2VError, "two groups"),
    ]:
        with pytest.raises(error, match=message):
            write_figure(model, path, words)
    with pytest.raises(UsageError, match=r"Use \.svg"):
        write_figure(royal(), tmp_path / "f.pdf")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "content",
    [
        'แมว\ta, b\n"\n',
        '\ufeffWord\tGroup\r\n\r\n แมว \t"a, b"\t\t\r\n\t\t\r\n""""\t\r\nแมว\t\ta, b',
    ],
)
def test_a_word_list_is_read_as_a_spreadsheet_saves_it(tmp_path, content):
    (tmp_path / "words.tsv").write_bytes(content.encode())
    assert read_word_groups(tmp_path / "words.tsv") == {"แมว": "a, b", '"': ""}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"a\tx\na\ty\n", "line 2: .* another group"),
        (b"a\nb\tx\ty\n", "line 2: expected a word"),
        (b"\n \n", "has no words"),
        ("แมว".encode("cp874"), "not UTF-8"),
        ("cat".encode("utf-16-le"), "not UTF-8"),
        pytest.param(b"a\n" * 600_000, "too long", id="long"),
    ],
)
def test_a_bad_word_list_is_explained(tmp_path, content, message):
    (tmp_path / "words.tsv").write_bytes(content)
    with pytest.raises(W2VError, match=message):
        read_word_groups(tmp_path / "words.tsv")
