"""Resamples for simulated studies, and studies drawn from QGEval's passages."""

from dataclasses import replace
from functools import cache

import numpy as np

from harness.simulated_studies import Study
from qgeval.analysis.data import Design
from qgeval.analysis.resampling import Resamples, draw_counts, draw_swaps
from qgeval.reports.dataset import build_dataset
from qgeval.reports.sources import read_sources
from qgeval.reports.topics.subsets.tables import question_lengths
from qgeval.specs.report import ReportSettings

RESAMPLES = 500
_POOL = 20


def resamples_for(study, rng, *, systems=False):
    design = study.ratings.design
    clusters = _pooled(draw_counts, design.cluster.max() + 1, rng.integers(_POOL))
    if not systems:
        return Resamples(clusters)
    return Resamples(clusters, _pooled(draw_counts, design.system.max() + 1, rng.integers(_POOL)))


def swaps_for(study, rng):
    return _pooled(draw_swaps, study.ratings.design.cluster.max() + 1, rng.integers(_POOL))


@cache
def _pooled(draw, size, number):
    """From a pool, since drawing resamples takes longer than using them."""
    return draw(size, RESAMPLES, np.random.default_rng([size, number]))


def qgeval_study(data, criterion):
    """All of QGEval but the references, with the names of its metrics."""
    ratings, scores, items = (
        data / "qgeval" / f"{name}.csv" for name in ("ratings", "scores", "items")
    )
    sources = read_sources([ratings], scores, items, {}, ReportSettings())
    generated = ~sources.ratings["system"].isin(sources.references.systems)
    dataset = build_dataset(sources, sources.ratings[generated])
    lengths = question_lengths(dataset, "en")
    study = Study(dataset.ratings[criterion], list(dataset.scores.values()), lengths)
    return study, list(dataset.scores)


def redrawn(study, passages, rng):
    """Passages drawn with replacement from a study in which every rater rated everything."""
    rated = study.ratings
    systems, raters = rated.design.system.max() + 1, rated.rater.max() + 1
    passage, system = np.indices((passages, systems)).reshape(2, -1)
    item, rater = np.indices((passages * systems, raters)).reshape(2, -1)
    chosen = rng.integers(rated.design.input.max() + 1, size=passages)
    source = chosen[passage] * systems + system
    ratings = replace(
        rated,
        item=item,
        question=item,
        rater=rater,
        value=rated.value[source[item] * raters + rater],
        design=Design(passage, passage, system),
    )
    return Study(ratings, [scores[source] for scores in study.scores], study.lengths[source])
