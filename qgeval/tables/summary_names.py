"""A rater or system, such as `Mean`, whose values only summarise those of the others."""

from collections import Counter
from collections.abc import Sequence

import pandas as pd

from qgeval.tables.cells import as_typed
from qgeval.tables.summary_labels import (
    AVERAGES,
    averages_mentioned,
    has_fractions,
    is_statistic_of,
    statistics_in,
)

_VALUES_CHECKED = 200
# Where the others agree, any of them equals their mean. So they must differ this often.
_FEWEST_DIFFERENCES = 5
# A few ratings may have been corrected since the means were worked out.
_SHARE_BORNE_OUT = 0.9


def without_summary_names(
    rows: pd.DataFrame, role: str, keys: Sequence[str], value: str, notes: Counter[str]
) -> pd.DataFrame:
    """`role` is "rater" or "system". The `keys` and the `role` together tell values apart."""
    named = {name: _statistics(name) for name in rows[role].unique()}
    labelled = {name for name in named if named[name]}
    averages = {name for name in named if not AVERAGES.isdisjoint(named[name])}
    if not averages:
        return rows
    given = rows[rows["counts"]].set_index([key for key in keys if key != role])
    given = given.dropna(subset=value)
    # `Max` and `SD` may stand beside the raters' mean, or be among the raters.
    for suspects in (labelled, averages):
        others = given.loc[~given[role].isin(suspects), value]
        own = {name: given.loc[given[role] == name, value] for name in sorted(suspects)}
        found = [name for name in own if _summarises(name, own[name], others)]
        # Without an average beside him, Max may just be the most lenient rater.
        if averages.intersection(found):
            notes[f"{role}s that summarise the others left out ({', '.join(found)})"] += len(found)
            return rows[~rows[role].isin(found)].reset_index(drop=True)
    return rows


def _statistics(name: str) -> list[str]:
    return statistics_in(name) or averages_mentioned(name)


def _summarises(name: str, own: "pd.Series[float]", others: "pd.Series[float]") -> bool:
    makes_fractions = not {"mean", "spread"}.isdisjoint(statistics_in(name))
    are_whole = len(others) >= _FEWEST_DIFFERENCES and not _has_fractions(others)
    if makes_fractions and are_whole and _has_fractions(own):
        return True
    own = own.head(_VALUES_CHECKED)
    peers: dict[object, list[str]] = {}
    for key, value in others[others.index.isin(own.index)].items():
        peers.setdefault(key, []).append(as_typed(value))
    pairs = [(as_typed(value), peers.get(key, [])) for key, value in own.items()]
    telling = [(cell, cells) for cell, cells in pairs if len(set(cells)) > 1]
    borne_out = sum(is_statistic_of(cell, cells, _statistics(name)) for cell, cells in telling)
    return borne_out >= max(_FEWEST_DIFFERENCES, _SHARE_BORNE_OUT * len(telling))


def _has_fractions(values: "pd.Series[float]") -> bool:
    return has_fractions(map(as_typed, values.unique()))
