"""A project's inputs, and its items with their scores and ratings."""

from dataclasses import dataclass, fields
from typing import Any

from drf_spectacular.utils import OpenApiExample, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.api.base import ObjectViewSet
from annotations.api.parsers import parse_query
from annotations.api.schemas import in_query
from annotations.domain.items import inputs, item_storage
from annotations.domain.results import item_lists
from annotations.domain.results.item_details import ItemScore, StudyRatings, item_details
from annotations.models import Input, Project
from qgeval.tables import records
from qgeval.tables.judge_answers import JudgeAnswer

_NEW_REFERENCE = OpenApiExample(
    "A new reference", {"references": ["Who wrote the letter?"]}, request_only=True
)


@dataclass(frozen=True, kw_only=True)
class StoredInput(records.Input):
    id: int


@dataclass(frozen=True)
class RatedItem:
    item: records.Item
    scores: list[ItemScore]
    studies: list[StudyRatings]
    judge_answers: list[JudgeAnswer]


@dataclass(frozen=True, kw_only=True)
class InputDetail(StoredInput):
    items: list[RatedItem]


@dataclass(frozen=True)
class ListedItem:
    """`input` is the id for `inputs/ID/`. `value` is what the list is sorted by, if anything."""

    input: int
    input_id: str
    system: str
    rank: int
    question: str
    status: str
    value: float | None


class ProjectInputsViewSet(ObjectViewSet[Project]):
    model = Project

    @extend_schema(responses=StoredInput)
    def list(self, request: Request, pk: int) -> Response:
        ids = self.get_page(self.get_object().inputs.order_by("pk").values_list("pk", flat=True))
        page = item_storage.input_records(Input.objects.filter(pk__in=ids).order_by("pk"))
        return self.get_paginated_response([StoredInput(**_values(one), id=id) for id, one in page])

    @extend_schema(responses={204: None})
    def destroy_all(self, request: Request, pk: int) -> Response:
        """Deletes all the inputs, with their items and scores."""
        inputs.delete_all_inputs(self.user, self.get_object())
        return Response(status=204)


class InputViewSet(ObjectViewSet[Input]):
    model = Input

    @extend_schema(responses=InputDetail)
    def retrieve(self, request: Request, pk: int) -> Response:
        return Response(_describe(self.get_object()))

    @extend_schema(request=inputs.InputCorrection, responses=InputDetail, examples=[_NEW_REFERENCE])
    def partial_update(self, request: Request, pk: int) -> Response:
        """Deletes the scores, and any generated questions, that rest on what has changed."""
        return Response(_describe(inputs.correct_input(self.user, self.get_object(), request.data)))

    @extend_schema(responses={204: None})
    def destroy(self, request: Request, pk: int) -> Response:
        inputs.delete_input(self.user, self.get_object())
        return Response(status=204)


class ProjectItemsViewSet(ObjectViewSet[Project]):
    model = Project

    @extend_schema(parameters=in_query(item_lists.ItemQuery), responses=ListedItem)
    def list(self, request: Request, pk: int) -> Response:
        pairs = item_lists.list_items(self.get_object(), parse_query(request, item_lists.ItemQuery))
        page = item_lists.load_page(self.get_page(pairs))
        return self.get_paginated_response([_listed(row) for row in page])


def _describe(row: Input) -> InputDetail:
    _, record = next(item_storage.input_records(Input.objects.filter(pk=row.pk)))
    details = item_details(row)
    item_records = dict(item_storage.item_records(row.items.all()))
    items = [
        RatedItem(item_records[one.item.pk], one.scores, one.studies, one.judge_answers)
        for one in details
    ]
    return InputDetail(**_values(record), id=row.pk, items=items)


def _listed(row: item_lists.ListedItem) -> ListedItem:
    return ListedItem(
        input=row.item.input_id,
        input_id=row.item.input.key,
        system=row.item.system.name,
        rank=row.item.rank,
        question=row.item.question,
        status=row.item.status,
        value=row.value,
    )


def _values(record: records.Input) -> dict[str, Any]:
    return {one.name: getattr(record, one.name) for one in fields(record)}
