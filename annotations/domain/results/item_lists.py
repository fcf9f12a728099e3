"""A project's items, filtered, and sorted by a score or a mean rating."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal

from django.db.models import FloatField, QuerySet, Value
from pydantic import Field

from annotations.domain.items.scores import current_metrics
from annotations.domain.results.mean_ratings import ItemMean, mean_ratings
from annotations.domain.studies.lifecycle import studies_of
from annotations.models import Item, Project, Study
from qgeval.specs.base import Spec, SpecError
from qgeval.specs.manifest import Manifest
from qgeval.tables.records import ItemStatus


class ItemQuery(Spec):
    contains: str = Field("", max_length=200, title="Question contains")
    system: str = Field("", max_length=200, title="System")
    status: ItemStatus | None = Field(None, title="Status")
    study: int | None = Field(
        None, ge=1, lt=2**63, title="Study", description="Only the items in this study."
    )
    metric: str = Field("", description="Only items with this score, sorted by it.")
    criterion: str = Field(
        "", description="Only items rated on this criterion of the study, sorted by their mean."
    )
    order: Literal["lowest", "highest"] = Field("lowest", description="Which comes first.")


@dataclass(frozen=True)
class ListedItem:
    item: Item
    # The score or the mean rating by which the list is sorted, if any.
    value: float | None


class _SlicedFromNearerEnd:
    """Sorted rows for a paginator. With no index, a database sorts all the rows that it skips."""

    def __init__(self, rows: QuerySet[Any]) -> None:
        self._rows = rows
        self._count = rows.count()

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, page: slice) -> list[Any]:
        start, stop, _ = page.indices(self._count)
        if start < self._count - stop:
            return list(self._rows[start:stop])
        from_the_end = self._rows.reverse()[self._count - stop : self._count - start]
        return list(from_the_end)[::-1]


def list_items(project: Project, query: ItemQuery) -> Any:
    """Pairs of an item's id and its value. Cut a page out of them, and give it to `load_page`."""
    if query.metric and query.criterion:
        raise SpecError({"criterion": "sort by a metric or by a criterion, and not by both"})
    if query.metric:
        return _SlicedFromNearerEnd(_by_score(project, query))
    if query.criterion:
        return _by_rating(project, query)
    # Starting from the project's inputs, the database finds them in order in an index.
    items = Item.objects.filter(input__project=project, **_conditions(project, query))
    return items.order_by("input__key", "pk").values_list("pk", Value(None, FloatField()))


def load_page(pairs: Iterable[tuple[int, float | None]]) -> list[ListedItem]:
    values = dict(pairs)
    items = Item.objects.select_related("input", "system", "passage").in_bulk(values)
    return [ListedItem(items[pk], value) for pk, value in values.items() if pk in items]


def rated_studies(project: Project) -> QuerySet[Study]:
    return studies_of(project).exclude(state=Study.State.DRAFT)


def criteria_of(study: Study) -> list[str]:
    if study.state != Study.State.IMPORTED:
        return list(study.spec.numeric)
    return [] if study.compares else _imported_criteria(study, study.slug)


def _conditions(project: Project, query: ItemQuery) -> dict[str, Any]:
    conditions: dict[str, Any] = {"system__project": project}
    if query.system:
        conditions["system"] = project.systems.filter(name=query.system).first()
        if conditions["system"] is None:
            raise SpecError({"system": "choose one of this project's systems"})
    if any(_is_accented_letter(character) for character in query.contains):
        # This is slower, but SQLite, and PostgreSQL in the C locale, tell É from é.
        conditions["question__iregex"] = "".join(map(_in_either_case, query.contains))
    elif query.contains:
        conditions["question__icontains"] = query.contains
    if query.status:
        conditions["status"] = query.status
    if query.study:
        conditions["study_items__study"] = _study_in(project, query)
    return conditions


def _is_accented_letter(character: str) -> bool:
    return not character.isascii() and character.lower() != character.upper()


def _in_either_case(character: str) -> str:
    return f"({re.escape(character.lower())}|{re.escape(character.upper())})"


def _by_score(project: Project, query: ItemQuery) -> QuerySet[Any]:
    metric = current_metrics(project).get(query.metric)
    if metric is None:
        raise SpecError({"metric": "choose a metric that this project has scores for"})
    scores = metric.scores.filter(value__isnull=False)
    if query.contains or query.system or query.status or query.study:
        conditions = _conditions(project, query)
        scores = scores.filter(**{f"item__{key}": value for key, value in conditions.items()})
    order = ("value", "item") if query.order == "lowest" else ("-value", "-item")
    return scores.order_by(*order).values_list("item", "value")


def _by_rating(project: Project, query: ItemQuery) -> tuple[ItemMean, ...]:
    study = _study_in(project, query)
    if query.criterion not in criteria_of(study):
        raise SpecError({"criterion": "choose one of this study's criteria"})
    means = mean_ratings(study, query.criterion)
    if query.contains or query.system or query.status:
        # Only the study's items have a mean, so the database need not check that again.
        conditions = _conditions(project, query.model_copy(update={"study": None}))
        items = Item.objects.filter(input__project=project, **conditions)
        wanted = set(items.values_list("pk", flat=True))
        means = tuple((item_id, mean) for item_id, mean in means if item_id in wanted)
    return means if query.order == "lowest" else means[::-1]


def _study_in(project: Project, query: ItemQuery) -> Study:
    study = rated_studies(project).filter(pk=query.study or 0).first()
    if study is None:
        raise SpecError({"study": "choose one of this project's launched or imported studies"})
    return study


@lru_cache(maxsize=256)
def _imported_criteria(study: Study, slug: str) -> list[str]:
    names = study.imported_responses.values_list("criterion", flat=True)
    # These have no mean to list the items by.
    coded = list(Manifest.parse(study.manifest).coded_criteria)
    return list(names.exclude(criterion__in=coded).order_by("criterion").distinct())
