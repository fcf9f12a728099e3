"""The script that keeps a job's progress up to date, on a page that stands in for a job's."""

from itertools import count
from pathlib import Path

import pytest
from playwright.sync_api import expect

import annotations

SCRIPT = Path(annotations.__file__).parent / "static/qgeval/researcher.js"
PAGE = """<!doctype html><div id="live"><p data-refresh="0.05">{}</p>
<form method="post" action="/cancel/"><button>Cancel</button></form></div>"""


@pytest.fixture
def page(new_page):
    progress = count()

    def answer(route):
        text = "Cancelled" if route.request.method == "POST" else PAGE.format(next(progress))
        route.fulfill(body=text, content_type="text/html")

    page = new_page("about:blank")
    page.route("**/*", answer)
    page.goto("http://localhost/job/")
    page.add_script_tag(path=SCRIPT)
    return page


def test_a_slow_click_on_cancel_is_not_lost(page):
    box = page.evaluate("document.querySelector('button').getBoundingClientRect().toJSON()")
    page.mouse.move(box["x"] + 5, box["y"] + 5)
    page.mouse.down()
    for _ in range(3):
        page.wait_for_event("requestfinished")
    page.mouse.up()
    expect(page.locator("body")).to_have_text("Cancelled")


def test_cancel_keeps_the_keyboards_focus_while_the_progress_moves(page):
    page.keyboard.press("Tab")
    expect(page.locator("p")).not_to_have_text(page.locator("p").inner_text())
    page.keyboard.press("Enter")
    expect(page.locator("body")).to_have_text("Cancelled")
