"""The rater's page in a real browser, served by `qgeval serve` with no settings."""

import pandas as pd
import pytest
from playwright.sync_api import expect

from harness.stack import Stack
from tests.bot import items_table

FIVE = ["fluency", "relevance", "answerability", "coherence", "syntax"]
LONG = {
    "en": "The harbour grew quickly once the railway reached it, and so did the town around it. ",
    "pt": "O porto cresceu depressa quando a ferrovia chegou, e a cidade cresceu à sua volta. ",
    "ar": "نما الميناء سريعًا بعد أن وصلت إليه السكة الحديدية، ونمت المدينة من حوله. ",
}


@pytest.fixture(scope="module")
def stack(tmp_path_factory, browser):
    running = Stack(tmp_path_factory.mktemp("stack"))
    with running.serving():
        yield running


@pytest.fixture(scope="module")
def study(stack):
    return stack.launch(items_table(2, "ab"), ratings_per_item=30)


def start(page):
    for _ in range(2):
        with page.expect_navigation():
            page.locator("button.primary").click()
    return page


def at_screen(page, number):
    expect(page.locator("main form:not([inert])")).to_have_attribute("data-number", str(number))
    expect(page.locator(".scale.current")).to_be_visible()


def chosen(page):
    return "".join(page.locator(".scale :checked").evaluate_all("all => all.map(one => one.value)"))


def finish_and_read(page, stack, study):
    """What the latest rater gave, as one string of five digits for each question."""
    page.get_by_role("button", name="Finish").click()
    expect(page.locator("#completion-code")).to_be_visible()
    stack.run("study", "export", study["id"], "--out", "export")
    table = pd.read_csv(stack.folder / "export/ratings.csv", dtype=str).fillna("x")
    own = table[table["rater"] == table["rater"].iloc[-1]]
    return sorted(own.groupby("question_id")["value"].agg("".join))


def test_six_keys_and_one_request_a_question_after_a_small_first_page(stack, study, new_page):
    page = start(new_page(study["link"]))
    fresh = new_page("about:blank")
    responses = []
    fresh.on("response", lambda response: responses.append(response))
    fresh.goto(page.url)
    at_screen(fresh, 1)
    assert sum(len(response.body()) for response in responses) < 50_000
    assert all(response.url.startswith(stack.url) for response in responses)
    responses.clear()
    for number, keys in enumerate(("12345", "+432?", "33333"), 1):
        with fresh.expect_response(f"**/{number}/"):
            fresh.keyboard.type(keys + "\n")
        at_screen(fresh, number + 1)
    assert [response.request.method for response in responses] == ["POST"] * 3
    fresh.keyboard.type("21")
    fresh.keyboard.press("Backspace")
    fresh.keyboard.type("2222\n")
    assert finish_and_read(fresh, stack, study) == ["12345", "22222", "33333", "5432x"]


def test_work_survives_a_reload_an_outage_a_closed_tab_and_going_back(stack, study, new_page):
    page = start(new_page(study["link"]))
    context = page.context
    at_screen(page, 1)
    page.keyboard.type("12")
    page.reload()
    expect(page.locator(".scale :checked")).to_have_count(2)

    context.set_offline(True)
    page.keyboard.type("345\n")
    at_screen(page, 2)
    page.keyboard.type("22222\n")
    expect(page.get_by_role("status")).to_contain_text("No connection")
    page.close()
    context.set_offline(False)

    page = context.new_page()
    page.goto(study["link"])
    at_screen(page, 3)
    page.get_by_role("link", name="Back").click()
    at_screen(page, 2)
    assert chosen(page) == "22222"
    page.keyboard.type("5")
    page.get_by_role("link", name="Back").click()
    at_screen(page, 1)
    page.goto(study["link"])
    at_screen(page, 3)

    context.set_offline(True)
    page.keyboard.type("33333\n")
    at_screen(page, 4)
    page.keyboard.type("44444\n")
    context.set_offline(False)
    assert finish_and_read(page, stack, study) == ["12345", "33333", "44444", "52222"]


def test_a_study_can_be_finished_with_scripts_off(stack, study, new_page):
    page = start(new_page(study["link"], java_script_enabled=False))
    for number in range(1, 5):
        expect(page.locator("main form")).to_have_attribute("data-number", str(number))
        for name in FIVE:
            page.locator(f"[name={name}][value='{number}']").check()
        page.get_by_role("button", name="Next").click()
    assert finish_and_read(page, stack, study) == ["11111", "22222", "33333", "44444"]


@pytest.mark.parametrize("language", LONG)
def test_the_page_fits_a_laptop_and_a_phone_and_is_accessible(
    stack, new_page, check_page, language
):
    items = items_table(1, "ab").assign(
        context=LONG[language] * 40 + "1874.", answer="1874", question=LONG[language] + "?"
    )
    page = new_page(stack.launch(items, language=language)["link"])
    for _ in range(2):
        check_page(page)
        with page.expect_navigation():
            page.locator("button.primary").click()
    at_screen(page, 1)
    check_page(page)
    assert page.evaluate("document.documentElement.scrollHeight <= innerHeight")
    expect(page.locator("mark")).to_be_in_viewport()
    first, last = (page.locator(f"[name=fluency][value='{n}']").bounding_box() for n in (1, 5))
    assert (first["x"] > last["x"]) == (language == "ar")

    page.set_viewport_size({"width": 390, "height": 750})
    page.reload()
    check_page(page)
    page.locator("[name=syntax][value='4']").check()
    for part in ("mark", "h1"):
        expect(page.locator(part)).to_be_in_viewport()


def test_conditional_scales_appear_as_they_are_earned_and_a_pass_is_locked(stack, new_page):
    criteria = [
        {"name": "quality", "hides": ["passage", "answer"], "points": 11, "low": 0},
        {"name": "relevant", "pass_mark": 2},
        {"name": "answer_valid", "requires": "relevant"},
    ]
    page = start(new_page(stack.launch(items_table(1, "ab"), criteria=criteria)["link"]))
    for number, key in ((1, "10"), (2, "0")):
        at_screen(page, number)
        expect(page.locator(".scale").get_by_text("press + for 10")).to_be_visible()
        page.keyboard.type(key)
        assert chosen(page) == key
        page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("Ready for the next part?")
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Next")).to_be_enabled()
    assert "Passage 0" not in page.content()
    page.keyboard.press("Enter")
    at_screen(page, 4)
    expect(page.get_by_role("link", name="Back")).to_have_count(0)
    expect(page.locator(".scale:visible")).to_have_count(1)
    page.keyboard.type("1\n")
    at_screen(page, 5)
    page.keyboard.type("2")
    expect(page.locator(".scale:visible")).to_have_count(2)
    page.keyboard.type("3\n")
    expect(page.locator("h1")).to_have_text("Last step")


def test_a_correction_made_offline_after_the_last_question_counts(stack, study, new_page):
    page = start(new_page(study["link"]))
    context = page.context
    for number in range(1, 5):
        at_screen(page, number)
        page.keyboard.type("33333\n")
    page.get_by_role("link", name="Back").click()
    at_screen(page, 4)
    context.set_offline(True)
    page.keyboard.type("51")
    expect(page.get_by_role("status")).to_contain_text("No connection")
    page.close()
    context.set_offline(False)

    page = context.new_page()
    with page.expect_response(lambda response: response.request.method == "POST"):
        page.goto(study["link"], wait_until="commit")
    assert finish_and_read(page, stack, study) == ["33333", "33333", "33333", "51333"]


def test_feedback_survives_going_back_and_the_next_person_cannot_erase_it(study, new_page):
    page = start(new_page(study["link"]))
    for number in range(1, 5):
        at_screen(page, number)
        page.keyboard.type("33333\n")
    page.locator("#feedback").fill("A typo")
    page.get_by_role("link", name="Back").click()
    at_screen(page, 4)
    page.keyboard.press("Enter")
    expect(page.locator("#feedback")).to_have_value("A typo")
    page.get_by_role("button", name="Finish").click()
    expect(page.locator("#completion-code")).to_be_visible()
    assert page.evaluate("localStorage.length") == 0

    page.get_by_role("link", name="Stop or withdraw").click()
    next_person = page.context.new_page()
    next_person.goto(f"{study['link']}?new")
    page.get_by_role("button", name="Withdraw").click()
    expect(page.locator("h1")).to_have_text("This page belongs to someone else")


def test_a_second_tab_does_not_overwrite_ratings_unseen(stack, study, new_page):
    page = start(new_page(study["link"]))
    at_screen(page, 1)
    stale = page.context.new_page()
    stale.goto(page.url)
    at_screen(stale, 1)
    with page.expect_response("**/1/"):
        page.keyboard.type("11111\n")
    stale.keyboard.type("55555\n")
    expect(stale.get_by_role("alert")).to_contain_text("already rated")
    at_screen(stale, 1)
    assert chosen(stale) == "11111"


def test_a_correction_that_opens_a_further_scale_is_not_dropped(stack, new_page):
    page = start(new_page(stack.launch(items_table(1, "ab"), protocol="cascade")["link"]))
    at_screen(page, 1)
    page.keyboard.type("1\n")
    at_screen(page, 2)
    page.get_by_role("link", name="Back").click()
    at_screen(page, 1)
    page.keyboard.type("3")
    page.get_by_role("link", name="Instructions").click()
    page.get_by_role("link", name="Return to the study").click()
    expect(page.get_by_role("alert")).to_contain_text("not saved yet")
    at_screen(page, 1)
    page.keyboard.type("1\n")
    at_screen(page, 2)
    page.get_by_role("link", name="Back").click()
    at_screen(page, 1)
    assert chosen(page) == "31"
    expect(page.get_by_role("alert")).to_be_empty()


def left_to_right(element):
    """The element's characters in the order in which they stand on the screen."""
    return element.evaluate("""element => {
        const range = new Range(), text = element.firstChild;
        const left = (at) => {
            range.setStart(text, at);
            range.setEnd(text, at + 1);
            return range.getBoundingClientRect().x;
        };
        const places = [...text.data].map((_, at) => at).sort((a, b) => left(a) - left(b));
        return places.map((at) => text.data[at]).join("");
    }""")


def test_long_scales_and_numbers_in_arabic_on_a_small_phone(stack, new_page, check_page):
    answer = "23–16 63%"
    items = items_table(1, "ab").assign(context=LONG["ar"] * 20 + f"فاز {answer}", answer=answer)
    criteria = [{"name": name, "points": 11, "low": 0} for name in FIVE[:3]]
    criteria += [{"name": name, "points": 7} for name in FIVE[3:]]
    link = stack.launch(items, language="ar", criteria=criteria)["link"]
    page = start(new_page(link, width=390, height=664))
    at_screen(page, 1)
    check_page(page)
    assert left_to_right(page.locator(".answer")) == left_to_right(page.locator("mark"))
    spills = "all => all.filter(one => one.scrollWidth > one.clientWidth).length"
    assert page.locator(".options label").evaluate_all(spills) == 0

    for name in FIVE[1:]:
        page.locator(f"[name={name}][value='2']").check()
    page.locator("button.primary").click()
    skipped, question = (page.locator(part).first.bounding_box() for part in (".scale", ".asked"))
    assert question["y"] + question["height"] <= skipped["y"] < 664 - skipped["height"]

    page.keyboard.type("105+")
    page.locator("h1").dispatch_event("keydown", {"key": "٣", "code": "Numpad3"})
    assert chosen(page) == "10573"

    page.context.set_offline(True)
    page.locator("button.primary").click()
    expect(page.get_by_role("status")).not_to_be_empty()
    page.locator("button.primary").scroll_into_view_if_needed()
    message, button = (page.locator(part).bounding_box() for part in ("#saving", "button"))
    assert message["y"] + message["height"] < button["y"]


def test_the_second_half_of_a_double_click_does_nothing_on_the_next_screen(study, new_page):
    page = start(new_page(study["link"]))
    at_screen(page, 1)
    page.keyboard.type("44444")
    clicks = """() => {
      document.querySelector("main form button.primary").click();
      const echo = () => new MouseEvent("click", { bubbles: true, cancelable: true, detail: 2 });
      const below = ["footer a", "main form:not([inert]) .scale input"];
      return below.map((selector) => document.querySelector(selector).dispatchEvent(echo()));
    }"""
    assert page.evaluate(clicks) == [False, False]
    at_screen(page, 2)
    assert chosen(page) == ""
