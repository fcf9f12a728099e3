"""Who may see and change what. Everything belongs to a project, and roles are per project."""

from functools import cache, reduce
from typing import TypeVar, cast

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import ForeignKey, Model, QuerySet
from django.http import Http404

from annotations.models import Item, Project, Role, Study
from qgeval.errors import QgevalError

M = TypeVar("M", bound=Model)


class NotFound(QgevalError, Http404):
    """Also raised for what exists but is another project's, so that ids tell nothing."""


@cache
def path_to_project(model: type[Model]) -> str | None:
    """The shortest lookup from a model to the project that its rows belong to, if there is one."""
    if model is Project:
        return "pk"
    if model is Item:
        # During an import its passage and input may be in the project before it is.
        return "system__project__pk"
    paths = [
        f"{field.name}__{onward}"
        for field in model._meta.fields
        if isinstance(field, ForeignKey) and not field.null
        if (onward := path_to_project(field.related_model))
    ]
    return min(paths, key=lambda path: path.count("__"), default=None)


def project_of(row: Model) -> Project:
    steps = str(path_to_project(type(row))).split("__")[:-1]
    return cast(Project, reduce(getattr, steps, row))


def projects_of(user: User) -> QuerySet[Project]:
    projects = Project.objects.filter(purge_at=None)
    return projects if user.is_superuser else projects.filter(memberships__user=user)


def find(user: User, model: type[M], pk: int) -> M:
    """One of the user's projects, or something in one."""
    visible = model._default_manager.filter(**{f"{path_to_project(model)}__in": projects_of(user)})
    found = visible.filter(pk=pk).first()
    if found is None:
        raise NotFound(f"There is no {model._meta.verbose_name} {pk}.")
    return found


def find_launched(user: User, pk: int) -> Study:
    study = find(user, Study, pk)
    if study.launched_at is None:
        raise NotFound(f"Study {pk} has not been launched here, so it has no raters.")
    return study


def has_role(user: User, project: Project, role: Role) -> bool:
    return user.is_superuser or project.memberships.filter(user=user, role__gte=role).exists()


def require(user: User, project: Project, role: Role = Role.EDITOR) -> None:
    if not has_role(user, project, role):
        raise PermissionDenied(f"This needs the {role.label.lower()} role in the project.")
