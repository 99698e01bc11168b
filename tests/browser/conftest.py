import pytest
import serving
from playwright.sync_api import expect
from support import missing

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    if not serving.CHROMIUM:
        missing("needs Chromium on the PATH, or its path in CHROMIUM")
    with serving.chromium() as browser:
        yield browser


@pytest.fixture(scope="session")
def server():
    """For a server with other settings, use `serving.serve(env=...)`."""
    with serving.serve() as server:
        yield server


@pytest.fixture
def page(browser, server):
    page = serving.open_page(browser, server.url)
    yield page
    page.context.close()
