"""The section on whether a model judge can replace the raters."""

from collections.abc import Iterator
from typing import Any

from qgeval.reports.document import MOST_PRINTED_ROWS, Block, Table, Text, with_notes
from qgeval.reports.results import Results
from qgeval.reports.wording import listed, number, p_value


def blocks(results: Results) -> Iterator[Block]:
    rows = results.tables["judges"]
    if rows.empty:
        return
    yield Text(
        "In the alternative annotator test (Calderon, Reichart and Dror, 2025), each rater is left "
        "out in turn, and competes with the judge to lie nearer the other raters. The judge wins "
        "if the rater's lead, as a share of the questions, is shown to be below "
        f"{rows['epsilon'].iloc[0]:g}, the allowance for {results.settings.rater_type} raters. It "
        "passes if it wins against at least half of them. The answer holds for questions and "
        "raters like these, and a judge's ratings remain model-labelled."
    )
    if rescaled := list(rows.loc[rows["rescaled"], "metric"].unique()):
        sentence = (
            f"The scores of {listed(rescaled)} are on another scale, so they were matched to the "
            "ratings by rank."
        )
        yield Text(results.isolate(sentence))
    judges: list[Any] = list(rows.itertuples())
    caption = (
        "Advantage is the probability of being at least as near the others as a rater is. The "
        "constant always gives the commonest rating. Where it passes too, the judge must also pass "
        "elsewhere: on the questions whose other ratings differ from the constant."
    )
    yield Table(
        "judges",
        "Can the judge replace a rater?",
        with_notes(caption, rows["note"]),
        [
            *("Criterion", "Answer", "Judge", "Raters", "Winning rate", "Advantage"),
            *("Constant's rate", "Constant's advantage", "Rate elsewhere"),
        ],
        [
            [
                *(results.heading(row.criterion), row.verdict, row.metric, f"{row.raters:,}"),
                *map(number, (row.winning_rate, row.advantage, row.constant_winning_rate)),
                *map(number, (row.constant_advantage, row.winning_rate_elsewhere)),
            ]
            for row in judges
        ],
        word_columns=3,
    )
    rater_tests = list[Any](results.tables["judge_raters"].itertuples())
    if rater_tests:
        yield Table(
            "judge-raters",
            "The judge against each rater",
            f"The p-values allow for questions that share their {results.dataset.unit}, and have "
            "Benjamini and Yekutieli's correction over the raters. Below 0.05, the judge wins.",
            ["Criterion", "Judge", "Rater", "Questions", "Advantage", "Rater's advantage", "p"],
            [
                [
                    *(results.heading(row.criterion), row.metric, row.rater, f"{row.n:,}"),
                    *(number(row.advantage), number(row.rater_advantage), p_value(row.p_adjusted)),
                ]
                for row in rater_tests
            ],
            word_columns=3,
            detail=True,
            in_print=len(rater_tests) <= MOST_PRINTED_ROWS,
        )
