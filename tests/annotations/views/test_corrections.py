"""Changing a rating: on purpose, twice over, and from a page that is out of date."""

import pytest

from annotations.domain.rating import submitting
from annotations.models import Step
from tests.bot import Bot, exported, items_table


@pytest.fixture
def study(launched):
    return launched(items_table(1), criteria=["fluency", "syntax"], ratings_per_item=1)


def first_step():
    return Step.objects.get(number=1)


def test_a_stale_tab_is_shown_the_stored_ratings_before_it_may_replace_them(study):
    bot = Bot(study).start()
    stale = Bot(study).open(bot.address)
    bot.rate(2)
    assert "You had already rated this question" in stale.rate(5).text
    assert stale.page.forms[0].fields["fluency"] == "2"
    assert first_step().responses == {"fluency": 2, "syntax": 2}
    assert stale.rate(5).address.endswith("/2/")
    assert first_step().responses == {"fluency": 5, "syntax": 5}


def test_a_refused_form_stays_as_stale_as_it_was(study):
    bot = Bot(study).start()
    stale = Bot(study).open(bot.address)
    bot.rate(2)
    assert stale.submit(fluency=5).response.status_code == 400
    assert "already rated" in stale.rate(5).text


def test_a_double_click_is_one_correction_and_no_conflict(study):
    bot = Bot(study).start()
    first = bot.address
    form = dict(bot.rate(2).open(first).page.forms[0].form_values()) | {"fluency": 4}
    assert [bot.client.post(first, form).url for _ in range(2)] == [f"{bot.home}2/"] * 2
    assert len(first_step().history) == 1


def test_a_correction_that_comes_too_late_is_said_to_have_changed_nothing(study):
    bot = Bot(study).start().rate(2)
    stale = Bot(study).open(f"{bot.home}1/")
    bot.finish()
    assert "changed nothing" in stale.rate(5).text
    assert first_step().responses["fluency"] == 2


def test_each_criterion_exports_only_its_own_changes(study, tmp_path):
    bot = Bot(study).start()
    first = bot.address
    for fluency, syntax in ((1, 1), (5, 1), (5, 2), (5, 3), (5, 1)):
        bot.open(first).submit(fluency=fluency, syntax=syntax)
    earlier = {row["criterion"]: row["earlier_values"] for row in exported(study, tmp_path)}
    assert earlier == {"fluency": "1", "syntax": "1 > 2 > 3"}


def test_a_history_keeps_the_first_ratings_and_the_latest(study, monkeypatch):
    monkeypatch.setattr(submitting, "LONGEST_HISTORY", 2)
    bot = Bot(study).start()
    first = bot.address
    for value in (1, 2, 3, 4, 5):
        bot.open(first).rate(value)
    assert [responses["fluency"] for responses in first_step().history] == [1, 4]
