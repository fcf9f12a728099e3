"""The questions that stand beside their ratings, for a project that has none yet."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from annotations.domain.items.importing.material import PendingItems
from annotations.domain.items.importing.pending import ROWS_AT_ONCE
from annotations.models import Project
from qgeval.errors import QgevalError
from qgeval.pairing.questions import items_beside
from qgeval.reports.dataset import KEY
from qgeval.specs.reading import Reading
from qgeval.tables.items import items_frame
from qgeval.tables.records import Item
from qgeval.tables.source import Source

_UPLOAD_FIRST = (
    "Upload the items first, on the Systems tab. "
    "The command qgeval analyze makes a report without them."
)
_NOT_HELD = f"The project has no questions, and these ratings do not hold them. {_UPLOAD_FIRST}"


def items_among_ratings(
    project: Project, ratings: pd.DataFrame, sources: Sequence[Source], reading: Reading
) -> PendingItems:
    """With the ids that the ratings gave them."""
    # Ratings can be matched only to stored items, so both must fit in one transaction.
    if len(ratings) > ROWS_AT_ONCE:
        raise QgevalError(
            f"Over {ROWS_AT_ONCE:,} ratings cannot bring their questions. {_UPLOAD_FIRST}"
        )
    rows = ratings[ratings["counts"]].drop_duplicates(KEY)
    try:
        found = items_beside(rows, sources, reading)
    except QgevalError:
        raise QgevalError(_NOT_HELD) from None
    items = []
    for row, item in zip(rows.to_dict("records"), found, strict=True):
        if item is None:
            raise QgevalError(_NOT_HELD)
        source = replace(item.input, input_id=row["input_id"])
        # Its further columns are left out, since they hold ratings and raters.
        items.append(Item(source, row["system"], item.question, row["rank"]))
    return PendingItems(project, [items_frame(items)], {})
