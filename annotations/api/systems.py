"""Systems and their items."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import Literal

from pydantic import Field
from typing_extensions import TypedDict

from annotations.api.calls import Call, Page, Paging
from annotations.api.operations import Routes
from annotations.domain.descriptions import JobData, SystemData, describe_job, describe_system
from annotations.domain.items import item_storage, scores, systems
from annotations.models import Item, Project, System
from qgeval.analysis.funnel import Funnel
from qgeval.specs.base import Spec
from qgeval.specs.generation import GenerationSettings
from qgeval.tables import records

route = Routes("Systems")
_EXAMPLE = {"name": "beams", "settings": {"model": "google/flan-t5-small", "beams": 5}}


class NewSystem(Spec):
    name: str = ""
    settings: GenerationSettings | None = Field(
        None, description="Without them, the system is the inputs' references."
    )


class Generating(TypedDict):
    job: JobData | None


class AddedSystem(SystemData, Generating):
    pass


class SystemDetail(SystemData):
    funnel: Funnel


class ItemQuery(Paging):
    status: Literal["all", records.ItemStatus] = "all"


@dataclass(frozen=True)
class ScoredItem(records.Item):
    scores: dict[str, float | None] = field(default_factory=dict)


@route("GET projects/<int:pk>/systems/")
def list_systems(call: Call, project: Project) -> Page[SystemData]:
    return call.page_of_each(project.systems.order_by("pk"), describe_system)


@route("POST projects/<int:pk>/systems/", body=NewSystem, status=201, example=_EXAMPLE)
def add_system(call: Call, project: Project) -> AddedSystem:
    name, settings = call.body.get("name", ""), call.body.get("settings")
    if settings is None:
        system = systems.add_references(call.user, project, name=name)
        return AddedSystem(**describe_system(system), job=None)
    job = systems.add_model(call.user, project, name=name, values=settings)
    assert job.system is not None
    return AddedSystem(**describe_system(job.system), job=describe_job(job))


@route("GET systems/<int:pk>/")
def get_system(call: Call, system: System) -> SystemDetail:
    return SystemDetail(**describe_system(system), funnel=systems.funnel_of(system))


@route("DELETE systems/<int:pk>/")
def delete_system(call: Call, system: System) -> None:
    systems.delete_system(call.user, system)


@route("POST systems/<int:pk>/complete/")
def complete_system(call: Call, system: System) -> Generating:
    """Generates what is missing."""
    job = systems.complete_system(call.user, system)
    return Generating(job=describe_job(job) if job else None)


@route("GET systems/<int:pk>/items/", query=ItemQuery)
def list_items(call: Call, system: System) -> Page[ScoredItem]:
    def describe(ids: Sequence[int]) -> list[ScoredItem]:
        items = Item.objects.filter(pk__in=ids).order_by("pk")
        values = scores.scores_by_item(system.project, items)
        return [
            ScoredItem(**{f.name: getattr(item, f.name) for f in fields(item)}, scores=values[pk])
            for pk, item in item_storage.item_records(items)
        ]

    items = system.items.order_by("pk")
    if call.query.status != "all":
        items = items.filter(status=call.query.status)
    return call.page(items.values_list("pk", flat=True), describe)
