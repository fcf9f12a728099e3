"""Actions whose work grows with the project. On a large one, a page hands the work to a job."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Model, QuerySet
from django.urls import reverse

from annotations.domain.accounts.access import find, project_of, require
from annotations.domain.items import inputs, item_storage, scores, systems
from annotations.domain.jobs import chunks, job_control
from annotations.domain.studies import launch, lifecycle
from annotations.domain.team import annotators
from annotations.domain.training import deletion, from_study, trainings, waiting_files
from annotations.models import Chunk, Item, Job, Project, Study, System, Training
from qgeval.tables.source import Upload

# The slowest of these actions does this many rows within the time that a page may take.
MOST_ROWS_IN_A_REQUEST = 3000


@dataclass(frozen=True)
class Action:
    # Of the job, with a place for the target's name.
    title: str
    # What the target is.
    model: type[Model]
    # A domain function of the user, the target, and any further arguments by name.
    run: Callable[..., object]
    # The rows that the work grows with.
    rows: Callable[[Any], QuerySet[Any]]
    # The page to turn to: one of the project's, or else of the study that is the target.
    page: str
    # How many ordinary rows one of these is worth.
    weight: int | Callable[[Any], int] = 1
    # Refuses faulty `values` before a job is made, while their form can still be corrected.
    check: Callable[[Project, Any], object] | None = None


ACTIONS = {
    "launch": Action(
        title="Launch {}",
        model=Study,
        run=launch.launch_study,
        rows=lambda study: item_storage.items_of(study.project),
        page="study",
        # A team's steps are all stored at the launch.
        weight=lambda study: 1 + 2 * len(study.spec.recruiting.annotators),
    ),
    "add-ratings": Action(
        title="Add ratings to {}",
        model=Study,
        run=launch.add_ratings,
        rows=lambda study: study.tasks.all(),
        page="study",
    ),
    "add-annotator": Action(
        title="Add an annotator to {}",
        model=Study,
        run=annotators.add_annotator,
        rows=lambda study: study.tasks.all(),
        page="team",
        weight=3,
    ),
    "reassign": Action(
        title="Reassign tasks of {}",
        model=Study,
        run=annotators.reassign_tasks,
        rows=lambda study: study.tasks.all(),
        page="team",
        weight=3,
    ),
    "delete-study": Action(
        title="Delete {}",
        model=Study,
        run=lifecycle.delete_study,
        rows=lambda study: study.study_items.all(),
        page="studies",
    ),
    "add-references": Action(
        title="Add the references",
        model=Project,
        run=systems.add_references,
        rows=lambda project: project.inputs.all(),
        page="systems",
    ),
    "complete-system": Action(
        title="Fill in {}",
        model=System,
        run=systems.complete_system,
        rows=lambda system: system.project.inputs.all(),
        page="systems",
    ),
    "delete-system": Action(
        title="Delete {}",
        model=System,
        run=systems.delete_system,
        rows=lambda system: system.items.all(),
        page="systems",
        weight=3,
    ),
    "delete-inputs": Action(
        title="Delete the inputs of {}",
        model=Project,
        run=inputs.delete_all_inputs,
        rows=lambda project: project.inputs.values("items"),
        page="inputs",
        weight=3,
    ),
    "delete-training": Action(
        title="Delete {}",
        model=Training,
        run=deletion.delete_training,
        rows=lambda training: Item.objects.filter(system__held_out_from=training),
        page="trainings",
        weight=3,
    ),
    "score": Action(
        title="Prepare scoring",
        model=Project,
        run=scores.start_scoring,
        rows=item_storage.items_of,
        page="scores",
        check=scores.checked_settings,
    ),
    "train": Action(
        title="Prepare training",
        model=Project,
        run=trainings.start_training,
        rows=lambda project: project.inputs.all(),
        page="trainings",
        check=trainings.checked_settings,
    ),
    "train-from-study": Action(
        title="Prepare training on {}",
        model=Study,
        run=from_study.train_from_study,
        rows=lambda study: study.project.inputs.values("items"),
        page="study",
        # Each item has many responses.
        weight=30,
        check=from_study.check_settings,
    ),
    "delete-metric": Action(
        title="Delete a metric's scores",
        model=Project,
        run=scores.delete_metric,
        rows=item_storage.items_of,
        page="scores",
    ),
}
ACTIONS["train-on-files"] = replace(ACTIONS["train"], run=waiting_files.train_on_stored)


def start_action(user: User, name: str, target: Any, arguments: Mapping[str, Any]) -> str:
    """Does the work or hands it to a job, and gives the address of the page to turn to."""
    if not _is_large(name, target):
        return _run(user, name, target, arguments)
    _check(user, name, target, arguments)
    return _hand_over(user, name, target, arguments)


def start_training(
    user: User, project: Project, arguments: Mapping[str, Any], files: Mapping[str, Upload]
) -> str:
    """As `start_action`. The work also grows with the files, which a job reads from storage."""
    if not files:
        return start_action(user, "train", project, arguments)
    if not _is_large("train", project) and not waiting_files.are_large(files):
        return _run(user, "train", project, {**arguments, **files})
    _check(user, "train", project, arguments)
    stored = waiting_files.store_files(files)
    return _hand_over(user, "train-on-files", project, {**arguments, **stored})


def _is_large(name: str, target: Any) -> bool:
    action = ACTIONS[name]
    weight = action.weight(target) if callable(action.weight) else action.weight
    most_rows = MOST_ROWS_IN_A_REQUEST // weight
    return action.rows(target)[most_rows:].exists()


def _check(user: User, name: str, target: Any, arguments: Mapping[str, Any]) -> None:
    project = project_of(target)
    require(user, project)
    if check := ACTIONS[name].check:
        check(project, arguments["values"])


def _hand_over(user: User, name: str, target: Any, arguments: Mapping[str, Any]) -> str:
    project, action = project_of(target), ACTIONS[name]
    page = page_after(name, target)
    settings = {"action": name, "target": target.pk, "arguments": arguments, "page": page}
    # Someone else may have pressed the same button a moment ago.
    waiting = project.jobs.filter(kind=Job.Kind.ACTION, state__in=Job.ACTIVE, settings=settings)
    job = waiting.first() or job_control.create_job(
        project,
        kind=Job.Kind.ACTION,
        title=action.title.format(target.name),
        settings=settings,
        chunks=[[]],
        started_by=user,
    )
    return reverse("job", args=[job.pk])


def run_action(chunk: Chunk) -> None:
    job = chunk.job
    name = job.settings["action"]
    # In the transaction that ends the job, so that the action happens once.
    with chunks.finishing(chunk):
        user = job_control.acting_editor(job)
        target = find(user, ACTIONS[name].model, job.settings["target"])
        page = _run(user, name, target, job.settings["arguments"])
        Job.objects.filter(pk=job.pk).update(settings=job.settings | {"page": page})


def page_after(name: str, target: Any) -> str:
    page = ACTIONS[name].page
    owner = target if page in ("study", "team") else project_of(target)
    return reverse(page, args=[owner.pk])


def _run(user: User, name: str, target: Any, arguments: Mapping[str, Any]) -> str:
    page = page_after(name, target)
    result = ACTIONS[name].run(user, target, **arguments)
    return reverse("training", args=[result.pk]) if isinstance(result, Training) else page
