"""Projects, and their archives."""

from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from pydantic import Field
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.api.base import ObjectView, ObjectViewSet, UserView
from annotations.api.parsers import File, form_values, parse_query
from annotations.api.permissions import IsOwner, IsOwnerOrReadOnly
from annotations.api.schemas import in_query
from annotations.domain import project_deletion
from annotations.domain.accounts import projects
from annotations.domain.accounts.projects import listed_projects
from annotations.domain.archives import moving
from annotations.domain.descriptions import (
    JobData,
    ProjectData,
    describe_job,
    describe_project,
)
from annotations.domain.results.downloads import Download
from annotations.models import (
    Job,
    Project,
)
from annotations.views.transfers import (
    archive_download,
    project_download,
    uploads_of,
)
from qgeval.specs.base import Spec


class Deletion(Spec):
    name: str = Field(description="The project's name, to confirm.")


class ArchiveForm(Spec):
    file: File


class ProjectViewSet(ObjectViewSet[Project]):
    model = Project
    permission_classes = [IsOwnerOrReadOnly]

    @extend_schema(responses=ProjectData)
    def list(self, request: Request) -> Response:
        page = self.get_page(listed_projects(self.user).order_by("pk"))
        return self.get_paginated_response([describe_project(project) for project in page])

    @extend_schema(request=projects.ProjectSpec, responses=ProjectData)
    def create(self, request: Request) -> Response:
        """The caller becomes its owner."""
        project = projects.create_project(self.user, request.data)
        return Response(describe_project(project), status=201)

    @extend_schema(responses=ProjectData)
    def retrieve(self, request: Request, pk: int) -> Response:
        return Response(describe_project(self.get_object()))

    @extend_schema(request=projects.ProjectChanges, responses=ProjectData)
    def partial_update(self, request: Request, pk: int) -> Response:
        project = projects.edit_project(self.user, self.get_object(), request.data)
        return Response(describe_project(project))

    @extend_schema(parameters=in_query(Deletion), responses={204: None})
    def destroy(self, request: Request, pk: int) -> Response:
        """For good, with its stored files. Its studies must be closed."""
        project = self.get_object()
        query = parse_query(request, Deletion)
        project_deletion.delete_project(self.user, project, name=query.name)
        return Response(status=204)

    @extend_schema(parameters=in_query(Download), responses={(200, "application/zip"): bytes})
    @action(detail=True)
    def export(self, request: Request, pk: int) -> HttpResponseBase:
        """All the items and their scores, as tables."""
        return project_download(self.user, self.get_object(), parse_query(request, Download))

    @extend_schema(responses={202: JobData})
    @action(detail=True, methods=["post"])
    def archive(self, request: Request, pk: int) -> Response:
        """Packs the whole project, to keep or to import elsewhere."""
        job = moving.start_export(self.user, self.get_object())
        return Response(describe_job(job), status=202)


class ArchiveDownloadView(ObjectView[Job]):
    model = Job
    permission_classes = [IsOwner]

    @extend_schema(responses={(200, "application/zip"): bytes})
    def get(self, request: Request, pk: int) -> HttpResponseBase:
        """For a day after the job that packs it is done."""
        return archive_download(self.user, self.get_object())


class ArchiveImportView(UserView):
    parser_classes = [MultiPartParser]

    @extend_schema(request=ArchiveForm, responses={202: JobData})
    def post(self, request: Request) -> Response:
        """The job's project is new, is the caller's, and is empty until the job is done."""
        ArchiveForm.parse(form_values(request, ArchiveForm))
        (archive,) = uploads_of(request.FILES)
        return Response(describe_job(moving.start_import(self.user, archive)), status=202)
