from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Barrier

import pytest
from django.db import connection
from django.db.models import F

from annotations.domain.rating import exclusions, leaving, places
from annotations.domain.studies import launch, lifecycle
from annotations.models import Release
from annotations.models.prolific import Payment, Submission
from annotations.panels.prolific import client, drafts, payments, quotes, review
from qgeval.errors import QgevalError
from tests.annotations.panels.people import QUIZ, Researcher

THANKS = {"amount": "1.50", "reason": "Thanks"}


@pytest.fixture
def paid(run, fake):
    """Two raters who are approved."""
    run.take_part(), run.take_part()
    run.buy(quotes.quote_approval)
    fake.work_in_background()
    return run


def at_once(*actions):
    """How many of the actions went through."""
    barrier = Barrier(len(actions))

    def attempt(action):
        barrier.wait()
        try:
            action()
        except QgevalError:
            return False
        finally:
            connection.close()
        return True

    with ThreadPoolExecutor(len(actions)) as pool:
        return sum(pool.map(attempt, actions))


def an_hour_passes():
    hour = timedelta(hours=1)
    Submission.objects.update(approved_at=F("approved_at") - hour)
    Payment.objects.update(confirmed_at=F("confirmed_at") - hour, quoted_at=F("quoted_at") - hour)


def test_racing_drafts_make_one_and_racing_confirmations_publish_once(new_run, fake):
    run = new_run()
    assert at_once(*[lambda: run.do(drafts.write_draft)] * 3) >= 1
    tabs = [run.do(quotes.quote_publishing) for _ in range(2)]
    assert (len(fake.studies), fake.study["status"]) == (1, "UNPUBLISHED")
    assert at_once(*(lambda tab=tab: run.confirm(tab) for tab in tabs * 2)) == 1
    assert fake.called("transition") == 1


def test_only_the_amount_that_was_shown_is_spent(new_run, fake):
    run = new_run()
    run.do(drafts.write_draft)
    quote = run.do(quotes.quote_publishing)
    with pytest.raises(QgevalError, match="amount to confirm"):
        run.do(payments.confirm_payment, quote.pk, total=quote.total - 1)
    fake.study["reward"] *= 2
    with pytest.raises(QgevalError, match="out of date"):
        run.confirm(quote)
    quote = run.do(quotes.quote_publishing)
    an_hour_passes()
    with pytest.raises(QgevalError, match="out of date"):
        run.confirm(quote)
    assert fake.study["status"] == "UNPUBLISHED"


def test_a_lost_answer_to_publishing_is_settled_by_the_next_sync(new_run, fake):
    run = new_run()
    fake.fail("transition", None, done=True)
    with pytest.raises(QgevalError, match="may have gone through"):
        run.publish()
    with pytest.raises(QgevalError, match="published already"):
        run.do(quotes.quote_publishing)
    assert [one["state"] for one in run.data["payments"]] == ["done"]


def test_what_did_not_go_through_can_be_tried_again(new_run, fake):
    run = new_run()
    fake.fail("transition", 502)
    with pytest.raises(QgevalError, match="may have gone through"):
        run.publish()
    run.buy(quotes.quote_publishing)
    submission = run.take_part().submission
    fake.fail("transition", 400)
    with pytest.raises(QgevalError, match="Prolific refused"):
        run.buy(quotes.quote_approval)
    run.buy(quotes.quote_approval)
    assert submission["status"] == "APPROVED"
    assert [one["state"] for one in run.data["payments"]] == ["done", "failed", "done", "failed"]


def test_places_are_added_for_each_cause_and_once(new_run, fake):
    run = new_run(recruiting={"first_places": 2}).publish()

    def add_places():
        quote = run.buy(quotes.quote_places)
        with pytest.raises(QgevalError, match="all the places"):
            run.do(quotes.quote_places)
        return fake.study["total_available_places"], quote.total / (1.4 * fake.study["reward"])

    run.do(lifecycle.open_all_places)
    assert add_places() == (3, pytest.approx(1))
    run.do(launch.add_ratings, count=2)
    assert add_places() == (5, pytest.approx(2))
    run.take_part()
    exclusions.exclude_rater(run.owner, run.rater(1), reason="Careless")
    assert add_places()[0] == 6
    late = run.arrive().start()
    places.release(run.rater(2), Release.EXPIRED)
    run.take_part()
    run.study.workloads.filter(taken=False).update(digest="other questions")
    fake.complete(late.submission, late.finish().code)
    assert run.sync()["r2"]["here"] == "late"
    fake.fail("PATCH", 504, done=True)
    with pytest.raises(QgevalError, match="may have gone through"):
        add_places()
    with pytest.raises(QgevalError, match="all the places"):
        add_places()
    assert fake.study["total_available_places"] == 7


def test_excluded_and_withdrawn_raters_are_paid_once_though_approval_takes_a_while(run, fake):
    people = [run.take_part().submission["participant"] for _ in range(3)]
    exclusions.exclude_rater(run.owner, run.rater(1), reason="Careless")
    leaving.withdraw(run.rater(2))
    run.buy(quotes.quote_approval)
    assert {row["status"] for row in run.sync().values()} == {"BEING APPROVED"}
    with pytest.raises(QgevalError, match="Nobody is waiting"):
        run.do(quotes.quote_approval)
    fake.work_in_background()
    assert fake.rewards == dict.fromkeys(people, fake.study["reward"])
    assert run.data["places_needed"] == 5


def test_an_approval_is_not_sent_for_someone_who_returned_since_the_quote(run, fake):
    submission = run.take_part().submission
    quote = run.do(quotes.quote_approval, ["r1"])
    submission["status"] = "RETURNED"
    with pytest.raises(QgevalError, match="out of date"):
        run.confirm(quote)


def test_a_bonus_is_paid_once_whoever_races(paid, fake):
    tabs = [paid.do(quotes.quote_bonus, THANKS) for _ in range(3)]
    assert (tabs[0].total, fake.bonuses) == (420, {})
    assert at_once(*(lambda tab=tab: paid.confirm(tab) for tab in tabs * 2)) == 1
    with pytest.raises(QgevalError, match="had a bonus"):
        paid.do(quotes.quote_bonus, THANKS | {"reason": " thanks "})
    assert list(fake.bonuses.values()) == [150, 150]
    paid.buy(quotes.quote_bonus, {"amount": 0.29, "reason": "More", "submissions": ["r2", "r2"]})
    assert [row["bonus_cents"] for row in paid.sync().values()] == [150, 179]
    assert list(fake.bonuses.values()) == [150, 179]


@pytest.mark.parametrize(("status", "done"), [(None, True), (500, False)])
def test_a_bonus_with_no_clear_answer_waits_for_a_person(paid, fake, status, done):
    quote = paid.do(quotes.quote_bonus, THANKS)
    fake.fail("/pay/", status, done=done)
    with pytest.raises(QgevalError, match="may have been paid"):
        paid.confirm(quote)
    with pytest.raises(QgevalError, match="confirmed already"):
        paid.confirm(quote)
    with pytest.raises(QgevalError, match="Settle"):
        paid.do(quotes.quote_bonus, THANKS | {"reason": "Again"})
    with pytest.raises(QgevalError, match="ten minutes"):
        paid.do(payments.settle_bonus, quote.pk, paid=done)
    assert fake.called("/pay/") == 1
    an_hour_passes()
    settled = paid.do(payments.settle_bonus, quote.pk, paid=done)
    assert settled.state == ("done" if done else "failed")
    assert at_once(lambda: paid.buy(quotes.quote_bonus, THANKS)) == (not done)
    assert list(fake.bonuses.values()) == [150, 150]


def test_a_crash_in_the_middle_of_paying_leaves_the_attempt_on_record(paid, fake, monkeypatch):
    pay = client.Client.pay_bonuses

    def pay_and_die(*args):
        pay(*args)
        raise SystemExit

    monkeypatch.setattr(client.Client, "pay_bonuses", pay_and_die)
    first, second = (paid.do(quotes.quote_bonus, THANKS) for _ in range(2))
    with pytest.raises(SystemExit):
        paid.confirm(first)
    assert at_once(lambda: paid.confirm(first), lambda: paid.confirm(second)) == 0
    assert paid.data["payments"][0]["state"] == "uncertain"
    assert list(fake.bonuses.values()) == [150, 150]


def test_a_refused_batch_is_not_retried_and_only_the_rest_is_paid_later(paid, fake, monkeypatch):
    monkeypatch.setattr(quotes, "MOST_BONUSES", 1)
    fake.fail("/pay/", 429, skip=1)
    with pytest.raises(QgevalError, match="1 of 2 were paid"):
        paid.buy(quotes.quote_bonus, THANKS)
    assert fake.called("/pay/") == 2
    assert paid.buy(quotes.quote_bonus, THANKS).total == 210
    assert list(fake.bonuses.values()) == [150, 150]


def test_bad_bonuses_are_refused(paid, fake):
    amounts = [{"amount": amount} for amount in (0, -1, "1.505", "NaN", "1,50", 1e6)]
    for change in (*amounts, {"reason": " "}, {"submissions": ["r9"]}):
        with pytest.raises(QgevalError):
            paid.do(quotes.quote_bonus, THANKS | change)
    assert fake.prepared == {}


def test_a_top_up_pays_each_what_they_lack_however_often_it_is_needed(paid, fake):
    def median_becomes(minutes):
        paid.study.raters.update(consented_at=F("finished_at") - timedelta(minutes=minutes))

    def totals():
        return list((fake.rewards + fake.bonuses).values())

    median_becomes(10)
    assert paid.data["shortfall_cents"] == 200 - paid.data["reward_cents"]
    paid.buy(quotes.quote_bonus, {"amount": "0.30", "reason": "Thanks", "submissions": ["r1"]})
    paid.buy(quotes.quote_top_up)
    assert (totals(), paid.data["shortfall_cents"], paid.data["pay_per_hour"]) == ([200] * 2, 0, 12)
    with pytest.raises(QgevalError, match="Nobody who is approved has had less"):
        paid.do(quotes.quote_top_up)

    paid.take_part()
    paid.buy(quotes.quote_approval)
    median_becomes(15)
    paid.sync()
    assert paid.data["to_top_up"] == 3
    paid.buy(quotes.quote_top_up)
    assert totals() == [300] * 3


@pytest.mark.parametrize("status", [502, 200])
def test_an_approval_that_prolific_never_made_does_not_show_as_done_once_repeated(
    run, fake, status
):
    run.take_part(), run.take_part()
    fake.fail("bulk-approve", status)
    at_once(lambda: run.buy(quotes.quote_approval))
    an_hour_passes()
    for name in ("r1", "r2"):
        run.buy(quotes.quote_approval, [name])
    run.sync()
    approvals = [one for one in run.data["payments"] if one["kind"] == "approval"]
    assert [one["state"] for one in approvals] == ["done", "done", "failed"]
    assert sum(one["total_cents"] for one in approvals[:2]) == round(fake.rewards.total() * 1.4)


def test_a_refused_bulk_approval_says_why(run, fake):
    run.take_part(), run.take_part()
    fake.fail("bulk-approve", 400)
    with pytest.raises(QgevalError, match="Prolific refused: A fault"):
        run.buy(quotes.quote_approval)


@pytest.mark.parametrize("where", ["here", "on Prolific"])
def test_a_finisher_who_was_asked_to_return_is_marked_and_approved_only_by_name(
    run, fake, signed_in, where
):
    asked, _ = run.take_part().submission, run.take_part()
    earlier = run.do(quotes.quote_approval)
    if where == "here":
        run.do(review.ask_to_return, "r1", reason="Please")
    else:
        fake.request_return(asked)
    with pytest.raises(QgevalError, match="asked already"):
        run.do(review.ask_to_return, "r1", reason="Please")
    with pytest.raises(QgevalError, match="out of date"):
        run.confirm(earlier)
    assert run.buy(quotes.quote_approval).summary.startswith("Approve r2 at")
    me = Researcher(signed_in, f"/studies/{run.study.pk}/prolific/")
    assert "Asked to return" in me.text
    assert "r1 was asked to return" in me.press("Approve…").text
    me.press("Spend")
    assert asked["status"] == "APPROVED"


def test_a_return_requested_on_prolific_is_found_by_the_sync(run, fake):
    fake.request_return(run.take_part().submission)
    assert run.sync()["r1"]["advice"] == "wait for the return"


@pytest.mark.parametrize("event", ["a return", "a bonus on Prolific's site"])
def test_a_bonus_quote_is_void_after(run, fake, event):
    submission = run.take_part().submission
    quote = run.do(quotes.quote_bonus, THANKS | {"submissions": ["r1"]})
    if event == "a return":
        submission["status"] = "RETURNED"
    else:
        fake.pay_bonus(submission, 150)
    with pytest.raises(QgevalError, match="out of date"):
        run.confirm(quote)
    assert fake.called("/pay/") == 0


def test_the_page_of_a_quote_that_another_payment_voided_offers_nothing(paid, signed_in):
    stale = paid.do(quotes.quote_bonus, THANKS)
    paid.buy(quotes.quote_bonus, THANKS)
    text = Researcher(signed_in, f"/studies/{paid.study.pk}/prolific/payments/{stale.pk}/").text
    assert ("out of date" in text, "Spend" in text) == (True, False)


def test_someone_paid_by_bonus_after_timing_out_is_not_approved_in_bulk_too(run):
    submission = run.take_part().submission
    submission["status"] = "TIMED-OUT"
    run.buy(quotes.quote_bonus, {"amount": 1, "reason": "Finished late", "submissions": ["r1"]})
    submission["status"] = "AWAITING REVIEW"
    assert run.sync()["r1"]["advice"] == "paid by bonus already"


def test_the_record_of_a_bonus_outlives_the_return_of_someone_who_never_began(run, fake):
    submission = fake.accept()
    fake.complete(submission, "NOCODE")
    (name,) = run.sync()
    run.buy(quotes.quote_bonus, THANKS | {"submissions": [name]})
    submission["status"] = "RETURNED"
    assert run.sync()[name]["bonus_cents"] == 150


def test_rejection_needs_a_valid_ground_a_long_message_and_a_confirmation(new_run, fake):
    run = new_run(ratings_per_item=6, attention_checks=2, comprehension=QUIZ).publish()
    careless, withdrawn = (run.arrive().start().submit(q1="0").finish("x") for _ in range(2))
    confused = run.arrive().start().submit(q1="1").submit(q1="1")
    halfway, absent = run.arrive().start().submit(q1="0").rate(), run.arrive()
    declined = run.arrive().submit(decline="1")
    for bot in (careless, withdrawn, confused, halfway, absent, declined):
        fake.complete(bot.submission, "NOCODE" if bot is confused else bot.code)
    leaving.withdraw(run.rater(2))
    rows = run.sync()
    assert [row["ground"] for row in rows.values()] == ["FAILED_CHECK", "", "", "", "NO_DATA", ""]
    message = review.GROUNDS["FAILED_CHECK"].message
    for name, text, confirmed in (
        ("r3", message, True),
        ("r1", "No", True),
        ("r1", message, False),
    ):
        with pytest.raises(QgevalError):
            run.do(review.reject, name, message=text, confirmed=confirmed)
    assert fake.called(r"submissions/\w+/transition") == 0
    assert run.do(quotes.quote_approval).summary.startswith("Approve r2 at")
    for name, row in rows.items():
        if row["ground"]:
            text = review.GROUNDS[row["ground"]].message
            run.do(review.reject, name, message=text, confirmed=True)
    assert [bot.submission["category"] for bot in (careless, absent)] == ["FAILED_CHECK", "NO_DATA"]

    run.do(review.ask_to_return, "r4", reason="Did not finish")
    with pytest.raises(QgevalError, match="asked already"):
        run.do(review.ask_to_return, "r4", reason="Did not finish")
    assert halfway.submission["asked"] == ["Did not finish"]
