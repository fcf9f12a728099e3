"""One table of ratings: which item and rater each row has, and what each column may hold."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import get_args

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from qgeval.specs.manifest import RatingSource
from qgeval.specs.rating_columns import RatingColumns
from qgeval.tables.cells import to_truth
from qgeval.tables.columnar import Column, Columns
from qgeval.tables.columns import fold, is_reference, unmarked
from qgeval.tables.mapping import is_skip
from qgeval.tables.ratings import headers, input_ids, raters, shared_ids
from qgeval.tables.ratings.joint_systems import split_systems
from qgeval.tables.ratings.void_work import status_names, void_reasons, with_statuses
from qgeval.tables.ratings.words import scale_holding, word_key
from qgeval.tables.spellings import with_usual_spelling
from qgeval.tables.table import Table

# One rater's work on one item, and one rating within it.
RATED_ITEM_KEY = ["input_id", "system", "rank", "rater"]
RATING_KEY = [*RATED_ITEM_KEY, "criterion"]
_READ = (
    *("input_id", "system", "rank", "passage_id", "document_id"),
    *("rater", "criterion", "value", "question_id", "counts", "reason"),
)


@dataclass(frozen=True)
class Measure:
    """The cells of one criterion or metric, with the place of each one's row."""

    name: str
    column: Column
    places: NDArray[np.intp]


@dataclass(frozen=True)
class RatedSheet:
    table: Table
    rows: pd.DataFrame
    # In a wide table, these may yet turn out to hold something other than ratings.
    criteria: list[Measure]
    metrics: list[Measure]
    # The headers of the columns that nothing was taken from.
    unread: list[str]
    names_raters: bool

    @property
    def is_long(self) -> bool:
        return "criterion" in self.table.known


class SheetReader:
    def __init__(
        self,
        settings: RatingColumns,
        mapping: Mapping[str, str],
        given_by: str | None,
        *,
        trusts_numbers: bool = True,
    ) -> None:
        self._trusts_numbers = trusts_numbers
        self._mapping, self._given_by = mapping, given_by
        self._only = set(map(unmarked, settings.criteria))
        self._criteria = self._only | set(map(unmarked, settings.categories))
        self._metrics = set(map(fold, settings.metrics))
        named = (*settings.criteria, *settings.categories, *settings.directions)
        self._named = self._metrics | set(map(fold, named))
        self._numbers, self._joint_numbers = input_ids.ItemNumbers(), input_ids.ItemNumbers()
        self._stand_ins: set[str] = set()
        self._noted_ids: set[str] = set()
        # Of the sheets whose ids come from a column such as `Nº`, which may only number the rows.
        self.numbered: list[pd.DataFrame] = []
        self.texts: list[shared_ids.RatedTexts] = []
        # The headers of such columns in the sheets that show neither questions nor passages.
        self.unchecked_ids: list[str] = []

    def read(self, table: Table) -> RatedSheet:
        table = headers.with_raters_stacked(table, self._mapping, self._named)
        table = headers.with_further(table, self._named)
        table = with_statuses(table, self._mapping, self._named)
        if "input_id" not in table.known and "question_id" in table.known:
            table = headers.with_further(table, [table.header[table.known["question_id"]]])
        if "criterion" in table.known and "value" not in table.known:
            cause = 'has a criterion but no "value" column.'
            raise table.error(cause, hint="Map it: --column value=HEADER.")
        columns = Columns(table, [*self._ours(table), *status_names(table)], self._further(table))
        self._check_source(columns)
        spare = [column for column in columns.further if self._is_spare(column)]
        rows, used = self._keys(columns, spare)
        names_raters = "rater" in table.known or rows["rater"].iloc[0] != table.sheet.label
        if not names_raters:
            self._note_stand_in(table)
        if not table.is_our_export:
            rows = with_usual_spelling(rows, "criterion", RATING_KEY, table.notes)
        places = rows.index.to_numpy()
        if joint := int((np.bincount(places) > 1).sum()):
            table.notes["rows that name several systems, counted for each"] += joint
        others = [column.take(places) for column in columns.further if column.name not in used]
        criteria, metrics = self._measures(columns, rows, others)
        taken = {*used, *(measure.column.name for measure in (*criteria, *metrics))}
        # An export of ours has columns for the record, which nobody expects to be read.
        unread = [] if table.is_our_export else _unread(table, taken)
        rows = rows.drop(columns=["criterion", "question"]).reset_index(drop=True)
        return RatedSheet(table, rows, criteria, metrics, unread, names_raters)

    def _ours(self, table: Table) -> list[str]:
        if "input_id" not in table.known:
            return [*_READ, "context", "answer", "question", *filter(is_reference, table.known)]
        passages = [] if "passage_id" in table.known else ["context"]
        needs_questions = "rank" in table.known or "rater" not in table.known
        return [*_READ, *passages, *(["question"] if needs_questions else [])]

    def _further(self, table: Table) -> list[str]:
        if "input_id" not in table.known or "rater" not in table.known:
            return list(table.further)
        return [
            header
            for header in table.further
            if header == "source"
            or _is_further_system(table, header)
            or self._is_metric(header)
            or ("criterion" not in table.known and self._may_be_criterion(header))
        ]

    def _is_metric(self, header: str) -> bool:
        if self._metrics or unmarked(header) in self._criteria:
            return fold(header) in self._metrics
        return headers.is_metric(header)

    def _may_be_criterion(self, header: str) -> bool:
        if unmarked(header) in self._criteria or self._only:
            return unmarked(header) in self._criteria
        is_other = headers.is_never_a_criterion(header) or headers.is_metric(header)
        return fold(header) in self._named or not is_other

    def _is_spare(self, column: Column) -> bool:
        """Whether it could hold ids or raters."""
        if fold(column.name) in self._named or _is_further_system(column.table, column.name):
            return False
        words = {word_key(text) for text in column.texts[:50] if text.strip()}
        return scale_holding(words) is None

    def _keys(self, columns: Columns, spare: list[Column]) -> tuple[pd.DataFrame, list[str]]:
        """Each row's item and rater, and the further columns that went into them."""
        table = columns.table
        rows = _given_keys(columns, self._mapping)
        used = [column.name for column in columns.further if _is_further_system(table, column.name)]
        ids = None if "input_id" in table.known else self._id_column(columns, rows, spare)
        used += [ids.name] if ids else []
        has_ids = "input_id" in table.known or (ids is not None and self._trusts_numbers)
        if ids and has_ids:
            rows["input_id"] = input_ids.within_passages(columns, ids)
            self._note_ids(ids.name, table, set(rows["input_id"]))
        elif ids and (own_ids := input_ids.ids_from_own_numbers(columns, rows, ids)):
            rows["input_id"] = own_ids
            self._note_ids(f"{ids.name} and their texts", table, set(own_ids))
        elif not has_ids:
            input_ids.refuse_possible_ids(columns, rows, spare)
            rows["input_id"] = input_ids.made_ids(columns)
        if "rater" not in table.known and self._mapping.get("rater") != "":
            spare = [column for column in spare if column.name not in used]
            if names := raters.rater_column(table, rows, spare, criteria_named=bool(self._only)):
                rows["rater"] = names.names(True)
                used.append(names.name)
            elif len(set(columns.rows)) < len(rows) and raters.rows_are_raters(rows):
                rows["rater"] = [f"{table.sheet.label} row {row}" for row in columns.rows]
                table.notes["rows taken as one rater each"] += len(set(columns.rows))
        # One file's ids for all its raters are taken at their word.
        if has_ids and (ids or "rater" not in table.known):
            self._keep_texts(columns, rows, ids)
        is_settled = "rank" in self._mapping or table.is_our_export
        if not is_settled and rows["rank"].max() > 1:
            raters.refuse_raters_ranks(rows)
        rows = input_ids.with_passages(columns, rows)
        needs_ranks = not has_ids and "rank" not in table.known
        if needs_ranks:
            # These tell a joint cell's questions apart, until each system has rows of its own.
            rows["rank"] = self._joint_numbers.ranks(rows)
        if not table.is_our_export:
            rows = split_systems(rows, has_item_keys=not needs_ranks)
        if needs_ranks:
            rows["rank"] = self._numbers.ranks(rows)
        return rows, used

    def _id_column(
        self, columns: Columns, rows: pd.DataFrame, spare: list[Column]
    ) -> Column | None:
        if ids := input_ids.named_id_column(columns, rows, spare):
            return ids
        if numbers := input_ids.numbering_column(columns, rows, spare):
            self.numbered.append(input_ids.numbered_rows(columns, rows, numbers))
        return numbers

    def _keep_texts(self, columns: Columns, rows: pd.DataFrame, ids: Column | None) -> None:
        if texts := shared_ids.rated_texts(columns, rows, assumed=ids is not None):
            self.texts.append(texts)
        elif ids:
            self.unchecked_ids.append(ids.name)

    def _measures(
        self, columns: Columns, rows: pd.DataFrame, others: Sequence[Column]
    ) -> tuple[list[Measure], list[Measure]]:
        table, every_row = columns.table, np.arange(len(rows))
        metrics = [Measure(one.name, one, every_row) for one in others if self._is_metric(one.name)]
        values = columns.get("value").take(rows.index.to_numpy())
        if "criterion" in table.known:
            found = _by_criterion(rows["criterion"], values)
            metrics += [one for one in found if fold(one.name) in self._metrics]
            found = [one for one in found if fold(one.name) not in self._metrics]
            return [
                one for one in found if not self._only or unmarked(one.name) in self._criteria
            ], metrics
        wide = {one.name: one for one in others if not self._is_metric(one.name)}
        if "value" in table.known:
            wide[table.header[table.known["value"]]] = values
        criteria: dict[str, Measure] = {}
        for header, column in wide.items():
            name = headers.criterion_name(header)
            if name in criteria:
                raise table.error(f'has two columns for the criterion "{name}".')
            if self._is_metric(header):
                metrics.append(Measure(header, column, every_row))
            elif header in table.sheet.never_criteria and fold(header) not in self._named:
                continue
            elif self._may_be_criterion(header) or (column is values and not self._only):
                criteria[name] = Measure(name, column, every_row)
        return list(criteria.values()), metrics

    def _note_ids(self, basis: str, table: Table, names: set[str]) -> None:
        if new := names - self._noted_ids:
            table.notes[f"inputs told apart by the column {basis}"] += len(new)
        self._noted_ids |= new

    def _note_stand_in(self, table: Table) -> None:
        label = table.sheet.label
        if label in self._stand_ins:
            rater = "one rater" if "@" in label else f"the rater {label}"
            table.notes[f"further files or sheets taken as {rater}"] += 1
        self._stand_ins.add(label)

    def _check_source(self, columns: Columns) -> None:
        if not self._given_by or "criterion" not in columns.table.known:
            return
        for column in (one for one in columns.further if one.name == "source"):
            for code, text in enumerate(column.texts):
                if text != self._given_by and text in get_args(RatingSource):
                    cause = (
                        f"these are {text} ratings, which cannot count as {self._given_by} ones."
                    )
                    raise column.error(
                        code, f"{cause} Give them on their own, with their study.json."
                    )


def _given_keys(columns: Columns, mapping: Mapping[str, str]) -> pd.DataFrame:
    table = columns.table
    counts = columns.get("counts").parse(lambda text: to_truth(text, "counts") is not False, bool)
    rows = columns.keys(counts).assign(
        rater=columns.get("rater", table.sheet.label).names(counts),
        question_id=columns.get("question_id").names() if "question_id" in table.known else "",
        counts=counts,
        reason="" if counts.all() else np.where(counts, "", columns.get("reason").parse(str.strip)),
        criterion=columns.get("criterion").names(counts) if "criterion" in table.known else "",
        question=columns.get("question").parse(str.strip) if "question" in table.known else "",
    )
    for name in status_names(table):
        reasons = void_reasons(columns.get(name), is_confirmed=name in mapping)
        is_void = rows["counts"].to_numpy() & (reasons != "")
        rows["counts"] &= ~is_void
        rows["reason"] = rows["reason"].mask(is_void, reasons)
        table.notes.update(f"rows left out for their status ({one})" for one in reasons[is_void])
    for column in columns.further:
        if _is_further_system(table, column.name):
            rows["system"] = (rows["system"] + "|" + column.names()).str.rstrip("|")
    return rows


def _is_further_system(table: Table, header: str) -> bool:
    """A JSON list of systems arrives as the columns `system`, `system_2` and so on."""
    if table.sheet.header_row is not None or "system" not in table.known:
        return False
    first = table.header[table.known["system"]]
    return re.fullmatch(rf"{re.escape(first)}_\d+", header) is not None


def _by_criterion(criteria: "pd.Series[str]", values: Column) -> list[Measure]:
    codes, names = pd.factorize(criteria)
    order = np.argsort(codes, kind="stable")
    groups = np.split(order, np.bincount(codes).cumsum()[:-1])
    return [Measure(name, values.take(at), at) for name, at in zip(names, groups, strict=True)]


def _unread(table: Table, taken: set[str]) -> list[str]:
    skipped = [table.header[position] for name, position in table.known.items() if is_skip(name)]
    about_rows = [name for name in ("reason", *status_names(table)) if name in table.known]
    skipped += [table.header[table.known[name]] for name in about_rows]
    return [header for header in (*skipped, *table.further) if header not in taken]
