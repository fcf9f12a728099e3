"""What the methods paragraph says of the judges."""

from qgeval.reports.results import Results
from qgeval.specs.report import EPSILONS


def judge_methods(results: Results) -> list[str]:
    if results.tables["judges"]["winning_rate"].isna().all():
        return []
    kind = results.settings.rater_type
    return [
        "We tested whether model judges can replace raters with the alternative annotator test "
        "(Calderon, Reichart and Dror, 2025), with root mean squared error as the alignment, "
        f"epsilon = {EPSILONS[kind]:g} for {kind} raters, t-tests clustered by "
        f"{results.dataset.unit}, and Benjamini and Yekutieli's correction at 5% over the raters."
    ]
