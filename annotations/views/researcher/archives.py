"""Exporting a whole project, and importing one."""

from django import forms
from django.http import FileResponse, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.urls import path

from annotations.domain.accounts.access import find
from annotations.domain.archives import moving
from annotations.domain.jobs import job_control
from annotations.models import Job, Role
from annotations.views.researcher.base import act, errors_on, posted, project_for, show, user_of
from annotations.views.researcher.forms import build_form
from annotations.views.transfers import archive_download, uploads_of


def export_project(request: HttpRequest, pk: int) -> HttpResponseBase:
    project = project_for(request, pk, Role.OWNER)
    if request.method == "POST":
        return act(request, lambda: moving.start_export(user_of(request), project), "archive", pk)
    job = moving.last_export(project)
    ready = job is not None and moving.is_ready(job)
    return show(
        request, "archive", project, job=job, ready=ready, served=job_control.served_queues()
    )


def download_archive(request: HttpRequest, pk: int) -> FileResponse:
    return archive_download(user_of(request), find(user_of(request), Job, pk))


def import_project(request: HttpRequest) -> HttpResponse:
    field = forms.FileField(label="Project archive", widget=forms.FileInput({"accept": ".zip"}))
    form = build_form({"file": field}, posted(request), files=request.FILES or None)
    if form.is_valid():
        with errors_on(form, "file"):
            job = moving.start_import(user_of(request), uploads_of(request.FILES)[-1])
            return redirect("job", job.pk)
    return show(request, "import_project", None, form=form)


urlpatterns = [
    path("projects/import/", import_project, name="import-project"),
    path("projects/<int:pk>/archive/", export_project, name="archive"),
    path("jobs/<int:pk>/archive.zip", download_archive, name="archive-file"),
]
