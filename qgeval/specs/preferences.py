"""How raters' responses become pairs of a chosen and a rejected question."""

from pydantic import Field

from qgeval.specs.base import Spec
from qgeval.specs.manifest import CHOICE, Scale
from qgeval.specs.rating_columns import Names

EDIT = "edit"


class PairSettings(Spec):
    criteria: Names = Field(
        (), title="Criteria that decide", description="With none chosen, all do, equally."
    )
    accept: Names = Field(
        (),
        title="Categories that accept a question",
        description="For a criterion that is a choice. Its other categories reject the question.",
    )
    min_difference: float = Field(
        0.0,
        ge=0,
        le=1,
        title="Smallest difference",
        description="Closer questions count as a tie. 0.25 is a quarter of the scale. In "
        "comparisons, it is a lead of a quarter of the judgements.",
    )


def can_decide(scale: Scale) -> bool:
    """Whether such a criterion's responses can say that one question is better than another."""
    return scale.is_numeric or scale.kind in (CHOICE, EDIT)
