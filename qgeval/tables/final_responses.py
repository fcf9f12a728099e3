"""How an export marks an editor's final responses.

They are rows like the annotators', but do not count, so whatever follows `counts` gets the
originals alone.
"""

from qgeval.tables.records import Reason

FINAL_RATER = "final"
# By the reason that an annotator's row would have. Empty is for a response with a value.
FINAL_REASONS: dict[str, str] = {
    "": "final response",
    Reason.CANNOT_JUDGE: "final: cannot judge",
    Reason.NOT_ASKED: "final: not asked",
    Reason.NOT_APPLICABLE: "final: not applicable",
}
