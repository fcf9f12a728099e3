"""What the methods paragraph says of the metrics."""

from qgeval.reports.results import Results
from qgeval.reports.wording import listed, plural


def metric_methods(results: Results) -> list[str]:
    dataset, settings = results.dataset, results.settings
    if not dataset.scores:
        return []
    metrics = results.manifest.metrics
    drawn = (
        " and systems, with raters" if settings.resample_systems else ", with systems and raters"
    )
    sentences = [
        f"We correlated {plural(len(metrics), 'metric')} with the mean ratings (Pearson's r, "
        "Spearman's rho, Kendall's tau-b) over all questions, within each input and over system "
        f"means. The 95% intervals come from {settings.resamples:,} bootstrap resamples of "
        f"{dataset.unit}s{drawn} fixed."
    ]
    if dataset.fixed_unit:
        sentences.append(f"The {dataset.fixed_unit}s were few, so we treated them as fixed.")
    if results.sources.references.metrics:
        sentences.append(
            "We left the reference questions out of these analyses, since similarity metrics "
            "score them against themselves."
        )
    if results.tables["corrected_correlations"]["estimate"].notna().any():
        sentences.append(
            "We also corrected Pearson's r for attenuation, with the mean ratings' reliability "
            "estimated from the questions that had several ratings."
        )
    flipped = [name for name, info in metrics.items() if info.lower_is_better]
    flipped += map(results.spoken, sorted(dataset.lower_is_better))
    if flipped:
        sentences.append(f"We negated {listed(flipped, len(flipped))}, for which lower is better.")
    if len(metrics) > 1:
        sentences.append(
            f"Metrics were compared by paired permutation of whole {dataset.unit}s "
            f"({settings.resamples:,} permutations) and by the paired bootstrap, taking the larger "
            "p-value, with the step-down max-T correction for all pairs of metrics."
        )
    return sentences
