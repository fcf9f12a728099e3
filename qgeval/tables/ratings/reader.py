"""Files of ratings as one long table, with what else they turned out to hold."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from qgeval.errors import QgevalError
from qgeval.specs.manifest import CHOICE, Manifest, Scale
from qgeval.specs.rating_columns import RatingColumns
from qgeval.specs.reading import Reading, pop_reading
from qgeval.tables.columnar import Column
from qgeval.tables.columns import RATINGS, fold, unmarked
from qgeval.tables.fallbacks import check_fallbacks
from qgeval.tables.rater_codes import RaterCodes
from qgeval.tables.ratings.answer_sheets import AnswerSheets
from qgeval.tables.ratings.coded import Cells, coded_values
from qgeval.tables.ratings.doubts import are_row_numbers, refuse_doubtful
from qgeval.tables.ratings.file_raters import folder_labels
from qgeval.tables.ratings.input_ids import numbers_fit_inputs
from qgeval.tables.ratings.long_table import SheetValues, long_table
from qgeval.tables.ratings.metric_columns import scores_in
from qgeval.tables.ratings.people_columns import (
    refuse_addresses_as_criteria,
    refuse_people_as_criteria,
)
from qgeval.tables.ratings.shared_ids import ids_are_shared
from qgeval.tables.ratings.sheet import RATING_KEY, RatedSheet, SheetReader
from qgeval.tables.ratings.spellings import with_one_spelling
from qgeval.tables.ratings.values import (
    Values,
    category_values,
    is_partly_a_scale,
    not_ratings,
    rating_values,
    refuse_falling_labels,
    without_codes,
)
from qgeval.tables.ratings.words import StatedScale
from qgeval.tables.source import Source, quoted
from qgeval.tables.spellings import refuse_respelled_systems
from qgeval.tables.table import open_tables

_AVERAGE = re.compile(r"(?<![a-z])(means?|medians?|avg|average|médias?|medianas?)(?![a-z])", re.I)


@dataclass(frozen=True)
class RatingFiles:
    # One row for each rating, with `RATING_COLUMNS`; `file` and `row` say where it stood.
    ratings: pd.DataFrame
    # Of the metrics among the columns, as `read_scores` gives them.
    scores: pd.DataFrame | None
    # Of the criteria that were not written as numbers.
    scales: dict[str, Scale]
    cells: Cells
    columns_left_out: list[str]
    # The tools whose exports were recognised.
    tools: list[str]
    names_raters: bool
    # Whether each value is a mean or median of several ratings.
    averaged: bool
    # A column such as `Nº` that joins several sheets, although no text shows that it may.
    unchecked_ids: str
    codes: RaterCodes


def read_ratings(
    sources: Sequence[Source], *, notes: Counter[str] | None = None, **settings: Any
) -> pd.DataFrame:
    """One row for each rating. `settings` are the fields of `ReadSettings` and `RatingColumns`."""
    reading = pop_reading(settings, settings.pop("language", None))
    notes = Counter() if notes is None else notes
    found = read_rating_files(sources, reading, RatingColumns.parse(settings), notes)
    notes.update(f"columns not read as criteria ({name})" for name in found.columns_left_out)
    return found.ratings


def read_rating_files(
    sources: Sequence[Source],
    reading: Reading,
    settings: RatingColumns,
    notes: Counter[str],
    manifest: Manifest | None = None,
    scale: tuple[int, int] | None = None,
    earlier_codes: Mapping[str, str] | None = None,
) -> RatingFiles:
    """With a `manifest`, an export's rows of another source are refused."""
    if not sources:
        raise QgevalError("Give at least one ratings file.")
    mapping, given_by = reading.get("columns") or {}, manifest.source if manifest else None
    answers = AnswerSheets(settings, mapping)
    earlier_notes = notes.copy()
    reader = SheetReader(settings, mapping, given_by)
    first_folders = folder_labels(sources)
    sheets = _sheets(sources, first_folders, reading, reader, answers, notes)
    folders = folder_labels(sources, _named_systems(sheets))
    trusts_numbers = numbers_fit_inputs(reader.numbered) and ids_are_shared(reader.texts)
    if folders != first_folders or not trusts_numbers:
        notes.clear()
        notes.update(earlier_notes)
        reader = SheetReader(settings, mapping, given_by, trusts_numbers=trusts_numbers)
        sheets = _sheets(sources, folders, reading, reader, answers, notes)
    check_fallbacks([sheet.table for sheet in sheets], mapping)
    given = manifest or Manifest()
    known = {fold(name): one for name, one in (answers.scales | given.scales).items()}
    named = {*known, *map(fold, (*settings.criteria, *settings.categories))}
    sheets = with_one_spelling(sheets, {*named, *map(fold, settings.directions)})
    _check_named(sheets, settings)
    values, found = _values(sheets, settings, known, scale)
    scales = {name: one.scale for name, one in found.items() if one.scale}
    left_out = []
    for sheet, own in zip(sheets, values, strict=True):
        _settle_criteria(sheet, own, named, worded=set(scales))
        left_out += sheet.unread
        if not sheet.is_long:
            left_out += [one.column.name for one in sheet.criteria if one.name not in own]
    labels = {sheet.table.sheet.label for sheet in sheets}
    names_raters = len(labels) > 1 or any(sheet.names_raters for sheet in sheets)
    if not (names_raters or sheets[0].is_long or named):
        headers = [one.column.name for one in sheets[0].criteria if one.name in values[0]]
        refuse_people_as_criteria(sheets[0].table, headers, len(sheets[0].rows))
    ratings = long_table(sheets, values, notes)
    refuse_respelled_systems(ratings, RATING_KEY, given.systems)
    has_one_rater = len({name for sheet in sheets for name in sheet.rows["rater"].unique()}) == 1
    codes = RaterCodes.of([ratings], earlier_codes)
    return RatingFiles(
        ratings=codes.in_columns(ratings, ["rater"]),
        scores=scores_in(sheets, settings.missing),
        scales=scales,
        cells={name: one.cells for name, one in found.items() if one.cells is not None},
        columns_left_out=list(dict.fromkeys(left_out)),
        tools=list(dict.fromkeys(filter(None, (sheet.table.sheet.tool for sheet in sheets)))),
        names_raters=names_raters and (given.names_raters or not has_one_rater),
        averaged=has_one_rater and (given.averaged or _are_averages(sheets[0], ratings)),
        unchecked_ids=reader.unchecked_ids[0] if len(reader.unchecked_ids) > 1 else "",
        codes=codes,
    )


def _named_systems(sheets: Sequence[RatedSheet]) -> set[str]:
    columns = (sheet.rows["system"] for sheet in sheets if "system" in sheet.table.known)
    return {unmarked(name) for column in columns for name in column.unique()}


def _sheets(
    sources: Sequence[Source],
    folders: Sequence[str],
    reading: Reading,
    reader: SheetReader,
    answers: AnswerSheets,
    notes: Counter[str],
) -> list[RatedSheet]:
    sheets: list[RatedSheet] = []
    for source, label in zip(sources, folders, strict=True):
        with open_tables(source, RATINGS, reading, notes, answers.convert, label) as tables:
            sheets += map(reader.read, tables)
    return sheets


def _check_named(sheets: Sequence[RatedSheet], settings: RatingColumns) -> None:
    found = {fold(one.name) for sheet in sheets for one in (*sheet.criteria, *sheet.metrics)}
    for name in (*settings.criteria, *settings.categories, *settings.metrics):
        if fold(name) not in found:
            table = sheets[0].table
            shown = ", ".join(map(quoted, filter(None, table.header[:40])))
            cause = f"has no criterion or metric {quoted(name)}."
            raise table.error(cause, hint=f"Its columns are {shown}.")
    for name in settings.metrics:
        if fold(name) in map(fold, (*settings.criteria, *settings.categories)):
            raise QgevalError(f"{quoted(name)} cannot be both a criterion and a metric.")


def _values(
    sheets: Sequence[RatedSheet],
    settings: RatingColumns,
    known: Mapping[str, Scale],
    scale: tuple[int, int] | None,
) -> tuple[list[SheetValues], dict[str, Values]]:
    """A criterion is read from all sheets at once, so that a word has one value in them all."""
    columns: defaultdict[str, list[Column]] = defaultdict(list)
    owners: defaultdict[str, list[int]] = defaultdict(list)
    for place, sheet in enumerate(sheets):
        for measure in sheet.criteria:
            columns[measure.name].append(without_codes(measure.column, settings.missing))
            owners[measure.name].append(place)
    categories = set(map(fold, settings.categories))
    found: dict[str, Values] = {}
    for name, own in columns.items():
        given = known.get(fold(name))
        if given and given.has_cells:
            found[name] = coded_values(name, own, given)
        elif fold(name) in categories or (given and given.kind == CHOICE):
            found[name] = category_values(own, given)
    rated = {name: own for name, own in columns.items() if name not in found}
    stated = {name: StatedScale.of(settings.labels, scale, known.get(fold(name))) for name in rated}
    found |= rating_values(rated, stated)
    directed = set(map(fold, settings.directions))
    for name in found:
        if not (found[name].scale or fold(name) in directed):
            refuse_falling_labels(name, columns[name])
    values: list[SheetValues] = [{} for _ in sheets]
    for name in filter(found.__contains__, columns):
        for place, array in zip(owners[name], found[name].arrays, strict=True):
            values[place][name] = array
    return values, found


def _settle_criteria(
    sheet: RatedSheet, values: SheetValues, named: set[str], worded: set[str]
) -> None:
    """Take row numbers out of `values`, and raise where it is in doubt what holds ratings."""
    textual = [one for one in sheet.criteria if one.name not in values]
    for measure in textual:
        if sheet.is_long or fold(measure.name) in named or is_partly_a_scale(measure.column):
            raise not_ratings(measure.column)
    if sheet.is_long:
        return
    rated = [one.column for one in sheet.criteria if one.name in values]
    refuse_addresses_as_criteria(sheet.table, [one.name for one in rated if any(one.texts)])
    settled = {name for name in values if fold(name) in named or name in worded}
    for name in [name for name in values if name not in settled]:
        if are_row_numbers(name, values[name]):
            del values[name]
    if not values:
        raise sheet.table.error(
            'holds no ratings. It needs the columns "criterion" and "value", '
            "or one column of ratings for each criterion.",
            hint="If the ratings are words, give them with --labels, lowest first, or name their "
            "column in --categories.",
        )
    refuse_doubtful(sheet.table, sheet.rows, values, settled)


def _are_averages(sheet: RatedSheet, ratings: pd.DataFrame) -> bool:
    """One rater might give halves, but hardly thirds."""
    names = [ratings["rater"].iloc[0], *(one.name for one in sheet.criteria)]
    if any(_AVERAGE.search(name) for name in names):
        return True
    return not sheet.names_raters and bool((ratings["value"] % 0.5 > 0).any())
