"""What the methods paragraph says of agreement."""

import numpy as np

from qgeval.reports.results import Results


def rating_methods(results: Results) -> list[str]:
    dataset = results.dataset
    if all(np.bincount(rated.item).max() < 2 for rated in dataset.ratings.values()):
        return []
    return [
        "We measured agreement with Krippendorff's alpha, Fleiss' kappa, Gwet's AC1 and AC2 "
        "(quadratic weights) and the absolute-agreement intraclass correlation, with bootstrap "
        f"intervals over {dataset.unit}s."
    ]
