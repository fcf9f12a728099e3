"""Telling tables of judgements from ratings by their columns, and reading them together."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from qgeval.errors import QgevalError
from qgeval.specs.reading import Reading, ReadOptions
from qgeval.tables.columns import (
    COMPARISON_COLUMNS,
    COMPARISONS,
    RANKINGS,
    RATINGS,
    Layout,
    match_columns,
)
from qgeval.tables.judgements.comparisons import read_comparisons
from qgeval.tables.judgements.copies import first_rows, without_batches
from qgeval.tables.judgements.rankings import JUDGEMENT, check_rankings, read_rankings
from qgeval.tables.judgements.spellings import with_usual_spellings
from qgeval.tables.rater_codes import RaterCodes, with_plain_addresses
from qgeval.tables.sheets import open_sheets
from qgeval.tables.source import Sheet, Source, TableError, quoted, source_name
from qgeval.tables.table import Table, open_tables


@dataclass(frozen=True)
class JudgementFiles:
    # "comparisons", "rankings" or both, as their readers give them.
    tables: dict[str, pd.DataFrame]
    # Which columns were read as what, and which were not read.
    understood: tuple[str, ...]
    codes: RaterCodes

    def placings(self) -> pd.DataFrame:
        """A row for each output in each judgement. The files' order makes no difference.

        `judgement` numbers them. `original` is that number too, except in a comparison that copies
        another for a system with the same question. `position` is from 1, or 0 if it is unknown.
        """
        parts, numbered = [], 0
        for name, table in self.tables.items():
            part = _of_comparisons(table) if name == COMPARISONS.name else _of_rankings(table)
            part[["judgement", "original"]] += numbered
            parts.append(part.drop(columns="task_id"))
            numbered = part["judgement"].max() + 1
        order = ["judgement", "position", "system", "rank"]
        return pd.concat(parts).sort_values(order, ignore_index=True)


def judgement_layout(source: Source, reading: Reading) -> Layout | None:
    """None for any other table, and for a file that cannot be read: its own reader will say why."""
    options = ReadOptions.of(reading)
    try:
        sheets: list[Sheet] = []
        for layout in (COMPARISONS, RANKINGS):
            # The layout decides which row is the header. Records have none, and are slow to open.
            if not sheets or sheets[0].header_row is not None:
                with open_sheets(source, layout, options) as opened:
                    sheets = opened
            if any(_fits(sheet.header, layout, options) for sheet in sheets):
                return layout
    except TableError:
        return None
    return None


def read_judgement_files(
    sources: Sequence[Source],
    reading: Reading,
    notes: Counter[str],
    earlier_codes: Mapping[str, str] | None = None,
) -> JudgementFiles:
    parts: dict[str, list[pd.DataFrame]] = {}
    understood: list[str] = []
    by_having_raters: dict[bool, str] = {}
    is_our_export = False
    for source in sources:
        layout = judgement_layout(source, reading)
        if layout is None:
            raise QgevalError(
                f"{source_name(source)} holds no comparisons or rankings that can be read, so it "
                "cannot share a report with them. Analyse it by itself."
            )
        read: Callable[[Table], pd.DataFrame] = (
            read_comparisons if layout is COMPARISONS else read_rankings
        )
        with open_tables(source, layout, reading, notes) as tables:
            for table in tables:
                parts.setdefault(layout.name, []).append(with_plain_addresses(read(table)))
                understood.extend(_column_lines(table, layout))
                by_having_raters["rater" in table.known] = table.sheet.name
                is_our_export |= table.is_our_export
    if len(by_having_raters) > 1:
        raise TableError(
            by_having_raters[False],
            f'has no "rater" column, as {by_having_raters[True]} has. Say who judged its rows.',
        )
    joined = {name: pd.concat(parts[name], ignore_index=True) for name in sorted(parts)}
    if not is_our_export:
        joined = {name: with_usual_spellings(name, table, notes) for name, table in joined.items()}
    if COMPARISONS.name in joined:
        joined[COMPARISONS.name] = without_batches(joined[COMPARISONS.name])
    if RANKINGS.name in joined:
        joined[RANKINGS.name] = check_rankings(joined[RANKINGS.name], notes)
    codes = RaterCodes.of(joined.values(), earlier_codes)
    coded = {name: codes.in_columns(table, ["rater"]) for name, table in joined.items()}
    return JudgementFiles(coded, tuple(dict.fromkeys(understood)), codes)


def _fits(header: Sequence[str], layout: Layout, options: ReadOptions) -> bool:
    found = match_columns(header, layout, options.columns)
    if layout is COMPARISONS:
        # Naming one of them says what the table is. Its reader then asks for the others.
        named = found.keys() & options.columns.keys()
        return found.keys() >= COMPARISON_COLUMNS or bool(COMPARISON_COLUMNS & named)
    holds_ratings = "value" in match_columns(header, RATINGS, options.columns)
    return {"system", "place"} <= found.keys() and not holds_ratings


def _column_lines(table: Table, layout: Layout) -> Iterator[str]:
    headers = {
        ours: table.header[at] for ours, at in table.known.items() if ours in layout.synonyms
    }
    renamed = [f"{quoted(theirs)} as {ours}" for ours, theirs in headers.items() if theirs != ours]
    yield f"Read as {layout.name}{', with ' if renamed else ''}{', '.join(renamed)}."
    if "rater" not in table.known:
        yield "No column names the raters, so all judgements count as one rater's."
    if table.further:
        yield f"Columns left out ({len(table.further):,}): {', '.join(table.further)}."


def _of_comparisons(table: pd.DataFrame) -> pd.DataFrame:
    order = ["criterion", "input_id", "system_a", "rank_a", "system_b", "rank_b", "rater", "winner"]
    table = table.sort_values(order, ignore_index=True)
    table["original"] = first_rows(table)
    sides = [
        table.assign(
            judgement=table.index,
            system=table[f"system_{side}"],
            rank=table[f"rank_{side}"],
            place=table["winner"].map({side: 1.0, "tie": 1.0, other: 2.0}).astype("float64"),
            position=position,
        )
        for position, side, other in ((1, "a", "b"), (2, "b", "a"))
    ]
    return pd.concat(sides).drop(columns=["system_a", "system_b", "rank_a", "rank_b", "winner"])


def _of_rankings(table: pd.DataFrame) -> pd.DataFrame:
    judgement = table.groupby([*JUDGEMENT, "counts"]).ngroup()
    position = table["position_shown"].fillna(0).astype("int64")
    table = table.drop(columns="position_shown")
    return table.assign(judgement=judgement, original=judgement, position=position)
