"""The design page's form for a criterion, in a real browser."""

from playwright.sync_api import expect

from harness.stack import Stack
from tests.bot import items_table


def test_the_fields_follow_the_kind_and_keep_what_was_typed(tmp_path, new_page, check_page):
    stack = Stack(tmp_path)
    study = stack.launch(items_table(1), criteria=["fluency"])
    stack.run("study", "clone", study["id"])
    with stack.serving() as server:
        page = new_page(server.printed.split("Sign in: ")[1].strip())
        page.goto(f"{stack.url}/studies/{study['id'] + 1}/design/criteria/0/")
        page.get_by_label("Scale labels").fill("Broken\nFlawless")

        page.get_by_label("Kind").select_option("slider")
        expect(page.get_by_label("Slider labels")).to_have_value("Broken\nFlawless")
        expect(page.get_by_label("Lowest point")).to_have_count(0)
        page.get_by_label("Kind").select_option("scale")
        expect(page.get_by_label("Lowest point")).to_have_value("1")
        page.get_by_label("Kind").select_option("slider")
        expect(page.get_by_label("Slider labels")).to_be_visible()
        check_page(page)

        page.get_by_role("button", name="Save").click()
        expect(page.locator("main")).to_contain_text("100 Flawless")
