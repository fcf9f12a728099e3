"""Systems and their items."""

from dataclasses import dataclass, field, fields
from typing import Annotated, Literal

from drf_spectacular.utils import OpenApiExample, extend_schema
from pydantic import Field
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from typing_extensions import TypedDict

from annotations.api.base import ObjectViewSet
from annotations.api.parsers import parse_query
from annotations.api.schemas import in_query
from annotations.domain.descriptions import (
    Data,
    JobData,
    StudyDetail,
    describe_job,
    describe_study_fully,
    one_of,
    shaped,
)
from annotations.domain.items import item_storage, scores, systems
from annotations.domain.studies import system_renaming
from annotations.domain.training import trainings
from annotations.models import (
    Item,
    Project,
    System,
)
from qgeval.analysis.funnel import Funnel
from qgeval.specs.base import Spec
from qgeval.specs.generation import GenerationSettings
from qgeval.tables import records

_BEAMS = OpenApiExample(
    "Beams",
    {"name": "beams", "settings": {"model": "google/flan-t5-small", "beams": 5}},
    request_only=True,
)


class NoSettings(Spec):
    """Of a system that is not a model."""


class SystemData(TypedDict):
    id: int
    name: str
    kind: Annotated[str, one_of(System.Kind)]
    settings: Annotated[Data, shaped(GenerationSettings | NoSettings)]
    signature: str
    passages_cut: int
    figures: Data


class NewSystem(Spec):
    name: str = ""
    settings: GenerationSettings | None = Field(
        None, description="Without them, the system is the inputs' references."
    )


class SystemName(Spec):
    name: str


class Generating(TypedDict):
    job: JobData | None


class AddedSystem(SystemData, Generating):
    pass


class SystemDetail(SystemData):
    funnel: Funnel


class ItemFilter(Spec):
    status: Literal["all", records.ItemStatus] = "all"


@dataclass(frozen=True)
class ScoredItem(records.Item):
    scores: dict[str, float | None] = field(default_factory=dict)


class ProjectSystemsViewSet(ObjectViewSet[Project]):
    model = Project

    @extend_schema(responses=SystemData)
    def list(self, request: Request, pk: int) -> Response:
        page = self.get_page(self.get_object().systems.order_by("pk"))
        return self.get_paginated_response([_describe(system) for system in page])

    @extend_schema(request=NewSystem, responses=AddedSystem, examples=[_BEAMS])
    def create(self, request: Request, pk: int) -> Response:
        project = self.get_object()
        body = NewSystem.parse(request.data)
        if body.settings is None:
            system = systems.add_references(self.user, project, name=body.name)
            return Response(AddedSystem(**_describe(system), job=None), status=201)
        job = systems.add_model(self.user, project, name=body.name, values=body.settings)
        assert job.system is not None
        added = AddedSystem(**_describe(job.system), job=describe_job(job))
        return Response(added, status=201)


class SystemViewSet(ObjectViewSet[System]):
    model = System

    @extend_schema(responses=SystemDetail)
    def retrieve(self, request: Request, pk: int) -> Response:
        system = self.get_object()
        return Response(SystemDetail(**_describe(system), funnel=systems.funnel_of(system)))

    @extend_schema(request=SystemName, responses=SystemData)
    def partial_update(self, request: Request, pk: int) -> Response:
        system = self.get_object()
        name = SystemName.parse(request.data).name
        renamed = system_renaming.rename_system(self.user, system, name=name)
        return Response(_describe(renamed))

    @extend_schema(responses={204: None})
    def destroy(self, request: Request, pk: int) -> Response:
        systems.delete_system(self.user, self.get_object())
        return Response(status=204)

    @extend_schema(responses=Generating)
    @action(detail=True, methods=["post"])
    def complete(self, request: Request, pk: int) -> Response:
        """Generates what is missing."""
        job = systems.complete_system(self.user, self.get_object())
        return Response(Generating(job=describe_job(job) if job else None))

    @extend_schema(responses={201: StudyDetail})
    @action(detail=True, methods=["post"])
    def compare(self, request: Request, pk: int) -> Response:
        """Drafts a study of this system and all that was trained from it."""
        study = trainings.compare_variants(self.user, self.get_object())
        return Response(describe_study_fully(self.user, study), status=201)


class SystemItemsViewSet(ObjectViewSet[System]):
    model = System

    @extend_schema(parameters=in_query(ItemFilter), responses=ScoredItem)
    def list(self, request: Request, pk: int) -> Response:
        system = self.get_object()
        status = parse_query(request, ItemFilter).status
        items = system.items.all() if status == "all" else system.items.filter(status=status)
        # Only ids are sorted and skipped, so that a late page is as quick as the first.
        ids = self.get_page(items.order_by("pk").values_list("pk", flat=True))
        page = Item.objects.filter(pk__in=ids).order_by("pk")
        values = scores.scores_by_item(system.project, page)
        scored = [_with_scores(item, values[id]) for id, item in item_storage.item_records(page)]
        return self.get_paginated_response(scored)


def _with_scores(item: records.Item, scores: dict[str, float | None]) -> ScoredItem:
    own = {one.name: getattr(item, one.name) for one in fields(item)}
    return ScoredItem(**own, scores=scores)


def _describe(system: System) -> SystemData:
    return SystemData(
        id=system.pk,
        name=system.name,
        kind=system.kind,
        settings=system.settings,
        signature=system.signature,
        passages_cut=system.passages_cut,
        figures=system.figures,
    )
