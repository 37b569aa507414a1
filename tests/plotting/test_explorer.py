import base64
import itertools
import json
import math
import random
import struct
from xml.etree import ElementTree

import numpy as np
import pytest
from selenium.webdriver import Keys

import w2vcli
from tests.model.samples import ROYAL, model_of, random_model, royal
from tests.plotting.browsers import DESKTOP, SIDEWAYS, UPRIGHT, in_every_browser, middle, until
from w2vcli.errors import UsageError, W2VError
from w2vcli.plotting import explorer
from w2vcli.plotting.explorer import write_explorer
from w2vcli.tokenizing.recipe import Recipe

HOSTILE = ["</script><b>", "<!--<script>", "<img/src=x/onerror=alert(1)>", "$script", "a&b=#%+"]
PCA, LOSS = "[value=pca]", "[value=loss]"


@pytest.fixture
def show(browser, tmp_path):
    """Open a model's page, which must ask for nothing but itself and raise no error."""
    path = tmp_path / "map.html"

    def open_page(model=None, screen=DESKTOP, ending="", **options):
        if model is not None:
            write_explorer(model, path, **options)
        browser.open(path.as_uri() + ending, screen)
        return browser

    yield open_page
    assert browser.faults() == []


def words_of(page):
    return json.loads(page.text("#data"))["words"]


def picture(page):
    """The labels and dots in view, by word, in the coordinates of the page."""
    words = words_of(page)
    drawn = page.run("""
        const { x, y } = wordMap.canvas.getBoundingClientRect();
        const placeOf = (dot) => [x + dot.x, y + dot.y];
        return {
            dots: wordMap.picture.dots.map((dot) => [dot.id, placeOf(dot)]),
            labels: wordMap.picture.labels.map((label) => [label.dot.id, {
                box: [x + label.left, y + label.top, x + label.right, y + label.bottom],
                dot: placeOf(label.dot),
                hasLeader: Boolean(label.leader),
            }]),
        };""")
    return {kind: {words[id]: shape for id, shape in shapes} for kind, shapes in drawn.items()}


def labels(page):
    return picture(page)["labels"]


def dot_of(page, word):
    return picture(page)["dots"][word]


def zoom(page):
    return page.run("return wordMap.view.zoom")


def distance(box, point):
    (left, top, right, bottom), (x, y) = box, point
    return math.hypot(max(left - x, 0, x - right), max(top - y, 0, y - bottom))


def assert_plain(drawn):
    """No label overlaps another, and each has a leader or is nearer its own dot than any other."""
    for one, other in itertools.permutations(drawn.values(), 2):
        a, b = one["box"], other["box"]
        assert a[2] <= b[0] or b[2] <= a[0] or a[3] <= b[1] or b[3] <= a[1]
        assert distance(a, other["dot"]) > (4 if one["hasLeader"] else distance(a, one["dot"]))


def listed(page):
    return page.texts("#list bdi")


def heading(page):
    return page.text("#heading")


def typed(page):
    return page.find("#search").get_property("value")


def row(number):
    return f"#list li:nth-child({number + 1}) button"


def enter(page, text):
    page.paste("#search", text)
    page.press(Keys.ENTER)


def neighbours(model, word):
    return [neighbour for neighbour, _ in model.neighbors(word, 12)]


def model_with(words):
    vectors = np.random.default_rng(0).normal(size=(len(words), 2))
    return model_of(dict(zip(words, vectors, strict=True)))


def text_elements(svg):
    """The texts without their halos."""
    return ElementTree.fromstring(svg).findall(".//{*}text[2]")


def texts_of(svg):
    return [text.text for text in text_elements(svg)]


@in_every_browser
def test_search_and_click_show_the_true_neighbours(show):
    model = royal()
    page = show(model)
    assert set(labels(page)) == set(ROYAL)
    page.press("/", "MAN")
    assert listed(page) == ["man", "woman"]
    enter(page, "เเมว")
    assert listed(page) == neighbours(model, "แมว")
    assert page.text("#list .quiet") == f"{model.neighbors('แมว')[0].score:.3f}"
    page.click(row(0))
    assert heading(page) == neighbours(model, "แมว")[0]
    page.click(middle(labels(page)["king"]["box"]))
    assert (heading(page), listed(page)[:2]) == ("king", ["man", "queen"])


@in_every_browser
def test_the_map_pans_zooms_and_changes_layout(show):
    page = show(royal())
    x, y = dot_of(page, "king")
    page.drag((700, 400), (710, 395))
    assert dot_of(page, "king") == pytest.approx([x + 10, y - 5])
    page.scroll((700, 400), -200)
    until(lambda: zoom(page) > 1)
    page.click("#fit")
    assert dot_of(page, "king") == pytest.approx([x, y])
    page.click(PCA)
    assert dot_of(page, "king") != pytest.approx([x, y], abs=5)


@in_every_browser
def test_back_reload_and_a_pasted_address_keep_the_view(show):
    page = show(royal())
    page.click(PCA)
    enter(page, "แมว")
    page.click("#zoom-out")
    place = pytest.approx(dot_of(page, "แมว"), abs=0.01)

    def shown():
        return heading(page), page.text("[aria-pressed=true]"), dot_of(page, "แมว")

    page.click(row(0))
    second = heading(page)
    page.step(-1)
    ending = page.run("return location.hash")
    assert shown() == ("แมว", "PCA", place)
    page.reload()
    assert shown() == ("แมว", "PCA", place)
    page.step(1)
    assert heading(page) == second
    show(ending=ending)
    assert shown() == ("แมว", "PCA", place)
    show(ending="#word=nowhere&layout=constructor&view=1,x,0")
    assert "“nowhere” is not a word in this model" in page.text("#note")
    assert set(labels(page)) == set(ROYAL)


@in_every_browser
def test_back_clears_a_search_and_then_the_word(show):
    page = show(royal())
    page.press("/", "kin")
    until(lambda: "search=kin" in page.run("return location.hash"))
    page.step(-1)
    assert (typed(page), listed(page)) == ("", list(ROYAL))
    page.step(1)
    assert (typed(page), listed(page)) == ("kin", ["king"])
    enter(page, "king")
    page.press("/", "cat")
    page.step(-1)
    assert (typed(page), heading(page)) == ("", "king")
    page.step(-1)
    assert (typed(page), heading(page), listed(page)) == ("", "", list(ROYAL))


@in_every_browser
def test_a_tap_clears_the_word_of_a_link_and_a_search(show):
    page = show(royal(), UPRIGHT, "#word=แมว")
    assert heading(page) == "แมว"
    page.paste("#search", "zebra")
    page.click("#clear")
    assert (typed(page), heading(page)) == ("", "แมว")
    page.click("#clear")
    assert (heading(page), listed(page)) == ("", list(ROYAL))
    assert not page.find("#clear").is_displayed()


@in_every_browser
def test_zooming_keeps_the_chosen_word_in_its_place(show):
    page = show(random_model(dim=2), ending="#word=w7")
    place, before = pytest.approx(dot_of(page, "w7")), zoom(page)
    assert middle(page.boxes("#map")[0]) != place
    page.press("++++-")
    page.click("#zoom-in")
    assert (dot_of(page, "w7"), zoom(page)) == (place, pytest.approx(before * 1.5**4))


@in_every_browser
def test_the_zoom_and_the_layout_stay_until_they_are_changed(show):
    model = random_model(words=200)
    page = show(w2vcli.Embeddings(model.words, model.vectors, losses=[2, 1]))
    page.click(PCA)
    page.press("+++")
    dots = picture(page)["dots"]
    page.press("/", "w19", Keys.ESCAPE)
    assert picture(page)["dots"] == dots
    central = min(dots, key=lambda word: math.dist(dots[word], (800, 400)))
    enter(page, central)
    assert picture(page)["dots"] == dots
    distant = min(set(model.words) - set(dots))
    enter(page, distant)
    assert (zoom(page), distant in labels(page)) == (1.5**3, True)
    page.click(LOSS)
    page.reload()
    page.click(row(0))
    assert (page.text("[aria-pressed=true]"), zoom(page)) == ("PCA", 1.5**3)
    page.press(Keys.ESCAPE)
    assert (heading(page), zoom(page)) == ("", 1.5**3)
    page.press("0")
    enter(page, distant)
    assert {distant, *listed(page)} <= set(labels(page))
    assert zoom(page) not in (1, 1.5**3)


@in_every_browser
def test_a_copied_link_opens_the_same_view_in_another_copy_of_the_file(show):
    page = show(royal(), ending="#word=แมว&layout=pca")
    page.press("+")
    place = pytest.approx(dot_of(page, "แมว"), abs=0.01)
    page.click("#copy-link")
    until(lambda: "is copied" in page.text("#copied"))
    assert "Send this page’s file with the link" in page.find("#sharing").text
    link = page.find("#link").get_property("value")
    assert link.startswith("map.html#")
    page.press(Keys.ESCAPE)
    assert (page.find("#sharing").is_displayed(), heading(page)) == (False, "แมว")
    show()
    page.press("/")
    page.press_with_control("v")
    until(lambda: heading(page))
    assert (heading(page), typed(page), dot_of(page, "แมว")) == ("แมว", "", place)


@in_every_browser
def test_pictures_are_saved_with_a_halo_between_each_label_and_the_lines(show):
    page = show(royal(), ending="#word=king")
    svg = page.download("#save-svg")
    assert sorted(texts_of(svg)) == sorted(ROYAL)
    root = ElementTree.fromstring(svg)
    labelled = root.findall("{*}g[{*}text]")
    for halo, text in labelled:
        assert (halo.get("stroke"), text.get("stroke")) == ("#ffffff", None)
        assert (halo.text, halo.get("x"), halo.get("y")) == (
            text.text,
            text.get("x"),
            text.get("y"),
        )
    assert list(root).index(root.findall("{*}polyline")[-1]) < list(root).index(labelled[0])
    left, top, right, bottom = page.boxes("#map")[0]
    size = struct.unpack(">II", page.download("#save-png")[16:24])
    assert size == (3000, round(3000 * (bottom - top) / (right - left)))


def test_pictures_are_saved_and_printed_on_white(show):
    page = show(royal(), ending="#word=king")
    dark = [{"name": "prefers-color-scheme", "value": "dark"}]
    page.devtools("Emulation.setEmulatedMedia", features=dark)
    assert ElementTree.fromstring(page.download("#save-svg"))[0].get("fill") == "#ffffff"
    corner = """
        const bytes = Uint8Array.from(atob(arguments[0]), (letter) => letter.charCodeAt(0));
        const context = new OffscreenCanvas(1, 1).getContext("2d");
        context.drawImage(await createImageBitmap(new Blob([bytes])), 0, 0);
        return [...context.getImageData(0, 0, 1, 1).data];"""
    assert page.run(corner, base64.b64encode(page.download("#save-png")).decode()) == [255] * 4
    assert b"/Count 1\n" in base64.b64decode(page.driver.print_page())
    page.devtools("Emulation.setEmulatedMedia", media="print", features=dark)
    left, _, right, _ = page.boxes("#printed svg")[0]
    assert right - left > 1000
    for layer in ("[stroke='#ffffff']", ":not([stroke])"):
        assert sorted(page.texts(f"#printed text{layer}")) == sorted(ROYAL)


def test_each_miss_is_told_apart_and_enter_picks_no_offer(show):
    words = ["หมู่บ้าน", "covid", "19", "ข้าว", "มาก", "มากมาย", "US", "Us", "20", "2020", "หมู"]
    page = show(model_with([*words, "โค", "โควิด"]), top=7)
    enter(page, "หมู")
    assert heading(page) == "หมู"
    assert "A rarer word" in page.text("#note")
    for text, note, offers in [
        ("หมู่", "See words that start with it, then near spellings:", ["หมู่บ้าน", "หมู"]),
        ("zebra", "too rare", []),
        ("โควิท", "See near spellings:", ["โควิด"]),
        ("COVID-19", "See near spellings, then its parts:", ["covid", "19"]),
        ("ข้าวหมูข้าว", "See its parts:", ["ข้าว", "หมู"]),
        ("มากกกก", "See its unstretched spelling, then near", ["มาก", "มากมาย"]),
        ("2000000", "too rare", []),
        ("202020202020", "too rare", []),
        ("ย", "See words that contain it:", ["มากมาย"]),
        ("us", "has 2 spellings", ["US", "Us"]),
    ]:
        page.paste("#search", text)
        assert (heading(page), listed(page)) == ("", offers)
        assert note in page.text("#note")
        page.press(Keys.ENTER)
        assert heading(page) == ""
        assert note in page.text("#note")


@in_every_browser
def test_near_spellings_are_those_of_neighbors(show):
    generator = random.Random(0)
    made_up = ["".join(generator.choices("abcกข😀", k=generator.randint(1, 7))) for _ in range(600)]
    model = model_with(
        list(dict.fromkeys(["โค", "เว็บ", "โควิด", "อนุญาต", "เว็บไซต์", *made_up[:300]]))
    )
    page = show(model)
    for wrong, right in {"โควิท": "โควิด", "อนุญาติ": "อนุญาต", "เว็ปไซต์": "เว็บไซต์"}.items():
        page.paste("#search", wrong)
        assert listed(page)[0] == right
    in_page = page.run("return arguments[0].map(nearSpellings)", made_up[300:])
    expected = map(model.near_spellings, made_up[300:])
    assert [[model.words[id] for id in ids] for ids in in_page] == list(expected)


@in_every_browser
def test_search_finds_the_spellings_that_neighbors_finds(show):
    words = (
        "ต่างๆ น้ำ แมว ที่ doesn't istanbul café Paris new_york แลนด์_บริดจ์ ᆫ 고양이 x² 人 বিড়াল উৎসব আম"
    )
    model = model_with(words.split())
    known = [
        "ต่าง ๆ",
        "นำ้",
        "doesn’t",
        "แมว\u200b",
        "İstanbul",
        "ＰＡＲＩＳ",
        "New York",
        "แลนด์บริดจ์",
    ]
    known += [
        "ㄴ",
        "⼈",
        "উত্\u200dসব",
        "অাম",
        "ท่ี",
        "น\u0e4d\u0e49า",
        "ที\uf70a",
        "ต่ๅงๆ",
        "cafe\u0301",
    ]
    generator = random.Random(0)
    noise = "\u200b\u200c\u200d\xad\ufeff\u0e48\u0e49\u0e4d\u0e32\u0e40\u0301 _2"

    def mistyped(word):
        place = generator.randint(0, len(word))
        extra = generator.choice([*noise, word[place - 1]])
        return (word[:place] + extra + word[place:]).strip()

    def found(query):
        for spelling in (query, "_".join(query.split())):
            if rows := model.spellings.variants(spelling):
                return rows
        return []

    assert all(map(found, known))
    queries = known + [mistyped(word) for word in [*model.words, *known] * 30]
    in_page = show(model).run("return arguments[0].map(spelledAs)", queries)
    assert dict(zip(queries, in_page, strict=True)) == {query: found(query) for query in queries}


@pytest.mark.parametrize("screen", [DESKTOP, UPRIGHT, SIDEWAYS])
def test_every_word_opens_with_its_neighbours_in_view_and_labelled(show, screen):
    model = random_model(words=600)
    page = show(model, screen, top=200)
    assert set(labels(page)) <= set(model.words[:200])
    enter(page, "w599")
    for rank in (11, 10, 9):
        word, drawn = heading(page), labels(page)
        assert listed(page) == neighbours(model, word)
        assert set(drawn) >= {word, *listed(page)}
        assert_plain(drawn)
        assert page.boxes("#list button")[-1][3] <= screen.height
        page.click(row(rank))
        assert heading(page) == neighbours(model, word)[rank]


def test_a_model_too_large_for_the_page_has_no_dead_ends(show, monkeypatch):
    monkeypatch.setattr(explorer, "MOST_WORDS", 100)
    model = random_model()
    page = show(model, top=5)
    held = words_of(page)
    assert len(set(held)) == 100
    enter(page, "w3")
    assert listed(page) == neighbours(model, "w3")
    enter(page, held[-1])
    assert listed(page) == [w for w, _ in model.neighbors(held[-1], 300) if w in held][:12]
    assert "among the 100 words in this page" in page.text("#note")
    enter(page, max(set(model.words) - set(held)))
    assert "not in this page, which has 100 of the model’s 300" in page.text("#note")


@pytest.mark.parametrize(("name", "dim"), [("english.txt", 2), ("poem.txt", 16)])
def test_every_word_of_a_class_example_is_plainly_labelled(show, samples, tmp_path, name, dim):
    model = w2vcli.train(samples / name, tmp_path / "m.w2v", dim=dim, workers=1)
    drawn = labels(show(model))
    assert set(drawn) == set(model.words)
    assert_plain(drawn)


def test_axes_pass_through_the_origin(show):
    page = show(model_of({"origin": [0, 0], "far": [4, 3]}))
    x, y = np.subtract(dot_of(page, "origin"), page.boxes("#map")[0][:2])
    svg = page.download("#save-svg")
    across, up = [line.get("points") for line in ElementTree.fromstring(svg)[1:3]]
    assert across.startswith(f"0.0,{y:.1f} ")
    assert up.startswith(f"{x:.1f},0.0 ")
    assert {"0", "1.0", "3.0"} <= set(texts_of(svg))
    assert "0.0" not in texts_of(svg)


@pytest.mark.parametrize("sign", [1, -1])
def test_axes_and_their_numbers_stay_in_view_far_from_the_origin(show, sign):
    page = show(model_of({"a": [0, 1], "far": [40 * sign, 30 * sign]}), ending="#word=far")
    page.press("+" * 6)
    page.drag((800, 400), (800 - 200 * sign, 400 + 200 * sign))
    svg = page.download("#save-svg")
    root = ElementTree.fromstring(svg)
    size = np.array([float(root.get("width")), float(root.get("height"))])
    ends = [end.split(",") for line in root[1:3] for end in line.get("points").split()]
    places = np.array(ends + [[text.get("x"), text.get("y")] for text in text_elements(svg)], float)
    assert np.all((places >= 0) & (places <= size))
    numbers = {float(text.replace("−", "-")) for text in texts_of(svg) if text != "far"}
    assert {40 * sign, 30 * sign} <= numbers
    assert 0 not in numbers


@in_every_browser
@pytest.mark.parametrize("screen", [DESKTOP, UPRIGHT], ids=["mouse", "finger"])
def test_a_label_picks_its_word_whatever_dots_lie_beneath(show, screen):
    page = show(random_model(words=5000, dim=2), screen, top=5000)
    drawn = picture(page)
    dots = np.array(list(drawn["dots"].values()))
    middles = {word: middle(label["box"]) for word, label in drawn["labels"].items()}
    gaps = {word: np.hypot(*(dots - point).T).min() for word, point in middles.items()}
    word = min(gaps, key=gaps.get)
    assert gaps[word] < 1
    page.click(middles[word])
    assert heading(page) == word


def test_every_label_and_labelled_dot_stands_for_its_own_word(show):
    page = show(random_model(words=5000, dim=2), top=5000, ending="#view=0,0,1&word=w9")
    found = page.run("""
        const idAt = (x, y) => wordMap.dotAt({ x, y }).id;
        return wordMap.picture.labels.map(({ left, right, top, bottom, dot, leader }) => [
            dot.id,
            idAt((left + right) / 2, (top + bottom) / 2),
            idAt(left + 1, bottom - 1),
            leader ? dot.id : idAt(dot.x + 1, dot.y + 1),
        ]);""")
    assert len(found) > 50
    assert [ids for ids in found if len(set(ids)) > 1] == []


def test_a_bare_dot_is_picked_once_by_a_double_click_and_a_miss_changes_nothing(show):
    page = show(random_model(words=2000, dim=2))
    drawn = picture(page)
    word = next(
        word
        for word, dot in drawn["dots"].items()
        if all(distance(label["box"], dot) > 12 for label in drawn["labels"].values())
        and sum(math.dist(dot, other) < 3 for other in drawn["dots"].values()) == 1
    )
    page.click(drawn["dots"][word], times=2)
    assert heading(page) == word
    page.click("#fit")
    page.click(np.add(page.boxes("#map")[0][:2], 3))
    assert heading(page) == word
    fifth = listed(page)[4]
    page.click(row(4), times=2)
    assert heading(page) == fifth


@in_every_browser
def test_on_a_phone_a_tap_picks_and_the_list_starts_at_its_top(show):
    page = show(random_model(), UPRIGHT)
    page.paste("#search", "w")
    assert page.boxes("#list")[0][1] < page.boxes("#map")[0][1]
    assert (page.text("#more"), len(listed(page))) == ("Show more (50 of 300 shown)", 50)
    page.click("#more")
    page.click(row(99))
    assert heading(page) == "w99"
    assert page.find("#panel").get_property("scrollTop") == 0
    nearest = listed(page)[0]
    page.click(dot_of(page, nearest))
    assert heading(page) == nearest
    assert page.find("html").get_property("scrollWidth") == page.boxes("html")[0][2] <= 500


@in_every_browser
def test_the_keyboard_is_enough(show):
    model = royal()
    page = show(model)
    page.press(Keys.TAB, "man", Keys.DOWN, Keys.DOWN, Keys.ENTER)
    assert heading(page) == "woman"
    page.press(Keys.ENTER)
    assert heading(page) == neighbours(model, "woman")[0]
    for _ in range(25):
        if not page.boxes("#map:focus"):
            page.press(Keys.TAB)
    assert page.find("#map").value_of_css_property("outline-style") == "solid"
    x, y = dot_of(page, "king")
    page.press(Keys.LEFT if x < 800 else Keys.RIGHT)
    assert dot_of(page, "king") == pytest.approx([x + (60 if x < 800 else -60), y])
    page.press(Keys.ESCAPE, "/")
    assert (heading(page), typed(page), len(page.boxes("#search:focus"))) == ("", "", 1)


@in_every_browser
def test_a_second_enter_takes_the_offer_and_a_slash_starts_again_after_a_miss(show):
    page = show(model_with(["queen", "cat", "cart", "and/or"]))
    page.press("/", "qeuen", Keys.ENTER)
    assert (heading(page), listed(page)) == ("", ["queen"])
    page.press(Keys.ENTER)
    assert heading(page) == "queen"
    for miss in ("zebra", "ca"):
        page.press("/", miss, Keys.ENTER)
        assert (heading(page), typed(page)) == ("", miss)
        page.press("/", "and/or", Keys.ENTER)
        assert heading(page) == "and/or"


def test_keys_count_by_their_place_on_a_thai_layout(show):
    page = show(royal())
    for code, letter, expected in [
        ("Equal", "ช", 1.5),
        ("Digit0", "จ", 1),
        ("Minus", "ข", 1 / 1.5),
        ("Slash", "-", 1 / 1.5**2),  # A German layout has the sign itself in another place.
    ]:
        page.press_at(code, letter)
        assert zoom(page) == pytest.approx(expected)
    page.press_at("Slash", "ฝ")
    assert (typed(page), len(page.boxes("#search:focus"))) == ("", 1)
    page.press_at("Slash", "ฝ")
    page.press_at("Equal", "ช")
    assert typed(page) == "ฝช"


def test_the_loss_curve_has_a_scale_from_zero_and_fills_the_screen(show):
    page = show(royal())
    page.click("#loss")
    svg = page.download("#save-svg")
    assert {"Loss: 4.000 to 2.250 in 3 epochs", "Epoch", "0.0", "4.0", "3"} <= set(texts_of(svg))
    sizes = [text.get("font-size") for text in ElementTree.fromstring(svg).findall("*[{*}text]")]
    assert min(map(float, sizes)) >= 24


@in_every_browser
def test_words_and_the_title_stay_text(show):
    model = model_of({word: [1, n] for n, word in enumerate([*HOSTILE, "\x1b\u2028"])})
    page = show(model, title=HOSTILE[0])
    for word in (HOSTILE[0], HOSTILE[-1]):
        enter(page, word)
        page.reload()
        assert heading(page) == word
        assert listed(page) == neighbours(model, word)
    assert page.text("title") == f"{HOSTILE[-1]} · {HOSTILE[0]}"
    assert page.boxes("b, img") == []
    assert set(HOSTILE) < set(texts_of(page.download("#save-svg")))


@pytest.mark.parametrize(
    "vectors",
    [[[1]], [[3e38, -3e38]] * 2, [[0, 0, 0]] * 9, [[1, 2, 3]] * 9, np.eye(3).tolist() * 3],
)
def test_degenerate_models_still_get_a_map(show, vectors):
    model = model_of({f"w{row}": vector for row, vector in enumerate(vectors)}, losses=[2])
    page = show(model)
    enter(page, "w0")
    assert set(labels(page)) == set(model.words)
    assert len(listed(page)) == (len(vectors) - 1 if any(vectors[0]) else 0)
    assert " 1 words" not in f" {page.find('body').text}"


def test_the_page_of_25_000_words_is_small(tmp_path):
    model = random_model(words=25_000, dim=3)
    model = w2vcli.Embeddings([f"คำที่{word}" for word in model], model.vectors, np.arange(25_000))
    write_explorer(model, tmp_path / "map.html", top=50)
    assert (tmp_path / "map.html").stat().st_size < 4_000_000


def test_what_cannot_be_drawn_is_refused_before_any_work(tmp_path, monkeypatch):
    monkeypatch.setattr(explorer, "MOST_WORDS", 100)
    with pytest.raises(UsageError, match="--top"):
        write_explorer(random_model(), tmp_path / "map.html")
    with pytest.raises(UsageError, match=r"Use \.html"):
        write_explorer(royal(), tmp_path / "map.png")
    with pytest.raises(W2VError, match="not finite"):
        write_explorer(model_of({"a": [1, np.nan]}), tmp_path / "map.html")


def test_the_page_lists_numbers_as_neighbors_does(show):
    words = ["中國", *map(str, range(2000, 2020)), *(f"w{n}" for n in range(20))]
    info = {"text": {"origin": "recorded", "merges_variants": True}}
    model = w2vcli.Embeddings(words, random_model(41).vectors, info=info)
    page = show(model, layout="pca")
    for word in ("w3", "2003"):
        show(ending=f"#word={word}")
        assert listed(page) == [near.word for near in model.neighbors(word, explorer.NEIGHBORS)]


@in_every_browser
def test_the_first_offer_is_the_word_that_the_command_answers_with(show):
    words = [
        "학교",
        "학",
        "학교장",
        "고양이",
        "알",
        "알다",
        "먹다",
        "가",
        "가다",
        "공부",
        "공부하다",
        "예쁘다",
        "ঢাকা",
        "ঢাকাই",
        "বই",
        "নদী",
        "বাংলাদেশ",
        "瞭解",
        "計劃",
        "計畫",
        "回覆",
        "回復",
        "發",
        "曆",
        "接著",
        "台灣",
    ]
    info = {"text": Recipe(merges_variants=True).to_json()}
    model = w2vcli.Embeddings(words, random_model(len(words)).vectors, info=info)
    page = show(model, layout="pca")
    for word in [
        "학교에서",
        "학교에서는",
        "고양이가",
        "알았다",
        "아는",
        "먹었다",
        "가는",
        "공부했다",
        "예뻐요",
        "ঢাকায়",
        "বইগুলো",
        "নদীতে",
        "বাংলাদেশের",
        "了解",
        "计划",
        "回复",
        "发",
        "接着",
        "台湾",
        "臺灣",
    ]:
        page.paste("#search", word)
        assert "is not a word in this model" in page.text("#note")
        assert listed(page)[0] == model.lookup(word).word
    for word in ("髮", "歷"):
        page.paste("#search", word)
        assert (listed(page), model.find(word)) == ([], None)


def test_a_link_shows_its_word_on_a_narrower_screen(show):
    page = show(random_model(300), layout="pca", ending="#word=" + random_model(300).words[0])
    word = heading(page)
    page.click("#zoom-in", times=2)
    x, _ = dot_of(page, word)
    page.drag((700, 400), (700 + round(1200 - x), 400))
    until(lambda: "view=" in page.run("return location.hash"))
    page.click("#copy-link")
    show(screen=UPRIGHT, ending=page.run("return location.hash"))
    assert word in labels(page)


def test_a_link_may_end_a_sentence_and_one_for_another_map_says_so(show):
    page = show(royal(), ending="#word=king&layout=pca")
    page.click("#zoom-in")
    page.click("#copy-link")
    ending, chosen_zoom = page.run("return location.hash"), zoom(page)
    for sign in (".", ").", "。"):
        show(ending=ending + sign)
        assert (heading(page), zoom(page)) == ("king", pytest.approx(chosen_zoom))
    assert "another map" not in page.text("#note")
    show(model_with(["king", "a", "b"]), ending=ending)
    assert (heading(page), zoom(page)) == ("king", 1)
    assert "made for another map" in page.text("#note")


def test_back_locks_no_zoom_that_nobody_chose_and_brings_back_no_deleted_search(show):
    model = random_model(3000)
    page = show(model, layout="pca")
    enter(page, model.words[0])
    assert zoom(page) != 1
    page.drag((700, 400), (720, 400))
    enter(page, model.words[1])
    page.step(-1)
    assert heading(page) == model.words[0]
    assert not page.run("return wordMap.ownView.isZoomed")
    page.press("/", "ab", Keys.BACKSPACE, Keys.BACKSPACE)
    page.step(-1)
    assert (typed(page), heading(page)) == ("", model.words[0])
