"""The least role that a call needs, in the project that its object belongs to."""

from typing import cast

from django.contrib.auth.models import User
from django.db.models import Model
from rest_framework.permissions import SAFE_METHODS, IsAuthenticated
from rest_framework.request import Request
from rest_framework.views import APIView

from annotations.domain.accounts.access import project_of, require
from annotations.models import Role


class HasRole(IsAuthenticated):
    to_read: Role
    to_write: Role

    def role_for(self, method: str | None) -> Role:
        return self.to_read if method in SAFE_METHODS else self.to_write

    def has_object_permission(self, request: Request, view: APIView, obj: Model) -> bool:
        # A refusal raises, with a message that names the role.
        require(cast(User, request.user), project_of(obj), self.role_for(request.method))
        return True


class IsViewer(HasRole):
    to_read = to_write = Role.VIEWER


class IsEditor(HasRole):
    to_read = to_write = Role.EDITOR


class IsOwner(HasRole):
    to_read = to_write = Role.OWNER


class IsEditorOrReadOnly(HasRole):
    to_read, to_write = Role.VIEWER, Role.EDITOR


class IsOwnerOrReadOnly(HasRole):
    to_read, to_write = Role.VIEWER, Role.OWNER
