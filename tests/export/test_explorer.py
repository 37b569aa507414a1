import shutil

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

from tests.model.samples import ROYAL, model_of, random_model, royal
from w2vcli.errors import UsageError
from w2vcli.export import explorer
from w2vcli.export.explorer import write_explorer
from w2vcli.export.layouts import layouts, pca
from w2vcli.progress import ignore

HOSTILE = ["</script><b>", "<!--<script>", "<img/src=x/onerror=alert(1)>", "$script", "\u2028"]
BROWSER_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="module")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    executable = next(filter(None, map(shutil.which, names)), None)
    if not executable:
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable, args=BROWSER_FLAGS)


@pytest.fixture
def show(browser, tmp_path):
    """Open a model's page, which must ask for nothing but itself and raise no error."""
    path, page = tmp_path / "map.html", browser.new_page()
    requests, errors = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda message: errors.append(message.text))

    def open_page(model, **options):
        write_explorer(model, path, **options)
        page.goto(path.as_uri())
        return page

    yield open_page
    page.close()
    assert (requests, errors) == ([path.as_uri()], [])


def labels(page):
    """Where on the page each word's label is drawn."""
    return page.evaluate("""async () => {
        await new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)));
        const left = map.canvas.getBoundingClientRect().left;
        return Object.fromEntries(map.labels.map((l) => [map.words[l.id], [left + l.x + 2, l.y]]));
    }""")


def listed(page):
    return page.locator("#list bdi").all_text_contents()


def test_search_and_click_show_the_true_neighbours(show):
    model = royal()
    page = show(model)
    assert set(labels(page)) == set(ROYAL)
    assert "4.000 to 2.250 in 3 epochs" in page.inner_text("#loss")
    page.fill("#search", "MAN")
    assert listed(page) == ["man", "woman"]
    page.fill("#search", "เเมว")
    page.keyboard.press("Enter")
    assert listed(page) == [word for word, _ in model.neighbors("แมว", 12)]
    page.click("#list li:first-child button")
    assert page.inner_text("#heading") == model.neighbors("แมว")[0].word
    page.click("#fit")
    page.mouse.click(*labels(page)["king"])
    assert (page.inner_text("#heading"), listed(page)[:2]) == ("king", ["man", "queen"])


def test_the_map_pans_zooms_and_changes_layout(show):
    page = show(royal())
    x, y = labels(page)["king"]
    page.mouse.move(700, 400)
    page.mouse.down()
    page.mouse.move(710, 395)
    page.mouse.up()
    assert labels(page)["king"] == pytest.approx([x + 10, y - 5])
    page.mouse.wheel(0, -200)
    page.wait_for_function("() => map.view.zoom > 1")
    page.click("#fit")
    assert labels(page)["king"] == pytest.approx([x, y])
    page.click("text=PCA")
    assert labels(page)["king"] != pytest.approx([x, y], abs=5)


def test_words_and_the_title_stay_text(show):
    model = model_of({word: [1, n] for n, word in enumerate(HOSTILE)})
    page = show(model, title=HOSTILE[0])
    page.fill("#search", "</script>")
    page.keyboard.press("Enter")
    assert page.inner_text("#heading") == page.title() == HOSTILE[0]
    assert listed(page) == HOSTILE[1:]
    assert page.locator("b, img").count() == 0


def test_neighbours_come_from_the_whole_model(show):
    model = random_model()
    page = show(model, top=5)
    assert set(labels(page)) == set(model.words[:5])
    page.mouse.click(*labels(page)["w3"])
    assert listed(page) == [word for word, _ in model.neighbors("w3", 12)]
    assert page.locator("#list button:disabled").count() > 0


@pytest.mark.parametrize(
    "vectors", [[[1]], [[1, 2, 3]], [[0, 0, 0]] * 9, [[1, 2, 3]] * 9, np.eye(3).tolist() * 3]
)
def test_degenerate_models_still_get_a_map(show, vectors):
    page = show(model_of({f"w{row}": vector for row, vector in enumerate(vectors)}))
    assert "w0" in labels(page)


def test_too_many_words_are_refused_before_any_work(tmp_path, monkeypatch):
    monkeypatch.setattr(explorer, "MOST_WORDS", 100)
    with pytest.raises(UsageError, match="--top"):
        write_explorer(random_model(), tmp_path / "map.html")


def test_pca_keeps_the_distances_of_points_in_a_plane():
    random = np.random.default_rng(0)
    points = random.normal(size=(20, 2)) @ random.normal(size=(2, 7)) + 5
    flat = pca(points)
    assert np.linalg.norm(flat - flat[0], axis=1) == pytest.approx(
        np.linalg.norm(points - points[0], axis=1)
    )


def test_tsne_keeps_each_word_beside_one_of_its_group():
    groups = np.arange(120) % 12
    vectors = np.eye(12)[groups] + np.random.default_rng(0).normal(0, 0.05, (120, 12))
    flat = layouts(vectors.astype(np.float32), ignore)["t-SNE"]
    distances = np.linalg.norm(flat[:, None] - flat, axis=2)
    assert np.array_equal(groups[distances.argsort()[:, 1]], groups)
