"""Who is in a team, and which tasks each of them has."""

from collections.abc import Mapping
from random import Random

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from pydantic import Field

from annotations.domain.accounts.access import NotFound, find_launched, require
from annotations.domain.database import insert_rows, listed, locked
from annotations.domain.rating import places
from annotations.domain.rating.comparisons import stored_comparisons
from annotations.domain.rating.launched import as_launched
from annotations.domain.rating.rater_status import assignment_of
from annotations.domain.team.planning import give_tasks, load_tasks, revealed_by
from annotations.domain.team.working import note_progress
from annotations.models import Assignment, Rater, Study, Task, TeamTask, Workload
from annotations.models.raters import REMARKED
from annotations.models.studies import new_key
from qgeval.allocation.orders import balance_orders
from qgeval.errors import QgevalError
from qgeval.specs.base import Spec
from qgeval.specs.study_parts import MOST_ANNOTATORS, AnnotatorName

# A task that was skipped with a flag or a comment stays too, or the remark would be lost.
_BEGUN = Q(answered_at__isnull=False) | REMARKED


class NewAnnotator(Spec):
    name: AnnotatorName = Field(title="Name", description="Exports never show it.")
    all_tasks: bool = Field(
        True,
        title="Give them all the tasks",
        description="Otherwise they start with none, and you reassign some to them.",
    )


class Reassignment(Spec):
    """Annotators are given by name or by pseudonym."""

    source: str = Field(title="From")
    target: str = Field(title="To")
    count: int | None = Field(
        None, ge=1, title="Number of tasks", description="Leave empty for all that can be moved."
    )


class AnnotatorChoice(Spec):
    annotator: str = Field(description="By name or by pseudonym.")


def find_team_study(user: User, pk: int) -> Study:
    study = find_launched(user, pk)
    if not study.spec.is_team:
        raise NotFound(f"Study {pk} has no team.")
    return study


def find_annotator(study: Study, name: str) -> Rater:
    raters = list(study.raters.select_related("assignment"))
    found = [rater for rater in raters if rater.panel_id == name]
    found += [rater for rater in raters if rater.pseudonym == name]
    if not found:
        raise QgevalError(f"Nobody in this team is called {name}.")
    return found[0]


def open_team(study: Study) -> None:
    """Call at the launch, once the study has a workload for each annotator."""
    if study.compares:
        shown = [one for one in stored_comparisons(study) if one.is_shown]
        numbered = [(one.number, one.orders[0].task) for one in shown]
    else:
        real = study.tasks.filter(kind=Task.Kind.ITEM).order_by("pk")
        numbered = list(enumerate(real.values_list("pk", flat=True), 1))
    rows = [(study.pk, number, task_id, "[]") for number, task_id in numbered]
    insert_rows(TeamTask, ("study_id", "number", "task_id", "decisions"), rows)

    launched, team_task_ids = as_launched(study), _team_task_ids(study)
    workloads = list(study.workloads.order_by("number"))
    tasks = load_tasks(list({pk for workload in workloads for pk in workload.task_ids}))
    for name, workload in zip(study.spec.recruiting.annotators, workloads, strict=True):
        assignment = _enrol(study, name, workload)
        give_tasks(launched, assignment, [tasks[pk] for pk in workload.task_ids], team_task_ids)


@transaction.atomic
def add_annotator(user: User, study: Study, *, values: Mapping[str, object]) -> Rater:
    """`values` are a `NewAnnotator`."""
    new = NewAnnotator.parse(values)
    study = _locked_for_change(user, study)
    names = list(study.raters.values_list("panel_id", flat=True))
    if new.name.casefold() in map(str.casefold, names):
        raise QgevalError(f"{new.name} is in the team already.")
    if len(names) >= MOST_ANNOTATORS:
        raise QgevalError(f"A team has at most {MOST_ANNOTATORS} annotators.")
    task_ids = _every_task(study) if new.all_tasks else []
    places.add_places(study, [(1, task_ids)])
    assignment = _enrol(study, new.name, study.workloads.latest("number"))
    tasks = list(load_tasks(task_ids).values())
    give_tasks(as_launched(study), assignment, tasks, _team_task_ids(study))
    study.settings["recruiting"]["annotators"].append(new.name)
    if new.all_tasks:
        study.settings["ratings_per_item"] += 1
        study.settings["overlap_ratings"] += bool(study.spec.overlap_share)
    study.save(update_fields=["settings"])
    return assignment.rater


@transaction.atomic
def reassign_tasks(user: User, study: Study, *, values: Mapping[str, object]) -> int:
    """Move tasks that one annotator has not begun to another who lacks them, and return how many.

    All the tasks of someone who no longer counts can be moved. `values` are a `Reassignment`.
    """
    asked = Reassignment.parse(values)
    study = _locked_for_change(user, study)
    source, target = find_annotator(study, asked.source), find_annotator(study, asked.target)
    receiving = assignment_of(target)
    if receiving is None or receiving.released:
        raise QgevalError(f"{target.panel_id} has left the team, and cannot take tasks.")
    team_task_ids = _team_task_ids(study)
    old, new = _workload_of(source), _workload_of(target)
    held = {team_task_ids[pk] for pk in new.task_ids}
    movable = [pk for pk in _tasks_to_spare(source, old) if team_task_ids[pk] not in held]
    if not movable:
        raise QgevalError(
            f"Nothing was moved: {source.panel_id} has no task that they have not begun and "
            f"that {target.panel_id} lacks."
        )
    if len(study.spec.passes) > 1:
        movable = _on_unseen_passages(study, receiving, movable)
    if not movable:
        raise QgevalError(
            f"Nothing was moved: {target.panel_id} has other tasks on the same passages, and so "
            "would already know what this study hides at first. Choose someone else."
        )
    moved = movable[: asked.count]
    _take_away(source, moved)
    _set_tasks(old, sorted(set(old.task_ids).difference(moved)))
    _set_tasks(new, new.task_ids + moved)
    give_tasks(as_launched(study), receiving, list(load_tasks(moved).values()), team_task_ids)
    return len(moved)


def replace_link(user: User, study: Study, *, values: Mapping[str, object]) -> Rater:
    """The earlier link opens nothing from now on. `values` are an `AnnotatorChoice`."""
    require(user, study.project)
    rater = find_annotator(study, AnnotatorChoice.parse(values).annotator)
    rater.key = new_key()
    rater.save(update_fields=["key"])
    return rater


def _locked_for_change(user: User, study: Study) -> Study:
    require(user, study.project)
    study = locked(study)
    if study.state not in (Study.State.OPEN, Study.State.PAUSED) or not study.spec.is_team:
        raise QgevalError("Only the team of an open or paused study can be changed.")
    return study


def _enrol(study: Study, name: str, workload: Workload) -> Assignment:
    """An annotator has their workload's number, which links the two even after a withdrawal."""
    Workload.objects.filter(pk=workload.pk).update(taken=True)
    rater = study.raters.create(key=new_key(), number=workload.number, panel_id=name)
    return Assignment.objects.create(
        rater=rater, workload=workload, active_at=timezone.now(), page="consent", length=0
    )


def _workload_of(rater: Rater) -> Workload:
    return Workload.objects.get(study=rater.study_id, number=rater.number)


def _team_task_ids(study: Study) -> dict[int, int]:
    """By task. Every order of a comparison has the same."""
    ids = dict(study.team_tasks.values_list("task", "pk"))
    if study.compares:
        for comparison in stored_comparisons(study):
            if comparison.is_shown:
                first = ids[comparison.orders[0].task]
                ids.update((order.task, first) for order in comparison.orders)
    return ids


def _every_task(study: Study) -> list[int]:
    if not study.compares:
        return list(study.team_tasks.order_by("number").values_list("task", flat=True))
    orders = {one.number: one.orders for one in stored_comparisons(study) if one.is_shown}
    earlier = [pk for ids in study.workloads.values_list("task_ids", flat=True) for pk in ids]
    rng = Random(f"{study.spec.seed} {len(earlier)}")
    ((_, task_ids),) = balance_orders([(1, list(orders))], orders, rng, dealt_before=earlier)
    return task_ids


def _tasks_to_spare(rater: Rater, workload: Workload) -> list[int]:
    """Those that they would reach last come first."""
    assignment = assignment_of(rater)
    if assignment is None or assignment.released:
        return list(workload.task_ids)
    steps = assignment.steps.exclude(task=None)
    begun = set(steps.filter(_BEGUN).values_list("task", flat=True))
    originals = steps.exclude(team_task=None).order_by("-number").values_list("task", flat=True)
    return [pk for pk in dict.fromkeys(originals) if pk not in begun]


def _on_unseen_passages(study: Study, assignment: Assignment, task_ids: list[int]) -> list[int]:
    own_ids = assignment.steps.exclude(task=None).values_list("task", flat=True)
    seen = {revealed_by(study.spec, task) for task in load_tasks(list(own_ids)).values()}
    tasks = load_tasks(task_ids)
    return [pk for pk in task_ids if revealed_by(study.spec, tasks[pk]) not in seen]


def _take_away(rater: Rater, task_ids: list[int]) -> None:
    """What an excluded annotator has begun stays, so that the exclusion can be undone."""
    assignment = assignment_of(rater)
    if assignment is None:
        return
    moved = assignment.steps.filter(task__in=listed(task_ids))
    begun = list(moved.filter(_BEGUN).values_list("task", flat=True))
    removed, _ = moved.exclude(task__in=listed(begun)).delete()
    blocks_left = assignment.steps.exclude(task=None).values("block")
    assignment.steps.filter(answered_at=None).exclude(block__in=blocks_left).delete()
    note_progress(assignment, removed=removed)


def _set_tasks(workload: Workload, task_ids: list[int]) -> None:
    workload.task_ids, workload.digest = task_ids, places.workload_digest(task_ids)
    workload.save(update_fields=["task_ids", "digest"])
