"""What the training loop needs of an objective, and what it hands back."""

import random
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol, TypeVar

from qgeval.tables.records import Input
from worker.training.preference_rates import PreferenceRates

T = TypeVar("T")
Figures = dict[str, float]


@dataclass(frozen=True, slots=True)
class Point:
    """One value of a curve."""

    step: int
    epoch: float
    name: str
    value: float


@dataclass(frozen=True)
class Sample:
    """The questions on one validation input, by the starting model and by the one that was kept."""

    # The part of the passage around the answer.
    context: str
    answer: str
    before: str
    after: str


@dataclass(frozen=True)
class Trained:
    signature: str
    steps: int
    best_step: int
    # The validation figures before training, and those of the model that was kept.
    start: Figures
    validation: Figures
    test: Figures
    # The inputs that were left out, by reason.
    notes: dict[str, int]
    samples: list[Sample] = field(default_factory=list)
    # For DPO, on the test pairs.
    preference: PreferenceRates | None = None


class Task(Protocol):
    network: Any
    # Examples for training, validation and the test.
    examples: list[list[Any]]
    notes: Counter[str]
    # The models and metrics that decide the result.
    signature: str

    def losses(self, batches: Sequence[Sequence[Any]]) -> Iterator[tuple[Any, Figures]]:
        """Each batch's share of one update's loss, and of the figures for its curves."""

    def evaluate(self, examples: Sequence[Any], pulse: Callable[[], None]) -> Figures:
        """Held-out figures. `pulse` is called between batches."""

    def merit(self, figures: Figures) -> float:
        """The model with the highest is kept."""

    def sample_questions(self) -> list[tuple[Input, str]]:
        """A generator's questions, as it is now, for the same few validation inputs each time."""

    def save(self, folder: Path) -> None: ...


def chunks(rows: Sequence[T], size: int) -> list[Sequence[T]]:
    return [rows[start : start + size] for start in range(0, len(rows), size)]


def shuffled(rows: Sequence[T], *seed: object) -> list[T]:
    return random.Random(repr(seed)).sample(rows, len(rows))
