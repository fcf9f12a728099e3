"""The datasheet's questions, and what an answer is made from."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path

import yaml
from pydantic import ValidationError

from qgeval.specs.base import Spec
from qgeval.specs.manifest import Manifest
from qgeval.specs.study import StudySpec


class Question(Spec):
    field: str
    prompt: str
    options: dict[int, str] = {}
    field_offset: int = 0


class Part(Spec):
    title: str
    prefix: str
    per_criterion: bool = False
    questions: dict[str, Question]


@dataclass(frozen=True)
class Answer:
    text: str = ""
    options: tuple[int, ...] = ()
    # What the researcher must still add or check.
    todo: str = ""


@dataclass(frozen=True)
class Measured:
    """What a report found for one criterion. Empty means that it could not be measured."""

    agreement: str = ""
    self_agreement: str = ""


@dataclass(frozen=True)
class Facts:
    """Counts and settings only: no rater is named, and no panel's address is read."""

    manifest: Manifest
    # The number of questions of each system: rated, or to be rated if nothing is `measured` yet.
    items: Mapping[str, int]
    raters: int | None
    has_answers: bool
    measured: Mapping[str, Measured] = field(default_factory=dict)
    # What the intervals resample. It is known once there is a report.
    unit: str = "passage (by document, if the passages come from several)"
    # False where `items` holds all that a large draft has to choose from.
    is_counted: bool = True
    # Which responses a report used, if an editor recorded final ones.
    adjudication: str = ""

    @property
    def is_search(self) -> bool:
        return bool(self.manifest.search or (self.spec and self.spec.goal == "best"))

    @property
    def compares(self) -> bool:
        return bool(self.spec and self.spec.compares)

    @property
    def criteria(self) -> list[str]:
        """Those of a comparison have no scale."""
        if self.spec is None or not self.compares:
            return list(self.manifest.scales)
        return [name for name in self.spec.by_name if name in self.measured or not self.measured]

    @cached_property
    def spec(self) -> StudySpec | None:
        """None if the ratings were collected elsewhere."""
        design = self.manifest.design
        known = {name: design[name] for name in StudySpec.model_fields if name in design}
        try:
            return StudySpec.model_validate(known) if "criteria" in known else None
        except ValidationError:
            # A study.json that was written by hand may hold any notes there.
            return None


@cache
def parts() -> list[Part]:
    text = Path(__file__).with_name("questions.yaml").read_text(encoding="utf-8")
    return [Part.model_validate(part) for part in yaml.safe_load(text)]
