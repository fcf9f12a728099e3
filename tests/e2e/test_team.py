"""A team in a real browser, from the design page through adjudication to the report."""

import zipfile

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.annotator import team_of
from tests.bot import items_table
from tests.e2e.test_journey import SLOW, download, follow, press
from tests.e2e.test_rater_page import at_screen, start
from tests.kind_cases import CASES


@pytest.fixture(scope="module")
def arabic(served_stack):
    """Its project is the first, and holds the items of all these tests."""
    items = items_table(3, "ab")
    items["question"] = [f"NASA متى تأسست في {1950 + row}؟" for row in items.index]
    return served_stack.launch(items, criteria=["fluency"], language="ar", **team_of("ليلى", "عمر"))


@pytest.fixture(scope="module")
def editor(served_stack, browser):
    """Options for a page that is signed in, since the link works once."""
    with browser.new_context() as context:
        context.new_page().goto(served_stack.sign_in)
        return {"storage_state": context.storage_state()}


def rate(page, number, rating_of_b):
    """System a wrote the questions with even years, and gets 2."""
    at_screen(page, number)
    is_of_a = int(page.locator("main h1").inner_text()[-2]) % 2 == 0
    with page.expect_response(f"**/{number}/"):
        page.keyboard.type(f"{2 if is_of_a else rating_of_b}2222\n")


def design_team_study(page):
    follow(page, "New study")
    page.get_by_label("Name").fill("Colleagues")
    page.get_by_label("Language").select_option("en")
    press(page, "Create draft")
    page.get_by_label("Edit: Checks").click()
    page.get_by_label("Attention checks").fill("0")
    press(page, "Save")
    page.get_by_label("Edit: Recruiting").click()
    page.get_by_label("How raters arrive").select_option("team")
    page.get_by_label("Annotators").fill("Maria\nOmar")
    press(page, "Save")


def test_from_the_design_page_to_the_report(
    served_stack, arabic, editor, new_page, check_page, tmp_path
):
    page = new_page(f"{served_stack.url}/projects/1/studies/", **editor)
    design_team_study(page)
    expect(page.get_by_text("Every annotator gets all the tasks")).to_be_visible()
    check_page(page)
    press(page, "Launch")
    follow(page, "Team")
    links = page.locator(".copy code").all_inner_texts()

    maria = start(new_page(links[0]))
    requests = []
    maria.on("request", lambda request: requests.append(request.method))
    rate(maria, 1, 3)
    at_screen(maria, 2)
    maria.keyboard.type("f")
    expect(maria.get_by_label("Flag for the editor")).to_be_checked()
    check_page(maria)
    maria.keyboard.type("s")
    rate(maria, 3, 3)
    assert requests == ["POST"] * 3
    phone = new_page(links[0], width=390)
    for number in (4, 5, 6):
        rate(phone, number, 3)
    phone.wait_for_url("**/tasks/")
    expect(phone.get_by_text("5 of 6 done")).to_be_visible()
    check_page(phone)
    follow(phone, "Continue")
    rate(phone, 2, 3)
    expect(phone.get_by_text("You have done all your tasks")).to_be_visible()
    omar = start(new_page(links[1]))
    for number in range(1, 7):
        rate(omar, number, 5)

    page.bring_to_front()
    page.get_by_label("Name").fill("Lena")
    press(page, "Add")
    expect(page.locator(".copy code")).to_have_count(3)
    check_page(page)
    follow(page, "Progress")
    expect(page.get_by_text("12 of 18 screens are done")).to_be_visible()
    check_page(page)
    follow(page, "Adjudicate")
    check_page(page)
    follow(page, "Go through them")
    check_page(page)
    for _ in range(3):
        expect(page.locator(".scale.current")).to_be_visible()
        with page.expect_navigation():
            page.keyboard.type("5\n")
    expect(page.get_by_text("No disagreement is left")).to_be_visible()

    follow(page, "Reports")
    export = download(page, "Export ratings, items and scores as CSV", tmp_path / "all.zip")
    press(page, "Make report")
    report = page.frame_locator("iframe")
    expect(report.locator("h1")).to_be_visible(timeout=SLOW)
    expect(report.get_by_text("final responses for 3 tasks").first).to_be_visible()
    page.get_by_text("Single files").click()
    hosted = pd.read_csv(download(page, "systems.csv", tmp_path / "systems.csv"))
    assert hosted.query("system == 'b'")["mean"].max() == 5
    with zipfile.ZipFile(export) as files:
        files.extractall(tmp_path)
    served_stack.run(
        "analyze", tmp_path / "ratings.csv", "--items", tmp_path / "items.csv", "--out", "own"
    )
    pd.testing.assert_frame_equal(pd.read_csv(served_stack.folder / "own/systems.csv"), hosted)


def test_in_arabic_on_a_phone_it_is_small_and_safe_offline(
    served_stack, arabic, new_page, check_page
):
    link = arabic["links"]["ليلى"]
    start(new_page(link))
    page = new_page("about:blank", width=390)
    responses = []
    page.on("response", lambda response: response.ok and responses.append(response))
    page.goto(link)
    at_screen(page, 1)
    assert sum(len(response.body()) for response in responses) < 50_000
    check_page(page)

    page.context.set_offline(True)
    page.locator("button[name=_skip]").dblclick()
    at_screen(page, 2)
    page.keyboard.type("4\n")
    page.context.set_offline(False)
    at_screen(page, 3)
    page.locator(".status a").click()
    expect(page.locator(".listings a")).to_have_text(
        ["المنجزة (1)", "المتخطّاة (1)", "عليها علامة (0)"]
    )
    check_page(page)

    plain = new_page(arabic["links"]["عمر"], java_script_enabled=False)
    for _ in range(2):
        plain.locator("button.primary").click()
    plain.locator("button[name=_skip]").click()
    expect(plain.locator("main form")).to_have_attribute("data-number", "2")
    assert "ليلى\tr1\tworking\t1 of 6" in served_stack.run("team", "status", arabic["id"])


def test_an_editor_copies_marked_spans(served_stack, arabic, editor, new_page, check_page):
    study = served_stack.launch(
        items_table(1, "a"), **CASES["spans"].study(), **team_of("Ana", "Bo")
    )
    for name, keys in (("Ana", "0\n"), ("Bo", " 21\n")):
        page = start(new_page(study["links"][name]))
        at_screen(page, 1)
        page.keyboard.type(keys)
        page.wait_for_url("**/tasks/")
    page = new_page(f"{served_stack.url}/studies/{study['id']}/adjudication/", **editor)
    follow(page, "Go through them")
    with page.expect_navigation():
        page.get_by_label("Copy Bo’s responses").click()
    check_page(page)
    press(page, "Save")
    follow(page, "Adjudicated (1)")
    follow(page, "Task 1")
    by_ana, by_bo, final = page.locator(".disputed td").all_inner_texts()
    assert by_ana != by_bo == final
