"""The list of projects, a project's overview, and its jobs."""

from django.db.models import Count
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from annotations.domain.accounts.access import find, has_role, projects_of
from annotations.domain.accounts.projects import (
    ProjectSpec,
    create_project,
    failed_imports,
    listed_projects,
)
from annotations.domain.items import item_storage
from annotations.domain.items.scores import current_metrics
from annotations.domain.jobs import job_control
from annotations.domain.studies.lifecycle import studies_of
from annotations.models import Job, Role
from annotations.views.researcher.base import (
    act,
    errors_on,
    paged,
    posted,
    project_for,
    show,
    user_of,
)
from annotations.views.researcher.form_guards import page_of_form
from annotations.views.researcher.forms import build_form, spec_fields, spec_values


def project_list(request: HttpRequest) -> HttpResponse:
    form = build_form(spec_fields(ProjectSpec), posted(request))
    if form.is_valid():
        with errors_on(form):
            project = create_project(user_of(request), spec_values(form, ProjectSpec))
            return redirect("project", project.pk)
    user = user_of(request)
    projects = listed_projects(user).annotate(system_count=Count("systems")).order_by("-pk")
    failed = failed_imports().filter(state=Job.State.FAILED, project__in=projects_of(user))
    page = paged(request, projects)
    return show(request, "projects", None, form=form, page=page, failed_imports=failed)


def overview(request: HttpRequest, pk: int) -> HttpResponse:
    project = project_for(request, pk)
    return show(
        request,
        "overview",
        project,
        is_owner=has_role(user_of(request), project, Role.OWNER),
        inputs=project.inputs.count(),
        systems=project.systems.count(),
        items=item_storage.items_of(project).count(),
        metrics=len(current_metrics(project)),
        studies=studies_of(project)[:5],
        jobs=project.jobs.order_by("-pk")[:3],
        served=job_control.served_queues(),
    )


def job_list(request: HttpRequest, pk: int) -> HttpResponse:
    project = project_for(request, pk)
    page = paged(request, project.jobs.order_by("-pk"))
    return show(request, "jobs", project, page=page, served=job_control.served_queues())


@require_POST
def job_action(request: HttpRequest, pk: int, action: str) -> HttpResponseBase:
    job = find(user_of(request), Job, pk)
    # A job is shown on several tabs, and the researcher stays on the one they were on.
    page = page_of_form(request, otherwise=reverse("jobs", args=[job.project_id]))
    return act(request, lambda: job_control.ACTIONS[action](user_of(request), job), page)
