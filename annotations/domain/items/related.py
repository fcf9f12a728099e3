"""The questions that a system's documents get from each other."""

from collections.abc import Iterator, Sequence

from django.db.models import QuerySet
from django.db.models.fields.json import KT

from annotations.domain.database import batches, locked
from annotations.domain.items import item_storage
from annotations.models import Input, Item, Project, System
from qgeval.analysis.funnel import RELATED
from qgeval.tables import records
from qgeval.tables.records import SOURCE_DOCUMENT


def links_documents(system: System) -> bool:
    return bool((system.settings.get("pipeline") or {}).get("related_questions"))


def documents_to_link(system: System) -> Iterator[records.Input]:
    return (record for _, record in item_storage.input_records(_without_related(system)))


def store_related(system: System, items: Sequence[records.Item]) -> None:
    """Call inside the chunk's transaction."""
    locked(system.project)
    # A retried job may overlap with a newer one for the same system.
    input_ids = dict(_without_related(system).values_list("key", "pk"))
    new = [item for item in items if item.input.input_id in input_ids]
    for some in batches(new):
        item_storage.store_items(
            system.project, some, input_ids=input_ids, system_ids={system.name: system.pk}
        )


def items_from(project: Project, inputs: QuerySet[Input]) -> QuerySet[Item]:
    """The inputs' own items, and the copies of them that other documents were given."""
    own = Item.objects.filter(input__in=inputs)
    linking = [system for system in project.systems.all() if links_documents(system)]
    if not linking:
        return own
    copies = Item.objects.filter(system__in=linking, reason=RELATED)
    copies = copies.alias(source=KT(f"extra__{SOURCE_DOCUMENT}"))
    return own | Item.objects.filter(pk__in=copies.filter(source__in=inputs.values("key")))


def _without_related(system: System) -> QuerySet[Input]:
    """A document keeps the related questions that it has, since a study may have rated them."""
    generated = system.project.inputs.filter(pk__in=system.items.values("input"))
    linked = system.items.filter(reason=RELATED).values("input")
    return generated.exclude(pk__in=linked).order_by("pk")
