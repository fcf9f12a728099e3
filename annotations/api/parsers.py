"""Reading bodies and queries. A spec validates what is read, in the view or in the domain."""

from collections.abc import Mapping
from typing import Annotated, Any, TypeVar, get_origin

from django.core.files.uploadedfile import UploadedFile
from pydantic import InstanceOf, WithJsonSchema
from pydantic_core import from_json
from rest_framework import parsers
from rest_framework.exceptions import ParseError
from rest_framework.request import Request

from qgeval.json_types import mark_strings
from qgeval.specs.base import Spec

S = TypeVar("S", bound=Spec)
File = Annotated[InstanceOf[UploadedFile], WithJsonSchema({"type": "string", "format": "binary"})]


class JSONParser(parsers.JSONParser):
    """Takes only an object, and keeps a spec from reading its strings as numbers."""

    def parse(self, stream: Any, media_type: Any = None, parser_context: Any = None) -> Any:
        try:
            # Unlike the stream, `body` is held to Django's limit on size.
            body = from_json(parser_context["request"].body, allow_inf_nan=False)
        except ValueError as error:
            raise ParseError(f"The request's body is not JSON: {error}.") from None
        if not isinstance(body, dict):
            raise ParseError("The request's body must be a JSON object.")
        return mark_strings(body)


def parse_query(request: Request, spec: type[S]) -> S:
    """Parameters that the spec does not know are left for others, such as the paginator."""
    given = _values_of(request.query_params, spec)
    return spec.parse({name: given[name] for name in spec.model_fields if name in given})


def form_values(request: Request, spec: type[Spec]) -> dict[str, Any]:
    """The fields and files of a multipart body."""
    return _values_of(request.data, spec) if request.data else {}


def split_off(spec: type[S], values: Mapping[str, Any]) -> tuple[S, dict[str, Any]]:
    """The values that `spec` knows, validated, and the others, for the domain to validate."""
    own = {name: value for name, value in values.items() if name in spec.model_fields}
    others = {name: value for name, value in values.items() if name not in own}
    return spec.parse(own), others


def _values_of(form: Any, spec: type[Spec]) -> dict[str, Any]:
    """Only the fields that the spec takes as lists may be repeated."""
    fields = spec.model_fields
    lists = {name for name, info in fields.items() if get_origin(info.annotation) is tuple}
    return {
        name: values if name in lists or len(values) > 1 else values[0]
        for name, values in form.lists()
    }
