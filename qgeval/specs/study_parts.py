"""The optional parts of a study: examples, questions to the rater, and recruiting."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, StringConstraints, model_validator

from qgeval.specs.base import ONE_OR_MANY, Spec
from qgeval.specs.problems import URL_PARAMETER, WEB_ADDRESS_OR_NONE

Panel = Literal["link", "invitations", "generic", "prolific", "team"]

MOST_ANNOTATORS = 50


def _printable(name: str) -> str:
    # Persian and other scripts need the joiners within words.
    if not name.replace("\u200c", "").replace("\u200d", "").isprintable():
        raise ValueError("write the name on one line, with no tabs or hidden characters")
    return name


AnnotatorName = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=200),
    AfterValidator(_printable),
]
# A form and a study file give numbers as text.
Expected = Annotated[int | str, Field(union_mode="left_to_right")]


class Example(Spec):
    """A question whose right ratings are known: a gold item or a practice question."""

    context: str = Field("", title="Passage")
    answer: str = Field("", title="Answer")
    question: str = Field(min_length=1, title="Question")
    other_questions: Annotated[tuple[str, ...], ONE_OR_MANY] = Field(
        (),
        title="Compared with",
        description="The questions shown after it, one a line.",
        exclude_if=lambda questions: not questions,
    )
    options: Annotated[tuple[str, ...], ONE_OR_MANY] = Field(
        (),
        title="Answer options",
        description="For a multiple-choice question. One a line.",
        exclude_if=lambda options: not options,
    )
    expected: dict[str, tuple[Expected, ...]] = Field(min_length=1, title="Acceptable ratings")
    feedback: str = Field("", title="Feedback", description="Shown after a practice question.")

    @property
    def questions(self) -> tuple[str, ...]:
        return (self.question, *self.other_questions)


class SurveyQuestion(Spec):
    question: str = Field(min_length=1, title="Question")
    options: tuple[str, ...] = Field(
        (), title="Options", description="One a line. With none, the rater types an answer."
    )
    required: bool = Field(False, title="An answer is required")


class QuizQuestion(Spec):
    question: str = Field(min_length=1, title="Question")
    options: tuple[str, ...] = Field(min_length=2, title="Options", description="One a line.")
    correct: str = Field(title="Correct option", description="Exactly as written above.")

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.correct not in self.options:
            raise ValueError("write the correct option exactly as it stands among the options")
        return self


class Recruiting(Spec):
    panel: Panel = Field(
        "link",
        title="How raters arrive",
        description="By one plain link, by personal invitation links, from any panel that "
        "passes an id in the address (generic), from Prolific, or as a team of colleagues.",
    )
    annotators: Annotated[tuple[AnnotatorName, ...], ONE_OR_MANY] = Field(
        (),
        max_length=MOST_ANNOTATORS,
        title="Annotators",
        description="For a team: one name a line. Each question goes to as many of them as the "
        "workload's ratings per item. Exports never show the names.",
        exclude_if=lambda names: not names,
    )
    id_parameter: str = Field(
        "participantId",
        pattern=URL_PARAMETER,
        title="Id parameter",
        description="For a generic panel: the URL parameter that carries the participant's id.",
    )
    return_url: str = Field(
        "",
        pattern=WEB_ADDRESS_OR_NONE,
        title="Return address",
        description="For a generic panel: where those who finish go. "
        "{id} and {code} are filled in.",
    )
    exit_url: str = Field(
        "",
        pattern=WEB_ADDRESS_OR_NONE,
        title="Address for those who do not finish",
        description="For a generic panel. {id} and {code} are filled in.",
    )
    first_places: int | None = Field(
        None,
        ge=1,
        le=1_000_000,
        title="Places to open first",
        description="Open a few to check time and pay, then the rest.",
    )
    keep_out_earlier_raters: bool = Field(
        False, title="Keep out raters of this project's earlier studies"
    )
    pay_per_hour: float = Field(12.0, ge=0, le=1000, title="Pay per hour")
    currency: Literal["USD", "GBP", "EUR", "BRL"] = Field("USD", title="Currency")

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.panel == "prolific" and self.currency not in ("USD", "GBP"):
            raise ValueError("Prolific pays in USD or GBP. Choose one of them")
        if self.annotators and self.panel != "team":
            raise ValueError("only a team has named annotators. Choose the team, or remove them")
        if len(set(map(str.casefold, self.annotators))) < len(self.annotators):
            raise ValueError("two annotators have the same name. Tell them apart")
        return self
