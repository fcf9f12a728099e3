"""Buttons whose work grows with the project. On a large one, the work is handed to a job."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.urls import reverse

from annotations.domain.accounts.access import find, project_of, require
from annotations.domain.items import item_storage, scores, systems
from annotations.domain.jobs import job_control
from annotations.domain.studies import launch, lifecycle
from annotations.domain.training import trainings
from annotations.models import Job, Project, Study, System, Training
from annotations.views.researcher.base import act, show, user_of

# The slowest of these actions does this many rows within the time that a page may take.
MOST_ROWS_IN_A_REQUEST = 3000


@dataclass(frozen=True)
class Action:
    title: str
    model: type[Model]
    # A domain function of the user, the target, and any further arguments by name.
    run: Callable[..., object]
    rows: Callable[[Any], QuerySet[Any]]
    # The page to turn to: one of the project's, or else of the study that is the target.
    page: str
    # How many ordinary rows one of these is worth.
    weight: int = 1


def _project_items(study: Study) -> QuerySet[Any]:
    return item_storage.items_of(study.project)


ACTIONS = {
    "launch": Action("Launch {}", Study, launch.launch_study, _project_items, "study"),
    "add-ratings": Action(
        "Add ratings to {}", Study, launch.add_ratings, lambda one: one.tasks.all(), "study"
    ),
    "delete-study": Action(
        "Delete {}", Study, lifecycle.delete_study, lambda one: one.study_items.all(), "studies"
    ),
    "add-references": Action(
        "Add the references", Project, systems.add_references, lambda p: p.inputs.all(), "systems"
    ),
    "complete-system": Action(
        "Fill in {}", System, systems.complete_system, lambda s: s.project.inputs.all(), "systems"
    ),
    "delete-system": Action(
        "Delete {}", System, systems.delete_system, lambda one: one.items.all(), "systems", weight=3
    ),
    "score": Action(
        "Prepare scoring", Project, scores.start_scoring, item_storage.items_of, "scores"
    ),
    "train": Action(
        "Prepare training", Project, trainings.start_training, lambda p: p.inputs.all(), "trainings"
    ),
    "delete-metric": Action(
        "Delete a metric's scores", Project, scores.delete_metric, item_storage.items_of, "scores"
    ),
}


def press(request: HttpRequest, name: str, target: Any, /, **arguments: Any) -> HttpResponseBase:
    """For a button: a refusal is shown on the page that the action leads to."""
    page = _page(ACTIONS[name], target)
    return act(request, lambda: start(request, name, target, **arguments), page)


def start(request: HttpRequest, name: str, target: Any, /, **arguments: Any) -> HttpResponse:
    user, action, project = user_of(request), ACTIONS[name], project_of(target)
    page = _page(action, target)
    if not action.rows(target)[MOST_ROWS_IN_A_REQUEST // action.weight :].exists():
        return redirect(_page_of(action.run(user, target, **arguments)) or page)
    require(user, project)
    settings = {"action": name, "target": target.pk, "arguments": arguments, "page": page}
    job = job_control.create_job(
        project,
        kind=Job.Kind.ACTION,
        title=action.title.format(target.name),
        settings=settings,
        chunks=[[]],
        started_by=user,
    )
    return redirect("job", job.pk)


def run_action(job: Job) -> None:
    """Call in the transaction that ends the job, so that the action happens once."""
    user, action = job_control.acting_editor(job), ACTIONS[job.settings["action"]]
    target = find(user, action.model, job.settings["target"])
    if page := _page_of(action.run(user, target, **job.settings["arguments"])):
        Job.objects.filter(pk=job.pk).update(settings=job.settings | {"page": page})


def wait(request: HttpRequest, pk: int) -> HttpResponse:
    """Shows a job's progress, and leads on to its result."""
    job = find(user_of(request), Job, pk)
    if job.state == Job.State.DONE and job.started_by == request.user:
        return redirect(job.settings["page"])
    response = show(request, "job", job.project, job=job, served=job_control.served_queues())
    if job.is_active:
        response["Refresh"] = "1"
    return response


def _page_of(result: object) -> str | None:
    return reverse("training", args=[result.pk]) if isinstance(result, Training) else None


def _page(action: Action, target: Any) -> str:
    owner = target if action.page == "study" else project_of(target)
    return reverse(action.page, args=[owner.pk])
