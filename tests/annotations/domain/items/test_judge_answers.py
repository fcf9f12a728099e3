"""A judge on the platform, from the form to the export."""

import json
import re

import pandas as pd
import pytest
from lxml import html

from annotations.domain.items import inputs, judge_answers, scores, systems
from annotations.domain.results.export import write_project
from annotations.models import Job
from annotations.models.material import JudgeAnswer
from qgeval.specs.base import SpecError
from tests.annotations.views.test_researcher import errors, submit
from tests.bot import items_table
from tests.worker.conftest import _no_cached_scores, service  # noqa: F401
from worker.tasks import run_job

JUDGE = {"metrics": ["judge"], "judge": "endpoint:fake"}
LEVEL = {"name": "level", "kind": "choice", "definition": "Level?", "labels": ["Recall", "Apply"]}


@pytest.fixture
def judge(service):  # noqa: F811
    service.reply = lambda prompt: json.dumps({"reason": "<b>Clear</b>\0.", "score": 2})
    return service


def run(job):
    while run_job(job.pk):
        pass
    job.refresh_from_db()
    assert job.state == Job.State.DONE, job.error


def test_a_second_tab_joins_the_job_that_is_under_way(owner, project, add_items, judge):
    add_items(items_table(1))
    first = scores.start_scoring(owner, project, JUDGE)
    assert scores.start_scoring(owner, project, JUDGE) == first
    assert scores.start_scoring(owner, project, JUDGE | {"judge_rationale": True}) != first
    run(first)
    assert scores.start_scoring(owner, project, JUDGE) != first


def test_the_page_takes_a_prompt_and_shows_the_reasons(signed_in, project, add_items, judge):
    add_items(items_table(1))
    address = f"/projects/{project.pk}/scores/new/"
    refused = submit(signed_in, address, **JUDGE, judge_prompt="Is it good?")
    assert "{question}" in errors(refused)["id_judge_prompt_error"]
    entries = JUDGE | {"judge_prompt": "MINE {criterion}\r\n{question}", "judge_rationale": "on"}
    entries["metrics"] = ["length"]
    page = html.fromstring(submit(signed_in, address, **entries).content)
    (cost,) = page.xpath("//input[@name='confirmed']/@value")
    assert "may think" in cost
    submit(signed_in, address, confirmed=cost, **entries)
    run(Job.objects.get())
    assert [prompt[:5] for prompt in judge.prompts] == ["MINE "] * 10
    page = html.fromstring(signed_in.get(f"/inputs/{project.inputs.get().pk}/").content)
    assert page.text_content().count("<b>Clear</b>.") == 10
    assert b"With a reason" in signed_in.get(f"/projects/{project.pk}/scores/").content


def test_choices_are_exported_and_are_no_scores(owner, project, add_items, judge, api, tmp_path):
    add_items(items_table(2))
    for _ in range(2):
        job = api(
            "post", f"projects/{project.pk}/scores/", 202, **JUDGE, criteria=["syntax", LEVEL]
        )
        run(Job.objects.get(pk=job["id"]))
    assert list(scores.current_metrics(project)) == ["judge_syntax"]
    assert [one.with_rationale for one in judge_answers.answer_counts(project)] == [4, 4]
    write_project(project, tmp_path)
    answers = pd.read_csv(tmp_path / "scores.judge.csv")
    assert list(answers["response"]) == ["2", "Apply"] * 4
    assert answers["signature"].str.contains("model-labelled").all()
    row = project.inputs.first()
    first = api("get", f"inputs/{row.pk}/")["items"][0]["judge_answers"][0]
    assert first["rationale"] == "<b>Clear</b>."
    inputs.correct_input(owner, row, {"references": ["Who?"]})
    assert JudgeAnswer.objects.count() == 4


def test_a_comparing_study_lends_its_pairs_and_no_chunk_parts_them(
    owner, project, launched, judge, monkeypatch
):
    monkeypatch.setattr(scores, "ITEMS_PER_CHUNK", 2)
    study = launched(items_table(2, "abc"), task="ranking", criteria=["fluency"])

    def prefers_the_earlier_system(prompt):
        first, second = re.findall(r"in way (\d)", prompt)
        return "1" if first < second else "2"

    judge.reply = prefers_the_earlier_system
    values = JUDGE | {"study": study.pk}
    assert scores.judge_cost(owner, project, values).requests == 12
    run(scores.start_scoring(owner, project, values))
    (summary,) = scores.score_summary(project)
    assert (summary["name"], summary["means"]) == ("judge_fluency_wins", {"a": 1, "b": 0.5, "c": 0})
    assert len(judge.prompts) == JudgeAnswer.objects.count() == 12
    with pytest.raises(SpecError, match="at least two"):
        scores.start_scoring(owner, project, values | {"systems": ["a"]})


@pytest.mark.parametrize(
    ("reply", "count", "asked"), [("No.", 1, 10), ("No.", 9, 20), ((200, {"choices": []}), 4, 40)]
)
def test_a_judge_that_never_answers_fails_its_job(
    owner, project, add_items, judge, monkeypatch, reply, count, asked
):
    monkeypatch.setattr(scores, "ITEMS_PER_CHUNK", 6)
    add_items(items_table(count))
    judge.reply = lambda prompt: reply
    job = scores.start_scoring(owner, project, JUDGE)
    while run_job(job.pk):
        pass
    job.refresh_from_db()
    assert job.state == Job.State.FAILED
    assert job.error.startswith("The judge gave no usable answer, as ")
    assert len(judge.prompts) == asked


@pytest.mark.parametrize("replies", [["No.", "No.", "4", "4"], ["4", "4", "No.", "No."]])
def test_a_chunk_without_answers_fails_no_job_that_has_some(
    owner, project, add_items, judge, monkeypatch, replies
):
    monkeypatch.setattr(scores, "ITEMS_PER_CHUNK", 2)
    add_items(items_table(2))
    remaining = iter(replies)
    judge.reply = lambda prompt: next(remaining)
    run(scores.start_scoring(owner, project, JUDGE | {"criteria": ["fluency"]}))
    assert [one.answered for one in judge_answers.answer_counts(project)] == [2]


def test_a_deleted_system_takes_its_comparisons_along(owner, project, add_items, judge):
    add_items(items_table(1, "abc"))
    run(scores.start_scoring(owner, project, JUDGE | {"judge_pairs": True, "criteria": ["syntax"]}))
    systems.delete_system(owner, project.systems.get(name="c"))
    assert JudgeAnswer.objects.count() == 2
