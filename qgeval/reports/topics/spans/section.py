"""The section on marked spans."""

from collections.abc import Iterator

from qgeval.analysis.span_agreement import NOTHING_MARKED
from qgeval.reports.document import Block, Table, file_name, grid, with_notes
from qgeval.reports.results import Results
from qgeval.reports.topics.spans.tables import spans_criterion
from qgeval.reports.wording import listed, with_interval


def blocks(results: Results) -> Iterator[Block]:
    criteria = results.of_kinds("spans")
    for criterion in criteria:
        yield _counts(results, criterion, file_name("spans", criteria, criterion))
        yield _agreement(results, criterion, file_name("span-agreement", criteria, criterion))


def _counts(results: Results, criterion: str, name: str) -> Table:
    asked = spans_criterion(results.dataset, criterion)
    noun = "errors" if asked.marks_errors else "spans"
    rows = results.select("span_counts", criterion=criterion)
    # Systems are columns, since a paper has more categories than systems.
    systems, lines = grid(rows, ["category", "severity"], "system", with_interval)
    return Table(
        name,
        f"{results.title(criterion)}: {noun} by system",
        with_notes(
            f"The mean number of {noun} that a rater marked for one question, with 95% intervals.",
            rows["note"],
        ),
        [noun.capitalize(), *systems],
        [
            [category or f"All {severity} {noun}".replace("  ", " "), *cells]
            for category, severity, *cells in lines
        ],
    )


def _agreement(results: Results, criterion: str, name: str) -> Table:
    rows = results.select("span_agreement", criterion=criterion)
    unmarked = rows.loc[(rows["note"] == NOTHING_MARKED) & (rows["category"] != ""), "category"]
    rows = rows.drop(unmarked.index)
    _, lines = grid(rows, ["category"], "statistic", with_interval)
    caption = (
        "Over all characters, so a span that only one rater marked counts against agreement. F1 is "
        "the share of one rater's marked characters that another marked too, and alpha corrects it "
        f"for chance. With 95% intervals from resampling {results.dataset.unit}s; raters are "
        "treated as fixed."
    )
    if len(unmarked):
        caption += (
            f" Categories without marks to compare are left out: {listed(unmarked.unique())}."
        )
    return Table(
        name,
        f"{results.title(criterion)}: agreement on the marked characters",
        with_notes(caption, rows["note"]),
        ["Marks", "Alpha", "F1"],
        [[category or "All marks", *cells] for category, *cells in lines],
    )
