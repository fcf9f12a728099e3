"""Stopping, withdrawing and being excluded, and undoing what can be undone."""

import pytest

from annotations.domain.rating import exclusions, leaving
from annotations.domain.rating.rater_status import status_of
from annotations.models import Rater
from qgeval.errors import QgevalError
from tests.annotations.panels.people import Researcher
from tests.bot import Bot, exported, items_table

QUIZ = [{"question": "Use what?", "options": ["The passage", "Memory"], "correct": "The passage"}]


@pytest.fixture
def study(launched):
    return launched(items_table(1), criteria=["fluency"], ratings_per_item=1)


def stop(bot):
    return bot.open(f"{bot.home}leave/").submit(stop="")


def statuses():
    return [status_of(rater) for rater in Rater.objects.order_by("number")]


def test_a_rater_who_stopped_can_go_on_and_a_second_click_does_no_more(study, tmp_path):
    bot = stop(Bot(study).start().rate(2))
    assert bot.submit(resume="").address.endswith("/2/")
    bot.client.post(f"{bot.home}leave/", {"resume": ""})
    assert statuses() == ["working"]
    bot.finish(4)
    bot.client.post(f"{bot.home}leave/", {"resume": "", "stop": ""})
    assert statuses() == ["finished"]
    rows = sorted((row["value"], row["counts"]) for row in exported(study, tmp_path))
    assert rows == [("2", "true"), ("4", "true")]


def test_one_whose_place_was_taken_meanwhile_can_finish_and_be_paid(study):
    bot = stop(Bot(study).start().rate())
    Bot(study).start()
    assert bot.submit(resume="").finish().code
    assert statuses() == ["late", "working"]


def test_stopping_gives_no_further_attempt_at_the_comprehension_check(launched):
    study = launched(comprehension=QUIZ)
    assert stop(Bot(study).submit()).submit(resume="").heading == "Instructions"
    bot = stop(Bot(study).start().submit(q1=1)).submit(resume="")
    assert bot.submit(q1=1).heading == "The study ends here"
    assert not bot.page.forms
    bot.client.post(f"{bot.home}leave/", {"resume": ""})
    assert bot.open(bot.home).heading == "The study ends here"


def test_the_researcher_can_undo_a_stop(study, signed_in):
    bot = stop(Bot(study).start().rate())
    address = f"/raters/{Rater.objects.get().pk}/"
    assert "Undo their stop" in signed_in.get(address).text
    assert "have a place again" in signed_in.post(address, {"reinstate": ""}, follow=True).text
    assert bot.open(bot.home).address.endswith("/2/")


def test_a_stale_tab_undoes_no_exclusion_and_says_why_it_did_nothing(study, owner, signed_in):
    stop(Bot(study).start().rate())
    rater = Rater.objects.get()
    undoing, excluding, late = (Researcher(signed_in, f"/raters/{rater.pk}/") for _ in range(3))
    exclusions.exclude_rater(owner, rater, reason="Careless")
    assert "Nothing was changed" in undoing.press("Undo their stop").seen[-1]
    assert "excluded already" in excluding.press("Exclude", reason="Hasty").seen[-1]
    assert statuses() == ["excluded"]
    leaving.withdraw(rater)
    assert "has withdrawn" in late.press("Exclude", reason="Hasty").seen[-1]


def test_stopping_and_going_on_do_not_undo_an_exclusion(study, owner):
    bot = stop(Bot(study).start().rate())
    rater = Rater.objects.get()
    exclusions.exclude_rater(owner, rater, reason="Careless")
    assert "had stopped" in exclusions.reinstate_rater(owner, rater)
    assert not study.workloads.get().taken
    exclusions.exclude_rater(owner, rater, reason="Careless")
    bot.submit(resume="").finish()
    assert statuses() == ["excluded"]


def test_a_reinstated_finisher_counts_again_and_the_newcomer_stays_payable(study, owner):
    Bot(study).start().finish()
    first = Rater.objects.get()
    exclusions.exclude_rater(owner, first, reason="Too fast")
    with pytest.raises(QgevalError, match="excluded already"):
        exclusions.exclude_rater(owner, first, reason="From a stale tab")
    newcomer = Bot(study).submit()
    assert (
        exclusions.reinstate_rater(owner, first) == "r1 is reinstated. Their ratings count again."
    )
    with pytest.raises(QgevalError, match="nothing to undo"):
        exclusions.reinstate_rater(owner, first)
    assert newcomer.submit().finish().code
    assert statuses() == ["finished", "late"]
    decisions = Rater.objects.get(pk=first.pk).assignment.decisions
    assert [why for _, _, _, why in decisions] == ["Too fast", ""]


def test_reinstating_says_so_when_another_has_finished_the_place(study, owner):
    Bot(study).start().finish()
    first = Rater.objects.get()
    exclusions.exclude_rater(owner, first, reason="Too fast")
    Bot(study).start().finish()
    assert "Another rater has finished" in exclusions.reinstate_rater(owner, first)


@pytest.mark.parametrize("panel", ["link", "generic"])
def test_a_finisher_who_withdraws_keeps_their_code_and_their_way_back(launched, panel):
    addresses = {"return_url": "https://panel.example/done", "exit_url": "https://panel.example/x"}
    study = launched(items_table(1), recruiting={"panel": panel, **addresses})
    bot = Bot(study, "?participantId=P1").start().finish()
    before = bot.code, bot.page.xpath("//main//a/@href")
    assert bot.open(f"{bot.home}leave/").submit(withdraw="").heading == "You have withdrawn"
    assert (bot.code, bot.page.xpath("//main//a/@href")) == before
    assert bot.code
