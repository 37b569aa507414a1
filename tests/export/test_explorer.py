import base64
import itertools
import math
import random
import struct
from xml.etree import ElementTree

import numpy as np
import pytest

import w2vcli
from tests.model.samples import ROYAL, model_of, random_model, royal
from w2vcli.errors import UsageError, W2VError
from w2vcli.export import explorer
from w2vcli.export.explorer import write_explorer

HOSTILE = ["</script><b>", "<!--<script>", "<img/src=x/onerror=alert(1)>", "$script", "a&b=#%+"]
DESKTOP = {"viewport": {"width": 1280, "height": 800}}
UPRIGHT = {"viewport": {"width": 390, "height": 664}, "has_touch": True, "is_mobile": True}
SIDEWAYS = {**UPRIGHT, "viewport": {"width": 844, "height": 340}}


@pytest.fixture
def show(browser, tmp_path):
    """Open a model's page, which must ask for nothing but itself and raise no error."""
    path, pages, requests, errors = tmp_path / "map.html", [], set(), []

    def open_page(model=None, screen=DESKTOP, address=None, **options):
        if model is not None:
            write_explorer(model, path, **options)
        page = browser.new_page(**screen)
        pages.append(page)
        page.on("request", lambda request: requests.add(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda message: errors.append(message.text))
        page.goto(address or path.as_uri())
        return page

    yield open_page
    for page in pages:
        page.close()
    assert ({url.partition("#")[0] for url in requests}, errors) == ({path.as_uri()}, [])


def labels(page):
    """Each label's box, dot and leader line, in the coordinates of the page."""
    return page.evaluate("""async () => {
        await new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)));
        const { x, y } = map.canvas.getBoundingClientRect();
        return Object.fromEntries(map.picture.labels.map((label) => [words[label.dot.id], {
            box: [x + label.left, y + label.top, x + label.right, y + label.bottom],
            dot: [x + label.dot.x, y + label.dot.y],
            hasLeader: Boolean(label.leader),
        }]));
    }""")


def dot_of(page, word):
    return labels(page)[word]["dot"]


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
    return page.locator("#list bdi").all_text_contents()


def heading(page):
    return page.text_content("#heading")


def enter(page, typed):
    page.fill("#search", typed)
    page.keyboard.press("Enter")


def neighbours(model, word):
    return [neighbour for neighbour, _ in model.neighbors(word, 12)]


def model_with(words):
    vectors = np.random.default_rng(0).normal(size=(len(words), 2))
    return model_of(dict(zip(words, vectors, strict=True)))


def saved(page, button):
    with page.expect_download() as download:
        page.click(button)
    return download.value.path().read_bytes()


def texts_of(svg):
    return [text.text for text in ElementTree.fromstring(svg).findall(".//{*}text")]


def test_search_and_click_show_the_true_neighbours(show):
    model = royal()
    page = show(model)
    assert set(labels(page)) == set(ROYAL)
    page.fill("#search", "MAN")
    assert listed(page) == ["man", "woman"]
    enter(page, "เเมว")
    assert listed(page) == neighbours(model, "แมว")
    assert page.inner_text("#list .quiet") == f"{model.neighbors('แมว')[0].score:.3f}"
    page.click("#list button")
    assert heading(page) == neighbours(model, "แมว")[0]
    left, top, right, bottom = labels(page)["king"]["box"]
    page.mouse.click((left + right) / 2, (top + bottom) / 2)
    assert (heading(page), listed(page)[:2]) == ("king", ["man", "queen"])


def test_the_map_pans_zooms_and_changes_layout(show):
    page = show(royal())
    x, y = dot_of(page, "king")
    page.mouse.move(700, 400)
    page.mouse.down()
    page.mouse.move(710, 395)
    page.mouse.up()
    assert dot_of(page, "king") == pytest.approx([x + 10, y - 5])
    page.mouse.wheel(0, -200)
    page.wait_for_function("() => map.view.zoom > 1")
    page.click("#fit")
    assert dot_of(page, "king") == pytest.approx([x, y])
    page.click("text=PCA")
    assert dot_of(page, "king") != pytest.approx([x, y], abs=5)


def test_back_reload_and_a_pasted_address_keep_the_view(show):
    page = show(royal())
    page.click("text=PCA")
    enter(page, "แมว")
    page.click("#zoom-out")
    place = dot_of(page, "แมว")
    page.click("#list button")
    second = heading(page)
    page.go_back()
    for same in (page, show(address=page.url)):
        same.reload()
        assert heading(same) == "แมว"
        assert same.inner_text("[aria-pressed=true]") == "PCA"
        assert dot_of(same, "แมว") == pytest.approx(place, abs=0.01)
    page.go_forward()
    assert heading(page) == second
    page.goto(page.url.partition("#")[0] + "#word=nowhere&layout=constructor&view=1,x,0")
    assert "“nowhere” is not a word in this model" in page.inner_text("#note")
    assert set(labels(page)) == set(ROYAL)


def test_pictures_are_saved_and_printed_on_white(show):
    page = show(royal(), {**DESKTOP, "color_scheme": "dark"})
    enter(page, "king")
    svg = saved(page, "#save-svg")
    assert sorted(texts_of(svg)) == sorted(ROYAL)
    assert ElementTree.fromstring(svg)[0].get("fill") == "#ffffff"
    png = saved(page, "#save-png")
    canvas = page.locator("#map").bounding_box()
    width, height = struct.unpack(">II", png[16:24])
    assert (width, height) == (3000, round(3000 * canvas["height"] / canvas["width"]))
    corner = """async (base64) => {
        const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
        const context = new OffscreenCanvas(1, 1).getContext("2d");
        context.drawImage(await createImageBitmap(new Blob([bytes])), 0, 0);
        return [...context.getImageData(0, 0, 1, 1).data];
    }"""
    assert page.evaluate(corner, base64.b64encode(png).decode()) == [255] * 4
    assert b"/Count 1\n" in page.pdf()
    page.emulate_media(media="print")
    printed = page.locator("#printed svg").bounding_box()
    assert printed["width"] > 1000
    assert sorted(page.locator("#printed text").all_text_contents()) == sorted(ROYAL)


def test_enter_opens_no_other_word_and_each_miss_is_told_apart(show):
    page = show(model_with(["หมู่บ้าน", "covid", "19", "ข้าว", "มาก", "US", "Us", "หมู"]), top=7)
    enter(page, "หมู")
    assert heading(page) == "หมู"
    assert "A rarer word" in page.inner_text("#note")
    for typed, note, words in [
        ("หมู่", "It is part of 1 word:", ["หมู่บ้าน"]),
        ("zebra", "too rare", []),
        ("COVID-19", "These parts of it", ["covid", "19"]),
        ("ข้าวหมู", "These parts of it", ["ข้าว", "หมู"]),
        ("มากกกก", "It may be spelled so", ["มาก"]),
        ("us", "has 2 spellings", ["US", "Us"]),
    ]:
        enter(page, typed)
        assert (heading(page), listed(page)) == ("", words)
        assert note in page.inner_text("#note")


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
    in_page = show(model).evaluate("(queries) => queries.map(spelledAs)", queries)
    assert dict(zip(queries, in_page, strict=True)) == {query: found(query) for query in queries}


@pytest.mark.parametrize("screen", [DESKTOP, UPRIGHT, SIDEWAYS])
def test_every_word_opens_with_its_neighbours_in_view_and_labelled(show, screen):
    model = random_model(words=600)
    page = show(model, screen, top=200)
    assert set(labels(page)) <= set(model.words[:200])
    enter(page, "w599")
    for row in (11, 10, 9):
        word, drawn = heading(page), labels(page)
        assert listed(page) == neighbours(model, word)
        assert set(drawn) >= {word, *listed(page)}
        assert_plain(drawn)
        last = page.locator("#list button").last.bounding_box()
        assert last["y"] + last["height"] <= screen["viewport"]["height"]
        page.locator("#list button").nth(row).click()
        assert heading(page) == neighbours(model, word)[row]


def test_a_model_too_large_for_the_page_has_no_dead_ends(show, monkeypatch):
    monkeypatch.setattr(explorer, "MOST_WORDS", 100)
    model = random_model()
    page = show(model, top=5)
    held = page.evaluate("() => words")
    assert len(set(held)) == 100
    enter(page, "w3")
    assert listed(page) == neighbours(model, "w3")
    enter(page, held[-1])
    assert listed(page) == [w for w, _ in model.neighbors(held[-1], 300) if w in held][:12]
    assert "among the 100 words in this page" in page.inner_text("#note")
    enter(page, max(set(model.words) - set(held)))
    assert "not in this page, which has 100 of the model’s 300" in page.inner_text("#note")


@pytest.mark.parametrize(("name", "dim"), [("english.txt", 2), ("poem.txt", 16)])
def test_every_word_of_a_class_example_is_plainly_labelled(show, samples, tmp_path, name, dim):
    model = w2vcli.train(samples / name, tmp_path / "m.w2v", dim=dim, workers=1)
    drawn = labels(show(model))
    assert set(drawn) == set(model.words)
    assert_plain(drawn)


def test_axes_pass_through_the_origin(show):
    page = show(model_of({"origin": [0, 0], "far": [4, 3]}))
    x, y = page.evaluate("() => map.picture.dots.map(({ x, y }) => [x, y])")[0]
    svg = saved(page, "#save-svg")
    across, up = [line.get("points") for line in ElementTree.fromstring(svg)[1:3]]
    assert across.startswith(f"0.0,{y:.1f} ")
    assert up.startswith(f"{x:.1f},0.0 ")
    assert {"0", "1.0", "3.0"} <= set(texts_of(svg))


def test_a_dot_under_a_label_is_picked_and_a_miss_changes_nothing(show):
    page = show(random_model(words=2000, dim=2))
    word, x, y = page.evaluate("""() => {
        const { labels, dots } = map.picture;
        const dot = dots.find((dot) => labels.some((label) => isWithin(0, label, dot)));
        const { x, y } = map.canvas.getBoundingClientRect();
        return [words[dot.id], x + dot.x, y + dot.y];
    }""")
    page.mouse.dblclick(round(x), round(y))
    assert heading(page) == word
    page.click("#fit")
    page.locator("#map").click(position={"x": 3, "y": 3})
    assert heading(page) == word
    fifth = listed(page)[4]
    page.locator("#list button").nth(4).dblclick()
    assert heading(page) == fifth


def test_on_a_phone_a_tap_picks_and_the_list_starts_at_its_top(show):
    page = show(random_model(), UPRIGHT)
    page.fill("#search", "w")
    assert page.locator("#list").bounding_box()["y"] < page.locator("#map").bounding_box()["y"]
    assert (page.inner_text("#more"), len(listed(page))) == ("Show more (50 of 300 shown)", 50)
    page.tap("#more")
    page.locator("#list button").nth(99).tap()
    assert heading(page) == "w99"
    assert page.evaluate("() => document.getElementById('panel').scrollTop") == 0
    nearest = listed(page)[0]
    page.touchscreen.tap(*dot_of(page, nearest))
    assert heading(page) == nearest
    assert page.evaluate("() => document.documentElement.scrollWidth") == 390


def test_a_finger_on_a_label_picks_its_word_whatever_dots_lie_beneath(show):
    page = show(random_model(words=5000, dim=2), UPRIGHT, top=5000)
    drawn = labels(page)
    word = min(drawn, key=lambda word: math.dist(drawn[word]["dot"], (195, 320)))
    left, top, right, bottom = drawn[word]["box"]
    page.touchscreen.tap((left + right) / 2, (top + bottom) / 2)
    assert heading(page) == word


def test_the_keyboard_is_enough(show):
    model = royal()
    page = show(model)
    page.keyboard.press("Tab")
    page.keyboard.type("man")
    for key in ("ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    assert heading(page) == "woman"
    page.keyboard.press("Enter")
    assert heading(page) == neighbours(model, "woman")[0]
    for _ in range(25):
        if not page.locator("#map:focus").count():
            page.keyboard.press("Tab")
    assert page.evaluate("() => getComputedStyle(map.canvas).outlineStyle") == "solid"
    x, y = dot_of(page, "king")
    page.keyboard.press("ArrowLeft" if x < 800 else "ArrowRight")
    assert dot_of(page, "king") == pytest.approx([x + (60 if x < 800 else -60), y])
    page.keyboard.press("Escape")
    page.keyboard.press("/")
    assert (heading(page), page.input_value("#search:focus")) == ("", "")


def test_the_loss_curve_has_a_scale_from_zero_and_fills_the_screen(show):
    page = show(royal())
    page.click("#loss")
    svg = saved(page, "#save-svg")
    assert {"Loss: 4.000 to 2.250 in 3 epochs", "Epoch", "0.0", "4.0", "3"} <= set(texts_of(svg))
    sizes = [text.get("font-size") for text in ElementTree.fromstring(svg).findall("{*}text")]
    assert min(map(float, sizes)) >= 24


def test_words_and_the_title_stay_text(show):
    model = model_of({word: [1, n] for n, word in enumerate([*HOSTILE, "\x1b\u2028"])})
    page = show(model, title=HOSTILE[0])
    for word in (HOSTILE[0], HOSTILE[-1]):
        enter(page, word)
        page.reload()
        assert heading(page) == word
        assert listed(page) == neighbours(model, word)
    assert page.title() == f"{HOSTILE[-1]} · {HOSTILE[0]}"
    assert page.locator("b, img").count() == 0
    assert set(HOSTILE) < set(texts_of(saved(page, "#save-svg")))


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
    assert " 1 words" not in f" {page.inner_text('body')}"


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


def test_the_page_lists_numbers_and_finds_variants_as_neighbors_does(show):
    words = ["中國", *map(str, range(2000, 2020)), *(f"w{n}" for n in range(20))]
    info = {"text": {"origin": "recorded", "merges_variants": True}}
    model = w2vcli.Embeddings(words, random_model(41).vectors, info=info)
    page = show(model, layout="pca")
    assert page.evaluate("spelledAs('中国')") == [0]
    for word in ("w3", "2003"):
        page.goto(page.url.partition("#")[0] + f"#word={word}")
        assert listed(page) == [near.word for near in model.neighbors(word, explorer.NEIGHBORS)]
