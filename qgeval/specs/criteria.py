"""Criteria, their presets in each language, and the ready-made protocols."""

from collections.abc import Mapping
from functools import cache
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from qgeval.languages import read_language_file
from qgeval.specs.base import ONE_OR_MANY, Language, Spec
from qgeval.specs.manifest import Scale

Hidden = Literal["passage", "answer"]
Protocol = Literal["standard", "sankar", "rewards", "cascade", "qgeval"]
FEWEST_POINTS, MOST_POINTS = 2, 11

PROTOCOLS: dict[Protocol, tuple[str | dict[str, Any], ...]] = {
    "standard": ("fluency", "relevance", "answerability", "coherence", "syntax"),
    "sankar": ({"name": "quality", "hides": ["passage", "answer"]}, "coherence"),
    "rewards": ("syntax", "relevance", "answerability"),
    "cascade": (
        {"name": "well_formed", "pass_mark": 3},
        {"name": "relevant", "requires": "well_formed", "pass_mark": 2},
        {"name": "answer_valid", "requires": "relevant", "pass_mark": 3},
    ),
    "qgeval": tuple(
        {"name": name, "points": 3}
        for name in (
            *("fluency", "clarity", "conciseness", "relevance"),
            *("consistency", "answerability", "answer_consistency"),
        )
    ),
}
PROTOCOL_TITLES: dict[Protocol, str] = {
    "standard": "Fluency, relevance, answerability, coherence and syntax",
    "sankar": "Quality of the question alone, then coherence (Sankar and Dong)",
    "rewards": "Syntax, relevance and answerability",
    "cascade": "Well-formed, then relevant, then answer valid",
    "qgeval": "The seven criteria of the QGEval benchmark, on three points",
}
_ABOUT_THE_ANSWER = {"coherence", "answer_valid", "answer_consistency"}


class Criterion(Spec):
    name: str = Field(
        pattern=r"^[a-z][a-z0-9_]{0,39}$",
        title="Name",
        description="Used in exports: lower-case letters, digits and underscores.",
    )
    title: str = Field(min_length=1, max_length=100, title="Title")
    definition: str = Field(max_length=1000, title="Definition")
    labels: tuple[str, ...] = Field(
        min_length=FEWEST_POINTS,
        max_length=MOST_POINTS,
        title="Scale labels",
        description="One line for each of 2 to 11 points, worst first. Write - for no label.",
    )
    low: int = Field(1, ge=0, le=1, title="Lowest point", description="0 or 1.")
    hides: Annotated[tuple[Hidden, ...], ONE_OR_MANY] = Field(
        (),
        title="Hide from the rater",
        description="Such criteria are rated first, and locked before the rest is shown.",
    )
    needs_answer: bool = Field(False, title="Ask only where the item has an answer")
    requires: str | None = Field(
        None,
        title="Ask only if this criterion passed",
        description="The name of an earlier criterion.",
    )
    pass_mark: int | None = Field(
        None, title="Pass mark", description="The lowest rating of this criterion that passes."
    )

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.pass_mark is not None and self.pass_mark not in self.points:
            raise ValueError(f"the pass mark must lie between {self.low} and {self.high}")
        if self.needs_answer and "answer" in self.hides:
            raise ValueError("a criterion about the answer cannot hide it")
        return self

    @property
    def high(self) -> int:
        return self.low + len(self.labels) - 1

    @property
    def points(self) -> range:
        return range(self.low, self.high + 1)

    def passes(self, value: int | None) -> bool:
        return value is not None and self.pass_mark is not None and value >= self.pass_mark

    def scale(self) -> Scale:
        return Scale(
            low=self.low,
            high=self.high,
            labels=self.labels,
            requires=self.requires,
            pass_mark=self.pass_mark,
        )


@cache
def presets(language: Language) -> dict[str, Criterion]:
    return {
        name: Criterion(name=name, needs_answer=name in _ABOUT_THE_ANSWER, **wording)
        for name, wording in read_language_file(language, "criteria").items()
    }


def translated(criterion: Criterion, source: Language, target: Language) -> Criterion:
    """The criterion with those of its texts translated that are still a preset's."""
    if criterion.name not in presets(source):
        return criterion
    old, new = (presets(language)[criterion.name] for language in (source, target))
    texts = {old.title: new.title, old.definition: new.definition}
    labels = dict(zip(old.labels, new.labels, strict=True))
    return criterion.model_copy(
        update={
            "title": texts.get(criterion.title, criterion.title),
            "definition": texts.get(criterion.definition, criterion.definition),
            "labels": tuple(labels.get(label, label) for label in criterion.labels),
        }
    )


def expand(entry: Any, language: Language) -> Any:
    """Fill in a criterion as a study file gives it: a preset's name, or a name with changes."""
    known = presets(language)
    if isinstance(entry, str):
        if entry.lower() not in known:
            raise ValueError(
                f"{entry!r} is not a preset ({', '.join(known)}); "
                "a criterion of your own needs a name, a definition and labels"
            )
        entry = {"name": entry}
    if not isinstance(entry, Mapping) or not isinstance(name := entry.get("name"), str):
        return entry
    title, name = name[:1].upper() + name[1:], name.lower().replace(" ", "_")
    defaults = known[name].model_dump() if name in known else {"title": title}
    values = defaults | dict(entry) | {"name": name}
    points = values.pop("points", None)
    if points is None:
        return values
    if str(points) not in map(str, range(FEWEST_POINTS, MOST_POINTS + 1)):
        raise ValueError(f"{name}: a scale has {FEWEST_POINTS} to {MOST_POINTS} points")
    labels = values.get("labels")
    if isinstance(labels, list | tuple) and len(labels) >= FEWEST_POINTS:
        values["labels"] = _spread(tuple(labels), int(points))
    return values


def _spread(labels: tuple[str, ...], points: int) -> tuple[str, ...]:
    """Label a scale of another length: a point takes a label that falls (nearly) on it."""
    positions = (point * (len(labels) - 1) / (points - 1) for point in range(points))
    tolerance = 0.5 if points < len(labels) else 0.0
    return tuple(labels[round(at)] if abs(at - round(at)) <= tolerance else "-" for at in positions)
