"""Tables about criteria whose values are categories: shares, differences and agreement."""

import numpy as np

from qgeval.analysis.agreement import agreement
from qgeval.analysis.categories import compare_categories
from qgeval.analysis.coded import CodedResponses
from qgeval.analysis.coefficients import Paired
from qgeval.analysis.correlations import correlations
from qgeval.analysis.data import Ratings, group_sums, varies
from qgeval.analysis.distance_alpha import distance_alpha
from qgeval.reports.dataset import Dataset
from qgeval.reports.draws import Draws
from qgeval.reports.rows import ESTIMATE, Rows
from qgeval.responses.categories import CategoryCriterion
from qgeval.responses.multiple import MultipleCriterion

KINDS = ("choice", "multiple")
COLUMNS = {
    "category_shares": f"criterion system category count {ESTIMATE}",
    "category_differences": f"criterion category system other {ESTIMATE} "
    "system_share other_share p p_adjusted",
    "category_agreement": f"criterion statistic {ESTIMATE}",
    "category_alphas": f"criterion category {ESTIMATE}",
    "category_correlations": f"criterion category metric {ESTIMATE}",
}
# Those that need no order among the values.
_STATISTICS = ("alpha_nominal", "fleiss_kappa", "cohen_kappa", "gwet_ac1", "raw_agreement")


def add_categories(rows: Rows, dataset: Dataset, criterion: str, draws: Draws) -> None:
    coded = dataset.coded[criterion]
    chosen = _chosen(coded)
    _add_shares(rows, dataset, criterion, chosen)
    _add_agreement(rows, coded, criterion, draws)
    for category, ratings in chosen.items():
        if varies(ratings.value):
            _add_category(rows, dataset, ratings, draws, criterion=criterion, category=category)


def _chosen(coded: CodedResponses) -> dict[str, Ratings]:
    """For each category, a rating of 1 where a response holds it and of 0 where it does not."""
    criterion = coded.criterion
    assert isinstance(criterion, CategoryCriterion)
    held = [criterion.chosen(response) for response in coded.distinct]
    chosen = {}
    for label in criterion.options.values():
        holds_it = np.array([label in own for own in held])
        chosen[label] = coded.as_ratings(holds_it[coded.codes], 0, 1)
    return chosen


def _add_shares(rows: Rows, dataset: Dataset, criterion: str, chosen: dict[str, Ratings]) -> None:
    for label, category in compare_categories(chosen).items():
        names, ratings = {"criterion": criterion, "category": label}, chosen[label]
        counts = group_sums(dataset.design.system[ratings.item], ratings.value).astype(int)
        for code, share in category.shares.items():
            system = dataset.systems[code]
            rows.add("category_shares", share, **names, system=system, count=counts[code])
        for pair in category.differences if counts.any() else ():
            rows.add(
                "category_differences",
                pair.difference,
                **names,
                system=dataset.systems[pair.first],
                other=dataset.systems[pair.second],
                system_share=pair.first_mean,
                other_share=pair.second_mean,
                p=pair.p,
                p_adjusted=pair.p_adjusted,
            )


def _add_agreement(rows: Rows, coded: CodedResponses, criterion: str, draws: Draws) -> None:
    clusters = draws.resamples.clusters
    found = agreement(coded, clusters, draws.for_agreement())
    statistics: tuple[str, ...] = _STATISTICS
    if isinstance(coded.criterion, MultipleCriterion):
        found["alpha_masi"] = distance_alpha(coded, clusters, draws.for_agreement())
        statistics = ("alpha_masi", "raw_agreement")
    for statistic in filter(found.__contains__, statistics):
        rows.add("category_agreement", found[statistic], criterion=criterion, statistic=statistic)


def _add_category(
    rows: Rows, dataset: Dataset, ratings: Ratings, draws: Draws, **names: str
) -> None:
    """The raters' agreement on one category, and how each metric follows their choosing it."""
    found = agreement(ratings, draws.resamples.clusters, draws.for_agreement())
    rows.add("category_alphas", found["alpha_nominal"], **names)
    for metric, scores in dataset.scores.items():
        paired = Paired.complete(scores, ratings.item_means, dataset.design)
        pearson = correlations(paired, ratings.scale, "item", draws.resamples).estimates[0]
        rows.add("category_correlations", pearson, **names, metric=metric)
