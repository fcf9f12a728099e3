"""What the findings and the methods paragraph say of raters' answers."""

from collections.abc import Iterator
from math import isnan
from typing import Any

import pandas as pd

from qgeval.allocation.answering import LEAST_F1
from qgeval.analysis.intervals import ALPHA
from qgeval.analysis.item_analysis import FEWEST_ANSWERS, LOW_DISCRIMINATION, RARELY_CHOSEN
from qgeval.reports.kind_topic import Summary
from qgeval.reports.results import Results
from qgeval.reports.topics.answers.item_tables import BEATS_KEY, RARE
from qgeval.reports.topics.answers.tables import KIND
from qgeval.reports.wording import listed, number, percent, plural, with_interval
from qgeval.responses.answer import GUESSABILITY


def answer_findings(results: Results) -> Iterator[str]:
    for criterion in results.of_kinds(KIND):
        shares = results.select("answers", criterion=criterion)
        yield _shares(shares)
        if shares["by_option"].any() and shares["f1"].notna().any():
            yield (
                "Some questions were answered by choosing an option and others in the raters' "
                "own words or marks. Their shares right are not comparable."
            )
        items = results.select("answer_items", criterion=criterion)
        if len(items):
            yield _items(items)
            yield from _distractors(results.select("answer_options", criterion=criterion))
        for test in results.select("answer_tests", criterion=criterion).itertuples():
            if shares["measure"].iloc[0] != GUESSABILITY:
                yield (
                    f"As one test of {test.questions} questions, the mean score is "
                    f"{number(test.mean_score, 1)} and the reliability (KR-20) {number(test.kr20)}."
                )


def answer_methods(results: Results) -> Iterator[str]:
    shares = results.tables["answers"]
    yield "Accuracy is the share of raters' answers that are right, averaged over the questions."
    if (shares["measure"] == GUESSABILITY).any():
        yield "Guessability is that share before the raters saw the passage."
    if shares["f1"].notna().any():
        yield (
            f"A marked or typed answer is right if its word overlap with the expected one (SQuAD's "
            f"F1) is at least {LEAST_F1}."
        )
    if shares[["unanswerable", "omitted"]].to_numpy().any():
        yield "Giving no answer, or saying that there is none, counts as wrong."
    if len(results.tables["answer_items"]):
        yield (
            f"For questions with at least {FEWEST_ANSWERS} answers, difficulty is the share right, "
            "and discrimination its correlation with the raters' scores on the other questions."
        )


def answer_summary(results: Results, criterion: str) -> Summary:
    tests = results.select("differences", criterion=criterion).dropna(subset="p")
    differing = int((tests["p_adjusted"] < ALPHA).sum())
    alpha = results.alpha(criterion)
    return Summary(
        systems=f"{differing} of {plural(len(tests), 'pair')} differ" if len(tests) else "",
        agreement="" if isnan(alpha["estimate"]) else f"α = {with_interval(alpha)}",
    )


def _shares(shares: pd.DataFrame) -> str:
    is_guess = shares["measure"].iloc[0] == GUESSABILITY
    opening = "Without the passage, raters" if is_guess else "Raters"
    ordered: list[Any] = list(shares.sort_values("estimate", kind="stable").itertuples())
    lowest, highest = ordered[0], ordered[-1]
    if len(ordered) == 1:
        sentence = f"{opening} answered {percent(lowest.estimate)} of the questions correctly"
    elif percent(lowest.estimate) == percent(highest.estimate):
        sentence = f"{opening} answered {percent(lowest.estimate)} correctly for each system"
    else:
        sentence = (
            f"{opening} answered from {percent(lowest.estimate)} ({lowest.system}) to "
            f"{percent(highest.estimate)} ({highest.system}) of the questions correctly"
        )
    chances = sorted({percent(chance) for chance in shares["chance"].dropna().sort_values()})
    if is_guess and len(chances) == 1:
        return f"{sentence}, where chance gives {chances[0]}."
    return f"{sentence}."


def _items(items: pd.DataFrame) -> str:
    low, high = percent(items["difficulty"].min()), percent(items["difficulty"].max())
    sentence = (
        f"On the {plural(len(items), 'question')} with at least {FEWEST_ANSWERS} answers, the "
        f"share right runs from {low} to {high}."
    )
    measured = items["discrimination"].dropna()
    if measured.empty:
        return sentence
    weak = int((measured < LOW_DISCRIMINATION).sum())
    return f"{sentence} Discrimination is below {LOW_DISCRIMINATION} for {weak} of {len(measured)}."


def _distractors(options: pd.DataFrame) -> Iterator[str]:
    if options.empty:
        return
    distractors = options[~options["is_key"]]
    rare = int((distractors["flaw"] == RARE).sum())
    yield (
        f"Fewer than {percent(RARELY_CHOSEN)} of the raters chose {rare:,} of the "
        f"{plural(len(distractors), 'distractor')}."
    )
    # With 30 answers many distractors beat their key by chance, so only clear cases are named.
    is_clear = (distractors["flaw"] == BEATS_KEY) & (distractors["discrimination_low"] > 0)
    suspect = distractors[is_clear].drop_duplicates(["input_id", "system"])
    names = suspect["input_id"]
    if options["system"].nunique() > 1:
        names = names + " (" + suspect["system"] + ")"
    if len(names):
        yield (
            f"Check the key of {listed(names, 5)}, where a distractor discriminates better than "
            "the right option."
        )
