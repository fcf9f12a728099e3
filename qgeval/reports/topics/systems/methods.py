"""What the methods paragraph says of the systems."""

from qgeval.reports.results import Results


def system_methods(results: Results) -> list[str]:
    unit, several = results.dataset.unit, len(results.dataset.raters) > 1
    sentences = [
        "A system's score is the mean of its questions' mean ratings; its 95% interval uses "
        f"standard errors clustered by {unit}{' and by rater' * several}, widened for small and "
        "skewed samples."
    ]
    if len(results.dataset.systems) > 1:
        sentences.append(
            "We tested all pairs of systems in the same way, paired on what they share, with "
            "Holm's correction within each criterion."
        )
    if results.settings.mixed_model:
        sentences.append(
            "We also fitted a cumulative-link mixed model (logit link, Laplace approximation) with "
            f"system as a fixed effect and random intercepts for {unit} and rater."
        )
    return sentences
