"""What a report needs from a kind of criterion whose responses are not numbers."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd

from qgeval.analysis.data import Ratings
from qgeval.reports.dataset import Dataset
from qgeval.reports.document import Block, Table
from qgeval.reports.draws import Draws
from qgeval.reports.results import Results
from qgeval.reports.rows import Rows


class Measure(NamedTuple):
    """One number for each response, which the report then analyses as it does a rating."""

    # Such as "edit rate". It follows the criterion's title, in brackets.
    title: str
    ratings: Ratings
    lower_is_better: bool = False


def measure_amounts(dataset: Dataset, criterion: str) -> Measure:
    """For a kind that finds its `amount` in a response alone."""
    coded = dataset.coded[criterion]
    amount = coded.criterion.amount
    assert amount is not None
    return Measure(amount.title, coded.amounts(), amount.lower_is_better)


class Summary(NamedTuple):
    """A few words on one criterion, for the table that opens a report and for the datasheet."""

    # Such as "2 of 3 pairs differ".
    systems: str
    # Such as "nominal α = 0.41 [0.30, 0.52]". Empty if it was not measured.
    agreement: str


@dataclass(frozen=True, kw_only=True)
class KindTopic:
    """A function that takes a text is called for each of the topic's criteria, with its name.

    The others are called once, if the report has any such criterion.
    """

    name: str
    title: str
    kinds: tuple[str, ...]
    # The tidy tables that `add_tables` fills, each with its column names.
    columns: Mapping[str, str]
    add_tables: Callable[[Rows, Dataset, str, Draws], None]
    findings: Callable[[Results], Iterable[str]]
    methods: Callable[[Results], Iterable[str]]
    blocks: Callable[[Results], Iterable[Block]]
    summary: Callable[[Results, str], Summary]
    # For a report that has no ratings and no measure. The second text names the table.
    main_table: Callable[[Results, str, str], Table] | None = None
    # It gives None where the measure cannot be had, as without the items.
    measure: Callable[[Dataset, str], Measure | None] | None = None
    # For a kind with a measure: what the agreement that the report leads with is about.
    agreed_on: str = ""
    # That agreement's nominal alpha, if it is not the measure's alpha.
    own_alpha: Callable[[Results, str], "pd.Series[Any]"] | None = None
