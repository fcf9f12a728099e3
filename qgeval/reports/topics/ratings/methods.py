"""What the methods paragraph says of agreement."""

import numpy as np

from qgeval.reports.results import Results


def rating_methods(results: Results) -> list[str]:
    dataset = results.dataset
    if all(np.bincount(rated.item).max() < 2 for rated in dataset.ratings.values()):
        return []
    if all(results.level(criterion) == "interval" for criterion in results.criteria):
        return [
            "We measured agreement with Krippendorff's alpha for interval data and the "
            "absolute-agreement intraclass correlation, with bootstrap intervals over "
            f"{dataset.unit}s."
        ]
    kappas = "Fleiss' kappa"
    if len(results.select("agreement", statistic="cohen_kappa")):
        kappas = "Fleiss' and Cohen's kappa"
    return [
        f"We measured agreement with Krippendorff's alpha, {kappas}, Gwet's AC1 and AC2 "
        "(quadratic weights) and the absolute-agreement intraclass correlation, with bootstrap "
        f"intervals over {dataset.unit}s."
    ]
