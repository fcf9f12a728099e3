"""Tables about the raters: agreement, distributions, profiles and repeats."""

import numpy as np
import pandas as pd

from qgeval.analysis.agreement import agreement
from qgeval.analysis.data import Estimate, Ratings, group_means
from qgeval.analysis.raters import RaterProfile, rater_profiles, self_agreement
from qgeval.reports.dataset import KEY, Dataset, build_dataset
from qgeval.reports.draws import Draws
from qgeval.reports.rows import ESTIMATE, Rows
from qgeval.reports.sources import Sources
from qgeval.responses.criterion import Level
from qgeval.specs.manifest import Scale
from qgeval.tables.records import Reason

COLUMNS = {
    "agreement": f"criterion statistic {ESTIMATE}",
    "distribution": "criterion system value label count share",
    "rater_profiles": "criterion rater ratings mean n severity severity_low severity_high "
    "agreement agreement_low agreement_high correlation note",
    "self_agreement": f"criterion rater {ESTIMATE} mean_change",
}

ALL_SYSTEMS = ""
_MOST_POINTS = 11
_BANDS = 5
# On a continuous scale, raters who agree well still seldom give the very same number.
_OF_EXACT_MATCHES = {"alpha_nominal", "fleiss_kappa", "cohen_kappa", "gwet_ac1", "raw_agreement"}


def add_agreement(rows: Rows, dataset: Dataset, criterion: str, level: Level, draws: Draws) -> None:
    ratings = dataset.ratings[criterion]
    for name, found in agreement(ratings, draws.resamples.clusters, draws.for_agreement()).items():
        if level != "interval" or name not in _OF_EXACT_MATCHES:
            rows.add("agreement", found, criterion=criterion, statistic=name)


def add_raters(rows: Rows, dataset: Dataset, criterion: str, level: Level) -> None:
    ratings = dataset.ratings[criterion].once
    profiles = rater_profiles(ratings)
    alone = Estimate(note="No one else rated their questions.")
    sizes, means = np.bincount(ratings.rater), group_means(ratings.rater, ratings.value)
    for rater in np.flatnonzero(sizes).tolist():
        profile = profiles.get(rater, RaterProfile(alone, alone, np.nan))
        severity = profile.severity
        matches = Estimate() if level == "interval" else profile.agreement
        note = severity.note if np.isnan(severity.low) else ""
        if not note and np.isnan(profile.correlation):
            note = "No correlation: their ratings or the others' do not vary."
        rows.add(
            "rater_profiles",
            criterion=criterion,
            rater=dataset.raters[rater],
            ratings=sizes[rater],
            mean=means[rater],
            n=severity.n,
            severity=severity.estimate,
            severity_low=severity.low,
            severity_high=severity.high,
            agreement=matches.estimate,
            agreement_low=matches.low,
            agreement_high=matches.high,
            correlation=profile.correlation,
            note=note,
        )


def add_distribution(rows: Rows, dataset: Dataset, criterion: str, scale: Scale) -> None:
    """How often each point was given. A fine scale is cut into bands, named by their start."""
    ratings = dataset.ratings[criterion]
    points = np.arange(scale.low, min(scale.high, scale.low + _MOST_POINTS) + 1)
    if len(points) <= _MOST_POINTS and np.isin(ratings.value, points).all():
        starts = points.astype(np.float64)
        labels = list(scale.labels) if len(scale.labels) == len(points) else [""] * len(points)
    else:
        edges = np.linspace(scale.low, scale.high, _BANDS + 1)
        starts = edges[:-1]
        labels = [f"to {'' if end == scale.high else 'under '}{end:g}" for end in edges[1:]]

    system = dataset.design.system[ratings.item]
    parts: dict[str, Ratings] = {ALL_SYSTEMS: ratings.once}
    parts |= {dataset.systems[code]: ratings[system == code] for code in np.unique(system)}
    for name, part in parts.items():
        counts = np.bincount(np.digitize(part.value, starts) - 1, minlength=len(starts))
        for value, label, count in zip(starts, labels, counts, strict=True):
            cells = {"value": value, "label": label, "count": count, "share": count / len(part)}
            rows.add("distribution", criterion=criterion, system=name, **cells)


def add_self_agreement(rows: Rows, sources: Sources) -> None:
    """Each repeat beside the same rater's counting rating of that question."""
    ratings, key = sources.ratings, [*KEY, "rater", "criterion"]
    repeats = ratings[(ratings["reason"] == Reason.REPEAT) & ratings["value"].notna()]
    if repeats.empty:
        return
    again = repeats.drop_duplicates(key)[[*key, "value"]].rename(columns={"value": "again"})
    both: pd.DataFrame = ratings[ratings["counts"]].merge(again, on=key)
    if both.empty:
        return
    first, second = (build_dataset(sources, both.assign(value=both[c])) for c in ("value", "again"))
    for criterion in first.responses:
        for rater, (same, moved) in _self_agreement(first, second, criterion).items():
            name, scale = first.raters[rater], sources.manifest.scales[criterion]
            if scale.is_numeric and scale.level == "interval":
                same = Estimate(n=same.n)
            note = same.note if np.isnan(same.low) else ""
            rows.add(
                "self_agreement",
                same,
                criterion=criterion,
                rater=name,
                mean_change=moved,
                note=note,
            )


def _self_agreement(
    first: Dataset, second: Dataset, criterion: str
) -> dict[int, tuple[Estimate, float]]:
    """By rater: the share of repeats with the same response, and the mean change of a rating."""
    if criterion in first.ratings:
        return self_agreement(first.ratings[criterion].once, second.ratings[criterion].once.value)
    given, again = first.coded[criterion].once, second.coded[criterion].once
    if not given.criterion.has_agreement:
        return {}
    is_same = list(map(given.criterion.is_same, given.responses, again.responses))
    found = self_agreement(given.as_ratings(is_same, 0, 1), np.ones(len(given)))
    return {rater: (same, np.nan) for rater, (same, _) in found.items()}
