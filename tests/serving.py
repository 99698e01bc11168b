"""A real server on loopback and a real browser, for the tests and the benchmarks."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import urllib.error
import urllib.request
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

ROOT = Path(__file__).parent.parent
CHROMIUM = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Server:
    def __init__(self, url, process, log):
        self.url, self.process, self._log = url, process, log

    def log(self):
        return self._log.read_text()


@contextmanager
def serve(command=(sys.executable, "app.py"), env=None, cwd=ROOT):
    """Run the app until the block ends, with data and upload folders of its own unless `env` names them."""
    port = free_port()
    with tempfile.TemporaryDirectory() as scratch:
        log = Path(scratch) / "log"
        own = {"TOKENARENA_DATA": f"{scratch}/data", "GRADIO_TEMP_DIR": f"{scratch}/uploads", "TMPDIR": scratch}
        environment = {**os.environ, **own, "GRADIO_SERVER_PORT": str(port), **(env or {})}
        with log.open("w") as file:
            process = subprocess.Popen(list(map(str, command)), cwd=cwd, env=environment, stdout=file, stderr=file)
        server = Server(f"http://127.0.0.1:{port}", process, log)
        try:
            _wait_for(server)
            yield server
        finally:
            process.terminate()
            process.wait()


def _wait_for(server):
    deadline = time.monotonic() + 180
    while server.process.poll() is None and time.monotonic() < deadline:
        try:
            urllib.request.urlopen(server.url, timeout=10).close()
            return
        except urllib.error.HTTPError:
            return
        except OSError:
            time.sleep(0.2)
    raise RuntimeError(f"The server did not start:\n{server.log()}")


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=_QUIET)
        yield browser
        browser.close()


def open_page(browser, url, **options):
    """A new visitor on the first screen, once it shows its result."""
    options = {
        "viewport": {"width": 1360, "height": 1000},
        "permissions": ["clipboard-read", "clipboard-write"],
        **options,
    }
    page = browser.new_context(**options).new_page()
    page.set_default_timeout(60_000)
    page.requests = []
    page.on("request", lambda request: page.requests.append(request.url))
    page.goto(url)
    page.wait_for_selector("#comparison .verdict")
    return page


def open_tab(page, label):
    tab = page.get_by_role("tab", name=label, exact=True)
    if not tab.is_visible():  # On a narrow screen the last tabs are in a menu.
        page.locator("#tabs .overflow-menu > button").click()
        tab = page.locator("#tabs .overflow-dropdown").get_by_text(label, exact=True)
    tab.click()
    page.wait_for_selector(f"#tab-{label.lower()}")


def pick(page, picker, name):
    """Type a name into a dropdown, such as "#picker"."""
    box = page.locator(f"{picker} input")
    box.fill(name)
    box.press("Enter")
    box.blur()
