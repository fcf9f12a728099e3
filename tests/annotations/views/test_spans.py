"""Checks on raters who mark spans or rewrite questions, through the plain form."""

import re

import pytest

from annotations.domain.rating.quality import measure_quality
from annotations.models import Assignment
from qgeval.errors import QgevalError
from qgeval.specs.study import StudySpec
from tests.bot import Bot, items_table

ERRORS = {"name": "probe", "definition": "", "kind": "spans", "severity": False}
EVIDENCE = ERRORS | {"target": "passage"}
EDIT = {"name": "probe", "definition": "", "kind": "edit"}
FAULTY = {"context": "Ana won in 1932.", "question": "Who did won in 1932?"}


def example(*words):
    return FAULTY | {"expected": {"probe": list(words)}}


def careful_entries(bot, criterion):
    """It finds a fault in every question but the study's own."""
    told = re.findall(r"number (\d\d)|only “(.+)”, near", bot.heading)
    is_real = bot.heading.startswith("What is asked in way")
    if criterion is EVIDENCE:
        if told:
            return {"probe-1": told[0][1]}
        return {"probe-1": "answer"} if is_real else {"probe": "0"}
    if is_real:
        return {"probe": "0"}
    words = told[0][0] if told else "did" if "did won" in bot.heading else "asked"
    if criterion is EDIT:
        return {"probe-text": bot.heading.replace(words, "")}
    return {"probe-1": words}


@pytest.mark.parametrize("criterion", [ERRORS, EVIDENCE, EDIT], ids=["errors", "evidence", "edit"])
def test_checks_tell_a_careful_rater_from_a_lazy_one(launched, criterion):
    gold = example("-" if criterion is EVIDENCE else "did")
    checks = {"attention_checks": 2, "degraded_questions": 1, "repeats": 1, "gold": [gold]}
    study = launched(items_table(1), criteria=[criterion], feedback=False, **checks)
    careful, lazy = Bot(study).start(), Bot(study).start()
    while careful.page.forms:
        assert careful.submit(**careful_entries(careful, criterion)).response.status_code == 200
    while lazy.page.forms:
        lazy.submit(probe="0")
    ids = list(Assignment.objects.order_by("pk").values_list("pk", flat=True))
    first, second = measure_quality(study, ids).values()
    assert first["checks"] == {"attention": [2, 2], "degraded": [1, 1], "gold": [1, 1]}
    assert first["self_agreement"] == 1
    gold_passed = int(criterion is EVIDENCE)
    assert second["checks"] == {"attention": [0, 2], "degraded": [0, 1], "gold": [gold_passed, 1]}


@pytest.mark.parametrize(
    ("criterion", "words", "entries", "feedback"),
    [
        (ERRORS, "did won", {"probe-1": "won"}, "in the expected range"),
        (ERRORS, "won", {"probe-1": FAULTY["question"]}, "We would mark: “won”."),
        (ERRORS, "-", {"probe-1": "1932"}, "We would mark nothing."),
        (EDIT, "did won", {"probe-text": "Who won in 1932?"}, "in the expected range"),
        (EDIT, "did won", {"probe-text": "Who did won then?"}, "We would rewrite: “did won”."),
        (EDIT, "-", {"probe-text": "Who?"}, "We would change nothing."),
    ],
)
def test_practice(launched, criterion, words, entries, feedback):
    study = launched(criteria=[criterion], practice=[example(words)])
    assert feedback in Bot(study).start().submit(**entries).text


def test_a_rewrite_must_be_given_or_declined_and_comes_back_when_corrected(launched):
    bot = Bot(launched(criteria=[EDIT])).start()
    first = bot.address
    assert "Please rewrite the question" in bot.submit().text
    assert "contradict" in bot.submit(**{"probe": "0", "probe-text": "Why?"}).text
    bot.submit(**{"probe": "", "probe-text": " Why\r\n</textarea>? "})
    assert bot.open(first).page.forms[0].fields["probe-text"] == "Why </textarea>?"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"criteria": [ERRORS], "gold": [example("did win")]}, "'did win' is not in its text"),
        ({"criteria": [EVIDENCE | {"hides": "passage"}]}, "a passage that is hidden"),
        ({"criteria": [ERRORS | {"labels": ["Vague", "vague"]}]}, "the same name"),
    ],
)
def test_settings_that_are_refused(settings, message):
    with pytest.raises(QgevalError, match=message):
        StudySpec.parse({"name": "Study", **settings})
