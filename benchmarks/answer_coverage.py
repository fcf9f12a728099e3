"""How often the intervals for accuracy hold the truth, on simulated raters' answers.

python -m benchmarks.answer_coverage [STUDIES]
"""

import sys

import numpy as np
from scipy.special import expit

from qgeval.analysis.data import Design, Ratings
from qgeval.analysis.systems import system_differences, system_means

SYSTEMS, ANSWERS_PER_QUESTION, CHANCE = 2, 3, 0.25
# On the logit scale.
PASSAGE_SD, QUESTION_SD, RATER_SD = 0.7, 1.0, 0.7
# The passages, the raters, and how easy the questions are.
DESIGNS = ((20, 12, 0.0), (20, 12, 2.5), (100, 30, 0.0), (100, 30, 2.5))


def chance_of_right(ease):
    return CHANCE + (1 - CHANCE) * expit(ease)


def simulate(passages, raters, ease, rng):
    """Two equally good systems. A rater answers all the questions on a passage."""
    passage = np.repeat(np.arange(passages), SYSTEMS)
    design = Design(passage, passage, np.tile(np.arange(SYSTEMS), passages))
    panels = np.array([rng.permutation(raters)[:ANSWERS_PER_QUESTION] for _ in range(passages)])
    item, rater = np.repeat(np.arange(len(passage)), ANSWERS_PER_QUESTION), panels[passage].ravel()
    of_item = rng.normal(0, PASSAGE_SD, passages)[passage]
    of_item += rng.normal(0, QUESTION_SD, len(passage))
    chances = chance_of_right(ease + of_item[item] + rng.normal(0, RATER_SD, raters)[rater])
    return Ratings(item, item, rater, 1.0 * (rng.random(len(item)) < chances), design, 0, 1)


def main(studies=1000):
    rng = np.random.default_rng(0)
    spread = np.linalg.norm([PASSAGE_SD, QUESTION_SD, RATER_SD])
    print("passages raters accuracy coverage false_rejections width_over_needed")
    for passages, raters, ease in DESIGNS:
        truth = chance_of_right(rng.normal(ease, spread, 2_000_000)).mean()
        means, rejected = [], []
        for _ in range(studies):
            answers = simulate(passages, raters, ease, rng)
            means.append(system_means(answers)[0])
            rejected.append(system_differences(answers)[0].p < 0.05)
        covered = np.mean([one.low <= truth <= one.high for one in means])
        needed = 2 * 1.96 * np.std([one.estimate for one in means])
        width = np.mean([one.high - one.low for one in means]) / needed
        print(f"{passages} {raters} {truth:.2f} {covered:.3f} {np.mean(rejected):.3f} {width:.2f}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
