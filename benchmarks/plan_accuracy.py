"""What plans predict, against what independent studies of that size and design then achieve.

The studies are dealt and analysed by the product's own code. Their ratings come from
`plan_worlds`, which shares nothing with the planner's simulation.

    python -m benchmarks.plan_accuracy ../shared/data
"""

import argparse
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np
import pandas as pd

from benchmarks.plan_worlds import Replay, World, as_ratings, cards, dealt, rows_of, scores_table
from qgeval.allocation.interim import take_look
from qgeval.allocation.workloads import Stages, longest_seconds
from qgeval.analysis.correlations import corrected_correlation
from qgeval.analysis.reliability import Noise
from qgeval.analysis.resampling import Resamples, draw_counts
from qgeval.analysis.systems import system_differences
from qgeval.power.brief import Brief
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
# These were only ever used for the figures in the docs. Each has its margin for a search.
FRESH = {
    World("1-4, 2 systems, picky raters", 4, (1.5, 0.9), 0.6, 0.2, 0.5): 0.03,
    World("1-5, the middle 2 of 4", 5, (0.6, 0.1, 2.0, -1.5), 0.3, 0.05, 0.8, 0.03): 0.05,
    World("1-5, skewed, the top 2 of 3", 5, (3.4, 2.4, 1.2), 0.5, 0.15, failures=0.05): 0.05,
    World("1-7, the bottom 2 of 6", 7, (-0.9, -1.5, 0.0, 0.4, 0.9, 1.1), careless=0.04): 0.3,
    World("1-10, noisy crowd, 3 systems", 10, (0.8, 0.2, 0.6), 0.8, 0.1, 1.4, careless=0.1): 0.5,
    World("Binary, skewed, 5 systems", 2, (2.6, 1.6, 2.2, 2.9, 1.0), failures=0.02): 0.04,
    World("1-3, 6 experts, 4 systems", 3, (2.0, 1.2, 1.7, 0.6), 0.2, 0.05, 0.4, 0.01, 0, 6): None,
    World("1-5, 8 systems", 5, (1.4, 0.7, *np.linspace(-0.3, 1.7, 6)), noise=0.7): 0.2,
}
HUGE_PILOT, LARGE_PILOT, SMALL_PILOT = 20_000, 1000, 40
SMALL_PILOTS, STUDIES = 2, 1000
PAIR = ("0", "1")
CHEAP = {"ratings_per_item": 1, "overlap_share": 0.1}
CUSTOMARY = {"ratings_per_item": 3, "overlap_share": 0.0}


def study_keys(world):
    return {"name": "Check", "criteria": [{"name": "quality", "points": world.points}]}


def candidate(world, pilot, keys, scores=None, **settings):
    """For a prediction on one design, where `plan` would work on them all."""
    spec, material = StudySpec.parse(study_keys(world)), Material.assumed(len(world.systems))
    sources = read_pilot([pilot], scores=scores, scale=(1, world.points))
    return Candidate(Brief.of(PlanSettings(**settings), spec, material, sources), **keys)


def informed(world, rng, pair=(), **settings):
    """A brief from a pilot so large that hardly any luck is left. It skips the tables."""
    systems, times = len(world.systems), HUGE_PILOT // LARGE_PILOT
    card, rater = dealt(LARGE_PILOT, systems, StudySpec(name="Pilot", questions_per_rater=30), rng)
    rows = [(one + np.arange(times)[:, None] * (one.max() + 1)).ravel() for one in (card, rater)]
    value = world.rate(world.questions(HUGE_PILOT, rng), *rows, rng)
    noise = Pilot(as_ratings(world, HUGE_PILOT, *rows, value), pair).fit()
    spec = StudySpec.parse(study_keys(world))
    brief = Brief.of(PlanSettings(**settings), spec, Material.assumed(systems), None)
    return replace(brief, noise=noise)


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
        found = corrected_correlation(scores, ratings, Noise.of(ratings), resamples)[0]
        widths.append(np.nan_to_num((found.high - found.low) / 2, nan=np.inf))
    return np.median(widths)


def achieved_search(world, means, keys, count, rng):
    """How often a good enough system was named, and the raters that a search took on average."""
    spec, passages = StudySpec.parse(study_keys(world) | keys), keys["sample_inputs"]
    stages, dealer = Stages(cards(passages, len(world.systems)), spec), Random(0)
    first = stages.first(dealer)
    minutes = int(np.ceil(longest_seconds(first.workloads, first.cards, spec) / 60))
    outcomes = []
    for _ in range(count):
        questions, stage, raters, parts = world.questions(passages, rng), first, 0, []
        alone = 0
        while True:
            card, rater = rows_of(stage.workloads)
            parts.append((card, raters + rater, world.rate(questions, card, rater, rng)))
            raters += len(stage.workloads)
            ratings = as_ratings(world, passages, *map(np.concatenate, zip(*parts, strict=True)))
            verdict = take_look(ratings, spec.margin, len(stages.ends))
            if verdict.answered or stage.passages == passages:
                break
            done, staying = stage.passages, verdict.staying
            stage = stages.following(done, staying, minutes, dealer, alone=alone)
            alone += (stage.passages - done) * (len(staying) == 1)
        good = means[verdict.leader] > means.max() - spec.margin
        outcomes.append((verdict.answered and good, raters))
    return np.mean(outcomes, axis=0)


def from_pilots(world, option, achieved, rng, **settings):
    """The errors of plans for the same study from pilots, and how often their ranges held."""
    keys = {key: option.keys[key] for key in (*CHEAP, "questions_per_rater")}
    large = candidate(world, world.pilot(LARGE_PILOT, rng), keys, **settings)
    errors, held = [], 0
    for _ in range(SMALL_PILOTS):
        design = candidate(world, world.pilot(SMALL_PILOT, rng), keys, **settings)
        small = design.option(option.inputs, option.precision)
        low, high = design.power_range(small) or (0, 0)
        errors.append(abs(small.power - achieved))
        held += low <= achieved <= high
    row = {"Large pilot": large.option(option.inputs, option.precision).power}
    return row | {"Small pilots' mean error": np.mean(errors), "Ranges that held": held}


def ranking(rng, _data):
    for world in FRESH:
        difference = round(world.truth[0][0] - world.truth[0][1], 3)
        brief = informed(world, rng, (0, 1), raters=world.raters)
        unnamed = replace(brief, noise=informed(world, rng).noise)
        for keys in (CHEAP, CUSTOMARY):
            design = Candidate(brief, **keys)
            option = design.option(design.inputs_for(difference), difference)
            found = achieved_power(world, option.keys, STUDIES, rng)[0, 1]
            row = {"Case": world.name, "Design": option.design, "Inputs": option.inputs}
            row |= {"Achieved": found, "Predicted": option.power}
            row["Pair unnamed"] = Candidate(unnamed, **keys).option(option.inputs, difference).power
            if keys is CHEAP:
                row |= from_pilots(world, option, found, rng, pair=PAIR, raters=world.raters)
            yield row


def best(rng, _data):
    for world, margin in FRESH.items():
        if not margin:
            continue
        design = Candidate(informed(world, rng, goal="best"), **CHEAP)
        option = design.option(design.inputs_for(margin), margin)
        found, raters = achieved_search(world, world.truth[0], option.keys, STUDIES, rng)
        row = {"Case": world.name, "Margin": margin, "Inputs": option.inputs}
        row |= {"Achieved": found, "Predicted": option.power}
        row |= {"Raters taken": raters, "Raters predicted": option.raters}
        yield row | from_pilots(world, option, found, rng, goal="best")


def correlations(rng, _data):
    for world in list(FRESH)[:4]:
        yield from half_widths(world, *world.scored_pilot(LARGE_PILOT, rng), 400, 100, rng)


def half_widths(world, ratings, scores, inputs, count, rng):
    """Predicted with the pilot's scores, and with only the correlation that they showed."""
    for keys in (CHEAP, CUSTOMARY):
        scored = candidate(world, ratings, keys, scores, goal="correlations")
        expected = scored.brief.metric.correlation
        blind = candidate(world, ratings, keys, goal="correlations", correlation=expected)
        option = scored.option(inputs, None)
        row = {"Case": world.name, "Design": option.design}
        row["Achieved"] = achieved_half_width(world, option.keys, count, rng)
        row["Predicted"] = option.precision
        yield row | {"Without scores": blind.option(inputs, None).precision}


def halves(data, rng):
    """For each criterion: a random half of QGEval's passages as the pilot, and the other half."""
    key = ["input_id", "system"]
    ratings = pd.read_csv(data / "qgeval/ratings.csv").sort_values([*key, "rater"])
    scores = pd.read_csv(data / "qgeval/scores.csv").sort_values(key).set_index(key)
    scores = scores.select_dtypes("number").dropna(axis=1).to_numpy().reshape(200, 15, -1)
    for name in ratings.columns.drop([*key, "rater"]):
        values = ratings[name].to_numpy(float).reshape(200, 15, 3)
        pilot, rest = np.split(rng.permutation(200), 2)
        means = values[pilot].mean(2).ravel()
        metric = np.corrcoef(means, scores[pilot].reshape(len(means), -1).T)[0, 1:].argmax()
        yield [Replay(name, values[part], scores[part, :, metric]) for part in (pilot, rest)]


def replayed_ranking(rng, data):
    """For four named pairs whose achieved power is between 20% and 95%.

    The replayed passages also serve as their own pilot, which parts the two sources of error.
    """
    for pilot, world in halves(data, rng):
        means = world.values.mean((0, 2))
        found = achieved_power(world, CHEAP | {"sample_inputs": 300}, 200, rng)
        pairs = rng.permutation(np.argwhere((found > 0.2) & (found < 0.95)))[:4]
        row = {"Criterion": world.name, "Pairs": len(pairs)}
        for label, one in (("Same half", world), ("Other half", pilot)) * bool(len(pairs)):
            errors = [
                candidate(world, one.pilot(), CHEAP, pair=(str(first), str(second)))
                .option(300, means[first] - means[second])
                .power
                - found[first, second]
                for first, second in pairs
            ]
            row |= {f"{label}: bias": np.mean(errors), f"{label}: error": np.abs(errors).mean()}
        yield row


def replayed_correlations(rng, data):
    """For the metric that did best in the pilot."""
    for pilot, world in halves(data, rng):
        scores = scores_table(pilot.scores.ravel(), len(pilot.systems))
        yield from half_widths(world, pilot.pilot(), scores, 300, 20, rng)


PARTS = {
    part.__name__: part
    for part in (ranking, best, correlations, replayed_ranking, replayed_correlations)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=Path("../shared/data"))
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--seed", type=int, default=77)
    arguments = parser.parse_args()
    for part in arguments.parts:
        for row in PARTS[part](np.random.default_rng(arguments.seed), arguments.data):
            cells = (
                f"{key} {value:.3g}" if isinstance(value, float) else f"{key} {value}"
                for key, value in row.items()
            )
            print(part, *cells, sep=" | ", flush=True)
