"""The list of kinds, and the type of a setting that takes a criterion of any of them."""

from collections.abc import Mapping
from functools import reduce
from operator import or_
from typing import Annotated, Any

from pydantic import BeforeValidator, GetCoreSchemaHandler, GetPydanticSchema
from pydantic_core import CoreSchema

from qgeval.responses import (
    answer,
    best_worst,
    choice,
    edit,
    multiple,
    pairwise,
    ranking,
    scale,
    slider,
    spans,
    text,
)
from qgeval.responses.criterion import Criterion

DEFAULT_KIND = "scale"
KINDS: dict[str, type[Criterion]] = {
    "scale": scale.ScaleCriterion,
    "slider": slider.SliderCriterion,
    "choice": choice.ChoiceCriterion,
    "multiple": multiple.MultipleCriterion,
    "spans": spans.SpansCriterion,
    "edit": edit.EditCriterion,
    "text": text.TextCriterion,
    "answer": answer.AnswerCriterion,
}
# By the study's task, which gives all its criteria their kind.
COMPARING_KINDS: dict[str, type[Criterion]] = {
    "pairwise": pairwise.PairwiseCriterion,
    "best_worst": best_worst.BestWorstCriterion,
    "ranking": ranking.RankingCriterion,
}


def kind_named(name: object) -> type[Criterion]:
    if not isinstance(name, str) or name not in KINDS:
        raise ValueError(f"{name!r} is not a kind of criterion. Choose from: {', '.join(KINDS)}")
    return KINDS[name]


def criterion_class(name: object) -> type[Criterion]:
    is_comparing = isinstance(name, str) and name in COMPARING_KINDS
    return COMPARING_KINDS[str(name)] if is_comparing else kind_named(name)


def _as_its_kind(values: Any) -> Criterion:
    # Not a tagged union, whose errors would name the kind as if it were one of the keys.
    if isinstance(values, Criterion):
        return values
    name = values.get("kind", DEFAULT_KIND) if isinstance(values, Mapping) else DEFAULT_KIND
    return criterion_class(name).model_validate(values)


def _schema_of_all_kinds(_: Any, schema_of: GetCoreSchemaHandler) -> CoreSchema:
    any_kind = reduce(or_, (KINDS | COMPARING_KINDS).values())
    return schema_of(any_kind)


AnyCriterion = Annotated[
    Criterion,
    GetPydanticSchema(_schema_of_all_kinds),
    BeforeValidator(_as_its_kind),
]
