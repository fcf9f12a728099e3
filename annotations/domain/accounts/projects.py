"""Making, listing and renaming projects."""

from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from pydantic import Field

from annotations.domain.accounts.access import projects_of, require
from annotations.models import Job, Membership, Project, Role
from qgeval.specs.base import Language, Spec


class ProjectSpec(Spec):
    name: str = Field(min_length=1, max_length=200, title="Name")
    language: Language = Field("en", title="Language of the passages")


class ProjectChanges(Spec):
    """What is left out stays as it is."""

    name: str | None = Field(None, min_length=1, max_length=200)
    language: Language | None = None


@transaction.atomic
def create_project(user: User, values: Any) -> Project:
    spec = ProjectSpec.parse(values)
    project = Project.objects.create(name=spec.name, language=spec.language)
    Membership.objects.create(project=project, user=user, role=Role.OWNER)
    return project


def listed_projects(user: User) -> QuerySet[Project]:
    return projects_of(user).exclude(pk__in=failed_imports().values("project"))


def failed_imports() -> QuerySet[Job]:
    """Imports of archives that came to nothing, and whose projects nobody has put to use."""
    ended = Job.objects.filter(
        kind=Job.Kind.UNPACK, state__in=(Job.State.FAILED, Job.State.CANCELLED)
    )
    return ended.filter(project__inputs=None, project__systems=None, project__studies=None)


def edit_project(user: User, project: Project, values: Any) -> Project:
    """Studies keep their own language, and scores keep the one in their signature."""
    require(user, project, Role.OWNER)
    changes = ProjectChanges.parse(values)
    project.name = changes.name or project.name
    project.language = changes.language or project.language
    project.save(update_fields=["name", "language"])
    return project
