"""The items that a study left unrated, whose scores a report can combine with its ratings."""

from random import Random

from django.db.models import Max, QuerySet

from annotations.domain.database import listed
from annotations.domain.items import item_storage
from annotations.domain.studies.selection import eligible_inputs
from annotations.models import Item, Study
from qgeval.allocation.selection import sample_inputs

# Beyond the larger of these, more unrated inputs would add time and hardly any precision.
_MOST_INPUTS = 5000
_MOST_FOR_EACH_RATED = 10


def may_be_combined(study: Study) -> bool:
    """Whether the study rated a sample, or may have: of an import, only its owner knows."""
    if study.compares or study.state == Study.State.DRAFT:
        return False
    if study.state == Study.State.IMPORTED:
        return True
    return bool(study.spec.sample_inputs) and study.spec.goal != "best"


def unrated_items(study: Study, systems: list[str]) -> QuerySet[Item]:
    """Those of the study's systems, on inputs that it could have taken and did not."""
    items = item_storage.items_of(study.project, systems)
    taken = set(study.study_items.values_list("item__input", flat=True))
    if study.state == Study.State.IMPORTED:
        inputs = list(items.order_by("input").values_list("input", flat=True).distinct())
    else:
        inputs = _drawn_from(study, systems, items, taken)
    others = [pk for pk in inputs if pk not in taken]
    most = max(_MOST_INPUTS, _MOST_FOR_EACH_RATED * len(taken))
    return items.filter(input__in=listed(sample_inputs(others, most, Random(0))))


def _drawn_from(
    study: Study, systems: list[str], items: QuerySet[Item], taken: set[int]
) -> list[int]:
    """Inputs that came after the launch had no chance to be drawn, so they are left out."""
    spec = study.spec.model_copy(update={"systems": tuple(systems)})
    inputs = eligible_inputs(study.project, items, spec)
    if set(sample_inputs(inputs, spec.sample_inputs, Random(spec.seed))) == taken:
        return inputs
    # The project has changed. Items up to the study's newest were certainly there at its launch.
    newest = study.study_items.aggregate(newest=Max("item"))["newest"]
    return eligible_inputs(study.project, items.filter(pk__lte=newest), spec)
