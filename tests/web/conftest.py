import re
import signal
import subprocess
import sys
from contextlib import contextmanager
from typing import NamedTuple

import pytest
from playwright.sync_api import expect, sync_playwright

import inarow
from tests.web.browsing import CHROMIUM

SECONDS = 8
TRIANGLES = {"rows": 3, "columns": 3, "patterns": [[0, 2, 4], [4, 6, 8]], "name": "triangles"}


class Server(NamedTuple):
    address: str
    process: subprocess.Popen


def train(folder, game, steps):
    config = {
        "game": game,
        "steps": steps,
        "learner": {"name": "montecarlo"},
        "eval": {"every": 5000, "games": 1, "against": "random", "audit_positions": 0},
    }
    inarow.train(config, out=folder)


@pytest.fixture(scope="session")
def runs(tmp_path_factory):
    """A folder with two briefly trained runs and a damaged one. A fourth lies outside it."""
    folder = tmp_path_factory.mktemp("web") / "runs"
    train(folder / "<b>novice", "3x3", 10_000)
    train(folder / "own" / "patterns", TRIANGLES, 1)
    train(folder / "damaged", "3x3", 1)
    (folder / "damaged" / "checkpoints" / "best.safetensors").write_text("not weights")
    train(folder.parent / "unlisted", "3x3", 1)
    return folder


@pytest.fixture(scope="session")
def serving(runs):
    """Runs `inarow serve` in a process of its own, which must stop cleanly at Ctrl-C."""

    @contextmanager
    def serve(seconds):
        options = ["--port", "0", "--runs", str(runs), "--seconds", str(seconds)]
        command = [sys.executable, "-m", "inarow", "serve", *options]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen(command, **pipes) as process:
            try:
                address = re.search(r"http://\S+", process.stdout.readline())
                assert address, process.stderr.read()
                yield Server(address[0], process)
                process.send_signal(signal.SIGINT)
                _, errors = process.communicate(timeout=60)
                assert process.returncode == 0
                assert "Traceback" not in errors, errors
            finally:
                process.kill()

    return serve


@pytest.fixture(scope="session")
def server(serving):
    with serving(SECONDS) as started:
        yield started


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu"])


@pytest.fixture
def visit(browser, server):
    """Opens a link in a new tab. No tab may raise an error or reach beyond the server."""
    errors, requests = [], []

    def new_context(**options):
        context = browser.new_context(reduced_motion="reduce", **options)
        context.on("weberror", lambda error: errors.append(error.error))
        context.on("request", lambda request: requests.append(request.url))
        return context

    def open_tab(link="", phone=None):
        if phone:
            size = {"width": phone[0], "height": phone[1]}
            contexts.append(new_context(viewport=size, has_touch=True, is_mobile=True))
        page = contexts[-1].new_page()
        page.goto(f"{server.address}/#{link}")
        expect(page.locator("#status")).not_to_be_empty()
        return page

    contexts = [new_context(permissions=["clipboard-read", "clipboard-write"])]
    yield open_tab
    for context in contexts:
        context.close()
    assert not errors
    assert all(url.startswith(server.address) for url in requests)
