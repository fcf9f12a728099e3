"""What the methods paragraph says of the systems."""

from qgeval.reports.results import Results
from qgeval.reports.topics.systems.scope import Scope
from qgeval.reports.wording import listed


def system_methods(results: Results) -> list[str]:
    dataset, unit = results.dataset, results.dataset.unit
    scopes = [Scope.of(dataset, criterion) for criterion in results.criteria]
    by_rater = "" if all(scope.raters_fixed for scope in scopes) else " and by rater"
    sentences = [
        "A system's score is the mean of its questions' mean ratings; its 95% interval uses "
        f"standard errors clustered by {unit}{by_rater}, with score limits for skewed ratings."
    ]
    if len(dataset.systems) > 1:
        sentences.append(
            "We tested all pairs of systems in the same way, paired on what they share, with "
            "Westfall and Young's step-down max-T correction within each criterion."
        )
    limits = dict.fromkeys(scope.limits for scope in scopes if scope.limits)
    if limits:
        sentences.append(
            f"These results are about {listed(limits, last='or')}; to see whether they extend to "
            "others, we clustered the standard errors by those as well."
        )
    if results.settings.mixed_model:
        sentences.append(
            "We also fitted a cumulative-link mixed model (logit link, Laplace approximation) with "
            f"system as a fixed effect and random intercepts for {unit} and rater."
        )
    return sentences
