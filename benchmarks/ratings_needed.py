"""The ratings that 80% power takes with the recommended design, against the customary one.

The recommended design is one rating each with an overlap of a tenth, dealt and tested by qgeval's
own code. The customary one has three raters on every system's question, and a plain paired t-test.
Both rate all systems on inputs drawn with replacement, and test one pair at 0.05.

    python -m benchmarks.ratings_needed --data ../shared/data
"""

import argparse
import time
from itertools import combinations
from pathlib import Path
from random import Random

import numpy as np
from scipy import special, stats

from harness.design_checks import spec_for
from harness.design_worlds import QuizDesignReplay, Replay
from qgeval.allocation.workloads import allocate
from qgeval.analysis.intervals import ALPHA
from qgeval.analysis.systems import system_differences

POWER, CUSTOMARY_RATERS = 0.8, 3
# For each criterion, the pairs are those for which the customary design needs about so many inputs.
TARGETS = (50, 100, 200)
SIZES = np.array([25, 50, 100, 200, 400, 800])


def differences(values, pair):
    """For each input, over the mean of its ratings."""
    return values[:, pair[0]].mean(1) - values[:, pair[1]].mean(1)


def chosen_pairs(values, variance_share):
    pairs = list(combinations(range(values.shape[1]), 2))
    gaps = np.array([differences(values, pair) for pair in pairs])
    z = special.ndtri(1 - ALPHA / 2) + special.ndtri(POWER)
    inputs = z**2 * variance_share * (gaps.var(1) + 1e-6) / (gaps.mean(1) ** 2 + 1e-12)
    nearest = {np.abs(np.log(inputs / target)).argmin() for target in TARGETS}
    return [pairs[place] for place in sorted(nearest)]


def inputs_for_power(powers):
    """Between the sizes, the probit of the power is nearly linear in the root of the size."""
    probits = special.ndtri(np.clip(np.maximum.accumulate(powers), 0.001, 0.999))
    return np.interp(special.ndtri(POWER), probits, np.sqrt(SIZES), right=np.nan) ** 2


def recommended_inputs(world, pairs, options, rng):
    """For each criterion's pairs, and the ratings for each input."""
    found = [np.zeros((len(own), len(SIZES))) for own in pairs]
    spec, studies = spec_for(world.scale, overlap_share=options.overlap), options.studies
    spent = 0
    for study in range(studies):
        for column, size in enumerate(SIZES):
            draws = world.draw(rng, size)
            workloads = allocate(draws[0].tasks, spec, Random(study))
            spent += sum(len(ids) for _, ids in workloads)
            for draw, own, detected in zip(draws, pairs, found, strict=True):
                ratings = draw.ratings([draw.collect(workloads, set(np.ravel(own)))])
                system = ratings.design.system[ratings.item]
                for row, pair in enumerate(own):
                    (tested,) = system_differences(ratings[np.isin(system, pair)])
                    detected[row, column] += tested.p < ALPHA
    inputs = [[inputs_for_power(row / studies) for row in detected] for detected in found]
    return inputs, spent / studies / SIZES.sum()


def customary_inputs(gaps, rng):
    samples = (rng.choice(gaps, (4000, size)) for size in SIZES)
    with np.errstate(invalid="ignore", divide="ignore"):
        return inputs_for_power([np.mean(plain_p(sample) < ALPHA) for sample in samples])


def plain_p(samples):
    size = samples.shape[1]
    t = samples.mean(1) / samples.std(1, ddof=1) * np.sqrt(size)
    return 2 * stats.t.sf(np.abs(t), size - 1)


def share_left_by_three_teachers(table):
    """Of the variance of one teacher's difference between two systems.

    Quiz Design has one verdict on most inputs, but those that came up again show how much is noise.
    """
    verdicts = table.pivot(index=["context", "answer", "input_id"], columns="system")["accepted"]
    noise = total = 0
    for first, second in combinations(verdicts, 2):
        gaps = verdicts[first] - verdicts[second]
        noise += gaps.groupby(["context", "answer"]).var().mean()
        total += gaps.var()
    return 1 - noise / total * (1 - 1 / CUSTOMARY_RATERS)


def compare(name, world, variance_share, options, rng):
    """`variance_share` is what three raters would leave of the variance that the data shows."""
    pairs = [chosen_pairs(values, variance_share) for values in world.values]
    ours, ratings_per_input = recommended_inputs(world, pairs, options, rng)
    systems = world.texts.shape[1]
    distinct = np.mean([len(set(texts)) for texts in world.texts])
    for criterion, values, own, inputs in zip(
        world.criteria, world.values, pairs, ours, strict=True
    ):
        gaps = [differences(values, pair) for pair in own]
        shrunk = [one.mean() + (one - one.mean()) * np.sqrt(variance_share) for one in gaps]
        theirs = np.array([customary_inputs(one, rng) for one in shrunk])
        customary = theirs * CUSTOMARY_RATERS * systems
        recommended = np.array(inputs) * ratings_per_input
        shares = 100 * recommended / customary
        yield {
            "Criterion": f"{name} {criterion}",
            "Customary": f"{customary.mean():,.0f}",
            "Recommended": f"{recommended.mean():,.0f}",
            "Share": f"{shares.mean():.0f} ({shares.min():.0f} to {shares.max():.0f})",
            "If duplicates were shared already": f"{shares.mean() * systems / distinct:.0f}",
        }


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--studies", type=int, default=300)
    parser.add_argument("--overlap", type=float, default=0.1)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    rng, quiz = np.random.default_rng(options.seed), QuizDesignReplay(options.data)
    variance_share = share_left_by_three_teachers(quiz.table)
    rows = [
        *compare("QGEval", Replay(options.data), 1, options, rng),
        *compare("Quiz Design", quiz, variance_share, options, rng),
    ]
    for cells in (rows[0], ["---"] * len(rows[0]), *(row.values() for row in rows)):
        print("|", " | ".join(cells), "|")
    print(f"Three teachers would leave {variance_share:.0%} of one teacher's variance.")
    print(f"{time.process_time():.0f} CPU-seconds")


if __name__ == "__main__":
    main()
