"""The columns that comparisons and rankings share."""

from dataclasses import replace

import pandas as pd

from qgeval.tables.cells import to_truth
from qgeval.tables.columnar import Columns
from qgeval.tables.ratings.headers import criterion_name
from qgeval.tables.records import Reason

DEFAULT_CRITERION = "preference"
UNANSWERED = "no answer"


def shared_columns(columns: Columns) -> pd.DataFrame:
    """Which input each row is about, who judged it and on what, and whether it counts."""
    counts = columns.get("counts").parse(lambda text: to_truth(text, "counts") is not False, bool)
    reason = columns.get("reason").parse(str.strip)
    needs_rater = counts & (reason != Reason.IDENTICAL) & ("rater" in columns.table.known)
    criterion = columns.get("criterion", DEFAULT_CRITERION)
    criterion = replace(criterion, texts=[criterion_name(text.strip()) for text in criterion.texts])
    frame = pd.DataFrame(
        {
            # A prompt's whole text may serve as its id, so this one has no limit on its length.
            "input_id": columns.get("input_id").parse(str.strip),
            "rater": columns.get("rater").names(needs_rater),
            "criterion": criterion.names(counts),
            "passage_id": columns.get("passage_id").names(),
            "document_id": columns.get("document_id").names(),
            "counts": counts,
            "reason": reason,
            "file": columns.table.sheet.name,
            "row": columns.rows,
        }
    )
    unplaced = frame[counts & (frame["input_id"] == "")]
    if len(unplaced):
        raise columns.table.error("input_id is empty.", int(unplaced["row"].iloc[0]))
    return frame


def leave_out(frame: pd.DataFrame, rows: "pd.Series[bool]", reason: str) -> pd.DataFrame:
    """Mark these rows as not counting. One that is marked already keeps its reason."""
    newly = rows & frame["counts"]
    return frame.assign(counts=frame["counts"] & ~newly, reason=frame["reason"].mask(newly, reason))
