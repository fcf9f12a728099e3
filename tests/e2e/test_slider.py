"""The slider in a real browser."""

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.bot import items_table
from tests.e2e.test_rater_page import at_screen, start

CRITERIA = [
    {"name": "fluency", "kind": "slider", "pass_mark": 40},
    {"name": "relevance", "requires": "fluency"},
    {"name": "syntax", "kind": "slider"},
]


@pytest.fixture(scope="module")
def study(pages_stack):
    return pages_stack.launch(items_table(1, "ab"), criteria=CRITERIA, language="ar")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def box(page, name):
    return page.locator(f"main form:not([inert]) input[name={name}]")


def test_by_keyboard(pages_stack, study, new_page):
    page = start(new_page(study["link"]))
    press(page, "Enter")
    at_screen(page, 1)
    press(page, "7", "9", "Backspace", "2", "ArrowUp", "Enter", "4", "?", "Enter")
    at_screen(page, 2)
    expect(box(page, "fluency")).to_have_value("")
    press(page, "5")
    page.reload()
    expect(box(page, "fluency")).to_have_value("5")
    press(page, "+", "Enter")
    page.locator("#feedback").press("Tab")
    press(page, "Enter")
    expect(page.locator("#completion-code")).to_be_visible()
    pages_stack.run("study", "export", study["id"], "--out", "export")
    table = pd.read_csv(pages_stack.folder / "export/ratings.csv", dtype=str).fillna("-")
    given = table[table["rater"] == table["rater"].iloc[-1]].groupby("question_id")["value"]
    assert sorted(given.agg(" ".join)) == ["5 - 100", "73 4 -"]


def test_in_arabic_on_a_phone_the_right_end_is_zero(study, new_page, check_page):
    page = start(new_page(study["link"], width=390))
    track = page.locator("input[type=range]").first
    size = track.bounding_box()
    for x, rating in ((size["width"] / 2, "50"), (size["width"] - 1, "0"), (1, "100")):
        track.click(position={"x": x, "y": size["height"] / 2})
        expect(box(page, "fluency")).to_have_value(rating)
    assert page.locator(".anchors b").first.bounding_box()["x"] > size["x"] + size["width"] / 2
    check_page(page)


def test_with_scripts_off_the_number_is_typed(study, new_page):
    page = start(new_page(study["link"], java_script_enabled=False))
    expect(page.locator("input[type=range]").first).to_be_hidden()
    box(page, "fluency").fill("12")
    box(page, "syntax").fill("١٠٠")
    box(page, "syntax").press("Enter")
    page.locator("a[rel=prev]").click()
    expect(box(page, "syntax")).to_have_value("100")
