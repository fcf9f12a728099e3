"""A project's members and their roles. Changes take the project's lock, so one owner remains."""

from collections.abc import Iterable
from typing import Literal, cast

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from pydantic import Field

from annotations.domain.accounts.access import require
from annotations.domain.database import locked
from annotations.models import Membership, Project, Role, Study
from qgeval.errors import QgevalError
from qgeval.specs.base import Spec

RoleName = Literal["viewer", "editor", "owner"]


class RoleSpec(Spec):
    role: RoleName = Field(title="Role")


def role_named(name: str) -> Role:
    return Role[RoleSpec.parse({"role": name}).role.upper()]


def role_name(role: int) -> RoleName:
    return cast(RoleName, Role(role).name.lower())


def members_of(project: Project) -> QuerySet[Membership]:
    return project.memberships.select_related("user").order_by("-role", "user__username")


@transaction.atomic
def set_role(user: User, project: Project, *, member: User, role: Role) -> Membership:
    require(user, locked(project), Role.OWNER)
    if role != Role.OWNER:
        _end_ownership(project, member)
    return project.memberships.update_or_create(user=member, defaults={"role": role})[0]


@transaction.atomic
def remove_member(user: User, project: Project, *, member: User) -> None:
    """An owner may remove anyone, and anyone may leave."""
    require(user, locked(project), Role.VIEWER if user == member else Role.OWNER)
    _end_ownership(project, member)
    if not project.memberships.filter(user=member).delete()[0]:
        raise QgevalError(f"{member.username} is not a member of the project.")
    if member.email:
        project.member_invitations.filter(email__iexact=member.email).delete()
    end_previews([project])


def end_previews(projects: Iterable[Project]) -> None:
    """A preview's link needs no account, and any member may have seen any preview's."""
    Study.objects.filter(project__in=projects, preview_of__isnull=False).delete()


def _end_ownership(project: Project, member: User) -> None:
    owners = project.memberships.filter(role=Role.OWNER)
    others = owners.filter(user__is_active=True).exclude(user=member)
    if owners.filter(user=member).exists() and not others.exists():
        raise QgevalError("A project needs an owner. Make someone else an owner first.")
    # They may have kept the links, which would lead them back in.
    project.member_invitations.filter(invited_by=member).delete()
