"""The rater answers the question: by choosing an option, marking the passage, or typing.

A response holds how it was given (`by`) and its `text`. Once it is scored it also holds `right`,
and `f1` if it was marked or typed. A marked one has its `start` and `end`.
"""

import json
from collections.abc import Sequence
from typing import Any, Literal

from pydantic import Field, field_validator

from qgeval.responses.criterion import Amount, Criterion, Entries, Hidden, InvalidEntry, Value
from qgeval.responses.marking import NOTHING, mark_entries, read_marks

OPTION, SPAN, TYPED = "option", "span", "typed"
# The rater says that the question has no answer, or left it open in a test given elsewhere.
UNANSWERABLE, OMITTED = "unanswerable", "omitted"
# What an example expects: the answer that it gives, or that there is none.
RIGHT = "right"
ACCURACY, GUESSABILITY = "accuracy", "guessability"

LONGEST_TYPED = 300
_WITHOUT_TEXT = {UNANSWERABLE: "cannot be answered", OMITTED: "no answer"}


class AnswerCriterion(Criterion):
    kind_title = "Answer: the rater answers the question"
    level = "nominal"
    seconds = 12
    expected_help = "“right” expects the answer that you give above."
    uses_task = True

    kind: Literal["answer"]
    hides: tuple[Hidden, ...] = Field(
        ("answer",),
        title="Hide from the rater",
        description="The answer is always hidden. Hide the passage too, to measure guessability.",
    )

    @field_validator("hides")
    @classmethod
    def _hide_the_answer(cls, hides: tuple[Hidden, ...]) -> tuple[Hidden, ...]:
        return ("passage", "answer") if "passage" in hides else ("answer",)

    @property
    def is_guess(self) -> bool:
        return "passage" in self.hides

    @property
    def answered_by(self) -> str:
        if self.task.options:
            return OPTION
        return SPAN if self.task.passage else TYPED

    def read(self, entries: Entries) -> Value:
        if self.answered_by == SPAN:
            return self._read_span(entries)
        if self.answered_by == OPTION:
            return self._read_option(entries.get(self.name, ""))
        return self._read_typed(entries)

    def entries_for(self, value: Value) -> dict[str, str]:
        if value is None:
            return mark_entries(self.name, None)
        if value["by"] == OPTION:
            return {self.name: str(self.task.options.index(value["text"]) + 1)}
        if value["by"] == SPAN:
            return mark_entries(self.name, [value])
        if value["by"] == TYPED:
            return {f"{self.name}-text": value["text"]}
        return {self.name: NOTHING}

    def _read_option(self, entry: str) -> Value:
        # Someone who guesses must choose, or those who do not know would leave only the lucky.
        if entry == NOTHING and not self.is_guess:
            return {"by": UNANSWERABLE, "text": ""}
        numbered = {str(number): text for number, text in enumerate(self.task.options, 1)}
        if entry not in numbered:
            raise InvalidEntry("invalid" if entry else "missing")
        return {"by": OPTION, "text": numbered[entry]}

    def _read_span(self, entries: Entries) -> Value:
        marks = read_marks(entries, self.name, self.task.passage, most=1)
        if marks is None:
            return None
        return {"by": SPAN, **marks[0]} if marks else {"by": UNANSWERABLE, "text": ""}

    def _read_typed(self, entries: Entries) -> Value:
        text = " ".join(entries.get(f"{self.name}-text", "").replace("\0", "").split())
        if len(text) > LONGEST_TYPED:
            raise InvalidEntry("too_long")
        if text:
            return {"by": TYPED, "text": text}
        if entries.get(self.name) != NOTHING:
            raise InvalidEntry("answer_missing")
        return {"by": OMITTED if self.is_guess else UNANSWERABLE, "text": ""}

    def expected_options(self) -> Sequence[Value]:
        return (RIGHT,) if self.is_guess else (RIGHT, UNANSWERABLE)

    def check_expected(self, expected: Sequence[Value]) -> None:
        if not expected or not set(expected) <= set(self.expected_options()):
            raise ValueError(f"expect {' or '.join(self.expected_options())}")

    def is_expected(self, value: Value, expected: Sequence[Value]) -> bool:
        return value is not None and (RIGHT if value[RIGHT] else value["by"]) in expected

    def is_same(self, value: Value, other: Value) -> bool:
        if value is None or other is None:
            return value is other
        return bool(value[RIGHT] and other[RIGHT]) or answer_text(value) == answer_text(other)

    @property
    def amount(self) -> Amount:
        # A question that can be answered without its passage does not test the reading of it.
        return Amount(GUESSABILITY if self.is_guess else ACCURACY, lower_is_better=self.is_guess)

    def amount_in(self, value: Value) -> float:
        return float(value[RIGHT])

    def shown(self, value: Value) -> str:
        return f"{answer_text(value)} ({'right' if value[RIGHT] else 'wrong'})"

    def exported(self, value: Value) -> str:
        return json.dumps(value, ensure_ascii=False, sort_keys=True)

    @property
    def response_form(self) -> str:
        return "an answer to the question" + " without its passage" * self.is_guess

    def described(self) -> dict[str, Any]:
        return super().described() | {"settings": {"hides": list(self.hides)}}

    def imported(self, cell: str) -> Value:
        try:
            value = json.loads(cell)
        except (ValueError, RecursionError):
            value = None
        if not _is_scored_answer(value):
            raise ValueError('an answer looks like {"by": "option", "right": true, "text": "Rome"}')
        return value


def answer_text(value: Value) -> str:
    return _WITHOUT_TEXT.get(value["by"]) or str(value["text"])


def _is_scored_answer(value: Any) -> bool:
    return (
        isinstance(value, dict)
        and value.get("by") in (OPTION, SPAN, TYPED, *_WITHOUT_TEXT)
        and isinstance(value.get("text"), str)
        and isinstance(value.get(RIGHT), bool)
        and isinstance(value.get("f1", 0), int | float)
    )
