"""The list of kinds, and the type of a setting that takes a criterion of any of them."""

from collections.abc import Mapping
from functools import reduce
from operator import or_
from typing import Annotated, Any

from pydantic import BeforeValidator, GetCoreSchemaHandler, GetPydanticSchema
from pydantic_core import CoreSchema

from qgeval.responses import scale, slider
from qgeval.responses.criterion import Criterion

DEFAULT_KIND = "scale"
KINDS: dict[str, type[Criterion]] = {
    "scale": scale.ScaleCriterion,
    "slider": slider.SliderCriterion,
}


def kind_named(name: object) -> type[Criterion]:
    if not isinstance(name, str) or name not in KINDS:
        raise ValueError(f"{name!r} is not a kind of criterion. Choose {' or '.join(KINDS)}")
    return KINDS[name]


def _as_its_kind(values: Any) -> Criterion:
    # Not a tagged union, whose errors would name the kind as if it were one of the keys.
    if isinstance(values, Criterion):
        return values
    name = values.get("kind", DEFAULT_KIND) if isinstance(values, Mapping) else DEFAULT_KIND
    return kind_named(name).model_validate(values)


def _schema_of_all_kinds(_: Any, schema_of: GetCoreSchemaHandler) -> CoreSchema:
    any_kind = reduce(or_, KINDS.values())
    return schema_of(any_kind)


AnyCriterion = Annotated[
    Criterion,
    GetPydanticSchema(_schema_of_all_kinds),
    BeforeValidator(_as_its_kind),
]
