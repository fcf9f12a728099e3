"""Making and renaming projects."""

from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from pydantic import Field

from annotations.domain.accounts.access import require
from annotations.models import Membership, Project, Role
from qgeval.specs.base import Language, Spec


class ProjectName(Spec):
    name: str = Field(min_length=1, max_length=200, title="Name")


class ProjectSpec(ProjectName):
    language: Language = Field("en", title="Language of the passages")


@transaction.atomic
def create_project(user: User, values: Any) -> Project:
    spec = ProjectSpec.parse(values)
    project = Project.objects.create(name=spec.name, language=spec.language)
    Membership.objects.create(project=project, user=user, role=Role.OWNER)
    return project


def rename_project(user: User, project: Project, values: Any) -> Project:
    require(user, project, Role.OWNER)
    project.name = ProjectName.parse(values).name
    project.save(update_fields=["name"])
    return project
