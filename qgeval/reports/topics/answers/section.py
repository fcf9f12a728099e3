"""The section on raters' answers to the questions."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from qgeval.analysis.item_analysis import FEWEST_ANSWERS, RARELY_CHOSEN
from qgeval.reports.document import MOST_PRINTED_ROWS, Block, Table, Text, file_name, with_notes
from qgeval.reports.results import Results
from qgeval.reports.topics.answers.tables import KIND
from qgeval.reports.wording import heading, interval, number, percent
from qgeval.responses.answer import ACCURACY

_LONGEST_TEXT = 50


def blocks(results: Results) -> Iterator[Block]:
    criteria = results.of_kinds(KIND)
    for criterion in criteria:
        yield _shares(results, criterion, file_name("answers", criteria, criterion))
    for criterion in criteria:
        items = results.select("answer_items", criterion=criterion)
        if len(items):
            yield _by_system(items, file_name("item-analysis", criteria, criterion))
            yield _questions(items, file_name("answer-items", criteria, criterion))
        options = results.select("answer_options", criterion=criterion)
        failing = options[options["flaw"] != ""]
        if len(failing):
            yield _failing(failing, file_name("failing-distractors", criteria, criterion))
    if results.tables["answer_items"].empty and len(results.select("answers", measure=ACCURACY)):
        yield Text(
            "Difficulty, discrimination and failing distractors are given for questions with at "
            f"least {FEWEST_ANSWERS} answers. None has so many."
        )


def _shares(results: Results, criterion: str, name: str) -> Table:
    shares = results.select("answers", criterion=criterion)
    measure = shares["measure"].iloc[0]
    rows: list[Any] = list(shares.itertuples())
    columns = {
        "System": [row.system for row in rows],
        heading(measure): [interval(row.estimate, row.low, row.high) for row in rows],
    }
    caption = "The share of answers that are right, with its 95% interval."
    if measure != ACCURACY:
        caption += " The raters had not seen the passage, so lower is better."
    for column, title, explanation in (
        ("chance", "Chance", "Chance is what choosing at random gives."),
        ("f1", "Word F1", "F1 is the overlap of marked or typed answers with the expected one."),
        ("unanswerable", "Unanswerable", "Unanswerable is the share that found no right answer."),
        ("omitted", "Left open", "An answer that was left open counts as wrong."),
    ):
        if shares[column].any():
            columns[title] = [number(value) for value in shares[column]]
            caption += f" {explanation}"
    columns["Questions"] = [f"{row.n:,}" for row in rows]
    columns["Answers"] = [f"{row.answers:,}" for row in rows]
    lines = [list(line) for line in zip(*columns.values(), strict=True)]
    title = f"{results.heading(criterion)} by system"
    return Table(name, title, with_notes(caption, shares["note"]), list(columns), lines)


def _by_system(items: pd.DataFrame, name: str) -> Table:
    lines = []
    for system, own in items.groupby("system"):
        failing = f"{own['failing_distractors'].sum():,} of {own['distractors'].sum():,}"
        means = [number(own[column].mean()) for column in ("difficulty", "discrimination")]
        lines.append([str(system), *means, failing, f"{len(own):,}"])
    caption = (
        f"Means over the questions with at least {FEWEST_ANSWERS} answers. Difficulty is the share "
        "right, so higher is easier. Discrimination is the correlation of a right answer with the "
        f"rater's score on the other questions. A distractor fails if under "
        f"{percent(RARELY_CHOSEN)} choose it, or if it discriminates better than the right option. "
        "One that nobody chose is counted only if the items list their options."
    )
    header = ["System", "Difficulty", "Discrimination", "Failing distractors", "Questions"]
    table = Table(name, "Item analysis by system", caption, header, lines)
    return table if items["distractors"].any() else table.only([0, 1, 2, 4])


def _questions(items: pd.DataFrame, name: str) -> Table:
    rows: list[Any] = list(items.sort_values("discrimination", kind="stable").itertuples())
    lines = [
        [
            _shortened(f"{row.input_id}: {row.question}" if row.question else row.input_id),
            row.system,
            interval(row.difficulty, row.difficulty_low, row.difficulty_high),
            interval(row.discrimination, row.discrimination_low, row.discrimination_high),
            f"{row.answers:,}",
        ]
        for row in rows
    ]
    caption = "With 95% intervals. The questions that discriminate least come first."
    return Table(
        name,
        "Item analysis of each question",
        with_notes(caption, items["note"]),
        ["Question", "System", "Difficulty", "Discrimination", "n"],
        lines,
        word_columns=2,
        detail=True,
        in_print=len(lines) <= MOST_PRINTED_ROWS,
    )


def _failing(options: pd.DataFrame, name: str) -> Table:
    rows: list[Any] = list(options.itertuples())
    lines = [
        [
            *(row.input_id, row.system, _shortened(row.option), row.flaw),
            percent(row.share),
            interval(row.discrimination, row.discrimination_low, row.discrimination_high),
        ]
        for row in rows
    ]
    return Table(
        name,
        "Failing distractors",
        "A working distractor draws the weaker raters, so its discrimination is negative.",
        ["Input", "System", "Distractor", "Flaw", "Chosen by", "Discrimination"],
        lines,
        word_columns=4,
        detail=True,
        in_print=len(lines) <= MOST_PRINTED_ROWS,
    )


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_TEXT else f"{text[: _LONGEST_TEXT - 1]}…"
