"""What plans predict, against what independent studies of that size and design then achieve.

The studies are dealt and analysed by the product's own code. Their ratings come from
`plan_worlds`, which shares nothing with the planner's simulation.

    python -m benchmarks.plan_accuracy ../shared/data
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from harness.plan_checks import (
    CHEAP,
    CUSTOMARY,
    LARGE_PILOT,
    SMALL_PILOT,
    achieved_power,
    achieved_search,
    candidate,
    half_widths,
    informed,
)
from harness.plan_worlds import Replay, World, scores_table
from qgeval.power.candidate import Candidate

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
SMALL_PILOTS, STUDIES = 2, 1000
PAIR = ("0", "1")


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
        basis = informed(world, rng, (0, 1), raters=world.raters)
        unnamed = replace(basis, noise=informed(world, rng).noise)
        for keys in (CHEAP, CUSTOMARY):
            design = Candidate(basis, **keys)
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
