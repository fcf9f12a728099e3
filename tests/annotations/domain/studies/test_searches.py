"""The cheaper designs with simulated raters on the real pages."""

import json
from collections import Counter

import pytest
from lxml import html

from annotations.domain.rating import exclusions, joining
from annotations.domain.rating.joining import Entrant, TurnedAway
from annotations.domain.results import dashboard
from annotations.domain.studies import launch, lifecycle, searches, simulation
from annotations.domain.studies.interim_ratings import interim_ratings
from annotations.domain.studies.searches import advance, advance_searches, search_of
from annotations.domain.studies.tasks import launched_tasks
from annotations.models import Study
from qgeval.allocation.workloads import Stages
from qgeval.errors import QgevalError
from tests.annotations.domain.rating.test_places import counts, in_parallel, time_passes
from tests.annotations.panels.people import Researcher
from tests.bot import Bot, exported, items_table

pytestmark = pytest.mark.slow

BUSY, FULL = "No place is free right now", "The study is complete"
CHEAP = {"criteria": ["fluency"], "ratings_per_item": 1, "overlap_share": 0.1, "feedback": False}
SEARCH = CHEAP | {"goal": "best", "margin": 0.9, "questions_per_rater": 10}


def three_systems(passages=80):
    """On every fourth passage, the poor system asks the same as the good one."""
    table = items_table(passages, ("good", "fair", "poor"))
    table.loc[2::12, "question"] = table["question"][0::12].to_numpy()
    return table


def opinion(bot):
    """Good gets 4, fair 3 or 4, and poor 1."""
    words = bot.heading.rstrip("?").split()
    return (4, 4 - (int(words[-1]) % 5 == 0), 1)[int(words[5])]


def fill_places(study, value=opinion):
    while (bot := Bot(study)).page.forms:
        bot.start().finish(value)
    return bot.heading


def run_to_the_end(study, value=opinion):
    while fill_places(study, value) == BUSY:
        assert advance(study)
    return search_of(study)


def shown(client, study):
    return html.fromstring(client.get(f"/studies/{study.pk}/").text).xpath("string(//main)")


@pytest.mark.usefixtures("large_ids")
def test_one_rating_each_with_an_overlap_and_then_one_more(launched, owner, tmp_path):
    study = launched(items_table(20), **CHEAP | {"overlap_share": 0.2, "questions_per_rater": 12})
    Bot(study).start().rate()
    time_passes()
    assert fill_places(study, lambda bot: 1 + int(bot.heading[-2]) % 5) == FULL
    assert Counter(counts(study, tmp_path).values()) == {1: 32, 2: 8}
    (agreement,) = dashboard.agreement_so_far(study)
    assert (agreement["questions"], agreement["raw_agreement"]) == (8, 1)
    finished = study.raters.exclude(finished_at=None)
    assert [row["agreement"] for row in dashboard.describe_raters(study, finished)] == [1] * 4

    study = launch.add_ratings(owner, study, count=1)
    fill_places(study, 3)
    assert Counter(counts(study, tmp_path).values()) == {2: 32, 3: 8}
    assert lifecycle.clone_study(owner, study).spec.overlap_ratings == 3


@pytest.mark.usefixtures("large_ids")
def test_a_crowd_with_quitters_finds_the_best_system(launched, signed_in, tmp_path):
    study = launched(three_systems(), **SEARCH)
    assert "Finding the best system: stage 1" in shown(signed_in, study)
    while search_of(study).outcome == "running":
        quitter = Bot(study).start().rate(5)
        assert fill_places(study) == BUSY
        assert not advance(study)
        time_passes()
        assert fill_places(study) == BUSY
        quitter.finish(5)
        advance_searches()
    search = search_of(study)
    assert (search.outcome, search.winner) == ("answered", "good")
    assert fill_places(study) == FULL
    assert "The question is answered: good" in shown(signed_in, study)
    first, *_, last = search.looks
    assert (first.systems, last.systems) == (("fair", "good", "poor"), ("fair", "good"))
    assert last.passages < 80

    rated = Counter(system for _, system, _ in counts(study, tmp_path))
    passages = {one.system: one.passages for one in last.standings}
    assert rated == {"good": last.passages, **passages}
    assert passages["poor"] < passages["fair"] == last.passages
    counting = [row for row in exported(study, tmp_path) if row["counts"] == "true"]
    assert "5" not in {row["value"] for row in counting}
    assert json.loads((tmp_path / "study.json").read_text())["search"] == search.model_dump(
        mode="json"
    )


def test_the_passages_can_run_out(launched, signed_in, owner):
    study = launched(items_table(8), **SEARCH)
    assert run_to_the_end(study, 3).outcome == "ran_out"
    assert "The passages ran out" in shown(signed_in, study)
    with pytest.raises(QgevalError, match="decides for itself"):
        launch.add_ratings(owner, study, count=1)


def test_raters_who_can_judge_nothing_do_not_hold_a_search_up(launched):
    search = run_to_the_end(launched(items_table(30), **SEARCH), "x")
    assert search.outcome == "ran_out"
    assert [look.standings[0].behind for look in search.looks] == [None, None]


def test_by_document_every_document_is_checked_and_timed_at_launch(launched, owner, project):
    table = items_table(40).assign(document_id=[str(min(row // 2, 35)) for row in range(80)])
    settings = SEARCH | {"workload": "document", "overlap_share": 0}
    study = launched(table, **settings)
    ordinary = lifecycle.create_study(owner, project, study.settings | {"goal": "ranking"})
    assert max(len(one.task_ids) for one in study.workloads.all()) == 2
    assert study.minutes == launch.launch_study(owner, ordinary).minutes
    tight = lifecycle.create_study(owner, project, study.settings | {"questions_per_rater": 9})
    with pytest.raises(QgevalError, match="One document has 10 questions"):
        launch.launch_study(owner, tight)


def test_a_search_that_could_not_be_fair_or_could_not_end_is_refused(launched, owner, project):
    with pytest.raises(QgevalError, match="would count against their system"):
        lifecycle.create_study(owner, project, SEARCH | {"name": "S", "include_dropped": True})
    table = three_systems().query("system != 'poor' or input_id in ('in1', 'in2')")
    with pytest.raises(QgevalError, match="fair and poor have too few passages in common"):
        launched(table, **SEARCH)


def test_a_leader_at_the_top_is_rated_alone(launched, signed_in):
    study = launched(items_table(150), **SEARCH | {"margin": 0.6})
    fill_places(study, 5)
    assert advance(study)
    assert "rates it alone" in shown(signed_in, study)
    search = run_to_the_end(study, 5)
    assert search.looks[-1].systems == (search.winner,)


def test_an_exclusion_unsettles_the_answer_until_the_place_is_refilled(launched, owner, signed_in):
    study = launched(items_table(60), **SEARCH)
    before = run_to_the_end(study, lambda bot: 4 if "way 0" in bot.heading else 2)
    assert before.winner == "alpha"
    rater = study.raters.get(number=1)
    exclusions.exclude_rater(owner, rater, reason="Too quick")
    assert search_of(study).winner is None
    assert "Checking the result again" in shown(signed_in, study)
    assert not advance(study)
    exclusions.reinstate_rater(owner, rater)
    assert search_of(study) == before

    exclusions.exclude_rater(owner, rater, reason="Too quick")
    assert fill_places(study, lambda bot: 1 if "way 0" in bot.heading else 5) == BUSY
    assert advance(study)
    looked_twice, reopened = study.stages.order_by("number")[len(before.looks) - 1 :]
    assert (len(looked_twice.analyses), reopened.analyses) == (2, [])
    assert search_of(study).outcome == "running"


def test_a_look_is_dropped_if_a_rater_is_excluded_while_it_is_taken(launched, owner, monkeypatch):
    study = launched(three_systems(), **SEARCH)
    fill_places(study)

    def interrupted(*args):
        exclusions.exclude_rater(owner, study.raters.first(), reason="Careless")
        return interim_ratings(*args)

    monkeypatch.setattr(searches, "interim_ratings", interrupted)
    assert not advance(study)
    assert search_of(study).looks == ()


def test_closing_takes_a_last_look_and_opens_no_stage(launched, owner, signed_in):
    study = launched(three_systems(), **SEARCH)
    Bot(study).start().finish(opinion)
    study = lifecycle.move_study(owner, study, "close")
    assert (advance(study), advance(study)) == (True, False)
    search = search_of(study)
    assert (search.outcome, len(search.looks), study.stages.count()) == ("stopped", 1, 1)
    assert "closed before the question was answered" in shown(signed_in, study)


@pytest.mark.django_db(transaction=True)
def test_schedulers_and_arrivals_at_once_open_one_stage_and_turn_nobody_away_for_good(launched):
    study = launched(three_systems(), **SEARCH)
    fill_places(study)
    before = study.workloads.count()

    def act(number):
        try:
            return advance(study) if number < 4 else joining.consent(study, Entrant()) and "in"
        except TurnedAway as away:
            return away.reason

    results = Counter(in_parallel(act, 20))
    assert (results[True], results[False], results["in"] + results["busy"]) == (1, 3, 16)
    assert study.stages.count() == 2
    assert study.workloads.filter(taken=True).count() == before + results["in"]


def test_a_failed_gate_counts_as_the_lowest_point_and_cannot_judge_as_nothing(launched):
    criteria = [{"name": "fluency", "pass_mark": 3}, {"name": "syntax", "requires": "fluency"}]
    settings = {"criteria": criteria, "deciding_criteria": "syntax", "overlap_share": 0}
    study = launched(items_table(1, ("a", "b", "c")), **SEARCH | settings)
    bot = Bot(study).start()
    while bot.page.forms:
        bot.submit(fluency=("4", "2", "x")[int(bot.heading.split()[5])], syntax=5)
    tasks, names = launched_tasks(study)
    ratings = interim_ratings(study, [1], Stages(tasks, study.spec).units, names)
    assert dict(zip(ratings.design.system[ratings.item], ratings.value, strict=True)) == {
        0: 5,
        1: 1,
    }


def test_simulated_raters_go_through_all_stages(owner, project, add_items):
    add_items(three_systems())
    draft = lifecycle.create_study(owner, project, {"name": "S", "attention_checks": 0, **SEARCH})
    study = simulation.simulate_study(owner, draft, lambda one, _: 0.8 * ("way 1" in one.question))
    assert search_of(study).winner == "fair"


def test_the_design_pages_set_up_a_search_on_a_draft_of_an_earlier_release(
    owner, project, add_items, signed_in
):
    add_items(three_systems())
    study = lifecycle.create_study(owner, project, {"name": "Old"})
    new = ("goal", "margin", "deciding_criteria", "overlap_share", "overlap_ratings")
    old = {key: value for key, value in study.settings.items() if key not in new}
    Study.objects.filter(pk=study.pk).update(settings=old)
    me = Researcher(signed_in, f"/studies/{study.pk}/design/goal/")
    assert "needs a margin" in me.press("Save", goal="best").text
    me.press("Save", goal="best", margin="0.5", deciding_criteria="syntax")
    me.open(me.address + "workload/").press("Save", ratings_per_item=1, overlap_share="0.1")
    assert "stages planned" in me.text
    assert "by 0.5 points or more on syntax" in me.press("Launch").press("Yes").text
