"""The views' base classes."""

from collections.abc import Sequence
from typing import Any, Generic, TypeVar, cast

from django.contrib.auth.models import User
from django.db.models import Model
from rest_framework.generics import GenericAPIView
from rest_framework.viewsets import ViewSetMixin

from annotations.api.permissions import HasRole, IsEditorOrReadOnly
from annotations.domain.accounts.access import find

M = TypeVar("M", bound=Model)


class UserView(GenericAPIView[Any]):
    # OPTIONS would describe a serializer. The schema describes every call instead.
    http_method_names = ["get", "head", "post", "put", "patch", "delete"]

    @property
    def user(self) -> User:
        """The caller, who has shown a token by now."""
        return cast(User, self.request.user)

    def get_page(self, rows: Any) -> list[Any]:
        """The rows of the page that was asked for. Every list has pages."""
        return list(self.paginate_queryset(rows) or ())


class ObjectView(UserView, Generic[M]):
    # What the path's `pk` stands for. In `projects/<pk>/jobs/`, that is a project.
    model: type[M]
    permission_classes: Sequence[type[HasRole]] = [IsEditorOrReadOnly]

    def get_object(self) -> M:
        """Call before reading the body, so that too low a role is refused whatever was sent."""
        row = find(self.user, self.model, self.kwargs["pk"])
        self.check_object_permissions(self.request, row)
        return row


class ObjectViewSet(ViewSetMixin, ObjectView[M]):
    lookup_value_converter = "int"
