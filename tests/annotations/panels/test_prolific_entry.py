import time

import pytest

from annotations.domain.rating import exclusions, leaving
from annotations.panels.prolific import drafts, listings, quotes, sync, tokens
from tests.annotations.panels.fake_prolific import PLACEHOLDERS, TOKEN
from tests.annotations.panels.people import QUIZ, Researcher, attentive
from tests.bot import Bot

REFUSED, CONSENT = "This link does not let you in", "Rate questions about short texts"


def way_back(bot):
    return bot.page.xpath("string(//main//a[contains(@href, 'prolific')]/@href)")


def test_missing_and_unexpanded_ids_are_refused_without_asking_prolific(run, fake):
    queries = [
        "",
        PLACEHOLDERS,
        "?PROLIFIC_PID=a&STUDY_ID=b",
        "?PROLIFIC_PID=a&STUDY_ID=b&SESSION_ID=.",
    ]
    for query in queries:
        bot = Bot(run.study, query)
        assert (bot.response.status_code, bot.heading, bot.code) == (403, REFUSED, "")
    assert fake.called(r"GET /submissions/\w") == 0


def test_all_three_ids_must_be_those_of_a_live_submission(run, fake):
    submission = fake.accept()
    for name in ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID"):
        assert run.arrive(submission, **{name: "f" * 24}).heading == REFUSED
    assert run.arrive(submission).heading == CONSENT
    submission["status"] = "RETURNED"
    assert run.arrive(submission).heading == REFUSED
    assert not run.study.raters.exists()


def test_a_submission_to_another_study_of_the_account_is_refused(new_run, fake):
    first, _ = new_run().publish(), new_run().publish()
    assert first.arrive(fake.accept()).heading == REFUSED


def test_an_outage_lets_nobody_new_in_and_is_shown_but_raters_can_come_back(run, fake):
    working = run.arrive().start()
    fake.fail("GET /submissions/", 503, times=5)
    assert "try again later" in run.arrive().text
    assert "could not be let in" in run.data["problem"]
    assert run.arrive(working.submission).address == working.address


def test_signed_entry_is_verified_once(new_run, fake):
    run = new_run()
    run.do(listings.set_options, {"signed_entry": True})
    run.publish()
    assert fake.study["is_external_study_url_secure"] is True
    mine, other = fake.accept(), fake.accept()
    expired = fake.sign(mine, exp=time.time() - 60)
    for token in (
        "",
        expired,
        fake.sign(other),
        fake.sign(mine, key="another"),
        fake.sign(mine, iss="someone"),
        fake.sign(mine, aud=fake.url),
        fake.sign(mine, prolific=fake.parameters(other)),
    ):
        assert run.arrive(mine, prolific_token=token).heading == REFUSED
    bot = run.arrive(mine, prolific_token=fake.sign(mine)).start()
    assert run.arrive(mine, prolific_token=expired).address == bot.address
    assert fake.called("jwks") == 1


def test_each_way_of_leaving_has_its_code_and_a_way_back(new_run):
    run = new_run(ratings_per_item=2, attention_checks=2, comprehension=QUIZ).publish()
    run.fake.study["total_available_places"] = 9
    bots = {
        "no_consent": run.arrive().submit(decline="1"),
        "failed_comprehension": run.arrive().start().submit(q1="1").submit(q1="1"),
        "finished": run.arrive().start().submit(q1="0").finish(attentive),
        "failed_attention": run.arrive().start().submit(q1="0").finish("x"),
        "no_work": run.arrive(),
    }
    for name, bot in bots.items():
        assert bot.code == run.study.codes[name]
        assert way_back(bot) == f"https://app.prolific.com/submissions/complete?cc={bot.code}"


@pytest.mark.parametrize(("finished", "code"), [(True, "finished"), (False, "no_consent")])
def test_withdrawing_keeps_the_pay_of_whoever_finished(run, finished, code):
    bot = run.arrive().start()
    if finished:
        bot.finish()
    leaving.withdraw(run.rater(1))
    assert bot.open(bot.home).code == run.study.codes[code]


def test_a_replacement_who_arrives_before_the_next_sync_gets_the_returned_place(new_run):
    run = new_run(ratings_per_item=1).publish()
    run.arrive().start().submission["status"] = "RETURNED"
    listings.store(run.listing, tried_at=run.listing.tried_at - sync.BETWEEN_CATCH_UPS)
    assert run.take_part().code == run.study.codes["finished"]


def test_a_study_made_by_hand_links_itself_when_the_first_participant_comes(new_run, fake):
    run = new_run()
    run.do(drafts.write_draft)
    run.listing.delete()
    fake.study["status"] = "ACTIVE"
    run.take_part()
    assert run.sync()["r1"]["advice"] == "approve"


def test_a_study_runs_with_no_token_and_can_be_linked_afterwards(new_run, fake, signed_in):
    run = new_run(token=False)
    address = f"/studies/{run.study.pk}/prolific/"
    page = signed_in.get(address).text
    assert PLACEHOLDERS.replace("&", "&amp;") in page
    assert all(code in page for code in run.study.codes.values())
    data = run.data
    fake.studies["byhand"] = {
        "id": "byhand",
        "status": "ACTIVE",
        "external_study_url": data["study_url"],
        "total_available_places": data["places_needed"],
        "reward": data["reward_cents"],
    }
    bots = [run.take_part(), run.take_part()]
    exclusions.exclude_rater(run.owner, run.rater(1), reason="Careless")
    assert run.data["places_needed"] == 4
    assert ", ".join(bot.submission["participant"] for bot in bots) in signed_in.get(address).text
    assert fake.calls == []

    tokens.set_token(run.owner, run.study.project, TOKEN)
    assert signed_in.post(address + "link/", {"prolific_id": "byhand"}).status_code == 302
    assert list(run.sync()) == ["r1", "r2"]


@pytest.mark.parametrize("named", ["study_id", "parent_study_id"])
def test_a_quota_study_lets_in_and_pays_the_participants_of_its_child_studies(run, fake, named):
    fake.has_quotas = True
    submission = fake.accept()
    bot = run.arrive(submission, STUDY_ID=submission[named]).start().finish()
    fake.complete(submission, bot.code)
    run.buy(quotes.quote_approval)
    assert (submission["status"], run.data["prolific_id"]) == ("APPROVED", fake.study["id"])


def test_refused_visits_are_counted_with_the_last_reason(run, fake, signed_in):
    run.take_part()
    run.arrive(PROLIFIC_PID="f" * 24)
    assert run.data["last_refusal"] == "The link's ids were not those of one submission."
    run.arrive(SESSION_ID="")
    page = Researcher(signed_in, f"/studies/{run.study.pk}/recruiting/").text
    assert "2 visits to the study’s link were refused" in page
    assert "The link had no SESSION_ID." in page
