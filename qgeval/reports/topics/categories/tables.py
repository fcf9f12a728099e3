"""Tables about criteria whose values are categories: shares, differences and agreement."""

import numpy as np

from qgeval.analysis.agreement import agreement
from qgeval.analysis.categories import compare_categories
from qgeval.reports.dataset import Dataset
from qgeval.reports.draws import Draws
from qgeval.reports.rows import ESTIMATE, Rows
from qgeval.specs.manifest import Scale

COLUMNS = {
    "category_shares": f"criterion system category count {ESTIMATE}",
    "category_differences": f"criterion category system other {ESTIMATE} "
    "system_share other_share p p_adjusted",
    "category_agreement": f"criterion statistic {ESTIMATE}",
}
# Those that need no order among the values.
_STATISTICS = ("alpha_nominal", "fleiss_kappa", "cohen_kappa", "gwet_ac1", "raw_agreement")


def add_categories(
    rows: Rows, dataset: Dataset, criterion: str, scale: Scale, draws: Draws
) -> None:
    responses = dataset.categories[criterion]
    systems = dataset.design.system[responses.item]
    for category in compare_categories(responses):
        names = {"criterion": criterion, "category": scale.labels[category.value - 1]}
        counts = np.bincount(systems[responses.value == category.value], None, len(dataset.systems))
        for code, share in category.shares.items():
            system = dataset.systems[code]
            rows.add("category_shares", share, **names, system=system, count=counts[code])
        for pair in category.differences:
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
    found = agreement(responses, draws.resamples.clusters, draws.for_agreement())
    for statistic in filter(found.__contains__, _STATISTICS):
        rows.add("category_agreement", found[statistic], criterion=criterion, statistic=statistic)
