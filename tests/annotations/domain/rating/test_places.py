from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from random import Random

import pytest
from django.db import connection
from django.db.models import F

from annotations.domain.rating import exclusions, joining, leaving, pages, places, submitting
from annotations.domain.rating.joining import Entrant, TurnedAway
from annotations.domain.rating.rater_status import status_of
from annotations.domain.studies import launch, lifecycle
from annotations.models import Assignment, Rater, Step
from qgeval.errors import QgevalError
from tests.bot import Bot, exported, items_table


def time_passes():
    Assignment.objects.update(active_at=F("active_at") - timedelta(hours=2))
    Step.objects.update(answered_at=F("answered_at") - timedelta(hours=2))
    places.expire_all_leases()


def counts(study, folder):
    rows = [row for row in exported(study, folder) if row["counts"] == "true"]
    return Counter((row["input_id"], row["system"], row["criterion"]) for row in rows)


def reasons(study, folder):
    return {row["rater"]: row["reason"] for row in exported(study, folder)}


def in_parallel(task, count):
    def run(number):
        try:
            return task(number)
        finally:
            connection.close()

    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(run, range(count)))


def test_every_second_rater_quits_and_each_item_still_gets_exactly_three(launched, tmp_path):
    study = launched(questions_per_rater=4)
    arrivals = 0
    while (bot := Bot(study)).page.forms:
        arrivals += 1
        bot.start().rate() if arrivals % 2 else bot.start().finish()
        time_passes()
    assert bot.heading == "The study is complete"
    assert list(counts(study, tmp_path).values()) == [3] * 50
    assert Counter(reasons(study, tmp_path).values()) == {"": 9, "workload not finished": 9}


@pytest.mark.django_db(transaction=True)
def test_fifty_simultaneous_arrivals_for_ten_places_give_ten_leases(launched):
    study = launched(questions_per_rater=2, ratings_per_item=2)

    def arrive(_):
        try:
            return joining.consent(study, Entrant()).assignment.workload_id
        except TurnedAway as away:
            return away.reason

    results = Counter(in_parallel(arrive, 50))
    assert results.pop("busy") == 40
    assert list(results.values()) == [1] * 10


@pytest.mark.django_db(transaction=True)
def test_one_submission_sent_many_times_at_once_is_stored_once(launched):
    study = launched(criteria=["fluency"])
    rater = joining.consent(study, Entrant())
    pages.answer_page(rater, "instructions", {})
    in_parallel(lambda _: submitting.rate(rater.key, 1, {"fluency": "4"}), 8)
    assert Assignment.objects.get().cursor == 2
    assert list(Step.objects.exclude(responses=None).values_list("responses", "history")) == [
        ({"fluency": 4}, [])
    ]


def test_busy_complete_paused_and_closed_are_separate_pages(launched, owner):
    study = launched(ratings_per_item=1)
    working = Bot(study).start()
    assert Bot(study).heading == "No place is free right now"
    lifecycle.move_study(owner, study, "pause")
    assert Bot(study).heading == "The study is paused"
    assert working.finish().code
    lifecycle.move_study(owner, study, "resume")
    assert Bot(study).heading == "The study is complete"
    lifecycle.move_study(owner, study, "close")
    assert Bot(study).heading == "The study is closed"
    with pytest.raises(QgevalError, match="Cannot resume a study that is closed"):
        lifecycle.move_study(owner, study, "resume")


def test_a_newcomer_gets_an_expired_place_even_with_no_scheduler(launched):
    study = launched(ratings_per_item=1)
    Bot(study).start()
    Assignment.objects.update(active_at=F("active_at") - timedelta(hours=2))
    assert Bot(study).start().criteria


def test_a_rater_who_keeps_rating_keeps_the_place(launched):
    study = launched(ratings_per_item=1)
    Bot(study).start().rate()
    Assignment.objects.update(active_at=F("active_at") - timedelta(hours=2))
    places.expire_all_leases()
    assert Bot(study).heading == "No place is free right now"


@pytest.mark.django_db(transaction=True)
def test_a_rating_is_stored_after_the_database_dropped_the_connection(launched):
    bot = Bot(launched()).start()
    if connection.vendor == "postgresql":
        end = f"SELECT pg_terminate_backend({connection.connection.info.backend_pid}, 5000)"
        in_parallel(lambda _: connection.cursor().execute(end), 1)
    else:
        connection.close()
    assert bot.rate().address.endswith("/2/")


def test_a_rater_back_from_a_break_keeps_a_place_that_nobody_took(launched, tmp_path):
    study = launched(ratings_per_item=1)
    bot = Bot(study).start()
    time_passes()
    bot.rate()
    assert Bot(study).heading == "No place is free right now"
    bot.finish()
    assert reasons(study, tmp_path) == {"r1": ""}


def test_a_late_rater_is_kept_payable_and_counts_if_the_replacement_leaves(launched, tmp_path):
    study = launched(ratings_per_item=1)
    late = Bot(study).start().rate()
    time_passes()
    Bot(study).start().rate()
    assert late.finish().code
    assert status_of(Rater.objects.get(number=1)) == "late"
    assert reasons(study, tmp_path) == {
        "r1": "places already refilled",
        "r2": "workload not finished",
    }
    time_passes()
    assert reasons(study, tmp_path)["r1"] == ""
    assert Bot(study).heading == "The study is complete"


def test_a_rater_who_leaves_only_the_closing_page_open_has_finished(launched, tmp_path):
    study = launched(ratings_per_item=1)
    bot = Bot(study).start()
    while bot.criteria:
        bot.rate()
    assert reasons(study, tmp_path) == {"r1": ""}
    time_passes()
    assert bot.submit(feedback="Sorry, I was away.").code
    assert exported(study, tmp_path, "answers.csv")[-1]["answer"] == "Sorry, I was away."


def test_a_returning_rater_takes_a_free_place_with_the_same_questions(launched, tmp_path):
    study = launched(ratings_per_item=2)
    returning = Bot(study).start().rate()
    time_passes()
    Bot(study).start().finish()
    returning.finish()
    assert reasons(study, tmp_path) == {"r1": "", "r2": ""}


def test_a_rater_who_had_seen_no_question_takes_any_free_place(launched, tmp_path):
    study = launched(items_table(2), ratings_per_item=1, questions_per_rater=2)
    returning = Bot(study).submit()
    time_passes()
    Bot(study).start().finish()
    returning.submit().finish()
    assert list(counts(study, tmp_path).values()) == [1] * 20


def test_exclusion_reopens_the_place_and_is_reversible(launched, owner, tmp_path):
    study = launched(ratings_per_item=1)
    Bot(study).start().finish()
    first = Rater.objects.get()
    with pytest.raises(QgevalError, match="Give a reason"):
        exclusions.exclude_rater(owner, first, reason=" ")
    exclusions.exclude_rater(owner, first, reason="Too fast")
    assert reasons(study, tmp_path) == {"r1": "rater excluded"}
    assert "Too fast" in (tmp_path / "study.json").read_text()
    exclusions.reinstate_rater(owner, first)
    assert reasons(study, tmp_path) == {"r1": ""}

    exclusions.exclude_rater(owner, first, reason="On second thought")
    Bot(study).start().finish()
    exclusions.reinstate_rater(owner, first)
    assert reasons(study, tmp_path) == {"r1": "places already refilled", "r2": ""}
    decisions = Assignment.objects.get(rater=first).decisions
    assert [what for _, _, what, _ in decisions] == ["excluded", "reinstated"] * 2


def test_first_places_wait_for_the_researcher(launched, owner):
    study = launched(recruiting={"first_places": 1})
    Bot(study).start().finish()
    assert Bot(study).heading == "No place is free right now"
    lifecycle.open_all_places(owner, study)
    assert Bot(study).start().criteria


def test_added_ratings_come_from_new_raters(launched, owner, tmp_path):
    study = launched(ratings_per_item=1)
    Bot(study).start().finish()
    launch.add_ratings(owner, study, count=2)
    while (bot := Bot(study)).page.forms:
        bot.start().finish()
    assert set(counts(study, tmp_path).values()) == {3}
    assert set(reasons(study, tmp_path)) == {"r1", "r2", "r3"}


@pytest.mark.parametrize("seed", range(6))
def test_no_sequence_of_events_leaves_an_item_over_or_under(launched, owner, tmp_path, seed):
    study = launched(
        items_table(3), criteria=["fluency"], questions_per_rater=2, ratings_per_item=2
    )
    rng, joined = Random(seed), []

    def arrive(_=None):
        joined.append(joining.consent(study, Entrant()))
        pages.answer_page(joined[-1], "instructions", {})

    def work(rater):
        for number in (1, 2):
            submitting.rate(rater.key, number, {"fluency": "3"})
        pages.answer_page(rater, "feedback", {})

    events = [
        *(arrive, arrive, arrive, work, work, leaving.quit_study, leaving.withdraw),
        leaving.resume_study,
        lambda _: time_passes(),
        lambda rater: exclusions.exclude_rater(owner, rater, reason="Why not"),
        lambda rater: exclusions.reinstate_rater(owner, rater),
    ]
    arrive()
    for _ in range(60):
        try:
            rng.choice(events)(rng.choice(joined))
        except (TurnedAway, QgevalError, submitting.OutOfReach):
            continue
        held = set(places.holders(study.pk).values_list("workload", flat=True))
        assert held == set(study.workloads.filter(taken=True).values_list("pk", flat=True))
    time_passes()
    while (bot := Bot(study)).page.forms:
        bot.start().finish()
    assert list(counts(study, tmp_path).values()) == [2] * 6


def test_a_correction_made_while_a_rater_finishes_is_in_their_quality(launched, monkeypatch):
    study = launched(criteria=["fluency"], ratings_per_item=1)
    bot = Bot(study).start()
    while bot.criteria:
        bot.rate(3)
    rater, measure = study.raters.get(), places.measure_quality
    assert rater.assignment.quality["straight_lining"] == 1

    def measure_and_correct(*arguments):
        monkeypatch.undo()
        stale = measure(*arguments)
        submitting.rate(rater.key, 1, {"fluency": "5"})
        return stale

    monkeypatch.setattr(places, "measure_quality", measure_and_correct)
    places.finish(rater)
    assert study.raters.get().assignment.quality["straight_lining"] < 1
