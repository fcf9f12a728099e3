"""Each item's mean rating on one criterion, worked out by the database for a sorted list."""

from functools import lru_cache
from typing import Any

from django.db.models import Avg, Exists, FloatField, Max, OuterRef, QuerySet, TextField, Value
from django.db.models.fields.json import KeyTextTransform
from django.db.models.functions import Cast, NullIf

from annotations.domain.database import listed
from annotations.domain.rating import places
from annotations.models import Step, Study

# An item's id, and its mean.
ItemMean = tuple[int, float]


def mean_ratings(study: Study, criterion: str) -> tuple[ItemMean, ...]:
    """Over the ratings that count, lowest first."""
    counting = places.counting(study.pk)
    assignment_ids = tuple(counting.order_by("pk").values_list("pk", flat=True))
    changed_at = counting.filter(answered__gt=0).aggregate(last=Max("active_at"))["last"]
    return _sorted_means(study, study.slug, criterion, assignment_ids, changed_at)


@lru_cache(maxsize=4)
def _sorted_means(
    study: Study, slug: str, criterion: str, assignment_ids: tuple[int, ...], changed_at: object
) -> tuple[ItemMean, ...]:
    """Kept between pages, since imported ratings and a finished rater's never change.

    The slug tells apart two studies that have had the same id. `changed_at` is when a team's
    ratings last changed.
    """
    if study.state == Study.State.IMPORTED:
        means = _imported_means(study, criterion)
    else:
        means = _hosted_means(study, assignment_ids, criterion)
    rated = [(item_id, mean) for item_id, mean in means if mean is not None]
    return tuple(sorted(rated, key=lambda pair: (pair[1], pair[0])))


def _imported_means(study: Study, criterion: str) -> QuerySet[Any]:
    ratings = study.imported_responses.filter(criterion=criterion, counts=True)
    return ratings.values_list("item").annotate(mean=Avg("value"))


def _hosted_means(study: Study, assignment_ids: tuple[int, ...], criterion: str) -> QuerySet[Any]:
    steps = Step.objects.filter(
        assignment__in=listed(assignment_ids),
        is_repeat=False,
        task__task_items__stage__isnull=False,
    )
    if study.spec.is_team and len(study.spec.passes) > 1:
        same_task = Step.objects.filter(task=OuterRef("task"), assignment=OuterRef("assignment"))
        steps = steps.filter(~Exists(same_task.filter(is_repeat=False, answered_at=None)))
    text = KeyTextTransform(criterion, "responses")
    # SQLite gives "cannot judge" as the word null, which it would then cast to 0.
    rating = Cast(NullIf(text, Value("null"), output_field=TextField()), FloatField())
    return steps.values_list("task__task_items__item").annotate(mean=Avg(rating))
