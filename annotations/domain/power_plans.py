"""Planning a draft's size and cost in a job, and filling in the design that is chosen."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from annotations.domain.accounts.access import NotFound, require
from annotations.domain.items import item_storage
from annotations.domain.jobs import chunks
from annotations.domain.jobs.job_control import create_job
from annotations.domain.results.export import has_ratings, write_export
from annotations.domain.studies import lifecycle
from annotations.models import Chunk, Job, Role, Study, StudyPlan
from qgeval.errors import QgevalError
from qgeval.power.plan import PowerPlan
from qgeval.specs.base import SpecError
from qgeval.specs.plan import PlanSettings, check_plannable
from qgeval.specs.study import StudySpec

_PILOT_FILES = ("ratings", "items", "scores")


def pilots_for(study: Study) -> QuerySet[Study]:
    launched = lifecycle.studies_of(study.project).exclude(state=Study.State.DRAFT)
    # Only a study that compares questions has this key.
    return launched.exclude(settings__has_key="task")


@transaction.atomic
def start_plan(user: User, study: Study, values: Any, pilot: int | None = None) -> StudyPlan:
    """Replaces the draft's last plan. `pilot` is the id of another of the project's studies."""
    require(user, study.project)
    study, settings = lifecycle.locked_draft(study), PlanSettings.parse(values)
    check_plannable(study.spec, settings, has_pilot=pilot is not None)
    earlier = None if pilot is None else pilots_for(study).filter(pk=pilot).first()
    if pilot is not None and (earlier is None or not has_ratings(earlier)):
        raise SpecError({"pilot": "must be a study of this project with ratings that count"})
    study.project.jobs.filter(plan__study=study).delete()
    job = create_job(
        study.project,
        kind=Job.Kind.PLAN,
        title=f"Plan {study.name}",
        settings=settings.model_dump(mode="json"),
        chunks=[[]],
    )
    return StudyPlan.objects.create(
        study=study, job=job, pilot=earlier, basis=study.settings, item_count=_item_count(study)
    )


def last_plan(user: User, study: Study) -> StudyPlan | None:
    require(user, study.project, Role.VIEWER)
    return StudyPlan.objects.filter(study=study).select_related("job").first()


def result_of(plan: StudyPlan | None) -> PowerPlan | None:
    return PowerPlan.model_validate(plan.result) if plan and plan.result else None


def is_stale(plan: StudyPlan, study: Study) -> bool:
    """Whether the draft or its items have changed since, so that the figures no longer hold."""
    planned = StudySpec.parse(plan.basis | {"name": study.spec.name})
    if planned.model_dump() != study.spec.model_dump():
        return True
    return plan.item_count not in (None, _item_count(study))


def run_plan(chunk: Chunk) -> None:
    # The simulation's libraries are slow to load, and only a worker needs them.
    from qgeval.power.basis import PlanBasis
    from qgeval.power.material import Material
    from qgeval.power.plan_files import read_pilot
    from qgeval.power.planner import make_plan

    plan = chunk.job.plan
    spec, pilot = StudySpec.parse(plan.basis), None
    if plan.pilot:
        with TemporaryDirectory() as folder:
            write_export(plan.pilot, Path(folder))
            rated, asked, scored = (Path(folder, f"{name}.csv") for name in _PILOT_FILES)
            pilot = read_pilot([rated], asked, scored)
    items = item_storage.items_of(plan.study.project, spec.systems).order_by(
        "input", "system", "rank"
    )
    found = Material.of((item for _, item in item_storage.item_records(items)), spec)
    basis = PlanBasis.of(PlanSettings.parse(chunk.job.settings), spec, found, pilot)
    result = make_plan(basis, partial(chunks.report_progress, chunk))
    with chunks.finishing(chunk):
        StudyPlan.objects.filter(pk=plan.pk).update(result=result.model_dump(mode="json"))


@transaction.atomic
def apply_plan(user: User, study: Study, option: int = 0) -> Study:
    """Fill in the draft with one of its plan's options. The first is the one recommended."""
    require(user, study.project)
    study = lifecycle.locked_draft(study)
    plan = last_plan(user, study)
    result = result_of(plan)
    if plan is None or result is None or not 0 <= option < len(result.options):
        raise NotFound("This draft's plan has no such design.")
    if is_stale(plan, study):
        raise QgevalError("The draft or its items have changed since this plan. Plan again.")
    chosen = result.options[option]
    if "inputs" in chosen.lacks:
        raise QgevalError(f"This design takes {chosen.inputs:,} inputs. Add more, and plan again.")
    study = lifecycle.edit_study(user, study, chosen.keys)
    StudyPlan.objects.filter(pk=plan.pk).update(basis=study.settings)
    return study


def _item_count(study: Study) -> int:
    return item_storage.items_of(study.project, study.spec.systems).count()
