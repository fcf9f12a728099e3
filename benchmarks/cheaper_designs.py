"""What one rating each, and a search for the best system, save, and whether they stay right.

The customary design is QGEval's own: three raters rate every system's question, on a number of
passages that is fixed beforehand. To find the best system it is analysed once, by the search's own
test with no allowance for stages or other raters, and it has the fewest passages at which 80% of
studies get an answer. The cheaper designs are dealt by qgeval's own code, overlap included.

    python -m benchmarks.cheaper_designs precision replay crowds --data ../shared/data
"""

import argparse
import time
from bisect import bisect_left
from collections import defaultdict
from itertools import combinations
from pathlib import Path
from random import Random

import numpy as np
from scipy.special import ndtri

from harness.design_checks import check_intervals, searches, spec_for
from harness.design_worlds import CROWDS, Replay, design_of
from qgeval.allocation.interim import judge
from qgeval.allocation.timing import workload_seconds
from qgeval.allocation.workloads import allocate
from qgeval.analysis.data import Ratings
from qgeval.analysis.intervals import ALPHA

PASSAGES, PASSAGES_TO_SEARCH, CUSTOMARY_RATERS, POWER = 100, 1000, 3, 0.8


def coverage(found):
    """Of the worst covered mean among those seen often, and of the differences."""
    means = [hits for key, hits in found.items() if key[0] == "mean"]
    often = max(map(len, means)) / 4
    worst = min(np.mean(hits) for hits in means if len(hits) >= often)
    return {"Mean covered": percent(worst), "Difference covered": percent(found["difference"])}


def single_ratings(world, truths, studies, rng):
    """For each criterion: ratings spent, the differences' squared errors, and coverage."""
    found = [defaultdict(list) for _ in truths]
    systems = range(len(truths[0]))
    first, second = np.array(list(combinations(systems, 2))).T
    for study in range(studies):
        draws = world.draw(rng, PASSAGES)
        workloads = allocate(draws[0].tasks, spec_for(draws[0].scale), Random(study))
        for draw, truth, own in zip(draws, truths, found, strict=True):
            ratings = draw.ratings([draw.collect(workloads, systems)])
            errors = ratings.item_means.reshape(PASSAGES, -1).mean(0) - truth
            own["squared error"].append(np.mean((errors[first] - errors[second]) ** 2))
            own["ratings"].append(sum(len(ids) for _, ids in workloads))
            check_intervals(ratings, truth, rng.permutation(systems)[:4], own)
    return found


def precision(replay, options, rng):
    results = single_ratings(replay, replay.truth, options.studies, rng)
    same = replay.texts[:, :, None] == replay.texts[:, None, :]
    distinct = (1 / same.sum(2)).sum(1).mean()
    for name, values, found in zip(replay.criteria, replay.values, results, strict=True):
        means = values.mean(2)
        variance = np.mean([(a - b).var() for a, b in combinations(means.T, 2)])
        # A variance falls as one over the passages, so this is the cost of equal precision.
        cost = np.mean(found["squared error"]) * np.mean(found["ratings"]) / variance
        yield {
            "Criterion": name,
            "Ratings needed": percent(cost / CUSTOMARY_RATERS / means.shape[1]),
            "If duplicates were shared already": percent(cost / CUSTOMARY_RATERS / distinct),
            **coverage(found),
        }


def customary_passages(values, margin, studies, rng):
    means = values.mean(2)
    level = ALPHA / (means.shape[1] - 1)
    drawn = rng.integers(len(means), size=(studies, 4 * PASSAGES_TO_SEARCH))

    def is_enough(passages):
        design = design_of(passages, means.shape[1])
        item = np.arange(len(design.system))
        answers = [
            judge(
                Ratings(item, item, design.cluster, means[own[:passages]].ravel(), design, 1, 3),
                *(margin, level, ndtri(level) ** 2 / 2),
            ).answered
            for own in drawn
        ]
        return np.mean(answers) >= POWER

    sizes = np.geomspace(20, drawn.shape[1], 256).round().astype(int)
    return sizes[bisect_left(sizes, True, key=is_enough)]


def replayed_search(replay, options, rng):
    margin, characters = options.margin, np.mean(replay.characters)
    results = searches(replay, replay.truth, margin, PASSAGES_TO_SEARCH, options.studies, rng)
    spec = spec_for((1, 3))
    per_rater = spec.questions_per_rater // 15
    minutes = workload_seconds(per_rater * characters, per_rater * 15, spec) / 60
    for name, values, found in zip(replay.criteria, replay.values, results, strict=True):
        passages = customary_passages(values, margin, options.studies // 2, rng)
        customary = CUSTOMARY_RATERS * 15 * passages
        yield {
            "Criterion": name,
            "Customary ratings": f"{customary:,}",
            "Search": f"{np.mean(found['ratings']):,.0f}",
            "Share": percent(np.mean(found["ratings"]) / customary),
            "80% spend under": percent(np.quantile(found["ratings"], POWER) / customary),
            "Paid time": percent(
                np.mean(found["paid"]) / (CUSTOMARY_RATERS * passages / per_rater * minutes)
            ),
            "Stages": f"{np.mean(found['stages']):.1f}",
            "Answered": percent(found["answered"]),
            "Wrong": percent(found["wrong"]),
            **coverage(found),
        }


def crowds(_, options, rng):
    """The margin is the best system's lead, so that every other winner is wrong, and only just."""
    for crowd in CROWDS:
        truths, margin = [crowd.truth], crowd.truth[0] - crowd.truth[1]
        (fixed,) = single_ratings(crowd, truths, options.studies, rng)
        (staged,) = searches(crowd, truths, margin, crowd.passages, options.studies, rng)
        for design, found in (("one rating each", fixed), (f"search, margin {margin:.2f}", staged)):
            yield {
                "Case": crowd.name,
                "Design": design,
                **coverage(found),
                "Test: two systems": percent(found["two"]),
                "Test: any systems": percent(found["any"]),
                "Answered": percent(found["answered"]),
                "Wrong": percent(found["wrong"]),
            }


def percent(values):
    return f"{100 * np.mean(values):.1f}" if np.size(values) else ""


def main():
    tables = {"precision": precision, "replay": replayed_search, "crowds": crowds}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("tables", nargs="+", choices=tables)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--studies", type=int, default=2000)
    parser.add_argument("--margin", type=float, default=0.1)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    replay = Replay(options.data)
    for name in options.tables:
        started = time.process_time()
        rows = list(tables[name](replay, options, np.random.default_rng(options.seed)))
        for cells in (rows[0], ["---"] * len(rows[0]), *(row.values() for row in rows)):
            print("|", " | ".join(cells), "|")
        print(f"{time.process_time() - started:.0f} CPU-seconds\n", flush=True)


if __name__ == "__main__":
    main()
