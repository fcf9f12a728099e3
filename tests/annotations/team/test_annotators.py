"""Sharing the tasks, reassigning them, and adding people."""

from collections import Counter
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotations.domain.rating import exclusions, leaving
from annotations.domain.results.remarks import remarks_of
from annotations.domain.studies import lifecycle
from annotations.domain.team.annotators import add_annotator, reassign_tasks
from annotations.domain.team.progress import annotators_progress
from annotations.models import Step
from qgeval.allocation.dealing import TaskInfo
from qgeval.allocation.team import deal_to_team
from qgeval.errors import QgevalError
from qgeval.specs.study import StudySpec
from tests.annotator import Annotator, team_of
from tests.bot import exported, items_table


def lengths(study):
    return [row["length"] for row in annotators_progress(study)]


def move(owner, study, source, target, count=None):
    return reassign_tasks(owner, study, values={"source": source, "target": target, "count": count})


@given(st.integers(2, 6), st.integers(1, 60), st.integers(1, 4), st.sampled_from([0, 0.1, 0.5]))
def test_shares_are_even_and_the_overlap_is_as_set(size, passages, each, share):
    tasks = [TaskInfo(n, "", f"p{n // each}", n // each) for n in range(passages * each)]
    values = {"ratings_per_item": 1, "overlap_share": share, **team_of(*"abcdef"[:size])}
    dealt = deal_to_team(tasks, StudySpec.parse({"name": "x", **values}), Random(0))
    workloads = [ids for _, ids in dealt]
    assert all(len(set(ids)) == len(ids) for ids in workloads)
    copies = Counter(Counter(pk for ids in workloads for pk in ids).values())
    overlap = max(1, round(share * len(tasks))) if share else 0
    assert copies == +Counter({1: len(tasks) - overlap, 2: overlap})
    assert max(map(len, workloads)) - min(map(len, workloads)) <= each


def test_everyone_gets_all_the_tasks_unless_told_otherwise(launched):
    assert lengths(launched(**team_of(*"abcde"))) == [10] * 5
    assert lengths(launched(overlap_share=0.2, **team_of("a", "b"))) == [6, 6]
    pair = launched(ratings_per_item=3, **team_of("a", "b"))
    assert (lengths(pair), pair.spec.ratings_per_item) == ([10, 10], 2)


@pytest.mark.parametrize(
    ("settings", "problem"),
    [
        (team_of(), "needs annotators"),
        (team_of("Ana", " ana"), "same name"),
        (team_of("A\tB"), "one line"),
        ({"recruiting": {"annotators": ["Ana"]}}, "only a team"),
        ({**team_of("Ana"), "overlap_share": 0.2}, "has only 1"),
        ({**team_of("Ana"), "goal": "best", "margin": 1}, "new raters"),
    ],
)
def test_a_team_that_cannot_work_is_refused(launched, settings, problem):
    with pytest.raises(QgevalError, match=problem):
        launched(**settings)


def test_reassigning_moves_only_what_is_not_begun(launched, owner, tmp_path):
    study = launched(items_table(6), criteria=["fluency"], ratings_per_item=1, **team_of("A", "B"))
    first = Annotator(study, "A").start().rate().rate()
    second = Annotator(study, "B").start().finish()
    assert move(owner, study, "A", "r2", 1) == 1
    assert move(owner, study, "A", "B") == 3
    assert lengths(study) == [2, 10]
    assert [row["status"] for row in annotators_progress(study)] == ["finished", "working"]
    # The page that is still open names a step that is gone, even once work has come back.
    assert move(owner, study, "B", "A", 2) == 2
    assert "out of date" in first.rate(1).text
    first.finish()
    second.open(second.home).finish()
    rows = exported(study, tmp_path)
    assert len({row["question_id"] for row in rows}) == len(rows) == 12
    assert {row["value"] for row in rows} == {"3"}
    with pytest.raises(QgevalError, match="Nothing was moved"):
        move(owner, study, "A", "B")


def test_reassigning_takes_a_passages_locks_along(launched, owner):
    criteria = [{"name": "fluency", "hides": "passage"}, "relevance"]
    study = launched(items_table(3), criteria=criteria, repeats=1, **team_of("A"))
    first = Annotator(study, "A").start().rate()
    add_annotator(owner, study, values={"name": "B", "all_tasks": False})
    assert "no tasks at the moment" in Annotator(study, "B").start().text
    assert move(owner, study, "A", "B") == 5
    for annotator in (first.open(first.home), Annotator(study, "B")):
        assert "You have done all your tasks" in annotator.finish().text
    assert not Step.objects.filter(answered_at=None).exists()


@pytest.mark.parametrize("remark", [{"_broken": "on"}, {"_comment": "Two answers fit"}])
def test_a_task_that_was_skipped_with_a_remark_is_not_reassigned(launched, owner, remark):
    study = launched(items_table(2), criteria=["fluency"], **team_of("A"))
    Annotator(study, "A").start().skip(**remark).skip()
    add_annotator(owner, study, values={"name": "B", "all_tasks": False})
    assert move(owner, study, "A", "B") == 3
    assert len(remarks_of(study)) == 1


def test_nobody_is_asked_blind_about_a_passage_that_they_have_read(launched, owner):
    criteria = [{"name": "fluency", "hides": "passage"}, "relevance"]
    study = launched(items_table(2), criteria=criteria, **team_of("A"))
    add_annotator(owner, study, values={"name": "B", "all_tasks": False})
    assert move(owner, study, "A", "B", 1) == 1
    assert move(owner, study, "A", "B") == 2
    with pytest.raises(QgevalError, match="would already know"):
        move(owner, study, "A", "B")
    blind = study.raters.get(panel_id="B").assignment.steps.filter(criteria=["fluency"])
    assert len(set(blind.values_list("task__passage", "block"))) == 2


def test_the_page_between_passes_is_not_counted_as_skipped(launched):
    criteria = [{"name": "fluency", "hides": "passage"}, "relevance"]
    study = launched(items_table(1), criteria=criteria, **team_of("A"))
    annotator = Annotator(study, "A").start().skip().rate().submit()
    assert annotators_progress(study)[0]["skipped"] == len(annotator.listed("skipped")) == 1
    assert "Fluency" in annotator.text


@pytest.mark.parametrize("how", ["excluded", "withdrawn"])
def test_all_the_tasks_of_someone_who_left_can_be_given_to_a_newcomer(launched, owner, how):
    study = launched(criteria=["fluency"], **team_of("A", "B"))
    Annotator(study, "A").start().rate().rate()
    rater = study.raters.get(panel_id="A")
    if how == "excluded":
        exclusions.exclude_rater(owner, rater, reason="Careless")
    else:
        leaving.withdraw(rater)
    assert not Annotator(study, "A").has_task
    add_annotator(owner, study, values={"name": "C", "all_tasks": False})
    with pytest.raises(QgevalError, match="has left"):
        move(owner, study, "B", "A")
    assert move(owner, study, "A", "C") == 10
    if how == "excluded":
        exclusions.reinstate_rater(owner, rater)
        assert Annotator(study, "A").listed("done") == [2, 1]


def test_nobody_gets_one_comparison_in_two_orders(launched, owner, tmp_path):
    study = launched(task="pairwise", criteria=["fluency"], **team_of("A", "B"))
    with pytest.raises(QgevalError, match="Nothing was moved"):
        move(owner, study, "A", "B")
    add_annotator(owner, study, values={"name": "C"})
    with pytest.raises(QgevalError, match="in the team already"):
        add_annotator(owner, study, values={"name": "c"})
    for name in "ABC":
        Annotator(study, name).start().finish(1)
    rows = exported(study, tmp_path, "comparisons.csv")
    assert set(Counter((row["rater"], row["task_id"]) for row in rows).values()) == {1}
    assert sorted(Counter(row["system_a"] for row in rows).values()) == [7, 8]


def test_a_draft_gives_everyone_all_the_tasks_until_told_to_share_them(owner, project):
    study = lifecycle.create_study(owner, project, {"name": "Team"})
    edits = [
        (team_of(*"abcde"), 5),
        (team_of(*"ab"), 2),
        ({"ratings_per_item": 1}, 1),
        (team_of(*"abcd"), 1),
    ]
    for changes, each in edits:
        assert lifecycle.edit_study(owner, study, changes).spec.ratings_per_item == each
