"""Inviting researchers to a project.

A link gives a role to the account that accepts it. It never signs anyone in to an account that
exists, nor changes one, so an owner gains nothing by keeping it or by choosing its address.
"""

import secrets
from datetime import timedelta
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from pydantic import Field

from annotations.domain.accounts import mail, passwords, throttling, users
from annotations.domain.accounts.access import NotFound, has_role, require
from annotations.domain.accounts.members import RoleName, role_name, role_named
from annotations.domain.database import locked
from annotations.models import Project, Role
from annotations.models.projects import MemberInvitation
from qgeval.errors import QgevalError
from qgeval.specs.base import Spec

LIFETIME = timedelta(days=7)
MAILS_BY_AN_OWNER = 30


class InvitationSpec(Spec):
    email: str = Field("", max_length=mail.LONGEST_ADDRESS, title="E-mail address")
    role: RoleName = Field("editor", title="Role")


def invite_member(user: User, project: Project, values: Any) -> tuple[MemberInvitation, str | None]:
    """The invitation, and its link unless that went by mail. Only the link's hash is kept."""
    require(user, project, Role.OWNER)
    spec = InvitationSpec.parse(values)
    email = spec.email and mail.checked_address(spec.email)
    token, mailed = secrets.token_urlsafe(32), bool(email) and mail.is_set_up()
    link = users.link_to("join", token)
    if mailed:
        throttling.spend({("invitations by", user.pk): MAILS_BY_AN_OWNER})
        names = {"inviter": user.username, "project": project.name, "role": spec.role}
        mail.send(email, "invitation", link=link, days=LIFETIME.days, **names)
    with transaction.atomic():
        # Again under the lock, since an owner who is removed takes their invitations along.
        require(user, locked(project), Role.OWNER)
        project.member_invitations.filter(expires_at__lte=timezone.now()).delete()
        if email:
            project.member_invitations.filter(email__iexact=email).delete()
        invitation = project.member_invitations.create(
            invited_by=user,
            role=role_named(spec.role),
            email=email,
            mailed=mailed,
            digest=users.hashed(token),
            expires_at=timezone.now() + LIFETIME,
        )
    return invitation, None if mailed else link


def open_invitations(user: User, project: Project) -> QuerySet[MemberInvitation]:
    require(user, project, Role.OWNER)
    return _open().filter(project=project).order_by("-pk")


def revoke_invitation(user: User, invitation: MemberInvitation) -> None:
    require(user, invitation.project, Role.OWNER)
    invitation.delete()


def invitation_of(token: str) -> MemberInvitation:
    if found := _open().filter(digest=users.hashed(token)).first():
        return found
    raise NotFound("This invitation has been used or revoked, or has expired. Ask for a new one.")


@transaction.atomic
def accept_invitation(user: User, token: str) -> Project:
    project = locked(invitation_of(token).project)
    # Read again, since someone else may have used it while this waited for the lock.
    invitation = invitation_of(token)
    if has_role(user, project, Role(invitation.role)):
        raise QgevalError(
            f"You have the rights of {role_name(invitation.role)}s in this project already. "
            "The invitation stays open for someone else."
        )
    project.memberships.update_or_create(user=user, defaults={"role": invitation.role})
    invitation.delete()
    return project


@transaction.atomic
def accept_as_newcomer(token: str, *, username: str, password: str, email: str = "") -> User:
    """Make an account that joins. It takes the address only if the link proves it to be theirs."""
    invitation = invitation_of(token)
    user = users.add_user(username, password)
    accept_invitation(user, token)
    if invitation.mailed and email.lower() == invitation.email.lower():
        passwords.set_address(user, invitation.email)
    return user


def _open() -> QuerySet[MemberInvitation]:
    invitations = MemberInvitation.objects.select_related("project", "invited_by")
    return invitations.filter(expires_at__gt=timezone.now())
