"""The study's link, for crowds, passers-by and people who share a computer."""

from datetime import timedelta

import pytest
from django.db.models import F

from annotations.domain.rating import joining, places
from annotations.domain.studies import invitations
from annotations.models import Assignment, Rater, Step
from annotations.models.projects import Allowance
from tests.bot import Bot, items_table


def minutes_pass(minutes):
    earlier = timedelta(minutes=minutes)
    Assignment.objects.update(active_at=F("active_at") - earlier)
    Step.objects.update(answered_at=F("answered_at") - earlier)
    Allowance.objects.update(ends_at=F("ends_at") - earlier)
    places.expire_all_leases()


def test_a_place_with_nothing_rated_is_freed_after_ten_minutes_once_it_is_needed(launched):
    study = launched(ratings_per_item=3)
    Bot(study).start().rate()
    Bot(study).submit()
    minutes_pass(11)
    assert places.holders(study.pk).count() == 2
    Bot(study).start()
    minutes_pass(9)
    assert [one.rater.number for one in places.holders(study.pk).order_by("pk")] == [1, 3]
    Bot(study).start()
    assert Bot(study).heading == "No place is free right now"


def test_one_network_can_fill_every_place_but_not_join_without_end(launched, monkeypatch):
    monkeypatch.setattr(joining, "SPARE_CONSENTS", 1)
    study = launched(ratings_per_item=2)
    for _ in range(3):
        bot = Bot(study).submit()
        bot.open(f"{bot.home}leave/").submit(stop="")
    refused = Bot(study).submit()
    assert (refused.response.status_code, refused.heading) == (429, "Please try again later")
    assert not study.workloads.filter(taken=True).exists()

    elsewhere = Bot(study)
    elsewhere.client.defaults["REMOTE_ADDR"] = "192.0.2.7"
    assert elsewhere.start().criteria
    minutes_pass(15)
    assert Bot(study).start().criteria


def test_one_browser_never_gets_a_question_twice(launched):
    study = launched(items_table(2), questions_per_rater=2, criteria=["fluency"])
    bot, asked = Bot(study, cookies=True), []
    while bot.open(f"/s/{study.slug}/?new").page.forms:
        bot.start()
        while bot.criteria:
            asked.append(bot.heading)
            bot.rate()
        bot.finish()
    assert len(asked) == len(set(asked)) == 4
    assert bot.heading == "No new questions for this browser"
    assert Bot(study).start().criteria


@pytest.mark.parametrize("lost_by", ["silence", "stopping"])
def test_nor_does_it_after_losing_its_place_before_the_first_question(launched, lost_by):
    settings = {"questions_per_rater": 2, "ratings_per_item": 1, "criteria": ["fluency"]}
    study = launched(items_table(2), **settings)
    bot = Bot(study, cookies=True).start().finish()
    seen = Assignment.objects.get().workload.task_ids
    bot.open(f"/s/{study.slug}/?new").submit()
    if lost_by == "silence":
        minutes_pass(120)
    else:
        bot.open(f"{bot.home}leave/").submit(stop="")
    Bot(study).start()
    places.add_places(study, [(2, seen)])
    if lost_by == "stopping":
        bot.submit(resume="")
    assert bot.submit().criteria
    steps = Step.objects.filter(assignment__rater__number=2)
    assert set(steps.values_list("task", flat=True)).isdisjoint(seen)


def test_a_consent_page_kept_open_does_not_get_round_that(launched):
    study = launched(criteria=["fluency"])
    bot = Bot(study, "?new", cookies=True)
    address, stale = bot.address, dict(bot.page.forms[0].form_values())
    bot.open(address).start().finish()
    assert "No new questions" in bot.client.post(address, stale).text
    assert Rater.objects.count() == 1


def test_the_link_gives_a_finisher_their_code_but_nobody_their_address(launched):
    study = launched(criteria=["fluency"])
    bot = Bot(study, cookies=True).start()
    while bot.criteria:
        bot.rate()
    assert bot.open(f"/s/{study.slug}/").heading == "Last step"
    code, own_address = bot.finish().code, bot.home
    assert bot.open(f"/s/{study.slug}/").code == code
    assert own_address not in bot.seen[-1]


def test_declining_after_agreeing_does_not_claim_that_nothing_was_stored(launched):
    bot = Bot(launched())
    address, form = bot.address, dict(bot.page.forms[0].form_values())
    home = bot.submit().address
    assert bot.client.post(address, form | {"decline": ""}).url == home


def test_only_those_who_finish_are_shown_a_completion_code(launched):
    study = launched(recruiting={"panel": "generic"}, ratings_per_item=1, criteria=["fluency"])
    declined = Bot(study, "?participantId=P1").submit(decline="")
    finished = Bot(study, "?participantId=P2").start().finish()
    too_late = Bot(study, "?participantId=P3")
    assert (declined.code, too_late.code) == (study.codes["no_consent"], study.codes["no_work"])
    assert ["completion code" in bot.text for bot in (declined, finished, too_late)] == [0, 1, 0]


def test_the_researcher_sees_an_invited_raters_code(launched, owner, signed_in):
    study = launched(recruiting={"panel": "invitations"}, criteria=["fluency"])
    invitations.invite(owner, study, ["Ana"])
    code = Bot(study, f"?invitation={study.invitations.get().code}").start().finish().code
    for address in (f"/studies/{study.pk}/raters/", f"/raters/{Rater.objects.get().pk}/"):
        page = signed_in.get(address).text
        assert code in page
        assert "Ana" in page
