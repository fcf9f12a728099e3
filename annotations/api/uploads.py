"""Importing files, at once or after a preview, and the inputs that result."""

from collections.abc import Sequence
from typing import Any

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from annotations.api.calls import Call, File, Page
from annotations.api.operations import Routes
from annotations.domain.descriptions import JobData, describe_job
from annotations.domain.items import item_storage
from annotations.domain.items.importing import staging
from annotations.domain.items.importing.imports import ImportSettings, import_files
from annotations.domain.items.importing.outcome import ImportSummary
from annotations.models import Input, Project, Role, StagedUpload
from qgeval.tables import records
from qgeval.tables.mapping import column_mapping

route = Routes("Uploads")


class UploadForm(ImportSettings):
    file: tuple[File, ...] = Field(min_length=1)
    # A form cannot hold a mapping, so `column` stands in for `columns`.
    columns: SkipJsonSchema[dict[str, str]] = {}
    column: tuple[str, ...] = Field((), description="Each as OURS=THEIRS.")


class UploadData(staging.UploadSummary):
    """Large files are checked and imported by `job`."""

    job: JobData | None


@route("POST projects/<int:pk>/uploads/", form=UploadForm, status=201)
def import_at_once(call: Call, project: Project) -> ImportSummary:
    """Imports all of the files, or none."""
    return import_files(call.user, project, call.uploads, _settings(call)).summary()


@route("POST projects/<int:pk>/uploads/preview/", form=UploadForm, status=201)
def preview_upload(call: Call, project: Project) -> UploadData:
    """Keeps the files for a day, and shows how they would be read."""
    return _describe(call, staging.stage_files(call.user, project, call.uploads, _settings(call)))


@route("GET uploads/<int:pk>/", Role.EDITOR)
def get_upload(call: Call, upload: StagedUpload) -> UploadData:
    return _describe(call, upload)


@route("PATCH uploads/<int:pk>/", body=ImportSettings)
def check_upload(call: Call, upload: StagedUpload) -> UploadData:
    """Corrects the mapping or other settings, but not the kind, and makes the preview again."""
    return _describe(call, staging.check_upload(call.user, upload, call.body))


@route("POST uploads/<int:pk>/import/", body=ImportSettings, changes=True)
def import_upload(call: Call, upload: StagedUpload) -> UploadData:
    return _describe(call, staging.import_upload(call.user, upload, call.body))


@route("DELETE uploads/<int:pk>/")
def discard_upload(call: Call, upload: StagedUpload) -> None:
    staging.discard_upload(call.user, upload)


@route("GET projects/<int:pk>/inputs/")
def list_inputs(call: Call, project: Project) -> Page[records.Input]:
    def describe(ids: Sequence[int]) -> list[records.Input]:
        inputs = Input.objects.filter(pk__in=ids).order_by("pk")
        return [record for _, record in item_storage.input_records(inputs)]

    return call.page(project.inputs.order_by("pk").values_list("pk", flat=True), describe)


def _settings(call: Call) -> dict[str, Any]:
    values = {name: value for name, value in call.body.items() if name != "column"}
    return values | {"columns": column_mapping(call.body.get("column", ()))}


def _describe(call: Call, upload: StagedUpload) -> UploadData:
    job = describe_job(upload.job) if upload.job else None
    return UploadData(**dict(staging.upload_summary(call.user, upload)), job=job)
