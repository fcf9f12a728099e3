"""An operation is declared once. Its route, its checks and its part of the schema follow from that.

A handler takes the `Call`, then the row that `<int:pk>` names, found by its annotation, then any
other parts of the path. Its return type is the answer's schema, and its docstring the description.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar, cast, get_origin, get_type_hints

from django.contrib.auth.models import User
from django.db.models import Model
from django.http import HttpResponse, HttpResponseBase
from django.urls import URLPattern, path
from pydantic import TypeAdapter
from rest_framework.exceptions import UnsupportedMediaType
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.request import Request
from rest_framework.views import APIView

from annotations.api.calls import Call, Page, Paging, form_values
from annotations.api.schemas import checked_body
from annotations.domain.accounts.access import find, project_of, require
from annotations.models import Role
from qgeval.specs.base import Spec

H = TypeVar("H", bound=Callable[..., Any])
JSON, MULTIPART = "application/json", "multipart/form-data"


@dataclass(frozen=True)
class Operation:
    method: str
    route: str
    handler: Callable[..., Any]
    # The least role in the row's project. It is checked before the body, which may be at fault too.
    role: Role
    status: int = 200
    body: type[Spec] | None = None
    # Whether the body holds only what is to change, as a PATCH's does.
    changes: bool = False
    form: type[Spec] | None = None
    query: type[Spec] | None = None
    # The media type of a download.
    media: str = ""
    # Which of several actions that share the handler this is.
    action: str = ""
    deprecated: bool = False
    example: dict[str, Any] | None = None

    @property
    def name(self) -> str:
        return "_".join(filter(None, (self.action.replace("-", "_"), self.handler.__name__)))

    @cached_property
    def model(self) -> type[Model] | None:
        hints = list(get_type_hints(self.handler).values())
        return hints[1] if "<int:pk>" in self.route else None

    @cached_property
    def result(self) -> Any:
        return get_type_hints(self.handler, include_extras=True)["return"]

    @cached_property
    def adapter(self) -> TypeAdapter[Any] | None:
        """None for a download, and for an answer with no body."""
        return None if self.media or self.result is type(None) else TypeAdapter(self.result)

    @property
    def parameters(self) -> type[Spec] | None:
        return self.query or (Paging if get_origin(self.result) is Page else None)

    def answer(self, request: Request, pk: int = 0, **parts: Any) -> HttpResponseBase:
        user = cast(User, request.user)
        rows = [find(user, self.model, pk)] if self.model else []
        if rows and self.role > Role.VIEWER:
            require(user, project_of(rows[0]), self.role)
        if self.action:
            parts["action"] = self.action
        call = Call(request, user, self._body(request), self._query(request))
        result = self.handler(call, *rows, **parts)
        if self.media:
            return cast(HttpResponseBase, result)
        if self.adapter is None:
            return HttpResponse(status=204)
        return HttpResponse(self.adapter.dump_json(result), JSON, self.status)

    def _body(self, request: Request) -> dict[str, Any]:
        kind = request.content_type.split(";")[0]
        if self.form and kind == MULTIPART:
            values = form_values(self.form, request.data)  # type: ignore[arg-type]
            return self.form.parse(values).model_dump(exclude={"file"}, exclude_unset=True)
        if self.body and (kind == JSON or request.stream is None):
            return checked_body(request.body, self.body, changes=self.changes)
        if self.body or self.form:
            raise UnsupportedMediaType(kind)
        return {}

    def _query(self, request: Request) -> Spec | None:
        if (spec := self.parameters) is None:
            return None
        given = form_values(spec, request.query_params)
        return spec.parse({name: given[name] for name in spec.model_fields if name in given})


@dataclass
class Routes:
    """The operations of one topic."""

    topic: str
    operations: list[Operation] = field(default_factory=list)

    def __call__(
        self, line: str, role: Role | None = None, *, each: Iterable[str] = ("",), **options: Any
    ) -> Callable[[H], H]:
        """`line` is a method and a route, in which `*` stands for `each` action."""
        method, route = line.split()
        least = role or (Role.VIEWER if method == "GET" else Role.EDITOR)
        options.setdefault("changes", method == "PATCH")

        def declare(handler: H) -> H:
            self.operations += [
                Operation(method, route.replace("*", one), handler, least, action=one, **options)
                for one in each
            ]
            return handler

        return declare


class _AlwaysJson(DefaultContentNegotiation):
    """A client that asks for a download's media type still gets its refusals as JSON."""

    def select_renderer(self, request: Request, renderers: Any, format_suffix: Any = None) -> Any:
        return renderers[0], JSON


def url_patterns(operations: Iterable[Operation]) -> list[URLPattern]:
    methods: dict[str, dict[str, Any]] = {}
    for one in operations:
        methods.setdefault(one.route, {})[one.method.lower()] = staticmethod(one.answer)
    shared = {"content_negotiation_class": _AlwaysJson}
    return [
        path(route, cast(Any, type("Endpoint", (APIView,), shared | own)).as_view())
        for route, own in methods.items()
    ]
