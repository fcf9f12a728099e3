"""A study's settings: the keys of a study file, of the API and of the design pages."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from math import ceil, comb
from typing import Annotated, Any, Literal, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from qgeval.responses.answer import AnswerCriterion
from qgeval.responses.comparing import MOST_QUESTIONS, ComparingCriterion
from qgeval.responses.criterion import Criterion, Value
from qgeval.responses.kinds import AnyCriterion
from qgeval.responses.numeric import NumericCriterion
from qgeval.responses.shown_task import Output, ShownTask
from qgeval.specs.base import ONE_OR_MANY, Language, Spec
from qgeval.specs.criteria import Protocol, expand
from qgeval.specs.study_parts import Example, QuizQuestion, Recruiting, SurveyQuestion
from qgeval.specs.study_tasks import (
    RATING,
    USUAL_PAIRS_PER_INPUT,
    USUAL_QUESTIONS_COMPARED,
    TaskType,
    expand_for_comparing,
    protocol_entries,
)

Goal = Literal["ranking", "best", "correlations"]

MOST_RATINGS_PER_ITEM = 100
# A panel's addresses may hold its secrets, and annotators go by their pseudonyms.
PRIVATE_SETTINGS = {"recruiting": {"return_url", "exit_url", "annotators"}}


class StudySpec(Spec):
    name: str = Field(
        min_length=1, max_length=200, title="Name", description="Raters never see it."
    )
    language: Language = Field("en", title="Language of the raters' pages")
    # Keys that only comparisons use are not written for a rating study.
    task: TaskType = Field(RATING, title="What raters do", exclude_if=lambda task: task == RATING)
    questions_per_comparison: int = Field(
        USUAL_QUESTIONS_COMPARED,
        ge=3,
        le=MOST_QUESTIONS,
        title="Most questions in a comparison",
        description="For best-worst and ranking.",
        exclude_if=lambda count: count == USUAL_QUESTIONS_COMPARED,
    )
    comparisons_per_input: int | None = Field(
        None,
        ge=1,
        le=1000,
        title="Most comparisons for each input",
        description="With many systems, they take turns. "
        f"Leave empty for as many as hold {USUAL_PAIRS_PER_INPUT} pairs of questions.",
        exclude_if=lambda count: count is None,
    )
    protocol: Protocol = Field("standard", title="Criteria to start from")
    criteria: tuple[AnyCriterion, ...] = Field((), max_length=20, validate_default=True)

    systems: Annotated[tuple[str, ...], ONE_OR_MANY] = Field((), title="Systems")
    shared_inputs: bool = Field(False, title="Only inputs that all these systems have")
    sample_inputs: int | None = Field(
        None, ge=1, title="Inputs to sample", description="Leave empty to use them all."
    )
    include_dropped: bool = Field(False, title="Also rate questions that a filter dropped")
    show: Annotated[tuple[str, ...], ONE_OR_MANY] = Field(
        (),
        max_length=20,
        title="Further columns to show",
        description="One a line. Answer options, a dialogue's history and further passages "
        "are always shown.",
        # Not written when empty, so that files without it suit every release.
        exclude_if=lambda names: not names,
    )
    seed: int = Field(0, title="Seed", description="Fixes the sample and the workloads.")

    goal: Goal = Field(
        "ranking",
        title="Goal",
        description="Rank all systems, find the best one, or correlate metrics with ratings. "
        "Finding the best rates in stages, and drops the systems that cannot win.",
    )
    margin: float | None = Field(
        None,
        gt=0,
        title="Margin",
        description="To find the best: a system within this many scale points of it will do.",
    )
    deciding_criteria: Annotated[tuple[str, ...], ONE_OR_MANY] = Field(
        (),
        title="Criteria that decide the best",
        description="Their mean decides. With none chosen, all do.",
    )

    ratings_per_item: int = Field(3, ge=1, le=MOST_RATINGS_PER_ITEM, title="Ratings per item")
    overlap_share: float = Field(
        0.0,
        ge=0,
        lt=1,
        title="Overlap",
        description="The share of questions that get more ratings, to measure agreement: "
        "0.1 is a tenth. Use it with one rating per item.",
    )
    overlap_ratings: int = Field(
        2, ge=2, le=2 * MOST_RATINGS_PER_ITEM, title="Ratings per item in the overlap"
    )
    questions_per_rater: int = Field(
        60, ge=1, le=10_000, title="Most questions per rater", description="Checks come on top."
    )
    workload: Literal["passages", "document"] = Field(
        "passages",
        title="A rater's workload",
        description="Several passages, or all the questions from one document.",
    )
    lease_minutes: float | None = Field(
        None,
        gt=0,
        le=525_600,
        title="Minutes of silence before a place is freed",
        description="Leave empty to derive it from the workload.",
    )

    attention_checks: int = Field(2, ge=0, le=50, title="Attention checks per rater")
    degraded_questions: int = Field(
        0,
        ge=0,
        le=50,
        title="Degraded questions per rater",
        description="Shuffled words, or a question from another passage.",
    )
    repeats: int = Field(
        0,
        ge=0,
        le=50,
        title="Repeated questions per rater",
        description="Measures a rater's agreement with themselves.",
    )
    gold: tuple[Example, ...] = Field((), max_length=50)
    practice: tuple[Example, ...] = Field((), max_length=50)
    comprehension: tuple[QuizQuestion, ...] = Field((), max_length=50)
    questionnaire: tuple[SurveyQuestion, ...] = Field((), max_length=50)
    feedback: bool = Field(True, title="End with a page for feedback")

    recruiting: Recruiting = Recruiting()
    wording: dict[str, str] = {}

    @model_validator(mode="before")
    @classmethod
    def _default_for_team(cls, values: Any) -> Any:
        """Unless told otherwise, everyone gets all the tasks, or one each besides an overlap."""
        recruiting = values.get("recruiting") if isinstance(values, Mapping) else None
        names = recruiting.get("annotators") if isinstance(recruiting, Mapping) else None
        if not names or not isinstance(names, list | tuple):
            return values
        return {"ratings_per_item": 1 if values.get("overlap_share") else len(names), **values}

    @field_validator("language", "task", "protocol", "goal", "workload", mode="before")
    @classmethod
    def _lower_case(cls, value: Any) -> Any:
        return value.lower() if isinstance(value, str) else value

    @field_validator("criteria", mode="before")
    @classmethod
    def _expand_criteria(cls, entries: Any, info: ValidationInfo) -> Any:
        if not isinstance(entries, list | tuple):
            return entries
        task = info.data.get("task", RATING)
        entries = entries or protocol_entries(info.data.get("protocol", "standard"), task)
        language = info.data.get("language", "en")
        if task == RATING:
            return [expand(entry, language) for entry in entries]
        return [expand_for_comparing(entry, task, language) for entry in entries]

    @field_validator("criteria")
    @classmethod
    def _check_criteria(cls, criteria: tuple[Criterion, ...]) -> tuple[Criterion, ...]:
        earlier: dict[str, Criterion] = {}
        for criterion in criteria:
            if criterion.name in earlier:
                raise ValueError(f"{criterion.name} is listed twice. Rename or remove one")
            if criterion.requires is not None:
                _check_gate(criterion, earlier.get(criterion.requires))
            earlier[criterion.name] = criterion
        if {("passage",), ("answer",)} <= {criterion.hides for criterion in criteria}:
            raise ValueError(
                "one criterion hides only the passage and another only the answer, "
                "so either would give away what the other hides. Let one of them hide both"
            )
        return criteria

    @model_validator(mode="after")
    def _check_task(self) -> Self:
        if not self.compares:
            if self.comparing:
                raise ValueError("to compare questions, set the study's `task`, and not a `kind`")
            has_amounts = any(criterion.amount for criterion in self.criteria)
            if self.degraded_questions and not self.numeric and not has_amounts:
                raise ValueError(
                    "a degraded question is judged by its lower ratings, so it needs a scale or a "
                    "slider. Add one, or ask for no degraded questions"
                )
            return self
        if self.goal == "best":
            raise ValueError(
                "the search for the best system works only with ratings. "
                "Choose another goal, or let raters rate each question"
            )
        if self.include_dropped:
            raise ValueError(
                "questions that a filter dropped would count against their system, so they "
                "cannot be compared. Leave them out"
            )
        return self

    @model_validator(mode="after")
    def _check_examples(self) -> Self:
        for example in (*self.gold, *self.practice):
            self._check_length(example)
            for name, expected in example.expected.items():
                self._check_expected(example, name, expected)
        return self

    def _check_length(self, example: Example) -> None:
        most = self.questions_per_task
        if not min(most, 2) <= len(example.questions) <= most:
            seen = {1: "one question", 2: "two questions"}.get(most, f"2 to {most} questions")
            raise ValueError(
                f"raters see {seen} at a time, but the example {example.question!r} has "
                f"{len(example.questions)}. Change its `other_questions`, or remove it first"
            )

    def _check_expected(self, example: Example, name: str, expected: tuple[Value, ...]) -> None:
        unmet = (
            f"the example {example.question!r} expects ratings of {name} "
            "that this study's criteria do not have"
        )
        if name not in self.by_name:
            raise ValueError(f"{unmet}. Change or remove that example first")
        try:
            asked = self.by_name[name].for_questions(len(example.questions))
            output = Output(question=example.question, fields={})
            asked = asked.about(ShownTask(example.context, example.answer, None, [output]))
            asked.check_expected(expected)
        except ValueError as error:
            raise ValueError(f"{unmet}: {error}") from None

    @model_validator(mode="after")
    def _check_overlap(self) -> Self:
        if self.overlap_share and self.extra_ratings < 1:
            raise ValueError(
                f"the overlap gets {self.overlap_ratings} ratings per item, which must be more "
                f"than the {self.ratings_per_item} that all items get. Give the overlap more"
            )
        if self.extra_ratings >= self.questions_per_rater:
            raise ValueError(
                f"this overlap needs {self.extra_ratings + 1} questions per rater. Allow that many"
            )
        return self

    @model_validator(mode="after")
    def _check_search(self) -> Self:
        if self.goal != "best":
            return self
        if self.is_team:
            raise ValueError(
                "the search for the best system needs new raters for each stage, which a team "
                "cannot give. Choose another goal"
            )
        if self.include_dropped:
            raise ValueError(
                "questions that a filter dropped would count against their system, so they "
                "cannot be rated while finding the best. Leave them out, or choose another goal"
            )
        for name in self.deciding_criteria:
            if name not in self.numeric:
                raise ValueError(
                    f"{name} is to decide the best system, but is not a criterion. Choose another"
                )
        if len({criterion.points for criterion in self.deciding}) != 1:
            raise ValueError("choose criteria with the same scale to decide the best system")
        span = self.deciding[0].span
        if self.margin is None or self.margin >= span:
            raise ValueError(
                f"finding the best system needs a margin between 0 and {span} points. Give one"
            )
        return self

    @property
    def is_team(self) -> bool:
        return self.recruiting.panel == "team"

    @property
    def compares(self) -> bool:
        return self.task != RATING

    @property
    def questions_per_task(self) -> int:
        return {RATING: 1, "pairwise": 2}.get(self.task, self.questions_per_comparison)

    @property
    def most_comparisons(self) -> int:
        """For each input, in a study that compares."""
        usual = ceil(USUAL_PAIRS_PER_INPUT / comb(self.questions_per_task, 2))
        return self.comparisons_per_input or usual

    @cached_property
    def comparing(self) -> dict[str, ComparingCriterion]:
        """By name: all the criteria if the study compares, and none if it does not."""
        return {one.name: one for one in self.criteria if isinstance(one, ComparingCriterion)}

    @property
    def extra_ratings(self) -> int:
        """How many more ratings a task gets for being in the overlap."""
        return self.overlap_ratings - self.ratings_per_item if self.overlap_share else 0

    @property
    def rated_statuses(self) -> tuple[str, ...]:
        return ("kept", "dropped") if self.include_dropped else ("kept",)

    @property
    def deciding(self) -> list[NumericCriterion]:
        chosen = self.deciding_criteria or self.numeric
        return [criterion for name, criterion in self.numeric.items() if name in chosen]

    @cached_property
    def numeric(self) -> dict[str, NumericCriterion]:
        """The criteria whose responses are ratings, by name."""
        return {one.name: one for one in self.criteria if isinstance(one, NumericCriterion)}

    @cached_property
    def answering(self) -> dict[str, AnswerCriterion]:
        """The criteria on which the rater answers the question, by name."""
        return {one.name: one for one in self.criteria if isinstance(one, AnswerCriterion)}

    @property
    def unpassable_gold(self) -> list[Example]:
        """Those that expect only ratings that nobody is asked for, since they have no answer."""
        never_asked: set[str] = set()
        for criterion in self.criteria:
            gate = self.by_name.get(criterion.requires or "")
            is_gated_off = gate and gate.name in never_asked and gate.hides != criterion.hides
            if criterion.needs_answer or is_gated_off:
                never_asked.add(criterion.name)
        return [one for one in self.gold if not one.answer and never_asked >= set(one.expected)]

    @cached_property
    def by_name(self) -> dict[str, Criterion]:
        return {criterion.name: criterion for criterion in self.criteria}

    @cached_property
    def passes(self) -> list[list[Criterion]]:
        """The criteria grouped by what they hide, those that hide most first."""
        groups = [[c for c in self.criteria if len(set(c.hides)) == count] for count in (2, 1, 0)]
        return [group for group in groups if group]

    def on_screen(self, names: Iterable[str], questions: int) -> list[Criterion]:
        """These criteria, as they are asked about this many questions."""
        return [self.by_name[name].for_questions(questions) for name in names]

    def is_asked(self, criterion: Criterion, given: Mapping[str, Value]) -> bool:
        """Whether the responses given so far lead on to this criterion."""
        gate = criterion.requires
        return gate is None or self.by_name[gate].passes(given.get(gate))


def _check_gate(criterion: Criterion, gate: Criterion | None) -> None:
    needs = f"{criterion.name} requires {criterion.requires}"
    if gate is None:
        raise ValueError(
            f"{needs}, which must be listed before it. Put it there, or drop the condition"
        )
    if not isinstance(gate, NumericCriterion) or gate.pass_mark is None:
        raise ValueError(f"{needs}, which therefore needs a pass mark. Give it one")
    if not set(criterion.hides) <= set(gate.hides):
        raise ValueError(f"{needs}, which hides less and so is rated later. Let both hide the same")
