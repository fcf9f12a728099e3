"""No page or submission of a team reads more as its tasks grow. `benchmarks/team.py` times them."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotations.domain.accounts.projects import create_project
from annotations.domain.items.importing.imports import import_files
from annotations.domain.studies import launch, lifecycle
from annotations.domain.team import progress
from tests.annotator import Annotator, team_of
from tests.bot import items_table


def queries_by_action(owner, client, passages, task):
    project = create_project(owner, {"name": "Project"})
    import_files(owner, project, [items_table(passages)], {"kind": "items"})
    design = {"name": "S", "task": task, "criteria": ["fluency"], "attention_checks": 0}
    draft = lifecycle.create_study(owner, project, design | team_of("Ana", "Omar"))
    study = launch.launch_study(owner, draft)
    Annotator(study, "Ana").start().finish(0 if study.compares else 3)
    omar = Annotator(study, "Omar").start()
    counts = {}

    def count(name, action):
        with CaptureQueriesContext(connection) as queries:
            action()
        counts[name] = len(queries)

    count("first submission", lambda: omar.rate(1))
    while omar.number < study.team_tasks.count():
        omar.rate(1)
    count("resuming", lambda: omar.open(omar.home))
    count("last submission, and the list of tasks", lambda: omar.rate(1))
    count("revisiting", lambda: omar.open(f"{omar.home}1/").rate(2))
    for page in ("", "team/", "raters/", "adjudication/"):
        count(page, lambda page=page: client.get(f"/studies/{study.pk}/{page}"))
    address = f"/adjudications/{study.team_tasks.first().pk}/"
    count("adjudicating", lambda: client.post(address, {"fluency": 1}, follow=True))
    return counts, study


@pytest.mark.parametrize("task", ["rating", "pairwise"])
def test_the_number_of_queries_does_not_grow(owner, signed_in, task, monkeypatch):
    few, _ = queries_by_action(owner, signed_in, 4, task)
    many, study = queries_by_action(owner, signed_in, 12, task)
    assert few == many

    monkeypatch.setattr(progress, "_RECENT_RESPONSES", 20)
    assert len(progress.recently_compared(study)) == 20
