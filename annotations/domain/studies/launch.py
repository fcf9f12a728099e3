"""Freezing a draft into questions and places, previewing it, and adding places later."""

import secrets
from dataclasses import replace
from random import Random

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from annotations.domain.accounts.access import require
from annotations.domain.database import insert_rows, locked
from annotations.domain.items import item_storage
from annotations.domain.rating import places
from annotations.domain.rating.wording import wording_of
from annotations.domain.studies import searches
from annotations.domain.studies.estimates import estimate_study
from annotations.domain.studies.lifecycle import locked_draft
from annotations.domain.studies.selection import Allocation, allocate_study, launched_tasks
from annotations.models import Job, Question, Role, Study, StudyItem
from qgeval.allocation.workloads import deal_rounds
from qgeval.errors import QgevalError
from qgeval.specs.study import MOST_RATINGS_PER_ITEM
from qgeval.tables import records
from qgeval.tables.answers import locate_answer

CODE_NAMES = ("finished", "no_consent", "failed_comprehension", "failed_attention", "no_work")
_PREVIEWS_KEPT = 5


@transaction.atomic
def launch_study(user: User, study: Study) -> Study:
    require(user, study.project)
    project, study = locked(study.project), locked_draft(study)
    generating = project.jobs.filter(kind=Job.Kind.GENERATE, state__in=Job.ACTIVE)
    if study.spec.systems:
        generating = generating.filter(system__name__in=study.spec.systems)
    if generating.exists():
        raise QgevalError("A system is still generating. Launch when its job has ended.")
    study.previews.all().delete()
    _freeze(study, allocate_study(project, study.spec))
    return Study.objects.get(pk=study.pk)


@transaction.atomic
def preview_study(user: User, study: Study) -> Study:
    """A throwaway study that holds this one's first workload."""
    require(user, study.project, Role.VIEWER)
    if study.state == Study.State.IMPORTED:
        raise QgevalError("Imported ratings have no pages to preview.")
    project = locked(study.project)
    older = study.previews.order_by("-pk").values_list("pk", flat=True)[_PREVIEWS_KEPT:]
    study.previews.filter(pk__in=list(older)).delete()
    if first := study.workloads.order_by("number").first():
        questions = list(launched_tasks(study, pk__in=first.question_ids).values())
        minutes = study.minutes
    else:
        plan = estimate_study(project, study.spec).plan
        questions, minutes = [plan.questions[i] for i in plan.workloads[0][1]], plan.minutes
    preview = study.previews.create(
        project=project, name=study.name, settings=study.settings | {"recruiting": {}}
    )
    _freeze(preview, Allocation(questions, [], [(1, list(range(len(questions))))], minutes))
    return preview


@transaction.atomic
def add_ratings(user: User, study: Study, *, count: int) -> Study:
    """Ask for `count` more ratings of every question, from new raters."""
    require(user, study.project)
    study = locked(study)
    if study.state not in (Study.State.OPEN, Study.State.PAUSED):
        raise QgevalError("Ratings can be added only to an open or paused study.")
    if study.planned_looks is not None:
        raise QgevalError("A search for the best system decides for itself what is rated next.")
    before = study.spec.ratings_per_item
    if not 1 <= count <= MOST_RATINGS_PER_ITEM - before:
        raise QgevalError(f"Add between 1 and {MOST_RATINGS_PER_ITEM - before} ratings per item.")
    tasks = [shown.task(pk) for pk, shown in launched_tasks(study).items()]
    rounds = range(before + 1, before + count + 1)
    rng = Random(f"{study.spec.seed} {before}")
    places.add_places(study, deal_rounds(tasks, study.spec, rounds, rng))
    study.settings["ratings_per_item"] = before + count
    if study.spec.overlap_share:
        study.settings["overlap_ratings"] += count
    study.save(update_fields=["settings"])
    return Study.objects.get(pk=study.pk)


def _freeze(study: Study, plan: Allocation) -> None:
    spec = study.spec
    insert_rows(
        Question,
        ("study_id", "kind", "expected", "passage_id", "answer", "answer_start", "text"),
        (
            (study.pk, "item", "{}", q.passage_id, q.answer, q.answer_start, q.text)
            for q in plan.questions
        ),
    )
    ids = list(study.questions.order_by("pk").values_list("pk", flat=True))
    insert_rows(
        StudyItem,
        ("study_id", "item_id", "question_id", "stage"),
        (
            (study.pk, item, None if index is None else ids[index], None if plan.search else 1)
            for item, _, index in plan.items
        ),
    )
    workloads = [(n, [ids[i] for i in indices]) for n, indices in plan.workloads]
    if plan.search:
        stages, first, systems = plan.search
        tasks = [replace(task, id=ids[task.id]) for task in first.tasks]
        first = replace(first, tasks=tasks, workloads=workloads)
        searches.open_stage(study, first, total=len(stages.units), systems=systems)
        study.planned_looks = len(stages.ends)
    else:
        places.add_places(study, workloads)
    Question.objects.bulk_create(_gold_questions(study))
    # The whole wording is stored, so that no later release changes what raters read.
    study.settings["wording"] = wording_of(spec)
    study.state, study.launched_at, study.minutes = Study.State.OPEN, timezone.now(), plan.minutes
    study.open_places = spec.recruiting.first_places
    study.codes = {name: secrets.token_hex(4).upper() for name in CODE_NAMES}
    study.save()


def _gold_questions(study: Study) -> list[Question]:
    spec = study.spec
    inputs = [records.Input("", example.context) for example in spec.gold]
    return [
        Question(
            study=study,
            kind=Question.Kind.GOLD,
            passage_id=passage_id,
            answer=example.answer,
            answer_start=locate_answer(example.context, example.answer),
            text=example.question,
            expected=example.expected,
        )
        for example, passage_id in zip(
            spec.gold, item_storage.store_passages(study.project, inputs), strict=True
        )
    ]
