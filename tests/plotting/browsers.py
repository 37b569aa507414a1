"""Three browsers behind one small class, each driven by its own WebDriver."""

import base64
import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from typing import NamedTuple

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.actions.pointer_input import PointerInput
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin
from selenium.webdriver.common.by import By

PATIENCE = 60  # seconds
CHROMIUM_FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--disable-dev-shm-usage",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


class Screen(NamedTuple):
    width: int
    height: int
    is_phone: bool = False


DESKTOP = Screen(1280, 800)
UPRIGHT = Screen(390, 664, is_phone=True)
SIDEWAYS = Screen(844, 340, is_phone=True)


def program(*names):
    """Selenium would download a browser or a driver whose path it is not given."""
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(
        f"{names[0]} is not on PATH"
    )


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "The browser took too long"
        time.sleep(0.02)
    return result


class Browser:
    """One tab. Each action returns once the page has drawn its result."""

    def __init__(self, driver, downloads):
        self.driver, self.downloads, self.screen = driver, downloads, None

    def open(self, address, screen=DESKTOP):
        assert not self.faults()
        # From the page itself, an address that differs only after the # would load nothing.
        self.driver.get("about:blank")
        if screen != self.screen:
            self.resize(screen)
            self.screen = screen
        self.driver.get(address)
        self.watch()

    def reload(self):
        assert not self.faults()
        self.driver.refresh()
        self.watch()

    def resize(self, screen):
        """A window has a least width, of up to 500 pixels, which still gets a phone's layout."""
        self.driver.set_window_size(screen.width, screen.height + 80)
        until(lambda: abs(self.run("return innerHeight") - screen.height) <= 80)

    def watch(self):
        self.run("""
            window.faults = [];
            for (const kind of ["error", "unhandledrejection", "securitypolicyviolation"]) {
                addEventListener(kind, (event) => window.faults.push(`${kind} ${event.message}`));
            }""")
        self.settle()

    def faults(self):
        """The page's errors since it loaded or was last asked, and what it has tried to fetch."""
        return self.run("return window.faults?.splice(0) ?? []")

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def settle(self):
        self.run("return new Promise((f) => requestAnimationFrame(() => requestAnimationFrame(f)))")

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent)"
        return self.run(script, selector)

    def text(self, selector):
        return self.texts(selector)[0]

    def boxes(self, selector):
        """The left, top, right and bottom of each element."""
        script = """return [...document.querySelectorAll(arguments[0])].map((element) => {
            const { left, top, right, bottom } = element.getBoundingClientRect();
            return [left, top, right, bottom];
        })"""
        return self.run(script, selector)

    def click(self, target, times=1):
        """Click a point or the element of a selector. On a phone, tap it."""
        if isinstance(target, str):
            self.run("arguments[0].scrollIntoView({ block: 'nearest' })", self.find(target))
            target = middle(self.boxes(target)[0])
        kind = "touch" if self.screen.is_phone else "mouse"
        actions = ActionBuilder(self.driver, PointerInput(kind, kind), duration=0)
        actions.pointer_action.move_to_location(*map(round, target))
        for _ in range(times):
            actions.pointer_action.click()
        self.run("""
            window.clicks = 0;
            onclick = () => { window.clicks += 1; };""")
        self.perform(actions)
        # A tap becomes a click some time after the finger has lifted.
        until(lambda: self.run("return window.clicks") >= times)
        self.settle()

    def drag(self, start, end):
        actions = ActionBuilder(self.driver, duration=0)
        mouse = actions.pointer_action
        mouse.move_to_location(*start).pointer_down().move_to_location(*end).pointer_up()
        self.perform(actions)

    def scroll(self, point, pixels):
        origin = ScrollOrigin.from_viewport(*point)
        self.perform(ActionChains(self.driver).scroll_from_origin(origin, 0, pixels))

    def press(self, *keys):
        self.perform(ActionChains(self.driver, duration=0).send_keys(*keys))

    def press_with_control(self, key):
        modifier = Keys.COMMAND if sys.platform == "darwin" else Keys.CONTROL
        self.perform(ActionChains(self.driver).key_down(modifier).send_keys(key).key_up(modifier))

    def perform(self, actions):
        actions.perform()
        # Without this, two clicks in a row would be a double click only on a quick machine.
        ActionBuilder(self.driver).clear_actions()
        self.settle()

    def paste(self, selector, text):
        """Replace the text of a field at once."""
        script = """
            arguments[0].focus();
            arguments[0].select();
            document.execCommand("insertText", false, arguments[1]);"""
        self.run(script, self.find(selector), text)
        self.settle()

    def step(self, steps):
        """Go back or forward, within the page."""
        script = """return new Promise((stepped) => {
            addEventListener("popstate", () => stepped(), { once: true });
            history.go(arguments[0]);
        })"""
        self.run(script, steps)
        self.settle()

    def download(self, button):
        self.click(button)

        def finished():
            files = list(self.downloads.iterdir())
            is_whole = len(files) == 1 and files[0].suffix in (".svg", ".png")
            return is_whole and files[0].stat().st_size and files[0]

        path = until(finished)
        content = path.read_bytes()
        path.unlink()
        return content


class Chromium(Browser):
    """Only this one can pose as a phone, change its keyboard, and tell of a page's loading."""

    def devtools(self, command, **parameters):
        return self.driver.execute_cdp_cmd(command, parameters)

    def open(self, address, screen=DESKTOP):
        self.devtools("Emulation.setEmulatedMedia", media="", features=[])
        super().open(address, screen)

    def resize(self, screen):
        size = {"width": screen.width, "height": screen.height, "deviceScaleFactor": 1}
        self.devtools("Emulation.setDeviceMetricsOverride", **size, mobile=screen.is_phone)
        self.devtools("Emulation.setTouchEmulationEnabled", enabled=screen.is_phone)

    def faults(self):
        events = [json.loads(entry["message"]) for entry in self.driver.get_log("performance")]
        requests = [
            event["message"]["params"]
            for event in events
            if event["message"]["method"] == "Network.requestWillBeSent"
        ]
        fetched = [
            request["request"]["url"]
            for request in requests
            if request["documentURL"].startswith("file:")
            and request["type"] != "Document"
            and request["request"]["url"] != "data:,"
        ]
        return super().faults() + fetched + self.driver.get_log("browser")

    def press_at(self, code, letter):
        """Press the key at a place, on a layout that has this letter there."""
        self.devtools("Input.dispatchKeyEvent", type="keyDown", code=code, key=letter, text=letter)
        self.devtools("Input.dispatchKeyEvent", type="keyUp", code=code, key=letter)
        self.settle()


class WebKit(Browser):
    def download(self, button):
        """WebKit's browser would ask where to save, so the file is taken on its way there."""
        self.run("""
            window.saved = new Promise((save) => URL.createObjectURL = save);
            HTMLAnchorElement.prototype.click = () => {};""")
        self.click(button)
        return base64.b64decode(self.run("return (await (await saved).bytes()).toBase64()"))


def middle(box):
    left, top, right, bottom = box
    return (left + right) / 2, (top + bottom) / 2


@contextmanager
def chromium(folder):
    options = webdriver.ChromeOptions()
    options.binary_location = program("chromium", "chromium-browser", "google-chrome")
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    for flag in CHROMIUM_FLAGS + ["--no-sandbox"] * is_root:
        options.add_argument(flag)
    options.add_experimental_option("prefs", {"download.default_directory": str(folder)})
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(program("chromedriver"))) as driver:
        yield Chromium(driver, folder)


@contextmanager
def firefox(folder):
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox-esr", "firefox")
    options.add_argument("-headless")
    options.set_preference("browser.download.folderList", 2)
    options.set_preference("browser.download.dir", str(folder))
    options.set_preference("browser.download.alwaysOpenPanel", False)
    with webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver"))) as driver:
        yield Browser(driver, folder)


@contextmanager
def webkit(folder):
    executable = program("WebKitWebDriver")
    with virtual_screen() as display:
        settings = {"DISPLAY": display, "GDK_BACKEND": "x11", "XDG_CACHE_HOME": str(folder)}
        service = webdriver.WebKitGTKService(executable, env={**os.environ, **settings})
        with webdriver.WebKitGTK(webdriver.WebKitGTKOptions(), service) as driver:
            yield WebKit(driver, folder)


@contextmanager
def virtual_screen():
    """WebKit has no headless mode. Xvfb picks a free display, and prints its number when ready."""
    command = [program("Xvfb"), "-displayfd", "1", "-screen", "0", "1600x1200x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield f":{server.stdout.readline().strip()}"
        finally:
            server.terminate()


STARTERS = {"chromium": chromium, "firefox": firefox, "webkit": webkit}
in_every_browser = pytest.mark.parametrize("browser", STARTERS, indirect=True)
