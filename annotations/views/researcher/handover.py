"""Buttons whose work a large project hands to a job, and the page that waits for it."""

from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect

from annotations.domain import large_actions
from annotations.domain.accounts.access import find
from annotations.domain.jobs import job_control
from annotations.models import Job
from annotations.views.researcher.base import act, show, user_of


def press(request: HttpRequest, name: str, target: Any, /, **arguments: Any) -> HttpResponseBase:
    """For a button: a refusal is shown on the page that the action leads to."""
    page = large_actions.page_after(name, target)
    return act(request, lambda: start(request, name, target, **arguments), page)


def start(request: HttpRequest, name: str, target: Any, /, **arguments: Any) -> HttpResponse:
    return redirect(large_actions.start_action(user_of(request), name, target, arguments))


def wait(request: HttpRequest, pk: int) -> HttpResponse:
    """Shows a job's progress, and leads on to its result."""
    job = find(user_of(request), Job, pk)
    if job.state == Job.State.DONE and job.started_by == request.user:
        return redirect(job.settings["page"])
    response = show(request, "job", job.project, job=job, served=job_control.served_queues())
    if job.is_active:
        response["Refresh"] = "1"
    return response
