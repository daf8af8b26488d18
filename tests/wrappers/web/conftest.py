import os
import re
import shutil
import subprocess
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

import httpx
import pytest
from support import MARGENT

FOLDER = Path(__file__).parent
QUIET_BROWSER = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]


class Server(NamedTuple):
    url: str
    http: httpx.Client
    process: subprocess.Popen
    log: Path
    folder: Path

    @property
    def address(self):
        return "127.0.0.1", self.http.base_url.port


def until(condition):
    deadline = time.monotonic() + 180
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


@contextmanager
def running(folder, *arguments, **environment):
    """`margent serve` on a free port. `marked` is a pipeline whose entities the text spells out."""
    log = folder / "log"
    arguments = [FOLDER / "marked.xml" if argument == "marked" else argument for argument in arguments]
    with log.open("wb") as stream:
        command = [*MARGENT, "serve", *map(str, arguments), "--port", "0"]
        process = subprocess.Popen(command, stdout=stream, stderr=stream, cwd=folder, env=os.environ | environment)

    def port():
        assert process.poll() is None, log.read_text()
        return re.search(r"running on http://\S+:(\d+)", log.read_text())

    def is_ready():
        try:
            return http.get("/health").json() == {"status": "ready"}
        except httpx.ConnectError:
            return False

    try:
        url = f"http://127.0.0.1:{until(port)[1]}"
        with httpx.Client(base_url=url, timeout=60, trust_env=False) as http:
            until(is_ready)
            yield Server(url, http, process, log, folder)
    finally:
        (folder / "release").touch()
        process.terminate()
        process.wait(180)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with running(tmp_path_factory.mktemp("server"), "english", "marked", "--access-log") as started:
        yield started


@pytest.fixture(scope="session")
def guarded(tmp_path_factory):
    """With a key and small limits."""
    limits = ["--max-body", 1, "--max-batch", 3, "--max-characters", 200_000, "--max-queue", 1]
    with running(tmp_path_factory.mktemp("guarded"), "marked", *limits, MARGENT_API_KEY="open:sesame") as started:
        started.http.headers["Authorization"] = "Bearer open:sesame"
        yield started


@pytest.fixture
def http(server):
    return server.http


@pytest.fixture
def serve(tmp_path):
    with ExitStack() as stack:
        yield lambda *arguments: stack.enter_context(running(tmp_path, *arguments))


@pytest.fixture
def wait_until():
    return until


@pytest.fixture(scope="module")  # Playwright keeps an event loop running, which other tests could not live with.
def browser():
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET_BROWSER)


@pytest.fixture
def page(browser):
    """Fails the test if a script throws, or the page's own policy blocks something."""
    page, faults = browser.new_page(), []
    page.on("pageerror", faults.append)
    page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
    yield page
    page.close()
    assert not faults
