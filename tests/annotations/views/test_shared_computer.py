"""Several people take part, one after another, in one browser whose history they all share."""

from datetime import timedelta

import pytest
from django.db.models import F

from annotations.domain.rating import places
from annotations.domain.rating.rater_status import status_of
from annotations.models import Assignment, Rater, Step
from tests.bot import Bot, items_table

BARRED = "This page belongs to someone else"


@pytest.fixture
def study(launched):
    return launched(items_table(2), criteria=["fluency"], questions_per_rater=2)


def leave(bot, action):
    if action == "finish":
        return bot.finish()
    return bot.open(f"{bot.home}leave/").submit(**{action: ""})


def statuses():
    return [status_of(rater) for rater in Rater.objects.order_by("number")]


@pytest.mark.parametrize("action", ["stop", "withdraw"])
def test_the_next_person_starts_afresh(launched, action):
    study = launched(ratings_per_item=1)
    bot = Bot(study, cookies=True).start().rate()
    first = bot.home
    leave(bot, action).seen.clear()
    assert bot.open(f"/s/{study.slug}/").start().criteria
    assert first not in "".join(bot.seen)


@pytest.mark.parametrize("action", ["stop", "withdraw", "finish"])
def test_a_consent_page_from_the_history_does_not_lead_to_the_first_ones_pages(study, action):
    bot = Bot(study, "?new", cookies=True)
    address, consent_page = bot.address, bot.page
    first = leave(bot.start().rate(), action).home
    bot.address, bot.page = address, consent_page
    assert bot.submit().start().criteria
    assert bot.home != first


@pytest.mark.parametrize("action", ["stop", "finish", "walk away"])
def test_the_next_person_can_neither_erase_nor_change_the_first_ones_work(study, action):
    bot = Bot(study, cookies=True).start().rate(2)
    first = bot.home
    if action != "walk away":
        leave(bot, action)
    bot.open(f"/s/{study.slug}/?new").start()
    before = statuses()
    for button in ("withdraw", "stop", "resume"):
        assert BARRED in bot.client.post(f"{first}leave/", {button: ""}).text
    bot.client.post(f"{first}1/", {"fluency": 5})
    assert bot.open(first).heading == BARRED
    assert statuses() == before
    assert Step.objects.get(assignment__rater__number=1, number=1).responses == {"fluency": 2}

    in_another_browser = Bot(study).open(f"{first}leave/")
    assert in_another_browser.submit(withdraw="").heading == "You have withdrawn"


def test_a_finishers_pages_close_when_someone_else_speaks_up_and_not_before(study):
    bot = Bot(study, cookies=True).start().finish()
    first = bot.home
    bot.open(f"/s/{study.slug}/")
    assert bot.open(first).heading == "Thank you"
    bot.open(f"/s/{study.slug}/?new")
    assert bot.open(first).heading == BARRED


def test_a_stray_click_on_someone_else_costs_a_working_rater_nothing(study):
    bot = Bot(study, cookies=True).start().rate()
    bot.open(f"/s/{study.slug}/?new")
    assert bot.open(f"/s/{study.slug}/").finish().code


def test_a_panels_raters_come_back_by_their_own_links(launched):
    study = launched(items_table(1), recruiting={"panel": "generic"})
    bot = Bot(study, "?participantId=ana", cookies=True).start().rate()
    first = bot.home
    second = bot.open(f"/s/{study.slug}/?participantId=ben").start().home
    assert bot.open(first).heading == BARRED
    assert bot.open(f"/s/{study.slug}/?participantId=ana").address == f"{first}2/"
    assert bot.open(second).heading == BARRED


def test_someone_who_walked_away_shuts_nobody_out_once_their_place_is_freed(launched):
    study = launched(items_table(1))
    bot = Bot(study, cookies=True).start().rate()
    Assignment.objects.update(active_at=F("active_at") - timedelta(hours=2))
    Step.objects.update(answered_at=F("answered_at") - timedelta(hours=2))
    places.expire_all_leases()
    assert bot.open(f"/s/{study.slug}/?new").heading == "Rate questions about short texts"
