"""The scale of each criterion, and the values that lie off it."""

import math
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from qgeval.errors import QgevalError
from qgeval.specs.manifest import Scale
from qgeval.tables.columnar import rows_error
from qgeval.tables.columns import fold
from qgeval.tables.ratings.faults import names_a_fault
from qgeval.tables.ratings.reader import RatingFiles
from qgeval.tables.ratings.stray_values import doubtful_tops, doubtful_zeros, stray_values
from qgeval.tables.records import Reason
from qgeval.tables.source import TableError, quoted

_LONGEST_SHORT_SCALE = 20
# Criteria on which the first place is the best, and, if they begin at 0, those that count faults.
_PLACES = ("rank", "ranking")
_FAULT_COUNTS = re.compile(r"(n|num|numberof)?(errors|erros|mistakes)|errorcount")


@dataclass(frozen=True)
class Scales:
    by_criterion: dict[str, Scale]
    # The criteria whose scale nobody gave.
    assumed: list[str]


def settle_scales(
    files: RatingFiles,
    known: Mapping[str, Scale],
    given: tuple[int, int] | None,
    directions: Mapping[str, bool],
    accepted: Collection[str] = (),
) -> Scales:
    """From study.json, else from a criterion's words, else as `given`, else from its values.

    `directions` says of some criteria whether lower is better. The `accepted` raise no doubts.
    """
    ratings = files.ratings
    real = ratings[ratings["counts"] | ratings["reason"].isin([Reason.EXCLUDED, Reason.NOT_ASKED])]
    ranges = real.groupby("criterion", sort=False)["value"].agg(["min", "max"])
    names = {fold(name): name for name in ranges.index}
    scales = {names[fold(name)]: scale for name, scale in known.items() if fold(name) in names}
    settled = {*scales, *accepted}
    lower_is_better = {fold(name): directions[name] for name in directions}
    assumed = []
    for name, least, most in ranges.dropna().itertuples():
        if name in files.scales and (name not in scales or name in files.cells):
            scales[name] = files.scales[name]
        elif name not in scales:
            low, high = given or _likely_scale(least, most)
            counts_faults = least == 0 and _FAULT_COUNTS.fullmatch(fold(name)) is not None
            is_lower = counts_faults or fold(name) in _PLACES
            scales[name] = Scale(low=low, high=high, lower_is_better=is_lower)
            assumed += [] if given else [name]
    for name, scale in scales.items():
        if scale.is_numeric and scale.low >= scale.high:
            raise QgevalError(f"study.json: the scale of {quoted(name)} must rise.")
        if fold(name) in lower_is_better:
            if not scale.is_numeric:
                held = "categories" if scale.labels else "responses that are not numbers"
                raise QgevalError(f"{quoted(name)} holds {held}, of which none is lower.")
            scales[name] = scale.model_copy(update={"lower_is_better": lower_is_better[fold(name)]})
    unsettled = {
        name: one for name, one in scales.items() if one.is_numeric and name not in settled
    }
    undirected = [name for name in unsettled if fold(name) not in lower_is_better]
    _refuse_faults(ratings, [name for name in undirected if not scales[name].lower_is_better])
    if given:
        _refuse_unused(given, ratings, unsettled)
    is_guessed = ratings["criterion"].isin(unsettled.keys() & assumed)
    _refuse_stray_values(ratings[ratings["counts"] & is_guessed], scales)
    check_scales(ratings, scales)
    return Scales(scales, assumed)


def check_scales(ratings: pd.DataFrame, scales: Mapping[str, Scale]) -> None:
    """Raise `TableError`, naming the rows, where a value lies off its criterion's scale."""
    by_name = {fold(name): scale for name, scale in scales.items()}
    for criterion, values in ratings.groupby("criterion", sort=False)["value"]:
        scale = by_name.get(fold(str(criterion)))
        if scale is None or not scale.is_numeric:
            continue
        off = (values < scale.low) | (values > scale.high)
        if not off.any():
            continue
        faulty = ratings.loc[values.index[off]]
        value = faulty["value"].iloc[0]
        cause = f"{criterion} is {value:g}, off its scale of {scale.low:g} to {scale.high:g}."
        raise rows_error(faulty, cause, f"If it stands for no rating, give --missing={value:g}.")


def _likely_scale(least: float, most: float) -> tuple[int, int]:
    """Raters seldom reach a slider's ends, or go as low as 1 on a short scale."""
    if least >= 0 and _LONGEST_SHORT_SCALE < most <= 100:
        return 0, 100
    high = max(1, math.ceil(most))
    return min(math.floor(least), 1, high - 1), high


def _is_rating_scale(criterion: str, scale: Scale) -> bool:
    """Counts, places and categories may end anywhere."""
    is_count = scale.lower_is_better and scale.low == 0
    return scale.is_numeric and not is_count and fold(criterion) not in _PLACES


def _file_of(ratings: pd.DataFrame, criterion: str) -> str:
    return str(ratings.loc[ratings["criterion"] == criterion, "file"].iloc[0])


def _refuse_faults(ratings: pd.DataFrame, criteria: Collection[str]) -> None:
    """Some people rate errors from 1, for many, to 5, for none. So a name alone does not decide."""
    if faults := list(filter(names_a_fault, criteria)):
        names = ",".join(faults)
        raise TableError(
            _file_of(ratings, faults[0]),
            f"{', '.join(faults)} may measure {'a fault' if len(faults) == 1 else 'faults'}, so "
            "it is not known whether lower or higher is better.",
            hint=f'If a high value or a yes is bad, give --lower-is-better "{names}". If it is '
            f'good, give --higher-is-better "{names}". For types of fault, give --categories.',
        )


def _refuse_unused(
    given: tuple[int, int], ratings: pd.DataFrame, scales: Mapping[str, Scale]
) -> None:
    """A scale that serves some criteria need not fit the others' words, such as yes and no."""
    if scales and all((scale.low, scale.high) != given for scale in scales.values()):
        name, scale = next(iter(scales.items()))
        raise TableError(
            _file_of(ratings, name),
            f"the scale {given[0]} to {given[1]} does not fit the {len(scale.labels)} points of "
            f"{name} ({', '.join(scale.labels)}).",
            hint="Leave out --scale, or give a word for each point with --labels, lowest first.",
        )


def _refuse_stray_values(ratings: pd.DataFrame, scales: Mapping[str, Scale]) -> None:
    spans = {(scale.low, scale.high) for scale in scales.values()}
    tops = {name: scale.high for name, scale in scales.items() if _is_rating_scale(name, scale)}
    for criterion, column in ratings.groupby("criterion", sort=False)["value"]:
        values = column.to_numpy()
        may_be_counts = scales[str(criterion)].lower_is_better
        stray, where = stray_values(values, may_be_counts=may_be_counts), "far from"
        if not (stray.any() or may_be_counts):
            stray, where = doubtful_zeros(values, spans), "below"
        if not stray.any() and criterion in tops:
            stray, where = doubtful_tops(values, tops.values()), "above"
        if not stray.any():
            continue
        rest = values[~stray]
        codes = ",".join(f"{code:g}" for code in np.unique(values[stray])[:5])
        low, high = _likely_scale(values.min(), values.max())
        option = f"--missing={codes}" if codes.startswith("-") else f"--missing {codes}"
        raise rows_error(
            ratings.loc[column.index[stray]],
            f"{criterion} is {values[stray][0]:g}, {where} its other values of {rest.min():g} to "
            f"{rest.max():g}.",
            f"If it stands for no rating, give {option}. If it is a rating, give the scale, such "
            f"as --scale={low}-{high}.",
        )
