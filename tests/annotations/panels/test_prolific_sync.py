from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from annotations.domain.rating import exclusions, places
from annotations.domain.studies import lifecycle
from annotations.models.prolific import Submission
from annotations.panels.prolific import client, drafts, listings, quotes, review
from annotations.panels.prolific.sync import sync_studies
from annotations.panels.prolific.tokens import client_of
from tests.annotations.panels import fake_prolific
from tests.bot import exported


def test_returned_and_timed_out_work_is_freed_and_each_item_ends_on_its_count(run, tmp_path):
    bots = [run.arrive().start().rate(), run.arrive().start().rate(), run.take_part()]
    for bot, status in zip(bots, ("RETURNED", "TIMED-OUT", "RETURNED"), strict=True):
        bot.submission["status"] = status
    assert [row["here"] for row in run.sync().values()] == ["returned", "expired", "returned"]
    for _ in range(3):
        run.take_part()
    counting = [row for row in exported(run.study, tmp_path) if row["counts"].lower() == "true"]
    assert sorted(row["rater"] for row in counting) == ["r4", "r4", "r5", "r5", "r6", "r6"]
    run.sync()
    assert run.data["places_needed"] == 3


def test_finished_work_survives_a_timeout_and_a_return_that_is_undone(run):
    slow, sorry = run.take_part().submission, run.take_part().submission
    slow["status"], sorry["status"] = "TIMED-OUT", "RETURNED"
    run.sync()
    sorry["status"] = "AWAITING REVIEW"
    found = [(row["here"], row["advice"]) for row in run.sync().values()]
    assert found == [("finished", "pay by bonus"), ("finished", "approve")]
    reward = run.data["reward_cents"] / 100
    run.buy(quotes.quote_bonus, {"amount": reward, "reason": "Late", "submissions": ["r1"]})
    assert run.sync()["r1"]["advice"] == ""


def test_nothing_is_kept_about_someone_who_declined_and_returned(run, fake):
    bot = run.arrive().submit(decline="1")
    fake.complete(bot.submission, bot.code)
    assert [row["advice"] for row in run.sync().values()] == ["wait for the return"]
    assert bot.submission["participant"] not in str(list(Submission.objects.values()))
    bot.submission["status"] = "RETURNED"
    assert run.sync() == {}


def test_pausing_resuming_and_closing_reach_prolific_at_the_next_turn(run, fake):
    sync_studies()
    for move, status in {"pause": "PAUSED", "resume": "ACTIVE", "close": "COMPLETED"}.items():
        run.do(lifecycle.move_study, move)
        sync_studies()
        assert fake.study["status"] == status


def test_a_pause_and_the_submissions_do_not_wait_for_each_other(run, fake):
    run.take_part()
    run.do(lifecycle.move_study, "pause")
    fake.fail("transition", 400)
    assert list(run.sync()) == ["r1"]
    assert "still active" in run.data["problem"]
    fake.fail("GET /submissions/", 500)
    sync_studies()
    assert fake.study["status"] == "PAUSED"


def test_a_pause_made_on_prolific_is_left_alone(run, fake):
    fake.study["status"] = "PAUSED"
    run.sync()
    assert fake.study["status"] == "PAUSED"


def test_prolific_sends_nobody_while_no_work_is_left(new_run, fake):
    run = new_run(ratings_per_item=1, attention_checks=2).publish()
    run.take_part("x")
    run.sync()
    run.do(review.reject, "r1", message="x" * 100, confirmed=True)
    assert run.sync()["r1"]["here"] == "finished"
    assert fake.study["status"] == "PAUSED"
    exclusions.exclude_rater(run.owner, run.rater(1), reason="Failed the checks")
    run.sync()
    assert (fake.study["status"], run.data["places_needed"]) == ("ACTIVE", 1)


def test_the_scheduler_is_throttled_and_waits_as_long_as_a_429_asks(run, fake, caplog):
    sync_studies()
    before = len(fake.calls)
    sync_studies()
    assert len(fake.calls) == before
    listings.store(run.listing, due_at=timezone.now())
    fake.fail("GET /studies/", 429, headers={"Retry-After": "600"})
    sync_studies()
    sync_studies()
    assert len(fake.calls) == before + 1
    assert run.listing.due_at > timezone.now() + timedelta(minutes=9)
    assert "fewer requests" in run.data["problem"]
    assert caplog.text == ""


def test_a_429_is_retried_with_growing_waits(run, fake, monkeypatch):
    waits = []
    monkeypatch.setattr(client, "RETRY_WAITS", (1, 2, 4))
    monkeypatch.setattr(client.time, "sleep", waits.append)
    fake.fail("users/me", 429, headers={"Retry-After": "3"})
    fake.fail("users/me", 429, times=2)
    client_of(run.study.project_id).check_token()
    assert waits == [3, 2, 4]


def test_a_client_stops_when_its_time_is_spent(run, fake):
    before = len(fake.calls)
    with pytest.raises(client.ProlificError, match="too slowly"):
        client_of(run.study.project_id, seconds=0).check_token()
    assert len(fake.calls) == before


def test_every_page_is_read_with_no_more_queries_for_more_submissions(run, fake):
    fake.largest_page, fake.study["total_available_places"] = 20, 100
    counts = []
    for more in (2, 43):
        for _ in range(more):
            fake.complete(fake.accept(), "NOCODE")
        with CaptureQueriesContext(connection) as queries:
            rows = run.sync()
        counts.append(len(queries))
    assert (len(rows), counts[0]) == (45, counts[1])
    assert places.free_places(run.study).count() == 3


def test_someone_who_is_screened_out_frees_their_place(run):
    run.arrive().start().submission["status"] = "SCREENED OUT"
    assert run.sync()["r1"]["here"] == "expired"
    assert places.free_places(run.study).count() == 3


def test_closing_cancels_a_study_that_is_scheduled(new_run, fake):
    run = new_run()
    run.do(drafts.write_draft)
    fake.study["status"] = "SCHEDULED"
    run.do(lifecycle.move_study, "close")
    sync_studies()
    assert fake.study["status"] == "UNPUBLISHED"


def test_a_stopped_study_is_synced_until_its_last_submission_is_decided(run, fake):
    working = run.arrive().start()
    run.do(lifecycle.move_study, "close")

    def next_turn():
        before = len(fake.calls)
        listings.store(run.listing, due_at=timezone.now())
        sync_studies()
        return len(fake.calls) > before

    assert next_turn()
    fake.complete(working.submission, working.finish().code)
    assert next_turn()
    assert (run.data["status"], run.data["to_approve"]) == ("COMPLETED", 1)
    working.submission["status"] = "APPROVED"
    assert [next_turn(), next_turn()] == [True, False]


def test_a_study_whose_link_was_turned_elsewhere_is_left_alone(run, fake):
    fake.study["external_study_url"] = "https://example.org/another"
    run.do(lifecycle.move_study, "close")
    sync_studies()
    assert fake.study["status"] == "ACTIVE"
    assert "does not lead to this one" in run.data["problem"]


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ({"error": {"title": "Bad", "detail": "No funds"}}, "No funds"),
        ({"status": 400, "title": "Bad", "detail": ["No funds.", "Sorry."]}, "No funds. Sorry."),
        ({"detail": {"reward": ["Too low."]}}, "reward: Too low."),
        ({"message": "No funds"}, "No funds"),
        ("No funds", "No funds"),
        ({}, "Bad Request"),
    ],
)
def test_an_error_is_read_in_each_of_its_forms(run, fake, monkeypatch, body, text):
    monkeypatch.setattr(fake_prolific, "error_body", lambda call, detail: body)
    fake.fail("calculator", 400)
    with pytest.raises(client.ProlificError, match=f"^Prolific refused: {text}$"):
        run.do(drafts.estimate_cost)


def test_a_draft_that_was_deleted_on_prolific_is_forgotten(new_run, fake):
    run = new_run()
    run.do(drafts.write_draft)
    fake.studies.clear()
    sync_studies()
    assert (run.data["prolific_id"], run.data["problem"]) == (
        "",
        "The draft was deleted on Prolific.",
    )
