"""Files of ratings as one long table, with what else they turned out to hold."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from qgeval.errors import QgevalError
from qgeval.specs.manifest import Manifest, Scale
from qgeval.specs.rating_columns import RatingColumns
from qgeval.specs.reading import Reading, pop_reading
from qgeval.tables.columnar import Column, refuse_repeats
from qgeval.tables.columns import RATINGS, fold, unmarked
from qgeval.tables.ratings.doubts import are_row_numbers, refuse_doubtful
from qgeval.tables.ratings.metric_columns import scores_in
from qgeval.tables.ratings.sheet import Measure, RatedSheet, SheetReader
from qgeval.tables.ratings.values import (
    Values,
    category_values,
    not_ratings,
    rating_values,
    without_codes,
)
from qgeval.tables.ratings.words import WordScale
from qgeval.tables.source import Source, quoted
from qgeval.tables.table import open_tables

RATING_COLUMNS = (
    *("input_id", "system", "rank", "rater", "criterion", "value", "question_id"),
    *("passage_id", "document_id", "counts", "reason", "file", "row"),
)
_KEY = ["input_id", "system", "rank", "rater"]
_AVERAGE = re.compile(r"(?<![a-z])(means?|medians?|avg|average|médias?|medianas?)(?![a-z])", re.I)

# A sheet's values, by criterion.
SheetValues = dict[str, NDArray[np.float64]]


@dataclass(frozen=True)
class RatingFiles:
    # One row for each rating, with `RATING_COLUMNS`; `file` and `row` say where it stood.
    ratings: pd.DataFrame
    # Of the metrics among the columns, as `read_scores` gives them.
    scores: pd.DataFrame | None
    # Of the criteria that were written as words or categories.
    scales: dict[str, Scale]
    columns_left_out: list[str]
    # The tools whose exports were recognised.
    tools: list[str]
    names_raters: bool
    # Whether each value is a mean or median of several ratings.
    averaged: bool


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
) -> RatingFiles:
    """With a `manifest`, an export's rows of another source are refused."""
    reader = SheetReader(
        settings, reading.get("columns") or {}, manifest.source if manifest else None
    )
    sheets: list[RatedSheet] = []
    for source in sources:
        with open_tables(source, RATINGS, reading, notes) as tables:
            sheets += map(reader.read, tables)
    if not sheets:
        raise QgevalError("Give at least one ratings file.")
    known = {fold(name): one for name, one in (manifest.scales if manifest else {}).items()}
    _check_named(sheets, settings)
    values, scales = _values(sheets, settings, known, scale)
    named = {*known, *map(fold, (*settings.criteria, *settings.categories))}
    left_out = []
    for sheet, own in zip(sheets, values, strict=True):
        _settle_criteria(sheet, own, named, worded=set(scales))
        left_out += sheet.unread
        if not sheet.is_long:
            left_out += [one.column.name for one in sheet.criteria if one.name not in own]
    ratings = _long_table(sheets, values, notes)
    names_raters = len(sheets) > 1 or sheets[0].names_raters
    return RatingFiles(
        ratings=ratings,
        scores=scores_in(sheets, settings.missing),
        scales=scales,
        columns_left_out=list(dict.fromkeys(left_out)),
        tools=list(dict.fromkeys(filter(None, (sheet.table.sheet.tool for sheet in sheets)))),
        names_raters=names_raters,
        averaged=ratings["rater"].nunique() == 1 and _are_averages(sheets[0], ratings),
    )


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
) -> tuple[list[SheetValues], dict[str, Scale]]:
    """A criterion is read from all sheets at once, so that a word has one value in them all."""
    columns: defaultdict[str, list[Column]] = defaultdict(list)
    owners: defaultdict[str, list[int]] = defaultdict(list)
    for place, sheet in enumerate(sheets):
        for measure in sheet.criteria:
            columns[measure.name].append(without_codes(measure.column, settings.missing))
            owners[measure.name].append(place)
    nominal = {name for name, one in known.items() if one.level == "nominal"}
    nominal |= set(map(fold, settings.categories))
    found: dict[str, Values] = {
        name: category_values(own, known.get(fold(name)))
        for name, own in columns.items()
        if fold(name) in nominal
    }
    labels = None
    if settings.labels:
        fits = scale and scale[1] - scale[0] + 1 == len(settings.labels)
        labels = WordScale.of(
            [[one] for one in settings.labels], scale[0] if scale and fits else None
        )
    found |= rating_values(
        {name: own for name, own in columns.items() if name not in found}, labels
    )
    values: list[SheetValues] = [{} for _ in sheets]
    for name, one in found.items():
        for place, array in zip(owners[name], one.arrays, strict=True):
            values[place][name] = array
    return values, {name: one.scale for name, one in found.items() if one.scale}


def _settle_criteria(
    sheet: RatedSheet, values: SheetValues, named: set[str], worded: set[str]
) -> None:
    """Take row numbers out of `values`, and raise where it is in doubt what holds ratings."""
    textual = [one for one in sheet.criteria if one.name not in values]
    for measure in textual:
        if sheet.is_long or fold(measure.name) in named:
            raise not_ratings(measure.column)
    if sheet.is_long:
        return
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


def _long_table(
    sheets: Sequence[RatedSheet], values: Sequence[SheetValues], notes: Counter[str]
) -> pd.DataFrame:
    names = list(dict.fromkeys(one.name for sheet in sheets for one in sheet.criteria))
    codes = {name: code for code, name in enumerate(names)}
    parts, offset = [], 0
    for sheet, own in zip(sheets, values, strict=True):
        part = _given_values(sheet, own, codes)
        parts.append(part.assign(place=part["place"] + offset))
        offset += len(sheet.rows)
    rows = pd.concat([sheet.rows for sheet in sheets], ignore_index=True)
    given = pd.concat(parts, ignore_index=True)
    places, criteria = given["place"].to_numpy(), given["criterion"].to_numpy()
    used = [names[code] for code in np.unique(criteria)]
    if alike := len(used) - len(set(map(unmarked, used))):
        notes["criteria that differ only in case, accents or spaces, kept apart"] += alike
    ratings = rows.take(places).reset_index(drop=True)
    ratings["criterion"] = pd.Index(names, dtype="str").take(criteria)
    ratings["value"] = given["value"]
    # Keys are numbered before the rows are multiplied by their criteria, which is much quicker.
    keys = rows.groupby(_KEY, sort=False).ngroup().to_numpy()[places] * len(names) + criteria
    is_unnamed = not all(sheet.names_raters for sheet in sheets)
    hint = "If a column names the raters, give --column rater=HEADER." if is_unnamed else ""
    refuse_repeats(ratings, np.where(ratings["counts"], keys, -1), [*_KEY, "criterion"], hint)
    return ratings[list(RATING_COLUMNS)]


def _given_values(sheet: RatedSheet, values: SheetValues, codes: Mapping[str, int]) -> pd.DataFrame:
    """A row for each value, in the file's order. Rows that do not count may have none."""
    measures: list[Measure] = [one for one in sheet.criteria if one.name in values]
    if not measures:
        raise sheet.table.error("holds none of the criteria that are named.")
    places = np.concatenate([one.places for one in measures])
    numbers = np.concatenate([values[one.name] for one in measures])
    criteria = np.repeat(
        [codes[one.name] for one in measures], [len(one.places) for one in measures]
    )
    kept = ~np.isnan(numbers)
    if sheet.is_long:
        kept |= ~sheet.rows["counts"].to_numpy()[places]
    if not kept.any():
        raise sheet.table.error("holds no ratings: its value cells are empty.")
    unrated = np.count_nonzero(np.bincount(places)) - np.count_nonzero(np.bincount(places[kept]))
    if unrated:
        sheet.table.notes["rows without a rating left out"] += int(unrated)
    order = np.flatnonzero(kept)[np.argsort(places[kept], kind="stable")]
    return pd.DataFrame(
        {"place": places[order], "criterion": criteria[order], "value": numbers[order]}
    )


def _are_averages(sheet: RatedSheet, ratings: pd.DataFrame) -> bool:
    """One rater might give halves, but hardly thirds."""
    names = [ratings["rater"].iloc[0], *(one.name for one in sheet.criteria)]
    if any(_AVERAGE.search(name) for name in names):
        return True
    return not sheet.names_raters and bool((ratings["value"] % 0.5 > 0).any())
