"""An editor finds the task that an annotator means."""

import pytest

from annotations.domain.team.own_numbers import OwnNumber, task_seen_as
from annotations.models import Role, Step
from qgeval.errors import QgevalError
from tests.annotator import Annotator, team_of
from tests.bot import items_table


def test_remarks_give_the_number_and_to_editors_the_name(launched, signed_in, project):
    study = launched(items_table(1), criteria=["fluency"], **team_of("Ana", "Omar"))
    Annotator(study, "Ana").start().rate(3).skip(_broken="on")
    for role in (Role.EDITOR, Role.VIEWER):
        project.memberships.update(role=role)
        page = signed_in.get(f"/studies/{study.pk}/remarks/").text
        assert "their&nbsp;task&nbsp;2<" in page
        assert ("Ana" in page) == (role == Role.EDITOR)


def test_an_annotators_number_is_listed_and_leads_to_their_question(launched, signed_in, api):
    study = launched(items_table(4), criteria=["fluency"], **team_of("Ana", "Omar"))
    ana = Annotator(study, "Ana").start().rate(3)
    number, question = ana.number, ana.heading
    ana.skip(_broken="on")
    path = f"studies/{study.pk}/adjudication/"
    (flagged,) = api("get", path, show="flagged")["results"]
    assert flagged["number"] != number
    assert (flagged["questions"], flagged["originals"][0]["numbers"]) == ([question], [number])
    assert api("get", path, annotator="Ana", number=number)["results"] == [flagged]
    api("get", path, 400, number=number)

    assert f"Ana</bdi>’s&nbsp;{number}<" in signed_in.get(f"/{path}?show=flagged").text
    page = signed_in.get(f"/{path}?annotator=Ana&number={number}", follow=True).text
    assert question in page
    assert "Nobody has finished this task yet." in page
    assert "<script" not in page
    assert "Omar has no task 99." in signed_in.get(f"/{path}?annotator=Omar&number=99").text


@pytest.mark.parametrize("task", ["rating", "pairwise"])
def test_every_screen_is_found_or_explained(launched, owner, task):
    criteria = [{"name": "fluency", "hides": ["passage"]}, "relevance"]
    checks = {"attention_checks": 1, "repeats": 1}
    study = launched(items_table(3), task=task, criteria=criteria, **checks, **team_of("A", "B"))
    kinds = set()
    for step in Step.objects.filter(assignment__rater__panel_id="B"):
        seen = OwnNumber(annotator="B", number=step.number)
        kind = step.task.kind if step.task else "no question"
        kinds.add("repeat" if step.is_repeat else kind)
        if kind == "item":
            found = task_seen_as(owner, study, seen).task
            assert sorted(map(str, found.outputs)) == sorted(map(str, step.task.outputs))
        else:
            with pytest.raises(QgevalError, match=kind):
                task_seen_as(owner, study, seen)
    assert kinds == {"item", "repeat", "attention", "no question"}
