"""Projects."""

from django.http import FileResponse, HttpResponseBase
from pydantic import Field

from annotations.api.calls import Call, File, Page
from annotations.api.operations import Routes
from annotations.domain import project_deletion
from annotations.domain.accounts import projects
from annotations.domain.accounts.access import projects_of
from annotations.domain.archives import moving
from annotations.domain.descriptions import JobData, ProjectData, describe_job, describe_project
from annotations.models import Job, Project, Role
from annotations.views.transfers import archive_download, project_download
from qgeval.specs.base import Spec

route = Routes("Projects")


class Deletion(Spec):
    name: str = Field(description="The project's name, to confirm.")


class ArchiveForm(Spec):
    file: File


@route("GET projects/")
def list_projects(call: Call) -> Page[ProjectData]:
    return call.page_of_each(projects_of(call.user).order_by("pk"), describe_project)


@route("POST projects/", body=projects.ProjectSpec, status=201)
def create_project(call: Call) -> ProjectData:
    """The caller becomes its owner."""
    return describe_project(projects.create_project(call.user, call.body))


@route("GET projects/<int:pk>/")
def get_project(call: Call, project: Project) -> ProjectData:
    return describe_project(project)


@route("PATCH projects/<int:pk>/", Role.OWNER, body=projects.ProjectName, changes=False)
def rename_project(call: Call, project: Project) -> ProjectData:
    return describe_project(projects.rename_project(call.user, project, call.body))


@route("DELETE projects/<int:pk>/", Role.OWNER, query=Deletion)
def delete_project(call: Call, project: Project) -> None:
    """For good, with its stored files. Its studies must be closed."""
    project_deletion.delete_project(call.user, project, name=call.query.name)


@route("GET projects/<int:pk>/export/", media="application/zip")
def export_items(call: Call, project: Project) -> HttpResponseBase:
    """All the items and their scores, as tables."""
    return project_download(call.user, project)


@route("POST projects/<int:pk>/archive/", Role.OWNER, status=202)
def start_archive(call: Call, project: Project) -> JobData:
    """Packs the whole project, to keep or to import elsewhere."""
    return describe_job(moving.start_export(call.user, project))


@route("GET jobs/<int:pk>/archive.zip", Role.OWNER, media="application/zip")
def download_archive(call: Call, job: Job) -> FileResponse:
    """For a day after the job that packs it is done."""
    return archive_download(call.user, job)


@route("POST archives/", form=ArchiveForm, status=202)
def import_archive(call: Call) -> JobData:
    """The job's project is new, is the caller's, and is empty until the job is done."""
    return describe_job(moving.start_import(call.user, call.uploads[0]))
