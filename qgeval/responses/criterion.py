"""What every criterion has, and what each kind must decide for itself."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from random import Random
from typing import Any, ClassVar, Literal, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field, PrivateAttr, field_validator, model_validator

from qgeval.responses.shown_task import ShownTask

CRITERION_NAME = r"^[a-z][a-z0-9_]{0,39}$"

Hidden = Literal["passage", "answer"]
# The level of measurement, by which reports choose their analyses.
Level = Literal["nominal", "ordinal", "interval"]
# A response as it is stored: any JSON that its kind chooses. None stands for "cannot judge".
Value = Any
# The fields of a rater's form. A kind's own fields are named after its criterion.
Entries = Mapping[str, str]


class InvalidEntry(Exception):
    """`problem` is the key of the raters' wording that says what is wrong."""

    def __init__(self, problem: str) -> None:
        self.problem = problem


class Told(NamedTuple):
    """What an attention check tells the rater to do."""

    # A key of the raters' wording. Its text may hold {criterion} and {value}.
    wording: str
    value: object
    expected: Sequence[Value]


class Amount(NamedTuple):
    """What a kind counts or measures in a response that is not itself a number. It starts at 0."""

    # Such as "edit rate".
    title: str
    lower_is_better: bool


class Criterion(BaseModel, ABC):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    # As the design page offers it.
    kind_title: ClassVar[str]
    level: ClassVar[Level]
    # How long one response is assumed to take, for estimates of time and pay.
    seconds: ClassVar[float]
    # How to type an example's expected responses, for a kind without `expected_options`.
    expected_help: ClassVar[str] = ""
    # False where raters are not expected to give the same response, as with free text.
    has_agreement: ClassVar[bool] = True
    # What the dashboard calls the distance in its alpha. Empty if it shows none.
    alpha_name: ClassVar[str] = ""
    # Whether its form depends on the task's texts, which it then finds in `task`.
    uses_task: ClassVar[bool] = False

    _task: ShownTask | None = PrivateAttr(None)

    kind: str
    name: str = Field(
        pattern=CRITERION_NAME,
        title="Name",
        description="Used in exports: lower-case letters, digits and underscores.",
    )
    title: str = Field(min_length=1, max_length=100, title="Title")
    definition: str = Field(max_length=1000, title="Definition")
    hides: tuple[Hidden, ...] = Field(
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

    @field_validator("hides", mode="before")
    @classmethod
    def _one_or_many(cls, value: Any) -> Any:
        return [value] if isinstance(value, str) else value

    @model_validator(mode="after")
    def _check_hiding(self) -> Self:
        if self.needs_answer and "answer" in self.hides:
            raise ValueError("a criterion about the answer cannot hide it. Choose one of the two")
        return self

    # The rater's form.

    def for_questions(self, count: int) -> Self:
        """The criterion as it is asked on a screen with this many questions."""
        return self

    def about(self, task: ShownTask) -> Self:
        """The criterion as it is asked about this task."""
        asked = self.model_copy()
        asked._task = task
        return asked

    @property
    def task(self) -> ShownTask:
        """What the rater sees. It is there once `about` has given it."""
        assert self._task is not None
        return self._task

    @abstractmethod
    def read(self, entries: Entries) -> Value:
        """The response that a form holds. Raises `InvalidEntry`."""

    @abstractmethod
    def entries_for(self, value: Value) -> dict[str, str]:
        """The form's fields for a stored response: the reverse of `read`."""

    def passes(self, value: Value) -> bool:
        """Whether the criteria that require this one are asked."""
        return False

    # Checks on raters. `expected` is a criterion's entry in an `Example`.

    def expected_options(self) -> Sequence[Value]:
        """What a researcher may tick as expected. With none, they type it."""
        return ()

    def check_expected(self, expected: Sequence[Value]) -> None:
        """Raise `ValueError`, saying what is wrong, unless an example may expect this."""
        raise ValueError("a criterion of this kind has no right answer. Expect nothing of it")

    def is_expected(self, value: Value, expected: Sequence[Value]) -> bool:
        return value in expected

    def expected_text(self, expected: Sequence[Value]) -> str:
        """As a rater reads it after a practice question."""
        return ", ".join(map(str, expected))

    def attention_check(self, rng: Random) -> Told | None:
        """For a study without numeric criteria. None if this kind cannot serve."""
        return None

    def is_same(self, value: Value, other: Value) -> bool:
        """Whether a rater who gave both, for a repeated task, agrees with themselves."""
        return bool(value == other)

    def shown(self, value: Value) -> str:
        """A response in plain words, for a page."""
        return str(self.exported(value))

    @property
    def amount(self) -> Amount | None:
        """Pages and reports treat it as they do a rating."""
        return None

    def amount_in(self, value: Value) -> float:
        """For a criterion that has an `amount`."""
        raise NotImplementedError

    # Exports.

    def exported(self, value: Value) -> object:
        """The `value` cell in ratings.csv. An empty cell stands for no response."""
        return value

    def imported(self, cell: str) -> Value:
        """The reverse of `exported`, for a kind that is not numeric. Raises `ValueError`."""
        return cell

    @property
    def response_form(self) -> str:
        """What raters give, for a methods paragraph, such as "5 categories"."""
        return self.kind

    def described(self) -> dict[str, Any]:
        """Its entry under `scales` in study.json, from which a reader makes it again."""
        settings = self.model_dump(mode="json", exclude=set(Criterion.model_fields))
        labels = settings.pop("labels", ())
        return {
            "kind": self.kind,
            "labels": labels,
            "requires": self.requires,
            "settings": settings,
        }
