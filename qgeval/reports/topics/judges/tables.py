"""Tables about whether a model judge can replace the raters."""

from collections.abc import Iterator
from dataclasses import asdict

import numpy as np

from qgeval.analysis.alt_test import (
    FEWEST_QUESTIONS,
    FEWEST_RATERS,
    Replacement,
    Verdict,
    on_scale,
    replacement,
)
from qgeval.analysis.data import Floats, Ratings
from qgeval.analysis.intervals import FEWEST_CLUSTERS
from qgeval.reports.dataset import Dataset
from qgeval.reports.rows import Rows
from qgeval.reports.sources import check_names
from qgeval.reports.wording import plural
from qgeval.specs.judge import signed_scale
from qgeval.specs.report import EPSILONS, ReportSettings
from qgeval.tables.columns import fold

COLUMNS = {
    "judges": "metric criterion verdict winning_rate advantage raters note epsilon rescaled "
    "constant constant_winning_rate constant_advantage winning_rate_elsewhere "
    "winning_rate_independent",
    "judge_raters": "metric criterion rater n clusters advantage rater_advantage p p_adjusted "
    "p_independent note",
}

_EACH = "{criterion}"
# A judge that shares the raters' scale would not miss every point that they give this often.
_OFTEN = 0.1


def judged_pairs(dataset: Dataset, asked: tuple[str, ...]) -> list[tuple[str, str]]:
    """Each criterion with each column that judges it: qgeval's own, and those asked for."""
    pairs = set(pattern_pairs(dataset, f"judge_{_EACH}"))
    for name in asked:
        pairs.update(named_pairs(dataset, name, "judge"))
    every = ((criterion, name) for criterion in dataset.ratings for name in dataset.scores)
    return [pair for pair in every if pair in pairs]


def named_pairs(dataset: Dataset, name: str, what: str) -> list[tuple[str, str]]:
    """A plain name goes with the criterion that it ends in, or else with all."""
    if found := list(pattern_pairs(dataset, name)):
        return found
    check_names([name], dataset.scores, what)
    # "answer_consistency" also ends in "consistency".
    endings = [one for one in dataset.ratings if fold(name).endswith(fold(one))]
    criteria = [max(endings, key=len)] if endings else list(dataset.ratings)
    return [(criterion, name) for criterion in criteria]


def add_judge(
    rows: Rows,
    dataset: Dataset,
    criterion: str,
    metric: str,
    signature: str,
    settings: ReportSettings,
) -> None:
    ratings, epsilon = dataset.ratings[criterion], EPSILONS[settings.rater_type]
    judged_on = signed_scale(signature)
    answers, rescaled = on_scale(dataset.scores[metric], ratings, judged_on)
    found = replacement(answers, ratings, epsilon)
    notes = list(_notes(found, dataset.unit))
    if judged_on is None and not rescaled and found.verdict != Verdict.YES:
        notes.extend(_scale_doubt(metric, answers, ratings))
    names = {"metric": metric, "criterion": criterion}
    rows.add(
        "judges",
        **names,
        verdict=str(found.verdict),
        winning_rate=found.judge.winning_rate,
        advantage=found.judge.advantage,
        raters=found.judge.raters,
        note=" ".join(notes),
        epsilon=epsilon,
        rescaled=rescaled,
        constant=found.constant,
        constant_winning_rate=found.baseline.winning_rate,
        constant_advantage=found.baseline.advantage,
        winning_rate_elsewhere=found.elsewhere.winning_rate,
        winning_rate_independent=found.judge.winning_rate_independent,
    )
    for rater, one in found.judge.by_rater.items():
        note = "Too few data for a verdict." * bool(np.isnan(one.p_adjusted))
        rows.add("judge_raters", **names, rater=dataset.raters[rater], **asdict(one), note=note)


def pattern_pairs(dataset: Dataset, pattern: str) -> Iterator[tuple[str, str]]:
    for criterion in dataset.ratings if _EACH in pattern else ():
        wanted = fold(pattern.replace(_EACH, criterion))
        yield from ((criterion, name) for name in dataset.scores if fold(name) == wanted)


def _scale_doubt(metric: str, answers: Floats, ratings: Ratings) -> Iterator[str]:
    """Values alone cannot tell a judge on 1 to 5 from a harsh one on 1 to 7."""
    highest = np.nanmax(answers, initial=ratings.low)
    if ratings.low < highest < ratings.high - 1 and np.mean(ratings.value > highest) > _OFTEN:
        yield (
            f"{metric} never gives more than {highest:g}, where raters give up to "
            f"{ratings.value.max():g}. If it rated on a shorter scale, convert its scores first."
        )


def _notes(found: Replacement, unit: str) -> Iterator[str]:
    enough = (
        f"{FEWEST_QUESTIONS} questions on {FEWEST_CLUSTERS} {unit}s that the judge and another "
        "rater also rated"
    )
    if found.verdict == Verdict.TOO_FEW:
        yield f"The test needs {FEWEST_RATERS} raters who each have {enough}."
        return
    if skipped := len(found.judge.by_rater) - found.judge.raters:
        yield f"Left out {plural(skipped, 'rater')} with fewer than {enough}."
    if found.judge.raters == FEWEST_RATERS:
        yield "Only two raters were tested; the test's authors recommend at least three."
