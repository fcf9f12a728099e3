"""A methods paragraph for a paper on judgements. It names only what this report did."""

from collections.abc import Iterator

from qgeval.analysis.preferences.consistency import SPLITS
from qgeval.reports.preferences.results import PreferenceResults
from qgeval.reports.preferences.system_tables import NOT_CONNECTED, ONE_SIDED
from qgeval.reports.topics import dropout
from qgeval.reports.topics.judge_answers import section as judge_answers
from qgeval.reports.topics.scores.methods import score_methods
from qgeval.reports.wording import RATERS, listed, plural


def methods(results: PreferenceResults) -> str:
    sentences = [*_design(results), *_systems(results), *_raters(results), *_metrics(results)]
    sentences += judge_answers.methods(results)
    sentences += dropout.left_out(results)
    version = results.signature["versions"]["qgeval"]
    sentences.append(f"The analysis used qgeval {version} with seed {results.settings.seed}.")
    return results.isolate(results.reword(" ".join(sentences)))


def _design(results: PreferenceResults) -> Iterator[str]:
    dataset, manifest = results.dataset, results.manifest
    by = f" by {plural(len(dataset.raters), RATERS[manifest.source])}" if dataset.raters else ""
    criteria = listed(map(results.spoken, results.criteria), len(results.criteria))
    yield (
        f"Questions from {plural(len(dataset.systems), 'system')} on "
        f"{plural(dataset.clusters, dataset.unit)} were compared{by} for {criteria}, in "
        f"{plural(results.judgement_count, 'judgement')}."
    )
    if "rankings" in results.judged.files.tables:
        yield (
            "A judgement of several questions was broken into the pairs that it implies, which "
            "count together as one observation."
        )
    if len(results.tables["best_worst"]):
        yield (
            "Questions between the best and the worst count as tied. A system's best-worst score "
            "is the share of its appearances in which it was best, less that in which it was worst."
        )
    if results.tables["judgements"]["automatic_ties"].any():
        yield (
            "Identical questions were not shown together. They count as ties in the systems' "
            "figures, and enter no others. A verdict on such a question counts for each system "
            "that wrote it, but once in the figures on raters and metrics."
        )
    if results.sources.adjudication:
        yield results.sources.adjudication
    if manifest.exclusions:
        reasons = listed(dict.fromkeys(exclusion.reason for exclusion in manifest.exclusions))
        yield f"We excluded {plural(len(manifest.exclusions), 'rater')} ({reasons})."


def _systems(results: PreferenceResults) -> Iterator[str]:
    pairs = results.tables["differences"]
    yield "A tie counts as half a win."
    if pairs.empty:
        return
    within = " within each connected group" if (pairs["note"] == NOT_CONNECTED).any() else ""
    yield (
        "Strengths are maximum-likelihood estimates of the Bradley-Terry model, on the natural log "
        f"scale with mean 0{within}."
    )
    if (pairs["note"] == ONE_SIDED).any():
        yield "Where all comparisons went one way, we added at most one tie for each system."
    tested = pairs.dropna(subset="p")
    if tested.empty:
        return
    scopes = [results.scope(criterion) for criterion in results.criteria]
    raters = " and by rater" if not all(scope.raters_fixed for scope in scopes) else ""
    correction = "Westfall and Young's step-down max-T"
    if (tested["correction"] == "Holm").any():
        correction = "Holm's method"
    yield (
        f"The 95% intervals and the tests use a sandwich variance, clustered by "
        f"{results.dataset.unit}{raters}, with t quantiles and in Wilson's form. Tests of pairs of "
        f"systems were corrected within each criterion by {correction}, and give the ranges of "
        "ranks."
    )
    if limits := max((scope.limits for scope in scopes), key=len):
        yield f"The main claims are about {limits}; we tested apart whether they extend to others."


def _raters(results: PreferenceResults) -> Iterator[str]:
    measured = set(results.tables["agreement"].dropna(subset="estimate")["statistic"])
    if "alpha_nominal" in measured:
        yield (
            "Agreement is Krippendorff's nominal alpha on the verdicts for pairs of questions, "
            f"with a bootstrap interval from {results.settings.resamples:,} resamples of "
            f"{results.dataset.unit}s."
        )
    if "split_half" in measured:
        yield (
            "Split-half reliability is the mean Pearson correlation between the systems' win rates "
            f"in {SPLITS} random halvings of each task's judgements."
        )
    if results.tables["position_bias"]["estimate"].notna().any():
        first, _, pairs = results.order_words
        yield (
            f"Position bias is the share of decided {pairs} that the {first} question won, with "
            "both orders of each pair of systems weighted equally."
        )


def _metrics(results: PreferenceResults) -> Iterator[str]:
    if results.tables["metric_accuracy"]["estimate"].notna().any():
        yield (
            "A metric's accuracy is the share of decided pairs in which the preferred question has "
            "the better score; equal scores count as half right."
        )
    yield from score_methods(results)
