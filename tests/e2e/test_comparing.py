"""Comparing questions in a real browser, from the design page to the report."""

import zipfile

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.bot import items_table
from tests.e2e.test_journey import SLOW, download, follow, press
from tests.e2e.test_rater_page import at_screen, start

TITLES = {
    "pairwise": "Choose the better of two questions",
    "best_worst": "Choose the best and the worst of several questions",
    "ranking": "Rank several questions",
}


@pytest.fixture(scope="module")
def arabic(served_stack):
    """Its project is the first, and holds the items of all these tests."""
    items = items_table(3, "abc")
    items["question"] = [f"NASA متى تأسست في {1950 + row}؟" for row in items.index]
    items.loc[8, "question"] = items.loc[7, "question"]
    return served_stack.launch(
        items, task="pairwise", criteria=["fluency", "relevance"], language="ar"
    )


def keys_for(task, questions):
    """An attention check is best, and then the earlier year."""
    best_first = sorted(questions, key=lambda text: ("attention" not in text, text))
    if task == "ranking":
        return "".join(str(1 + best_first.index(text)) for text in questions)
    best = str(1 + questions.index(best_first[0]))
    worst = str(1 + questions.index(best_first[-1]))
    return best if task == "pairwise" else best + worst


def judge_everything(page, task):
    requests = []
    page.on("request", lambda request: requests.append(request.method))
    total = int(page.locator("progress").get_attribute("max"))
    for number in range(1, total + 1):
        at_screen(page, number)
        if number == total:
            assert requests == ["POST"] * (total - 1)
        keys = keys_for(task, page.locator("main .question").all_inner_texts())
        if task == "best_worst" and number == 1:
            page.keyboard.type("11\n")
            expect(page.locator("main input:invalid").first).to_be_focused()
            page.keyboard.press("Backspace")
        with page.expect_response(f"**/{number}/"):
            page.keyboard.type(keys + "\n")
    press(page, "Finish")
    expect(page.locator("#completion-code")).to_be_visible()


def test_from_the_design_page_to_the_report(served_stack, arabic, new_page, check_page, tmp_path):
    page = new_page(served_stack.sign_in)
    for task, title in TITLES.items():
        page.goto(f"{served_stack.url}/projects/1/studies/")
        follow(page, "New study")
        page.get_by_label("Name").fill(task)
        page.get_by_label("Language").select_option("en")
        page.get_by_label("What raters do").select_option(label=title)
        page.get_by_label("Criteria to start from").select_option("sankar")
        page.get_by_label("Ratings per item").fill("2")
        press(page, "Create draft")
        page.get_by_role("button", name="Remove").last.click()
        expect(page.get_by_role("button", name="Remove")).to_have_count(1)
        press(page, "Launch")
        link = page.locator("#rater-link").inner_text()
        for width in (1366, 390):
            rater = start(new_page(link, width=width))
            if width == 1366:
                check_page(rater)
            judge_everything(rater, task)

        page.bring_to_front()
        follow(page, "Raters")
        expect(page.get_by_text("attention 2/2")).to_have_count(2)
        follow(page, "Reports")
        export = download(page, "Export judgements, items and scores as CSV", tmp_path / "all.zip")
        press(page, "Make report")
        expect(page.frame_locator("iframe").locator("h1")).to_be_visible(timeout=SLOW)
        assert "(2) Relative" in download(page, "Markdown", tmp_path / "heds.md").read_text()
        page.get_by_text("Single files").click()
        hosted = pd.read_csv(download(page, "strengths.csv", tmp_path / "strengths.csv"))
        assert hosted.sort_values("win_rate")["system"].tolist() == ["c", "b", "a"]

        with zipfile.ZipFile(export) as files:
            files.extractall(tmp_path / task)
        table = tmp_path / task / ("comparisons.csv" if task == "pairwise" else "rankings.csv")
        served_stack.run("analyze", table, "--items", tmp_path / task / "items.csv", "--out", task)
        pd.testing.assert_frame_equal(
            pd.read_csv(served_stack.folder / task / "strengths.csv"), hosted
        )


def test_in_arabic_on_a_phone_it_is_small_and_safe_offline(arabic, new_page, check_page):
    address = start(new_page(arabic["link"])).url
    page = new_page("about:blank", width=390)
    responses = []
    page.on("response", lambda response: responses.append(response))
    page.goto(address)
    at_screen(page, 1)
    assert sum(len(response.body()) for response in responses) < 50_000
    check_page(page)
    expect(page.locator("main .question").first).to_have_attribute("dir", "rtl")
    first, second = page.locator("main input[name=fluency]").all()[:2]
    assert first.bounding_box()["x"] > second.bounding_box()["x"]

    page.context.set_offline(True)
    page.keyboard.type("20\n")
    at_screen(page, 2)
    with page.expect_response("**/1/"):
        page.context.set_offline(False)
    plain = new_page(address, java_script_enabled=False)
    expect(plain.locator("input[name=relevance]:checked")).to_have_value("0")
    plain.locator("input[name=fluency]").first.check()
    plain.locator("button.primary").click()
    plain.locator("a[rel=prev]").click()
    expect(plain.locator("input[name=fluency]:checked")).to_have_value("1")
