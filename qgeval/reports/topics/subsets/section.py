"""The sections on slices and on excluded raters."""

from collections.abc import Iterator

import pandas as pd

from qgeval.reports.document import Block, Table, file_name, grid, with_notes
from qgeval.reports.results import Results
from qgeval.reports.wording import heading, spoken, with_interval


def slices(results: Results) -> Iterator[Block]:
    names = list(dict.fromkeys(results.settings.slice_by))
    for name in names:
        rows = results.select("slices", slice_by=name)
        file = file_name("slices", names, name)
        yield from _tables(results, rows, "value", file, f"by {spoken(name)}", heading(name))


def exclusions(results: Results) -> Iterator[Block]:
    if excluded := results.manifest.exclusions:
        lines = [[exclusion.rater, exclusion.reason] for exclusion in excluded]
        caption = "Their ratings enter no other section."
        yield Table(
            "excluded", "Who was excluded", caption, ["Rater", "Reason"], lines, 2, prose=True
        )
    rows = results.tables["exclusions"]
    yield from _tables(results, rows, "raters", "exclusions", "with and without them", "Raters")


def _sizes(counts: "pd.Series[int]") -> str:
    return "–".join(dict.fromkeys(f"{count:,}" for count in (counts.min(), counts.max())))


def _tables(
    results: Results, rows: pd.DataFrame, part: str, file: str, how: str, label: str
) -> Iterator[Table]:
    coefficient = results.settings.coefficient
    for statistic, title, subject in (
        ("alpha_ordinal", "Ordinal alpha", []),
        ("mean", results.means_title, ["System"]),
        (coefficient, f"{coefficient.title()} over all questions", ["Metric"]),
    ):
        shown = rows[rows["statistic"] == statistic].sort_values("name", kind="stable")
        if len(shown):
            down = ["name"] * len(subject) + [part]
            criteria, lines = grid(shown, down, "criterion", with_interval)
            sizes = shown.groupby(down, sort=False)["n"].agg(_sizes)
            yield Table(
                f"{file}-{statistic}",
                f"{title}, {how}",
                with_notes("With 95% intervals; n is the number of questions.", shown["note"]),
                [*subject, label, *map(results.heading, criteria), "n"],
                [[*line, size] for line, size in zip(lines, sizes, strict=True)],
                word_columns=len(subject) + 1,
                detail=len(lines) > 12,
            )
