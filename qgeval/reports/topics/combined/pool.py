"""The items that a rated sample was drawn from, and the metric that each criterion is given."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from qgeval.analysis.data import Codes, Design, Floats, Mask, Ratings, group_means, recode
from qgeval.errors import QgevalError
from qgeval.reports.dataset import KEY, Dataset, build_dataset
from qgeval.reports.sources import Sources
from qgeval.reports.topics.judges.tables import named_pairs, pattern_pairs
from qgeval.reports.topics.scores.dataset import kept_rows
from qgeval.specs.report import ReportSettings
from qgeval.tables.source import quoted
from qgeval.tables.unrated import DRAWN_AT_RANDOM

# With more of a system's scores missing, the rest may not stand for all.
MOST_MISSING = 0.1
_BY_DEFAULT = ("calibrated_{criterion}", "judge_{criterion}")
_NONE_UNRATED = (
    "There is nothing to combine the ratings with: the scores hold no unrated question of the "
    "rated systems. Score all the questions, rated or not."
)
_GROUPS = ["passage_id", "document_id"]


@dataclass(frozen=True)
class Pool:
    """Each array has an entry for every item, rated or not. Systems have the rated ones' codes."""

    design: Design
    systems: int
    # Put to raters, whether or not a rating that counts came of it.
    sampled: Mask
    # What a reader is told the sample holds, "passage" or "input", and each item's code for it.
    unit: str
    units: Codes
    scores: dict[str, Floats]
    # For each rated item, its place here.
    places: Codes
    # By criterion, the metric that its ratings are combined with.
    metrics: dict[str, str]

    def placed(self, ratings: Ratings) -> Ratings:
        return replace(ratings, item=self.places[ratings.item], design=self.design)

    def filled_scores(self, metric: str) -> Floats:
        """A gap gets its system's mean. A system with too many gets zeros, which change nothing."""
        scores, system = self.scores[metric], self.design.system
        known = np.isfinite(scores)
        means = group_means(system[known], scores[known], self.systems)
        is_used = np.ones(self.systems, bool)
        for part in (self.sampled, ~self.sampled):
            missing = group_means(system[part], 1.0 - known[part], self.systems)
            is_used &= missing <= MOST_MISSING
        return np.where(is_used[system], np.where(known, scores, means[system]), 0.0)


def is_drawn_by_study(sources: Sources) -> bool:
    is_random = sources.manifest.design.get(DRAWN_AT_RANDOM) is True
    return is_random and sources.unrated_scores is not None


def find_pool(sources: Sources, dataset: Dataset, settings: ReportSettings) -> Pool | None:
    """None if nothing is to be combined. What was asked for and cannot be done is an error."""
    is_asked = settings.random_sample or bool(settings.combine_with)
    if not is_asked and not (is_drawn_by_study(sources) and dataset.ratings):
        return None
    if is_asked:
        _check_request(sources, dataset, settings)
    metrics = _chosen_metrics(dataset, settings.combine_with)
    if is_asked and not metrics:
        raise QgevalError(
            "The scores hold no judge or learned metric for these criteria. Name the metric to "
            "combine the ratings with, using --combine-with."
        )
    pool = _pool(sources, dataset, metrics) if metrics else None
    if pool is None or not pool.sampled.all():
        return pool
    if is_asked:
        raise QgevalError(_NONE_UNRATED)
    return None


def _check_request(sources: Sources, dataset: Dataset, settings: ReportSettings) -> None:
    if sources.scores is None or not dataset.ratings:
        raise QgevalError("Combining needs ratings on a scale, and scores of all the questions.")
    if sources.manifest.search:
        raise QgevalError("The ratings of a search for the best system cannot be combined.")
    if not settings.random_sample and not is_drawn_by_study(sources):
        if sources.unrated_scores is None and len(sources.scores) <= len(dataset.items):
            raise QgevalError(_NONE_UNRATED)
        raise QgevalError(
            "Ratings can be combined with scores only if the rated questions were drawn at "
            "random from the scored ones. If they were, say so with --random-sample."
        )


def _chosen_metrics(dataset: Dataset, asked: tuple[str, ...]) -> dict[str, str]:
    """By name, and never by which does best: that would make the intervals too narrow."""
    chosen: dict[str, str] = {}
    for name in asked:
        for criterion, metric in named_pairs(dataset, name, "metric"):
            if chosen.setdefault(criterion, metric) != metric:
                raise QgevalError(
                    f"Both {quoted(chosen[criterion])} and {quoted(metric)} would be combined "
                    f"with the ratings of {quoted(criterion)}. Choose one for each criterion."
                )
    for pattern in () if asked else _BY_DEFAULT:
        chosen = dict(pattern_pairs(dataset, pattern)) | chosen
    return {criterion: chosen[criterion] for criterion in dataset.ratings if criterion in chosen}


def _pool(sources: Sources, dataset: Dataset, metrics: dict[str, str]) -> Pool:
    scores = pd.concat([sources.scores, sources.unrated_scores])
    scores = sources.references.blanked(scores.groupby(KEY, as_index=False).first())
    sources = replace(sources, scores=scores)
    counting = sources.ratings[sources.ratings["counts"]]
    rated = counting[[*KEY, *_GROUPS, "question_id"]].drop_duplicates()
    scored = kept_rows(scores, sources)[[*KEY, *_GROUPS]].assign(question_id="")
    rows = pd.concat([rated.astype(scored.dtypes), scored], ignore_index=True)
    everything = build_dataset(sources, rows.assign(rater="", criterion="", value=np.nan))

    keys = pd.MultiIndex.from_frame(everything.items[KEY])
    places = keys.get_indexer(pd.MultiIndex.from_frame(dataset.items[KEY]))
    system = pd.Index(dataset.systems).get_indexer(pd.Index(everything.systems))
    system = system[everything.design.system]
    inside = system >= 0
    documents = None
    if dataset.fixed_unit:
        # The figures hold for the rated documents, which are too few to speak for others.
        documents = everything.groupings[dataset.fixed_unit]
        inside &= np.isin(documents, documents[places])
    design = Design(everything.groupings[dataset.unit], everything.design.input, system, documents)
    unit = "passage" if "passage" in dataset.groupings and dataset.unit != "input" else "input"
    return Pool(
        design=design[inside],
        systems=len(dataset.systems),
        sampled=keys.isin(pd.MultiIndex.from_frame(sources.ratings[KEY].drop_duplicates()))[inside],
        unit=unit,
        units=recode(everything.groupings[unit][inside]),
        scores={name: everything.scores[name][inside] for name in metrics.values()},
        places=(inside.cumsum() - 1)[places],
        metrics=metrics,
    )
