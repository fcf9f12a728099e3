"""Importing files, at once or after a preview, and the inputs that result."""

from typing import Any

from django.contrib.auth.models import User
from drf_spectacular.utils import extend_schema
from pydantic import Field
from pydantic.json_schema import SkipJsonSchema
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.api.base import ObjectViewSet
from annotations.api.parsers import File, form_values, split_off
from annotations.api.permissions import IsEditor
from annotations.api.schemas import ONLY_CHANGES
from annotations.domain.descriptions import JobData, describe_job
from annotations.domain.items.importing import staging
from annotations.domain.items.importing.imports import ImportSettings, Kind, import_files
from annotations.domain.items.importing.outcome import ImportSummary
from annotations.models import Project, StagedUpload
from annotations.views.transfers import uploads_of
from qgeval.specs.base import Spec
from qgeval.tables.mapping import column_mapping


class UploadedFiles(Spec):
    file: tuple[File, ...] = Field(min_length=1)
    column: tuple[str, ...] = Field((), description="Each as OURS=THEIRS.")


class UploadForm(UploadedFiles, ImportSettings):
    # A form cannot hold a mapping, so `column` stands in for `columns`.
    columns: SkipJsonSchema[dict[str, str]] = {}


class UploadChanges(ImportSettings):
    model_config = ONLY_CHANGES


class UnusedKind(Spec):
    kind: Kind = "inputs"


class UploadData(staging.UploadSummary):
    """Large files are checked and imported by `job`."""

    job: JobData | None


class ProjectUploadsViewSet(ObjectViewSet[Project]):
    model = Project
    parser_classes = [MultiPartParser]

    @extend_schema(request=UploadForm, responses=ImportSummary)
    def create(self, request: Request, pk: int) -> Response:
        """Imports all of the files at once, or none."""
        project = self.get_object()
        settings = _settings_in(request)
        imported = import_files(self.user, project, uploads_of(request.FILES), settings)
        return Response(imported.summary(), status=201)

    @extend_schema(request=UploadForm, responses={201: UploadData})
    @action(detail=False, methods=["post"])
    def preview(self, request: Request, pk: int) -> Response:
        """Keeps the files for a day, and shows how they would be read."""
        project = self.get_object()
        settings = _settings_in(request)
        upload = staging.stage_files(self.user, project, uploads_of(request.FILES), settings)
        return Response(_describe(self.user, upload), status=201)


class UploadViewSet(ObjectViewSet[StagedUpload]):
    model = StagedUpload
    permission_classes = [IsEditor]

    @extend_schema(responses=UploadData)
    def retrieve(self, request: Request, pk: int) -> Response:
        return Response(_describe(self.user, self.get_object()))

    @extend_schema(request=UploadChanges, responses=UploadData)
    def partial_update(self, request: Request, pk: int) -> Response:
        """Corrects the mapping or other settings, but not the kind, and makes the preview again."""
        upload = staging.check_upload(self.user, self.get_object(), _changes_in(request))
        return Response(_describe(self.user, upload))

    @extend_schema(responses={204: None})
    def destroy(self, request: Request, pk: int) -> Response:
        staging.discard_upload(self.user, self.get_object())
        return Response(status=204)

    @extend_schema(request=UploadChanges, responses=UploadData)
    @action(detail=True, methods=["post"], url_path="import")
    def import_upload(self, request: Request, pk: int) -> Response:
        upload = staging.import_upload(self.user, self.get_object(), _changes_in(request))
        return Response(_describe(self.user, upload))


def _settings_in(request: Request) -> dict[str, Any]:
    files, settings = split_off(UploadedFiles, form_values(request, UploadForm))
    return settings | {"columns": column_mapping(files.column)}


def _changes_in(request: Request) -> dict[str, Any]:
    _, changes = split_off(UnusedKind, request.data)
    return changes


def _describe(user: User, upload: StagedUpload) -> UploadData:
    job = describe_job(upload.job) if upload.job else None
    return UploadData(**dict(staging.upload_summary(user, upload)), job=job)
