"""The section on systems that were trained on rewards."""

from collections.abc import Iterator
from typing import Any

from qgeval.reports.document import Block, Table, with_notes
from qgeval.reports.results import Results
from qgeval.reports.wording import interval, p_value


def blocks(results: Results) -> Iterator[Block]:
    table = results.tables["rewards"]
    rows: list[Any] = list(table.itertuples())
    if not rows:
        return
    caption = (
        "Each trained system less its base, on the rated items, with 95% intervals; positive is "
        "better. The p-values are corrected over a system's rewards, and over its criteria."
    )
    yield Table(
        "rewards",
        "Gains in reward beside changes in ratings",
        with_notes(caption, table["note"]),
        ["System", "Base", "Measure", "Kind", "Change", "p"],
        [
            [
                *(
                    row.system,
                    row.base,
                    row.name if row.kind == "reward" else results.heading(row.name),
                ),
                *(row.kind, interval(row.estimate, row.low, row.high, 3), p_value(row.p_adjusted)),
            ]
            for row in rows
        ],
        word_columns=4,
    )
