"""Choices as numbers to learn: how many of a question's raters chose a good category."""

from collections.abc import Mapping
from typing import NamedTuple

from qgeval.analysis.coded import CodedResponses
from qgeval.analysis.data import Floats
from qgeval.errors import QgevalError
from qgeval.reports.dataset import Dataset
from qgeval.responses.categories import CategoryCriterion
from qgeval.tables.good_categories import good_categories


class GoodShares(NamedTuple):
    # For each item; NaN where it has no response.
    shares: Floats
    meaning: str


def good_shares(
    dataset: Dataset, good: Mapping[str, list[str]], notes: list[str]
) -> dict[str, GoodShares]:
    """For the criteria in `good`. Categories have no order, so the others cannot be learned."""
    criteria = {name: coded.criterion for name, coded in dataset.coded.items()}
    choices = {name: one for name, one in criteria.items() if isinstance(one, CategoryCriterion)}
    named = good_categories(good, choices)
    reasons = []
    for name in criteria:
        if name not in choices:
            reasons.append(f"Left out {name}, whose responses are neither numbers nor choices.")
        elif name not in named:
            example = f"{name}={choices[name].labels[0]}"
            reasons.append(
                f"Left out {name}, since none of its categories is named as good. Name one, as in "
                f'--good "{example}".'
            )
    if not named and not dataset.ratings:
        raise QgevalError(" ".join(["There is nothing to learn.", *reasons]))
    notes += reasons
    return {name: _shares(dataset.coded[name], choices[name], named[name]) for name in named}


def _shares(coded: CodedResponses, criterion: CategoryCriterion, good: list[str]) -> GoodShares:
    """Where a rater may tick several categories, all that they ticked must be good."""
    is_good = [set(criterion.chosen(response)) <= set(good) for response in coded.responses]
    meaning = f"the share of raters who choose {' or '.join(good)}"
    return GoodShares(coded.as_ratings(is_good, 0, 1).item_means, meaning)
