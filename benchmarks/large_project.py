"""A project of a given size: items, their scores, a study with simulated ratings, and a draft."""

import time
from random import Random

from django.db import transaction
from django.utils import timezone

from annotations.domain.accounts.projects import create_project
from annotations.domain.items.importing.imports import import_files
from annotations.domain.rating import joining, pages
from annotations.domain.rating.page_order import FIRST_PAGE
from annotations.domain.studies import launch, lifecycle
from annotations.models import Step, Study
from harness.crowd import CRITERIA, questions_table

METRICS = ("first", "second", "third")
# Left free, so that joining and rating can be timed too.
FREE_PLACES = 20


def build_project(user, count, folder, note):
    """`note(what, seconds)` hears how long each import took."""
    rng, items = Random(0), questions_table(count)
    items["reference"] = "What was carried inland?"
    keys = items[["input_id", "system"]]
    tables = {
        "items": items,
        "scores": keys.assign(**{name: [rng.random() for _ in range(count)] for name in METRICS}),
        "ratings": keys.assign(
            rater=[f"simulated{number // 60}" for number in range(count)],
            **{name: rng.choices(range(1, 6), k=count) for name in CRITERIA},
        ),
    }
    project = create_project(user, {"name": f"{count} items"})
    for kind, table in tables.items():
        table.to_csv(path := folder / f"{kind}.csv", index=False)
        started = time.perf_counter()
        import_files(user, project, [path], {"kind": kind})
        note(f"import {kind}", time.perf_counter() - started)
    settings = {"name": "Hosted", "ratings_per_item": 1, "attention_checks": 0}
    study = launch.launch_study(user, lifecycle.create_study(user, project, settings))
    for _ in range(study.workloads.count() - FREE_PLACES):
        _fill_place(study, rng)
    Study.objects.filter(project=project).update(source=Study.Source.SIMULATED)
    lifecycle.create_study(user, project, settings | {"name": "Draft"})
    return project


@transaction.atomic
def _fill_place(study, rng):
    rater = joining.consent(study, joining.Entrant())
    pages.answer_page(rater, FIRST_PAGE, {})
    steps = Step.objects.filter(assignment__rater=rater)
    # Three statements instead of one for each rating.
    for first in (1, 21, 41):
        given = {name: rng.randint(1, 5) for name in CRITERIA}
        steps.filter(number__gte=first).update(
            responses=given, seconds=9, answered_at=timezone.now()
        )
    pages.answer_page(rater, "feedback", {})
