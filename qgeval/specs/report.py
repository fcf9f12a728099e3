"""What a researcher chooses about a report."""

from typing import Literal, Self, get_args

from pydantic import Field, model_validator

from qgeval.errors import QgevalError
from qgeval.specs.base import Language
from qgeval.specs.problems import NOUN_AND_PLURAL
from qgeval.specs.rating_columns import RatingColumns

Format = Literal["csv", "html", "pdf", "latex", "figures", "xlsx", "json", "bundle"]
FORMATS: tuple[Format, ...] = get_args(Format)
# The settings that also mean something for comparisons and rankings.
FOR_JUDGEMENTS = {
    "formats",
    "resamples",
    "seed",
    "criteria",
    "metrics",
    "lower_is_better",
    "higher_is_better",
    "exclude_raters",
    "item_noun",
    "original_responses",
    "language",
}

Coefficient = Literal["pearson", "spearman", "kendall"]
COEFFICIENTS: tuple[Coefficient, ...] = get_args(Coefficient)


RaterType = Literal["crowd", "skilled", "expert"]
# The lead that a rater may have over a judge who replaces them (Calderon, Reichart and Dror, 2025).
EPSILONS: dict[RaterType, float] = {"crowd": 0.1, "skilled": 0.15, "expert": 0.2}

_IN_WORDS = {
    "resamples": "{} resamples",
    "seed": "Seed {}",
    "metrics": "Only {}",
    "criteria": "Only {}",
    "categories": "Categories in {}",
    "missing": "No value where {}",
    "labels": "Scale of {}",
    "key": "Scored by a key",
    "slice_by": "Sliced by {}",
    "exclude_raters": "Without the raters {}",
    "scale": "Scale {}",
    "lower_is_better": "Lower is better for {}",
    "higher_is_better": "Higher is better for {}",
    "coefficient": "Coefficient: {}",
    "resample_systems": "Systems resampled",
    "all_metric_pairs": "All pairs of metrics",
    "mixed_model": "Mixed model",
    "original_responses": "Original responses only",
    "judges": "{} tested as raters",
    "random_sample": "A random sample was rated",
    "combine_with": "Combined with {}",
    "rater_type": "Raters are {}",
    "item_noun": "Outputs called {}",
    "language": "Language: {}",
}


class ReportSettings(RatingColumns):
    formats: tuple[Format, ...] = Field(("csv", "html"), min_length=1)
    resamples: int = Field(1000, ge=200, le=100_000)
    seed: int = Field(0, ge=0)
    # Columns of the items, or "language" or "question_type".
    slice_by: tuple[str, ...] = ()
    exclude_raters: tuple[str, ...] = ()
    # In place of the one that study.json or the scores' signatures give.
    language: Language | None = None
    # The lowest and highest point, for criteria whose scale study.json does not give.
    scale: tuple[int, int] | None = None
    # The coefficient of the findings and figures. The tables hold all three.
    coefficient: Coefficient = "pearson"
    resample_systems: bool = False
    all_metric_pairs: bool = False
    mixed_model: bool = False
    original_responses: bool = Field(
        False,
        title="Use only the original responses",
        description="Otherwise an editor's final responses are used where there are any.",
    )
    # Columns of the scores to test as raters, besides qgeval's own judges. "{criterion}" in a name
    # stands for each criterion.
    judges: tuple[str, ...] = ()
    rater_type: RaterType = Field(
        "crowd",
        title="Who the raters are",
        description="The dearer they are, the further a judge may fall behind and replace them.",
    )
    random_sample: bool = Field(
        False,
        title="The rated questions were drawn at random",
        description="From all that have scores. The report then combines ratings and scores.",
    )
    # In place of qgeval's own learned metric or judge. Names are read as for `judges`.
    combine_with: tuple[str, ...] = ()
    item_noun: str = Field(
        "question",
        pattern=NOUN_AND_PLURAL,
        max_length=80,
        title="What an output is called",
        description='Such as "summary". An irregular plural follows a comma.',
    )

    def check_for_judgements(self) -> None:
        for name in self.model_dump(exclude_defaults=True, exclude=FOR_JUDGEMENTS):
            option = f"--{name.replace('_', '-')}"
            raise QgevalError(f"{option} is for ratings, and these are comparisons or rankings.")

    def departures(self) -> list[str]:
        """In words, what was chosen other than the defaults. It tells reports apart."""
        chosen = self.model_dump(exclude_defaults=True, exclude={"formats"})
        phrases = []
        for name, value in chosen.items():
            shown = ", ".join(map(str, value)) if isinstance(value, tuple) else value
            phrases.append(_IN_WORDS.get(name, name + ": {}").format(shown))
        return phrases

    @model_validator(mode="after")
    def _scale_rises(self) -> Self:
        if self.scale and self.scale[0] >= self.scale[1]:
            raise ValueError("The scale's lowest point must come first, as in 1-5.")
        return self
