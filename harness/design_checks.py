"""Searches for the best system, run on simulated or replayed raters."""

from collections import defaultdict
from math import ceil
from random import Random

import numpy as np

from qgeval.allocation.interim import analyse_interim
from qgeval.allocation.workloads import Stages, longest_seconds
from qgeval.analysis.intervals import ALPHA
from qgeval.analysis.systems import system_differences, system_means
from qgeval.specs.criteria import PROTOCOLS
from qgeval.specs.study import StudySpec


def spec_for(scale, **settings):
    """Seven criteria, as in QGEval. Their number matters only to the time that a question takes."""
    criteria = [entry | {"points": scale[1]} for entry in PROTOCOLS["qgeval"]]
    design = {"ratings_per_item": 1, "overlap_share": 0.1}
    return StudySpec.parse({"name": "Benchmark", "criteria": criteria, **design, **settings})


def check_intervals(ratings, truth, systems, found, analyses=1):
    """Notes in `found` which of the report's intervals hold the truth, and any false difference.

    The truth is what all raters would give, so these are the claims about other raters.
    """
    some = ratings[np.isin(ratings.design.system[ratings.item], systems)]
    for system, mean in system_means(some, analyses, raters_fixed=False).items():
        found["mean", system].append(mean.low <= truth[system] <= mean.high)
    pairs = system_differences(some, analyses)
    gaps = [truth[pair.first] - truth[pair.second] for pair in pairs]
    for pair, gap in zip(pairs, gaps, strict=True):
        found["difference"].append(pair.other_raters.low <= gap <= pair.other_raters.high)
    if nulls := [pair for pair, gap in zip(pairs, gaps, strict=True) if gap == 0]:
        found["two"] += [pair.other_raters.p < ALPHA for pair in nulls]
        found["any"].append(any(pair.other_raters.p_adjusted < ALPHA for pair in nulls))


def search(draw, stages, truth, found, rng):
    """One search from its first stage to its end, as `domain.searches` runs it."""
    spec, analyses = stages.spec, len(stages.ends)
    stage, staying = stages.first(rng), stages.systems
    minutes = ceil(longest_seconds(stage.workloads, stage.tasks, spec) / 60)
    parts, raters, spent, alone = [], 0, 0, 0
    while True:
        parts.append(draw.collect(stage.workloads, staying, raters))
        raters += len(stage.workloads)
        spent += sum(len(ids) for _, ids in stage.workloads)
        ratings = draw.ratings(parts)
        verdict = analyse_interim(ratings, spec.margin, analyses)
        if verdict.answered or stage.passages == len(stages.units):
            break
        staying, done = verdict.staying, stage.passages
        stage = stages.following(done, staying, minutes, rng, alone=alone)
        alone += (stage.passages - done) * (len(staying) == 1)
    wrong = verdict.answered and truth.max() - truth[verdict.leader] >= spec.margin - 1e-9
    outcome = {"ratings": spent, "paid": raters * minutes, "stages": len(parts)}
    for key, value in (outcome | {"answered": verdict.answered, "wrong": wrong}).items():
        found[key].append(value)
    # Those rated longest are the ones that stopping and dropping have selected.
    check_intervals(ratings, truth, np.argsort(-verdict.passages)[:3], found, analyses)


def searches(world, truths, margin, passages, studies, rng):
    found = [defaultdict(list) for _ in truths]
    for study in range(studies):
        draws = world.draw(rng, passages)
        stages = Stages(draws[0].tasks, spec_for(draws[0].scale, goal="best", margin=margin))
        for draw, truth, own in zip(draws, truths, found, strict=True):
            search(draw, stages, truth, own, Random(study))
    return found
