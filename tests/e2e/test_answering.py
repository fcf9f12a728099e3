"""Answering questions in a real browser."""

import json

import pandas as pd
from playwright.sync_api import expect

from tests.e2e.test_rater_page import at_screen, start

ITEM = {
    "input_id": ["river"],
    "system": "alpha",
    "context": "يمر نهر النيل بالخرطوم ثم بالقاهرة، ويصب في البحر المتوسط.",
    "question": "أين يصب نهر النيل؟",
    "answer": "البحر المتوسط",
}
OPTIONS = {"options": ITEM["answer"], "options_2": "البحر الأحمر", "options_3": "بحيرة فكتوريا"}
ONE_RATER = {"language": "ar", "ratings_per_item": 1, "attention_checks": 0, "feedback": False}


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def unlock(page, number):
    page.locator(f"main form[data-number='{number}'] button:enabled").click()
    at_screen(page, number + 1)


def answers_in(pages_stack, study, page):
    expect(page.locator("#completion-code")).to_be_visible()
    pages_stack.run("study", "export", study["id"], "--out", f"export-{study['id']}")
    table = pd.read_csv(
        pages_stack.folder / f"export-{study['id']}/ratings.csv", index_col="criterion"
    )
    return [json.loads(table["value"][name]) for name in ("guess", "answer")]


def test_options_take_two_keys_in_arabic_on_a_phone(pages_stack, new_page, check_page):
    study = pages_stack.launch(
        pd.DataFrame(ITEM | OPTIONS), criteria=["guess", "answer"], **ONE_RATER
    )
    page = start(new_page(study["link"], width=390))
    shown = page.locator("main .answers bdi").all_inner_texts()
    press(page, str(shown.index("البحر الأحمر") + 1), "Enter")
    unlock(page, 2)
    check_page(page)
    press(page, str(shown.index(ITEM["answer"]) + 1), "Enter")
    assert [answer["right"] for answer in answers_in(pages_stack, study, page)] == [False, True]


def test_a_guess_is_typed_and_the_answer_marked(pages_stack, new_page, check_page):
    study = pages_stack.launch(pd.DataFrame(ITEM), criteria=["guess", "answer"], **ONE_RATER)
    page = start(new_page(study["link"]))
    check_page(page)
    press(page, "Enter")
    at_screen(page, 1)
    page.keyboard.type("10 km?")
    press(page, "Backspace", "Enter")
    unlock(page, 2)
    check_page(page)
    press(page, "ArrowLeft", "ArrowDown", " ", "ArrowRight", " ", "Enter")
    guess, answer = answers_in(pages_stack, study, page)
    assert (guess["text"], guess["right"]) == ("10 km", False)
    assert (answer["text"], answer["right"]) == (ITEM["answer"], True)
