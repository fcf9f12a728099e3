"""What independent studies achieve, to hold against what a plan predicted for them."""

from dataclasses import replace
from random import Random

import numpy as np

from harness.plan_worlds import World, as_ratings, dealt, rows_of, tasks
from qgeval.allocation.interim import analyse_interim
from qgeval.allocation.workloads import Stages, longest_seconds
from qgeval.analysis.correlations import corrected_correlation
from qgeval.analysis.reliability import Noise
from qgeval.analysis.resampling import Resamples, draw_counts
from qgeval.analysis.systems import system_differences
from qgeval.power.basis import PlanBasis
from qgeval.power.candidate import Candidate
from qgeval.power.material import Material
from qgeval.power.pilot import Pilot
from qgeval.power.plan_files import read_pilot
from qgeval.specs.plan import PlanSettings
from qgeval.specs.study import StudySpec

# The planner was developed on these.
WORLDS = (
    World("1-5, 2 systems", 5, (0.7, 0.3)),
    World("1-5, 3 systems, one far off", 5, (0.8, 0.4, -0.8)),
    World("1-7, noisy crowd, 4 systems", 7, (0.7, 0.1, 0.9, 0.0), 0.9, 0.25, 1.2, careless=0.08),
    World("1-3, skewed, 4 systems", 3, (3.7, 2.7, 3.5, 3.0), failures=0.04, careless=0.005),
    World("Binary, 3 systems", 2, (1.3, 0.6, 1.0)),
    World("1-5, 4 experts, 3 systems", 5, (0.9, 0.2, 0.5), 0.3, 0.08, 0.4, 0.02, 0, raters=4),
    World("1-5, 10 systems", 5, (1.1, 0.4, *np.linspace(0, 1.5, 8))),
    World("1-5, skewed, the top 2 of 5", 5, (3.0, 2.2, 1.8, 1.4, 1.0), failures=0.02),
)
HUGE_PILOT, LARGE_PILOT, SMALL_PILOT = 20_000, 1000, 40
CHEAP = {"ratings_per_item": 1, "overlap_share": 0.1}
CUSTOMARY = {"ratings_per_item": 3, "overlap_share": 0.0}


def study_keys(world):
    return {"name": "Check", "criteria": [{"name": "quality", "points": world.points}]}


def candidate(world, pilot, keys, scores=None, **settings):
    """For a prediction on one design, where `plan` would work on them all."""
    spec, material = StudySpec.parse(study_keys(world)), Material.assumed(len(world.systems))
    sources = read_pilot([pilot], scores=scores, scale=(1, world.points))
    return Candidate(PlanBasis.of(PlanSettings(**settings), spec, material, sources), **keys)


def informed(world, rng, pair=(), **settings):
    """A plan's basis, from a pilot so large that hardly any luck is left. It skips the tables."""
    systems, times = len(world.systems), HUGE_PILOT // LARGE_PILOT
    task, rater = dealt(LARGE_PILOT, systems, StudySpec(name="Pilot", questions_per_rater=30), rng)
    rows = [(one + np.arange(times)[:, None] * (one.max() + 1)).ravel() for one in (task, rater)]
    value = world.rate(world.questions(HUGE_PILOT, rng), *rows, rng)
    noise = Pilot(as_ratings(world, HUGE_PILOT, *rows, value), pair).fit()
    spec = StudySpec.parse(study_keys(world))
    basis = PlanBasis.of(PlanSettings(**settings), spec, Material.assumed(systems), None)
    return replace(basis, noise=noise)


def studies(world, keys, count, rng):
    """Each study's ratings and questions. One dealing serves 50 of them."""
    spec, passages = StudySpec.parse(study_keys(world) | keys), keys["sample_inputs"]
    for number in range(count):
        if number % 50 == 0:
            rows = dealt(passages, len(world.systems), spec, rng)
        questions = world.questions(passages, rng)
        yield as_ratings(world, passages, *rows, world.rate(questions, *rows, rng)), questions


def achieved_power(world, keys, count, rng):
    """How often the row's system was shown to be better than the column's."""
    shown = np.zeros((len(world.systems),) * 2)
    for ratings, _ in studies(world, keys, count, rng):
        for pair in system_differences(ratings):
            order = 1 if pair.difference.estimate > 0 else -1
            shown[(pair.first, pair.second)[::order]] += pair.p_adjusted < 0.05
    return shown / count


def achieved_half_width(world, keys, count, rng):
    widths = []
    for ratings, questions in studies(world, keys, count, rng):
        resamples = Resamples(draw_counts(len(questions), 1000, rng))
        scores = world.metric(questions, rng)
        found = corrected_correlation(scores, ratings, Noise.of(ratings, scores), resamples)[0]
        widths.append(np.nan_to_num((found.high - found.low) / 2, nan=np.inf))
    return np.median(widths)


def achieved_search(world, means, keys, count, rng):
    """How often a good enough system was named, and the raters that a search took on average."""
    spec, passages = StudySpec.parse(study_keys(world) | keys), keys["sample_inputs"]
    stages, dealer = Stages(tasks(passages, len(world.systems)), spec), Random(0)
    first = stages.first(dealer)
    minutes = int(np.ceil(longest_seconds(first.workloads, first.tasks, spec) / 60))
    outcomes = []
    for _ in range(count):
        questions, stage, raters, parts = world.questions(passages, rng), first, 0, []
        alone = 0
        while True:
            task, rater = rows_of(stage.workloads)
            parts.append((task, raters + rater, world.rate(questions, task, rater, rng)))
            raters += len(stage.workloads)
            ratings = as_ratings(world, passages, *map(np.concatenate, zip(*parts, strict=True)))
            verdict = analyse_interim(ratings, spec.margin, len(stages.ends))
            if verdict.answered or stage.passages == passages:
                break
            done, staying = stage.passages, verdict.staying
            stage = stages.following(done, staying, minutes, dealer, alone=alone)
            alone += (stage.passages - done) * (len(staying) == 1)
        good = means[verdict.leader] > means.max() - spec.margin
        outcomes.append((verdict.answered and good, raters))
    return np.mean(outcomes, axis=0)


def half_widths(world, ratings, scores, inputs, count, rng):
    """Predicted with the pilot's scores, and with only the correlation that they showed."""
    for keys in (CHEAP, CUSTOMARY):
        scored = candidate(world, ratings, keys, scores, goal="correlations")
        expected = scored.basis.metric.correlation
        blind = candidate(world, ratings, keys, goal="correlations", correlation=expected)
        option = scored.option(inputs, None)
        row = {"Case": world.name, "Design": option.design}
        row["Achieved"] = achieved_half_width(world, option.keys, count, rng)
        row["Predicted"] = option.precision
        yield row | {"Without scores": blind.option(inputs, None).precision}
