"""What a person does on the page, and sees there."""

import re
import shutil

import pytest
from playwright.sync_api import expect

BROWSER_NAMES = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
CHROMIUM = next(filter(None, map(shutil.which, BROWSER_NAMES)), None)
TWO_PEOPLE = "x=human&o=human"
NOVICE = "run:<b>novice/best"

IN_A_BROWSER = [
    pytest.mark.slow,
    pytest.mark.skipif(CHROMIUM is None, reason="These tests need Chromium or Chrome on the PATH."),
]
expect.set_options(timeout=60_000)


def cell(page, name):
    return page.get_by_role("button", name=re.compile(f"^{name},"))


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def play(page, *names):
    for name in names:
        cell(page, name).click()
        expect(cell(page, name)).to_have_accessible_name(
            re.compile(", (X|O|Red|Yellow|Black|White)")
        )


def expect_moves(page, *names):
    expect(page.locator("#moves b")).to_have_text(list(names))
    expect(page.locator(".cell.taken")).to_have_count(len(names))


def expect_score(page, x, ties, o):
    expect(page.locator(".wins, #ties")).to_have_text([str(x), str(ties), str(o)])


def follow(page, link):
    page.evaluate("(link) => (location.hash = link)", link)
