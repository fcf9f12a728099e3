"""Marking spans and rewriting questions in a real browser."""

import json

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.e2e.test_rater_page import at_screen, start

QUESTION = "👨‍👩‍👧 مَن بَنَى 😀 في في المدينة الجسرَ؟"
PASSAGE = "🌉 بُني الجسر\r\nعام 1932،\r\n\ufeffوبناه 𠮷 المهندس سالم في المدينة."
ITEMS = pd.DataFrame(
    {"context": PASSAGE, "answer": "المهندس سالم", "system": ["a"], "question": QUESTION}
)
ERRORS = {"name": "faults", "kind": "spans", "definition": "", "labels": ["نحو", "تكرار"]}
CRITERIA = [
    ERRORS,
    {"name": "support", "kind": "spans", "definition": "", "target": "passage"},
    {"name": "fixed", "kind": "edit", "definition": ""},
]
# The middle of these words on the screen, found without the page's own script.
MIDDLE = """(element, words) => {
  const nodes = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  while (!nodes.nextNode().data.includes(words));
  const range = new Range(), start = nodes.currentNode.data.lastIndexOf(words);
  range.setStart(nodes.currentNode, start);
  range.setEnd(nodes.currentNode, start + words.length);
  const box = range.getBoundingClientRect();
  return [box.x + box.width / 2, box.y + box.height / 2];
}"""


@pytest.fixture(scope="module")
def study(pages_stack):
    return pages_stack.launch(ITEMS, criteria=CRITERIA, language="ar", ratings_per_item=9)


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def middle(page, target, words):
    return page.locator(f"[data-text={target}]").evaluate(MIDDLE, words)


def span(text, words, **tags):
    start = text.rindex(words)
    return {"start": start, "end": start + len(words), "text": words, **tags}


def finish_and_read(page, pages_stack, study):
    expect(page.locator("#feedback")).to_be_visible()
    page.locator("button.primary").click()
    expect(page.locator("#completion-code")).to_be_visible()
    pages_stack.run("study", "export", study["id"], "--out", "export")
    table = pd.read_csv(pages_stack.folder / "export/ratings.csv").tail(3).dropna(subset="value")
    return dict(zip(table["criterion"], map(json.loads, table["value"]), strict=True))


def test_by_keyboard_offline_and_through_a_reload(pages_stack, study, new_page):
    page = start(new_page(study["link"]))
    at_screen(page, 1)
    press(page, "Enter")
    at_screen(page, 1)
    page.reload()
    press(page, "Space 1 1 ArrowLeft Space 1 1 ArrowLeft Space ArrowLeft Space 1 2")
    press(page, "ArrowLeft ArrowLeft Space 2 1 ArrowLeft Space Delete Enter")
    press(page, "ArrowLeft ArrowDown Space ArrowRight ArrowRight Enter Tab Control+a")
    page.keyboard.type("من بنى 0 الجسر؟")
    page.reload()
    expect(page.locator("[name=faults-4-category]")).to_have_value("2")
    page.context.set_offline(True)
    page.locator("[name=fixed-text]").press("Enter")
    expect(page.locator("#saving")).not_to_be_empty()
    page.context.set_offline(False)
    given = finish_and_read(page, pages_stack, study)
    assert given["faults"] == {
        "length": len(QUESTION),
        "spans": [
            span(QUESTION, "👨‍👩‍👧", category="نحو", severity="minor"),
            span(QUESTION, "مَن", category="نحو", severity="minor"),
            span(QUESTION, "بَنَى 😀", category="نحو", severity="major"),
            span(QUESTION, "في", category="تكرار", severity="minor"),
        ],
    }
    assert given["support"]["spans"] == [span(PASSAGE, "المهندس سالم في")]
    assert given["fixed"]["text"] == "من بنى 0 الجسر؟"


def test_a_page_that_mixes_kinds_is_light_as_it_is_sent(pages_stack, new_page):
    scales = ["fluency", "relevance", "answerability", "coherence", "syntax"]
    mixed = pages_stack.launch(ITEMS, criteria=["error_spans", "rewrite", *scales], language="ar")
    address = start(new_page(mixed["link"])).url
    page, requests = new_page("about:blank"), []
    page.on("requestfinished", lambda request: requests.append(request))
    page.goto(address, wait_until="networkidle")
    assert 15_000 < sum(request.sizes()["responseBodySize"] for request in requests) < 50_000


def test_by_mouse(pages_stack, study, new_page, check_page):
    page = start(new_page(study["link"]))
    fresh, sizes = page.context.new_page(), []
    fresh.on("response", lambda response: sizes.append(response))
    fresh.goto(page.url, wait_until="networkidle")
    assert sum(len(response.body()) for response in sizes) < 50_000
    fresh.close()
    page.mouse.dblclick(*middle(page, "question", "في"))
    page.locator("[name=faults-1-category]").select_option("2")
    page.locator("[name=faults-1-severity]").select_option("1")
    page.mouse.click(*middle(page, "question", "المدينة"))
    page.locator(".mark:has([name=faults-2]) [type=button]").click()
    page.mouse.move(*middle(page, "passage", "سالم"))
    page.mouse.down()
    page.mouse.move(*middle(page, "passage", "عام"), steps=3)
    page.mouse.up()
    page.locator("[name=fixed][value='0']").check()
    check_page(page)
    page.locator("button.primary").dblclick()
    given = finish_and_read(page, pages_stack, study)
    assert given["faults"]["spans"] == [span(QUESTION, "في", category="تكرار", severity="minor")]
    assert given["support"]["spans"] == [span(PASSAGE, "عام 1932،\r\n\ufeffوبناه 𠮷 المهندس سالم")]
    assert given["fixed"] == {"rate": 0, "changed": False, "text": QUESTION}


def test_by_touch_on_a_phone(pages_stack, study, new_page, check_page):
    page = start(new_page(study["link"], width=390, has_touch=True, is_mobile=True))
    page.locator("[name=faults][value='0']").tap()
    for words in ("𠮷", "المدينة"):
        page.touchscreen.tap(*middle(page, "passage", words))
    page.locator("[name=fixed][value=x]").tap()
    check_page(page)
    page.locator("button.primary").tap()
    given = finish_and_read(page, pages_stack, study)
    assert given["faults"]["spans"] == []
    assert given["support"]["spans"] == [span(PASSAGE, "𠮷 المهندس سالم في المدينة")]
    assert "fixed" not in given


def test_with_scripts_off_the_words_are_typed(pages_stack, study, new_page):
    page = start(new_page(study["link"], java_script_enabled=False))
    page.locator("[name=faults-1]").fill("في")
    page.locator("[name=faults-1-category]").select_option("2")
    page.locator("[name=faults-1-severity]").select_option("2")
    page.locator("[name=support-more]").check()
    page.locator("button.primary").click()
    page.locator("[name=support-4]").fill("بني الجسر عام")
    page.locator("[name=fixed-text]").fill("من بنى الجسر؟")
    page.locator("button.primary").click()
    expect(page.locator("[name=_faults] .error")).to_be_visible()
    page.locator("[name=faults-1-occurrence]").fill("2")
    page.locator("button.primary").click()
    given = finish_and_read(page, pages_stack, study)
    assert given["faults"]["spans"] == [span(QUESTION, "في", category="تكرار", severity="major")]
    assert given["support"]["spans"] == [span(PASSAGE, "بُني الجسر\r\nعام")]
