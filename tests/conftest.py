import os
from collections.abc import Iterator
from pathlib import Path

import pytest
from browser import Browser, find_chromium
from shell import Shell


@pytest.fixture
def shell(tmp_path: Path) -> Shell:
    return Shell(tmp_path)


@pytest.fixture(scope="session")
def chromium(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Browser]:
    program = find_chromium()
    if program is None:
        assert os.environ.get("CI") != "true", "CI must test the pages: install chromium-headless-shell"
        pytest.skip("the pages are not opened, for there is no Chromium on PATH")
    browser = Browser(program, tmp_path_factory.mktemp("chromium"))
    yield browser
    browser.close()


@pytest.fixture
def browser(chromium: Browser) -> Iterator[Browser]:
    """A test with this fixture fails if a page has an error, opens a dialog or asks for anything."""
    chromium.problems.clear()
    yield chromium
    assert chromium.problems == []
