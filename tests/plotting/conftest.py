from contextlib import ExitStack
from functools import cache

import pytest

from tests.plotting.browsers import STARTERS


@pytest.fixture(scope="package")
def start_browser(tmp_path_factory):
    """Each browser starts when a test first needs it, and serves the later ones too."""
    with ExitStack() as running:
        yield cache(
            lambda name: running.enter_context(STARTERS[name](tmp_path_factory.mktemp(name)))
        )


@pytest.fixture
def browser(request, start_browser):
    """Chromium, unless the test is marked `in_every_browser`."""
    return start_browser(getattr(request, "param", "chromium"))
