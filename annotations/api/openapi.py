"""What drf-spectacular needs to be told: our types, each call's least role, and its refusals."""

from dataclasses import is_dataclass
from typing import Any

from drf_spectacular import openapi
from drf_spectacular.drainage import error
from drf_spectacular.extensions import OpenApiSerializerExtension
from drf_spectacular.plumbing import ResolvedComponent
from drf_spectacular.utils import Direction
from pydantic import BaseModel, TypeAdapter
from typing_extensions import is_typeddict

from annotations.api.exceptions import Refusal
from annotations.api.permissions import HasRole
from annotations.api.schemas import Schemas
from annotations.models import Role

_JSON = "application/json"
_REFUSALS = {
    400: "Refused, for the reason given.",
    401: "The token is missing or not valid.",
    403: "The caller's role in the project is too low.",
    404: "It does not exist, or is another project's.",
    415: "The body is not of a media type that this operation takes.",
    503: "Too many downloads at once. Try again later.",
}


class AutoSchema(openapi.AutoSchema):
    def get_request_serializer(self) -> None:
        """A call takes no body unless its `extend_schema` names one."""

    def get_tags(self) -> list[str]:
        topic = self.view.__module__.rpartition(".")[2]
        return [topic.capitalize()]

    def get_operation(self, *args: Any, **kwargs: Any) -> dict[str, Any] | None:
        operation = super().get_operation(*args, **kwargs)
        assert operation is not None
        role = self._least_role()
        if role:
            needs = f"Needs the {role.label.lower()} role."
            operation["description"] = f"{operation.get('description', '')}\n\n{needs}".strip()
        media_types = operation["responses"].get("200", {}).get("content", [_JSON])
        can_happen = {
            403: role is not None,
            415: "requestBody" in operation,
            503: _JSON not in media_types,
        }
        refusal = self.resolve_serializer(Refusal, "response")  # type: ignore[arg-type]
        content = {_JSON: {"schema": refusal.ref}}
        for status, text in _REFUSALS.items():
            if can_happen.get(status, True):
                operation["responses"][str(status)] = {"description": text, "content": content}
        return operation

    def _least_role(self) -> Role | None:
        (permission,) = self.view.get_permissions()
        if isinstance(permission, HasRole) and "{id}" in self.path:
            return permission.role_for(self.method)
        return None


class PydanticTypes(OpenApiSerializerExtension):  # type: ignore[no-untyped-call]
    """drf-spectacular's own extension knows only models, and describes a body as an answer."""

    priority = 1

    @classmethod
    def _matches(cls, target: Any) -> bool:
        if not isinstance(target, type):
            return False
        return issubclass(target, BaseModel) or is_typeddict(target) or is_dataclass(target)

    def get_name(self, auto_schema: openapi.AutoSchema, direction: Direction) -> str:
        return str(self.target.__name__)

    def get_identity(self, auto_schema: openapi.AutoSchema, direction: Direction) -> str:
        """As for the types within it, so that a type may stand both alone and within another."""
        return self.get_name(auto_schema, direction)

    def map_serializer(self, auto_schema: openapi.AutoSchema, direction: Direction) -> Any:
        suffix = "Request" if direction == "request" else ""
        schema = TypeAdapter(self.target).json_schema(
            mode="validation" if direction == "request" else "serialization",
            ref_template="#/components/schemas/{model}" + suffix,
            schema_generator=Schemas,
        )
        for name, inner in schema.pop("$defs", {}).items():
            component = ResolvedComponent(  # type: ignore[no-untyped-call]
                name + suffix, ResolvedComponent.SCHEMA, schema=inner, object=name
            )
            auto_schema.registry.register_on_missing(component)
            registered = auto_schema.registry[component].schema
            if list(registered.get("properties", ())) != list(inner.get("properties", ())):
                error(f"Two types are named {name}. Rename one.")
        return schema
