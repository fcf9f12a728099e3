"""Each task and kind in a real browser: from the design page to the report, and on a phone."""

import re
import zipfile

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.e2e.test_journey import SLOW, download, follow, press
from tests.e2e.test_rater_page import at_screen, start
from tests.kind_cases import CASES, NAME

PASSAGES = 2
# What the cases' items hold that no rater may learn.
SECRETS = re.compile(r"sys-(alpha|beta|gamma)|Hidden reference")


@pytest.fixture(scope="module")
def signed_in(served_stack, browser):
    """A researcher's cookies."""
    with browser.new_context() as context:
        context.new_page().goto(served_stack.sign_in)
        return context.storage_state()


def upload_items(page, case, tmp_path):
    page.get_by_label("Name").fill(tmp_path.name)
    press(page, "Create project")
    project = re.match(r".*/projects/\d+/", page.url)[0]
    case.items(PASSAGES).to_csv(tmp_path / "items.csv", index=False)
    page.goto(f"{project}upload/items/")
    page.get_by_label("Files").set_input_files(tmp_path / "items.csv")
    press(page, "Upload")
    press(page, "Import")
    expect(page.get_by_role("status")).to_contain_text("Imported")
    return project


def design(page, case, language, check_page):
    """A draft whose only criterion is the case's."""
    follow(page, "New study")
    page.get_by_label("Name").fill("Study")
    page.get_by_label("Language").select_option(language)
    page.get_by_label("What raters do").select_option(case.task)
    page.get_by_label("Criteria to start from").select_option("sankar")
    page.get_by_label("Ratings per item").fill("2")
    press(page, "Create draft")
    follow(page, "Add your own: Criteria")
    page.get_by_label("Name", exact=True).fill(NAME)
    page.get_by_label("Title").fill("Probe")
    page.get_by_label("Definition").fill("Judge it.")
    if "kind" in case.criterion:
        with page.expect_response("**kind=*"):
            page.get_by_label("Kind", exact=True).select_option(case.criterion["kind"])
        expect(page.get_by_label("Lowest point")).to_have_count(0)
    for label, value in case.design.items():
        set_field(page.get_by_label(label, exact=True), value)
    check_page(page)
    press(page, "Save")
    for left in (2, 1):
        page.get_by_role("button", name="Remove").first.click()
        expect(page.get_by_role("button", name="Remove")).to_have_count(left)
    follow(page, "Edit: Checks")
    page.get_by_label("Attention checks per rater").fill("0")
    press(page, "Save")


def set_field(field, value):
    if isinstance(value, bool):
        field.set_checked(value)
    elif field.evaluate("field => field.tagName") == "SELECT":
        field.select_option(value)
    else:
        field.fill(value)


def answer(page, case, number):
    """By keyboard alone."""
    at_screen(page, number)
    named = re.search(r"way ([012])", page.locator("main form").inner_text())
    for key in case.keys[int(named[1]) if named else number % 3]:
        page.keyboard.press(key) if len(key) > 1 else page.keyboard.type(key)
    page.keyboard.press("Enter")


def open_first_task(link, new_page, **options):
    """In a browser with an empty cache. Gives the page, and the responses that it receives."""
    address = start(new_page(link)).url
    page, responses = new_page("about:blank", **options), []
    page.on("response", lambda response: responses.append(response))
    page.goto(address)
    at_screen(page, 1)
    return page, responses


def screens_of(page):
    return int(page.locator("progress").get_attribute("max"))


def finish(page):
    page.locator("main form:not(.screen) button.primary").click()
    expect(page.locator("#completion-code")).to_be_visible()


def rate_at_a_desk(link, case, new_page, check_page):
    page, responses = open_first_task(link, new_page)
    assert sum(len(response.body()) for response in responses) < 50_000
    check_page(page)
    first_page, total = len(responses), screens_of(page)
    # Nothing is chosen yet, so this must send nothing.
    page.keyboard.press("Enter")
    page.reload()
    at_screen(page, 1)
    page.wait_for_load_state("networkidle")
    assert "POST" not in [response.request.method for response in responses[first_page:]]
    responses.clear()
    for number in range(1, total):
        assert not SECRETS.search(page.content())
        with page.expect_response(f"**/{number}/"):
            answer(page, case, number)
    assert [(one.request.method, one.status) for one in responses] == [("POST", 200)] * (total - 1)
    answer(page, case, total)
    finish(page)


def rate_on_a_phone_that_goes_offline(link, case, new_page, check_page):
    page, _ = open_first_task(link, new_page, width=390)
    expect(page.locator("html")).to_have_attribute("dir", "rtl")
    title = page.locator("main legend b").first.bounding_box()
    assert title["x"] > 390 / 2
    check_page(page)
    total = screens_of(page)
    page.context.set_offline(True)
    answer(page, case, 1)
    at_screen(page, 2)
    with page.expect_response("**/1/"):
        page.context.set_offline(False)
    for number in range(2, total + 1):
        answer(page, case, number)
    finish(page)


@pytest.mark.parametrize("name", CASES)
def test_from_the_design_page_to_the_report(
    name, served_stack, signed_in, new_page, check_page, tmp_path
):
    case = CASES[name]
    page = new_page(served_stack.url, storage_state=signed_in)
    page.goto(f"{upload_items(page, case, tmp_path)}studies/")
    design(page, case, "ar", check_page)
    press(page, "Launch")
    link = page.locator("#rater-link").inner_text()
    rate_at_a_desk(link, case, new_page, check_page)
    rate_on_a_phone_that_goes_offline(link, case, new_page, check_page)

    page.bring_to_front()
    page.reload()
    expect(page.get_by_text("2 of 2 raters have finished")).to_be_visible()
    follow(page, "Reports")
    with zipfile.ZipFile(download(page, re.compile("Export .* as CSV"), tmp_path / "a.zip")) as one:
        table = next(name for name in one.namelist() if name.startswith(("ra", "comp")))
        assert pd.read_csv(one.open(table))["counts"].all()
    press(page, "Make report")
    expect(page.frame_locator("iframe").locator("h1")).to_be_visible(timeout=SLOW)
    page.get_by_text("Single files").click()
    assert len(pd.read_csv(download(page, f"{case.table}.csv", tmp_path / "table.csv")))
