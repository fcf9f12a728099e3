"""`study.json`: what a report must know that the tables do not say."""

import json
import re
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from qgeval.responses.criterion import Criterion, Level
from qgeval.responses.kinds import DEFAULT_KIND, KINDS, kind_named
from qgeval.responses.numeric import NumericCriterion
from qgeval.specs.base import Language, Spec
from qgeval.specs.metrics import METRICS
from qgeval.specs.search import Search

RatingSource = Literal["human", "model", "simulated"]
# The kind of a criterion whose values are categories. Its `labels` name them, from 1.
CHOICE = "choice"
# Well-known metrics on which lower is better, unless the name says that they were turned round.
_LOWER_IS_BETTER = re.compile(
    r"(?!(neg|negative|inv|inverse|minus|one|1)_)(.*_)?"
    r"(h?ter|[wc]er|perplexity|ppl|loss|nll|edit_?dist(ance)?|lev_dist|levenshtein(_distance)?)"
    r"(_(score|\d+))?"
)


class Scale(Spec):
    """What a criterion's values are. Only numbers and a choice have a `low` and a `high`."""

    kind: str = Field(DEFAULT_KIND, exclude_if=lambda kind: kind == DEFAULT_KIND)
    low: int = 0
    high: int = 0
    labels: tuple[str, ...] = ()
    # Asked only when the criterion named here passed.
    requires: str | None = None
    # The lowest rating of this criterion that passes.
    pass_mark: int | None = None
    lower_is_better: bool = Field(False, exclude_if=lambda lower: not lower)
    # The further settings of a kind that is not numeric.
    settings: dict[str, Any] = Field({}, exclude_if=lambda settings: not settings)

    @field_validator("kind")
    @classmethod
    def _is_known(cls, kind: str) -> str:
        kind_named(kind)
        return kind

    @field_validator("settings")
    @classmethod
    def _in_order(cls, settings: dict[str, Any]) -> Any:
        """PostgreSQL does not keep the order of JSON keys."""
        return json.loads(json.dumps(settings, sort_keys=True))

    @model_validator(mode="after")
    def _check_values(self) -> Self:
        if not self.is_numeric:
            self.criterion("criterion")
        elif not {"low", "high"} <= self.model_fields_set:
            raise ValueError("give the scale's `low` and `high`")
        return self

    @property
    def level(self) -> Level:
        return KINDS[self.kind].level

    @property
    def is_numeric(self) -> bool:
        return issubclass(KINDS[self.kind], NumericCriterion)

    @property
    def has_cells(self) -> bool:
        """Whether only its kind can read its values. A choice's are the places of its labels."""
        return not self.is_numeric and self.kind != CHOICE

    def criterion(self, name: str) -> Criterion:
        """For a kind that is not numeric: the criterion, as far as its responses depend on it."""
        kind = KINDS[self.kind]
        values = {"kind": self.kind, "title": "Criterion", "definition": "", **self.settings}
        if self.labels:
            values["labels"] = self.labels
        if self.kind == CHOICE:
            # A file may hold more or fewer categories than a study can offer.
            return kind.model_construct(**values, name=name)
        return kind.model_validate(values | {"name": "criterion"}).model_copy(update={"name": name})


class MetricInfo(Spec):
    lower_is_better: bool = False
    signature: str = ""
    reward: bool = False
    model_labelled: bool = False
    # For a calibrated metric: whose ratings it learned from.
    trained_on: RatingSource | None = None


def info_by_name(name: str) -> MetricInfo:
    """What to assume of an unsigned score: that it is the known metric of that name, if any."""
    if spec := METRICS.get(name):
        return MetricInfo(lower_is_better=spec.lower_is_better, reward=spec.reward)
    words = re.sub(r"[\W_]+", "_", name.lower()).strip("_")
    return MetricInfo(lower_is_better=_LOWER_IS_BETTER.fullmatch(words) is not None)


class Exclusion(Spec):
    rater: str
    reason: str


class Variant(Spec):
    """A system that was trained from another, on the rewards named (metrics; perhaps none)."""

    system: str
    base: str
    rewards: tuple[str, ...] = ()


class PowerAnalysis(Spec):
    """The plan that gave a study its size."""

    method: str
    # None for a correlation, which is planned by its interval's width.
    power: float | None


class Collection(Spec):
    """What the platform knows of how it collected the ratings, besides the study's settings."""

    instructions: str = ""
    # The estimated length of the longest workload, and the silence after which a place is freed.
    minutes: int | None = None
    lease_minutes: int | None = None
    # As listed on Prolific, in the study's currency.
    pay_per_place: float | None = None
    screened_for_language: bool = False
    power_analysis: PowerAnalysis | None = None


class Manifest(Spec):
    format_version: Literal[1] = 1
    name: str = ""
    language: Language = "en"
    source: RatingSource = "human"
    scales: dict[str, Scale] = {}
    # Imported criteria without a scale. Their upload was checked, so nothing is asked again.
    accepted: tuple[str, ...] = Field((), exclude_if=lambda names: not names)
    # Whether each value is a mean or median of several ratings.
    averaged: bool = Field(False, exclude_if=lambda averaged: not averaged)
    # False for a file that does not say who gave its ratings, or how many people did.
    names_raters: bool = Field(True, exclude_if=bool)
    metrics: dict[str, MetricInfo] = {}
    # Signatures of the systems that generated the items.
    systems: dict[str, str] = {}
    variants: tuple[Variant, ...] = ()
    exclusions: tuple[Exclusion, ...] = ()
    # The study's settings, for the record.
    design: dict[str, Any] = {}
    collection: Collection = Collection()
    # Set when the study dropped systems and could stop early, to find the best.
    search: Search | None = None

    @property
    def coded_criteria(self) -> dict[str, Criterion]:
        """By name, those whose responses are not numbers."""
        scales = self.scales.items()
        return {name: scale.criterion(name) for name, scale in scales if not scale.is_numeric}

    @model_validator(mode="before")
    @classmethod
    def _is_readable(cls, values: Any) -> Any:
        version = values.get("format_version") if isinstance(values, dict) else None
        if isinstance(version, int) and version > 1:
            raise ValueError(
                f"was written by a newer qgeval (format {version}). Upgrade qgeval to read it."
            )
        return values
