"""A project's inputs, its uploads with their previews, and the download of its items."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.http import require_POST

from annotations.domain.accounts.access import find
from annotations.domain.items.importing import staging
from annotations.domain.items.importing.imports import LAYOUTS, ImportSettings
from annotations.domain.items.importing.outcome import Imported, Preview
from annotations.domain.jobs import job_control
from annotations.models import Role, StagedUpload
from annotations.views.researcher import upload_mapping
from annotations.views.researcher.base import (
    act,
    errors_on,
    paged,
    posted,
    project_for,
    show,
    user_of,
)
from annotations.views.researcher.forms import build_form, spec_fields, spec_values
from annotations.views.researcher.stale_forms import CHANGED_SINCE, is_stale
from annotations.views.transfers import download_of, project_download, uploads_of
from qgeval.specs.rating_columns import RatingColumns
from qgeval.tables import limits

# For each kind: the page to return to, and the further settings that apply.
_KINDS = {
    "inputs": ("inputs", ()),
    "documents": ("inputs", ()),
    "items": ("systems", ("system",)),
    "scores": ("scores", ("lower_is_better", "higher_is_better")),
    "ratings": ("studies", ("lowest", "highest", *RatingColumns.model_fields)),
}


class _SeveralFiles(forms.FileInput):
    allow_multiple_selected = True


def input_list(request: HttpRequest, pk: int) -> HttpResponse:
    project = project_for(request, pk)
    inputs = project.inputs.select_related("passage").order_by("pk")
    return show(request, "inputs", project, page=paged(request, inputs))


def upload(request: HttpRequest, pk: int, kind: str) -> HttpResponse:
    project = project_for(request, pk, Role.EDITOR)
    widget = _SeveralFiles({"data-most-bytes": limits.FILE_BYTES})
    fields = {"file": forms.Field(label="Files", widget=widget)}
    form = build_form(fields, posted(request), files=request.FILES or None)
    if form.is_valid():
        with errors_on(form, "file"):
            files = uploads_of(request.FILES)
            staged = staging.stage_files(user_of(request), project, files, {"kind": kind})
            return redirect("upload", staged.pk)
    waiting = project.uploads.filter(result__isnull=True, settings__kind=kind).defer("preview")
    context = {"kind": kind, "section": _KINDS[kind][0], "waiting": waiting.order_by("-pk")[:10]}
    return show(request, "upload", project, form=form, **context)


def preview(request: HttpRequest, pk: int) -> HttpResponse:
    user = user_of(request)
    staged = find(user, StagedUpload, pk)
    summary = staging.upload_summary(user, staged)
    settings, shown = summary.settings, summary.preview or Preview(sheets=())
    section, further = _KINDS[settings.kind]
    if shown.judgements:
        further = ()
    if summary.result:
        return _leave(request, staged, summary.result, section)
    if is_stale(request, settings.model_dump()):
        messages.error(request, CHANGED_SINCE)
        return redirect("upload", pk)
    layout = LAYOUTS[shown.judgements or settings.kind]
    fields = upload_mapping.mapping_fields(shown.sheets, layout, settings.columns)
    fields |= upload_mapping.layout_fields(settings)
    fields |= spec_fields(ImportSettings, further) if further else {}
    form = build_form(fields, posted(request), settings.model_dump(include=set(further)))
    if form.is_valid():
        columns = upload_mapping.corrected_mapping(form, shown.sheets, settings.columns)
        step = staging.import_upload if "import" in request.POST else staging.check_upload
        if not form.errors:
            with errors_on(form):
                step(user, staged, spec_values(form, ImportSettings) | {"columns": columns})
            # A refused import has left its reason in a new preview.
            if (
                not form.errors
                or staging.upload_summary(user, find(user, StagedUpload, pk)) != summary
            ):
                return redirect("upload", pk)
    job = staged.job if staged.job and staged.job.state != staged.job.State.DONE else None
    if job and job.error and job.error == shown.problem:
        job = None
    response = show(
        request,
        "upload_preview",
        staged.project,
        form=form,
        upload=summary,
        section=section,
        problem=shown.cause or shown.problem,
        groups=upload_mapping.alike_sheets(shown.sheets),
        field_name=upload_mapping.field_name,
        job=job,
        served=job_control.served_queues(),
    )
    if job and job.is_active:
        response["Refresh"] = "1"
    return response


def _leave(
    request: HttpRequest, staged: StagedUpload, done: Imported, section: str
) -> HttpResponse:
    messages.success(request, str(done))
    if done.study_id and staged.project.studies.filter(pk=done.study_id).exists():
        return redirect("reports", done.study_id)
    return redirect(section, staged.project_id)


@require_POST
def discard(request: HttpRequest, pk: int) -> HttpResponse:
    staged = find(user_of(request), StagedUpload, pk)
    if staged.result is not None:
        messages.error(request, "This upload had been imported already, so it was not discarded.")
        return redirect("upload", pk)
    staging.discard_upload(user_of(request), staged)
    return redirect(f"upload-{staged.settings['kind']}", staged.project_id)


def export_project(request: HttpRequest, pk: int) -> HttpResponseBase:
    project = project_for(request, pk)
    return act(
        request,
        lambda: project_download(user_of(request), project, download_of(request)),
        "systems",
        pk,
    )


urlpatterns = [
    path("uploads/<int:pk>/", preview, name="upload"),
    path("uploads/<int:pk>/discard/", discard, name="upload-discard"),
    path("projects/<int:pk>/export/", export_project, name="project-export"),
]
