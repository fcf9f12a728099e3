"""What the JSON schemas of specs should say, and pydantic cannot know."""

from typing import Any

from drf_spectacular.utils import OpenApiParameter
from pydantic import ConfigDict
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import CoreSchema, core_schema

from qgeval.responses.scale import FEWEST_POINTS, MOST_POINTS, ScaleCriterion
from qgeval.specs.base import Spec
from qgeval.specs.criteria import presets


class Schemas(GenerateJsonSchema):
    """Adds the shorthands that specs expand before they validate, which pydantic cannot see."""

    def function_before_schema(
        self, schema: core_schema.BeforeValidatorFunctionSchema
    ) -> JsonSchemaValue:
        full = super().function_before_schema(schema)
        if self.mode == "validation" and full.get("items", {}).get("type") == "string":
            return {"anyOf": [full, full["items"]]}
        return full

    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        full = super().model_schema(schema)
        if self.mode != "validation" or schema["cls"] is not ScaleCriterion:
            return full
        points = {"type": ["integer", "null"], "minimum": FEWEST_POINTS, "maximum": MOST_POINTS}
        properties = full["properties"] | {"name": {"type": "string"}, "points": points}
        return {
            "description": "A preset's name, a preset's `name` with changes, or a new criterion.",
            "anyOf": [
                {"type": "string", "examples": list(presets("en"))},
                full | {"properties": properties, "required": ["name"]},
            ],
        }

    def field_title_should_be_set(self, schema: CoreSchema | Any) -> bool:
        return False


def in_query(spec: type[Spec]) -> list[OpenApiParameter]:
    """A spec's fields as a call's `parameters`."""
    schema = spec.model_json_schema(schema_generator=Schemas)
    required = schema.get("required", ())
    return [
        OpenApiParameter(name, field, required=name in required)
        for name, field in schema["properties"].items()
    ]


def _make_optional(schema: dict[str, Any]) -> None:
    schema.pop("required", None)
    for field in schema["properties"].values():
        field.pop("default", None)


# For a body in which what is left out stays as it is, as in a PATCH.
ONLY_CHANGES = ConfigDict(json_schema_extra=_make_optional)
