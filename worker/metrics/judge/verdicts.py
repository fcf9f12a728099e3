"""What local judges and endpoints have in common."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from qgeval.judging.options import options_of
from qgeval.judging.prompts import judge_prompt
from qgeval.judging.requests import Request
from qgeval.judging.weighting import weighted_value
from qgeval.responses.criterion import Criterion
from qgeval.specs.judge import JudgeSettings
from qgeval.tables.records import Input
from worker.generation.window import window_passage
from worker.runtime.generator_types import PromptError

TOO_LONG = "too long for the judge, even without the passage"


@dataclass(frozen=True)
class Verdict:
    """The fields of a `JudgeAnswer` that the model decides."""

    response: str = ""
    value: float | None = None
    rationale: str = ""
    passage_cut: bool = False
    note: str = ""


class Declined(Verdict):
    """The service objects to this item's text, which says nothing of the other items."""


class JudgeModel(Protocol):
    # Requests asked at a time: the most that an interruption loses.
    step: int

    def signature(self, criterion: Criterion) -> str: ...

    def is_weighted(self, criterion: Criterion) -> bool: ...

    def obstacle(self) -> str:
        """Why it can judge nothing, if so."""

    def ask(self, requests: Sequence[Request]) -> list[list[Verdict]]:
        """For each request, a verdict on each of its criteria."""


class Fitted(NamedTuple):
    prompt: str
    passage_cut: bool


def fitted_prompt(
    request: Request, settings: JudgeSettings, fits: Callable[[str], bool]
) -> Fitted | None:
    """With as much of the passage as fits, around the answer or else the question's words."""
    task = request.task

    def render(passage: str) -> str:
        return judge_prompt(task._replace(passage=passage), request.criteria, settings)

    if fits(whole := render(task.passage)):
        return Fitted(whole, passage_cut=False)
    focus = Input("", task.passage, task.answer or task.question, task.answer_start)
    try:
        window = window_passage(focus, lambda passage: fits(render(passage)))
    except PromptError:
        return None
    return Fitted(render(window), passage_cut=True)


def verdict_for(
    number: int, criterion: Criterion, rationale: str, weights: Mapping[int, float] | None
) -> Verdict:
    option = options_of(criterion)[number]
    value = weighted_value(weights, criterion) if weights else option.value
    return Verdict(option.response, value, storable(rationale))


def storable(text: str) -> str:
    """PostgreSQL refuses NUL, and half of a surrogate pair is not UTF-8."""
    return text.replace("\0", "").encode(errors="replace").decode()
