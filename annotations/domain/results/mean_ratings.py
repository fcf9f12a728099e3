"""Each item's mean rating on one criterion, worked out by the database for a sorted list."""

from functools import lru_cache
from typing import Any

from django.db.models import Avg, FloatField, QuerySet, TextField, Value
from django.db.models.fields.json import KeyTextTransform
from django.db.models.functions import Cast, NullIf

from annotations.domain.database import listed
from annotations.domain.rating import places
from annotations.models import Step, Study

# An item's id, and its mean.
ItemMean = tuple[int, float]


def mean_ratings(study: Study, criterion: str) -> tuple[ItemMean, ...]:
    """Over the ratings that count, lowest first."""
    finished = places.holders(study.pk).filter(rater__finished_at__isnull=False)
    assignment_ids = tuple(finished.order_by("pk").values_list("pk", flat=True))
    return _sorted_means(study, study.slug, criterion, assignment_ids)


@lru_cache(maxsize=4)
def _sorted_means(
    study: Study, slug: str, criterion: str, assignment_ids: tuple[int, ...]
) -> tuple[ItemMean, ...]:
    """Kept between pages, since imported ratings and a finished rater's never change.

    The slug tells apart two studies that have had the same id.
    """
    if study.state == Study.State.IMPORTED:
        means = _imported_means(study, criterion)
    else:
        means = _hosted_means(assignment_ids, criterion)
    rated = [(item_id, mean) for item_id, mean in means if mean is not None]
    return tuple(sorted(rated, key=lambda pair: (pair[1], pair[0])))


def _imported_means(study: Study, criterion: str) -> QuerySet[Any]:
    ratings = study.imported_responses.filter(criterion=criterion, counts=True)
    return ratings.values_list("item").annotate(mean=Avg("value"))


def _hosted_means(assignment_ids: tuple[int, ...], criterion: str) -> QuerySet[Any]:
    steps = Step.objects.filter(
        assignment__in=listed(assignment_ids),
        is_repeat=False,
        task__task_items__stage__isnull=False,
    )
    text = KeyTextTransform(criterion, "responses")
    # SQLite gives "cannot judge" as the word null, which it would then cast to 0.
    rating = Cast(NullIf(text, Value("null"), output_field=TextField()), FloatField())
    return steps.values_list("task__task_items__item").annotate(mean=Avg(rating))
