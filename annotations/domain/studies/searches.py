"""A search for the best system: its stages, and the interim analysis after each.

The analyses are the scheduler's work, so no rater waits for one.
"""

from itertools import pairwise
from random import Random

from django.db import transaction

from annotations.domain.database import batches, digest
from annotations.domain.rating import places
from annotations.domain.rating.search_state import (
    counting_raters,
    is_quiet,
    last_stage,
    search_outcome,
)
from annotations.domain.studies.interim_ratings import interim_ratings
from annotations.domain.studies.tasks import launched_tasks
from annotations.models import Stage, Study, TaskItem
from qgeval.allocation import workloads
from qgeval.allocation.interim import Verdict, analyse_interim
from qgeval.specs.search import Contender, InterimAnalysis, Search
from qgeval.specs.study import StudySpec


def search_of(study: Study) -> Search | None:
    if study.planned_analyses is None:
        return None
    stages = list(study.stages.order_by("number"))
    taken = [stage.analyses for stage in stages if stage.analyses]
    progress = {
        "outcome": search_outcome(study, stages[-1]),
        "looks": tuple(InterimAnalysis.model_validate(own[-1]) for own in taken),
        "repeated_looks": sum(len(own) - 1 for own in taken),
    }
    return new_search(study.spec, study.planned_analyses).model_copy(update=progress)


def new_search(spec: StudySpec, planned_analyses: int) -> Search:
    return Search(
        criteria=tuple(criterion.name for criterion in spec.deciding),
        margin=spec.margin or 0,
        unit="document" if spec.workload == "document" else "passage",
        planned_looks=planned_analyses,
        outcome="running",
    )


def open_stage(
    study: Study, stage: workloads.Stage, *, total: int, systems: list[str], raters: str = ""
) -> None:
    """Record a stage and the items that it rates. Call with the study locked."""
    number = study.stages.count() + 1
    study.stages.create(
        number=number,
        passages=stage.passages,
        passages_left=total - stage.passages,
        systems=systems,
        raters=raters,
    )
    members = TaskItem.objects.filter(item__system__name__in=systems)
    for task_ids in batches([task.id for task in stage.tasks]):
        members.filter(task__in=task_ids).update(stage=number)
    places.add_places(study, stage.workloads)


def advance_searches() -> None:
    searching = Study.objects.filter(planned_analyses__isnull=False, project__purge_at=None)
    for study in searching.defer("settings"):
        with places.sparing_others(study.pk):
            advance(study)


def advance(study: Study) -> bool:
    """Make the interim analysis that is due, if one is, and open the stage that it calls for.

    The work is done before the study is locked, and dropped if the ratings changed meanwhile.
    """
    if study.planned_analyses is None:
        return False
    last = last_stage(study)
    counting = counting_raters(study)
    raters = digest(str(counting))
    if raters == last.raters or not (counting and is_quiet(study)):
        return False
    tasks, names = launched_tasks(study)
    stages = workloads.Stages(tasks, study.spec)
    ratings = interim_ratings(study, counting, stages.units, names)
    verdict = analyse_interim(ratings, study.spec.margin or 0, study.planned_analyses)
    analysis = _analysis(last, len(set(ratings.cluster.tolist())), verdict, names)
    following = None
    if not verdict.answered and last.passages_left:
        rng = Random(f"{study.spec.seed} stage {last.number}")
        following = stages.following(
            last.passages, verdict.staying, study.minutes, rng, alone=_passages_alone(study)
        )
    with transaction.atomic():
        study = places.lock_study(study.pk)
        now = last_stage(study)
        unchanged = (now.pk, now.raters, counting_raters(study)) == (last.pk, last.raters, counting)
        if not (unchanged and is_quiet(study)):
            return False
        now.analyses.append(analysis.model_dump(mode="json"))
        now.raters = raters
        if following and not following.workloads:
            # Those that stay have no tasks on the passages that are left.
            now.passages_left = 0
        elif following and study.state != Study.State.CLOSED:
            staying = [names[code] for code in sorted(verdict.staying)]
            open_stage(study, following, total=len(stages.units), systems=staying, raters=raters)
        now.save()
    return True


def _passages_alone(study: Study) -> int:
    stages = pairwise(study.stages.order_by("number").values_list("passages", "systems"))
    return sum(end - start for (start, _), (end, systems) in stages if len(systems) == 1)


def _analysis(stage: Stage, passages: int, verdict: Verdict, names: list[str]) -> InterimAnalysis:
    contenders = [
        Contender(
            system=name,
            passages=int(verdict.passages[code]),
            behind=round(float(verdict.behind[code]), 12) if verdict.passages[code] else None,
            dropped=not verdict.is_rival[code],
        )
        for code, name in enumerate(names)
        if code != verdict.leader
    ]
    contenders.sort(key=lambda one: (one.dropped, one.behind or 0))
    return InterimAnalysis(
        stage=stage.number,
        passages=passages,
        systems=stage.systems,
        leader=names[verdict.leader],
        standings=tuple(contenders),
    )
