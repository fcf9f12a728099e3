"""Turning a draft into tasks and places, previewing it, and adding places later."""

import secrets
from dataclasses import replace
from random import Random

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from annotations.domain.accounts.access import require
from annotations.domain.database import insert_rows, locked
from annotations.domain.rating import places
from annotations.domain.rating.wording import wording_of
from annotations.domain.studies import searches
from annotations.domain.studies.comparison_tasks import deal_more_comparisons
from annotations.domain.studies.estimates import estimate_study
from annotations.domain.studies.lifecycle import check_gold, locked_draft
from annotations.domain.studies.selection import Allocation, allocate_study
from annotations.domain.studies.tasks import (
    PlannedTask,
    launched_tasks,
    store_gold_tasks,
    store_tasks,
)
from annotations.domain.team.annotators import open_team
from annotations.models import Job, Project, Role, Study, StudyItem
from qgeval.allocation.workloads import deal_rounds
from qgeval.errors import QgevalError
from qgeval.specs.study import MOST_RATINGS_PER_ITEM

CODE_NAMES = ("finished", "no_consent", "failed_comprehension", "failed_attention", "no_work")
_STILL_GENERATING = "A system is still generating. Launch when its job has ended."
_PREVIEWS_KEPT = 5
# An annotator may have thousands.
_TASKS_IN_A_TEAMS_PREVIEW = 60


@transaction.atomic
def launch_study(user: User, study: Study) -> Study:
    require(user, study.project)
    project = locked(study.project)
    study = locked_draft(study)
    check_gold(study.spec)
    if _is_generating(study):
        raise QgevalError(_STILL_GENERATING)
    study.previews.all().delete()
    _open(study, allocate_study(project, study.spec))
    return Study.objects.get(pk=study.pk)


def obstacle(draft: Study, refusal: QgevalError) -> str:
    """Why a draft cannot be planned. What it lacks may only be on its way."""
    return _STILL_GENERATING if _is_generating(draft) else str(refusal)


def _is_generating(study: Study) -> bool:
    jobs = study.project.jobs.filter(kind=Job.Kind.GENERATE, state__in=Job.ACTIVE)
    if study.spec.systems:
        jobs = jobs.filter(system__name__in=study.spec.systems)
    return jobs.exists()


@transaction.atomic
def preview_study(user: User, study: Study) -> Study:
    """A throwaway study that holds this one's first workload."""
    require(user, study.project, Role.VIEWER)
    if study.state == Study.State.IMPORTED:
        raise QgevalError("Imported ratings have no pages to preview.")
    project = locked(study.project)
    older = study.previews.order_by("-pk").values_list("pk", flat=True)[_PREVIEWS_KEPT:]
    study.previews.filter(pk__in=list(older)).delete()
    allocation = _first_workload(project, study)
    recruiting = {"panel": "team", "annotators": ["Preview"]} if study.spec.is_team else {}
    preview = study.previews.create(
        project=project, name=study.name, settings=study.settings | {"recruiting": recruiting}
    )
    _open(preview, allocation)
    return preview


@transaction.atomic
def add_ratings(user: User, study: Study, *, count: int) -> Study:
    """Ask for `count` more ratings of every task, from new raters."""
    require(user, study.project)
    study = locked(study)
    if study.state not in (Study.State.OPEN, Study.State.PAUSED):
        raise QgevalError("Ratings can be added only to an open or paused study.")
    if study.planned_analyses is not None:
        raise QgevalError("A search for the best system decides for itself what is rated next.")
    if study.spec.is_team:
        raise QgevalError("To get more ratings from a team, add an annotator to it.")
    before = study.spec.ratings_per_item
    if not 1 <= count <= MOST_RATINGS_PER_ITEM - before:
        raise QgevalError(f"Add between 1 and {MOST_RATINGS_PER_ITEM - before} ratings per item.")
    rounds = range(before + 1, before + count + 1)
    rng = Random(f"{study.spec.seed} {before}")
    if study.spec.compares:
        workloads = deal_more_comparisons(study, rounds, rng)
    else:
        workloads = deal_rounds(launched_tasks(study).tasks, study.spec, rounds, rng)
    places.add_places(study, workloads)
    study.settings["ratings_per_item"] = before + count
    if study.spec.overlap_share:
        study.settings["overlap_ratings"] += count
    study.save(update_fields=["settings"])
    return Study.objects.get(pk=study.pk)


def _open(study: Study, allocation: Allocation) -> None:
    spec = study.spec
    insert_rows(StudyItem, ("study_id", "item_id"), [(study.pk, pk) for pk in allocation.item_ids])
    ids = store_tasks(study, allocation.tasks, stage=None if allocation.search else 1)
    store_gold_tasks(study)
    workloads = [(number, [ids[at] for at in tasks]) for number, tasks in allocation.workloads]
    if allocation.search:
        stages, first, systems = allocation.search
        tasks = [replace(task, id=ids[task.id]) for task in first.tasks]
        first = replace(first, tasks=tasks, workloads=workloads)
        searches.open_stage(study, first, total=len(stages.units), systems=systems)
        study.planned_analyses = len(stages.ends)
    else:
        places.add_places(study, workloads)
    # The whole wording is stored, so that no later release changes what raters read.
    study.settings["wording"] = wording_of(spec)
    study.state = Study.State.OPEN
    study.launched_at = timezone.now()
    study.minutes = allocation.minutes
    study.open_places = spec.recruiting.first_places
    study.codes = {name: secrets.token_hex(4).upper() for name in CODE_NAMES}
    if spec.is_team and not study.preview_of_id:
        # No task can go to more annotators than there are.
        study.settings["ratings_per_item"] = min(spec.ratings_per_item, len(workloads))
    study.save()
    if spec.is_team:
        open_team(Study.objects.get(pk=study.pk))


def _first_workload(project: Project, study: Study) -> Allocation:
    """For a preview, whose responses count for no item."""
    most = _TASKS_IN_A_TEAMS_PREVIEW if study.spec.is_team else None
    launched = study.workloads.exclude(task_ids=[]).order_by("number").first()
    if launched:
        stored = study.tasks.filter(pk__in=launched.task_ids[:most]).order_by("pk")
        tasks = [
            PlannedTask(one.passage_id, one.answer, one.answer_start, one.outputs, items=[])
            for one in stored
        ]
        minutes = study.minutes
    else:
        whole = estimate_study(project, study.spec).allocation
        indices = next(tasks for _, tasks in whole.workloads if tasks)[:most]
        tasks = [whole.tasks[index]._replace(items=[]) for index in indices]
        minutes = whole.minutes
    workloads = [(1, list(range(len(tasks))))]
    return Allocation(tasks, workloads, minutes, item_ids=[], rated_systems=[])
