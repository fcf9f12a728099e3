"""Spans: the rater marks errors in the question, or evidence in the passage.

A response holds the `length` of that text and its `spans`, which are marks as `marking` reads them.
"""

import json
import re
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from random import Random
from typing import Literal, Self

import regex
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from qgeval.responses.categories import MOST_CATEGORIES, Label
from qgeval.responses.criterion import Amount, Criterion, Entries, Told, Value
from qgeval.responses.marking import (
    Mark,
    Tags,
    check_phrases,
    expects_nothing,
    mark_entries,
    read_marks,
    spaced,
)

# The weights of MQM (Freitag et al., 2021).
SEVERITY_WEIGHTS = {"minor": 1, "major": 5}
LONGEST_TEXT = 1_000_000
# Two sets of marks with at least this F1 count as the same.
_SAME_FROM = 0.5
_EDGE_PUNCTUATION = regex.compile(r"^\p{P}+|\p{P}+$")


class _Span(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    start: int = Field(ge=0)
    end: int
    text: str
    category: str | None = None
    severity: str | None = None


class _Cell(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    length: int = Field(ge=0, le=LONGEST_TEXT)
    spans: list[_Span]


class SpansCriterion(Criterion):
    kind_title = "Spans: mark errors in the question, or evidence in the passage"
    level = "nominal"
    seconds = 15
    uses_task = True
    expected_help = "The words to mark, with commas between spans. Write - for nothing to mark."

    kind: Literal["spans"]
    target: Literal["question", "passage"] = Field(
        "question",
        title="Mark in",
        description="Marks in the question count as errors, and those in the passage as evidence.",
    )
    labels: tuple[Label, ...] = Field(
        (),
        max_length=MOST_CATEGORIES,
        title="Categories",
        description="One a line. Raters give each mark one of them. Leave empty to ask for none.",
    )
    severity: bool = Field(True, title="Ask whether each error is minor or major")

    @model_validator(mode="after")
    def _check_settings(self) -> Self:
        if self.target in self.hides:
            raise ValueError("raters cannot mark a passage that is hidden. Show it")
        if len({label.casefold() for label in self.labels}) < len(self.labels):
            raise ValueError("two categories have the same name. Rename or remove one")
        if len(self.labels) == 1:
            raise ValueError("give two or more categories to choose from, or none")
        return self

    @property
    def marks_errors(self) -> bool:
        return self.target == "question"

    @property
    def tags(self) -> Tags:
        severities = tuple(SEVERITY_WEIGHTS) if self.severity and self.marks_errors else ()
        asked = {"category": self.labels, "severity": severities}
        return {tag: options for tag, options in asked.items() if options}

    @property
    def text(self) -> str:
        return self.task.question if self.marks_errors else self.task.passage

    @property
    def response_form(self) -> str:
        marked = "errors marked in the question" if self.marks_errors else "evidence marked"
        return marked + f", in {len(self.labels)} categories" * bool(self.labels)

    @property
    def amount(self) -> Amount:
        if not self.marks_errors:
            return Amount("share found", lower_is_better=False)
        return Amount("error score" if self.severity else "error count", lower_is_better=True)

    def amount_in(self, value: Value) -> float:
        if not self.marks_errors:
            return float(bool(value["spans"]))
        return sum(SEVERITY_WEIGHTS.get(span.get("severity"), 1) for span in value["spans"])

    def read(self, entries: Entries) -> Value:
        marks = read_marks(entries, self.name, self.text, self.tags)
        return None if marks is None else {"length": len(self.text), "spans": marks}

    def entries_for(self, value: Value) -> dict[str, str]:
        return mark_entries(self.name, None if value is None else value["spans"], self.tags)

    def check_expected(self, expected: Sequence[Value]) -> None:
        check_phrases(expected, self.text)

    def is_expected(self, value: Value, expected: Sequence[Value]) -> bool:
        if value is None:
            return False
        if expects_nothing(expected):
            return not value["spans"]
        marked = _words(span["text"] for span in value["spans"])
        return _f1(marked, _words(map(str, expected))) >= _SAME_FROM

    def attention_check(self, rng: Random) -> Told | None:
        if self.marks_errors:
            number = str(rng.randrange(10, 100))
            return Told("attention_mark", number, [number])
        # Near the start, so that it is easy to find.
        words = [_EDGE_PUNCTUATION.sub("", word) for word in spaced(self.text).split()[:8]]
        word = max(words, key=len, default="")
        return Told("attention_mark_passage", word, [word]) if word else None

    def is_same(self, value: Value, other: Value) -> bool:
        if value is None or other is None:
            return value is other
        return _f1(_characters(value), _characters(other)) >= _SAME_FROM

    def shown(self, value: Value) -> str:
        return "; ".join(map(self._shown_span, value["spans"])) or "Nothing marked"

    def exported(self, value: Value) -> str:
        # PostgreSQL does not keep the order of JSON keys, and an export must not depend on that.
        cell = _Cell.model_validate(value).model_dump(exclude_none=True)
        return json.dumps(cell, ensure_ascii=False)

    def imported(self, cell: str) -> Value:
        try:
            value = _Cell.model_validate_json(cell).model_dump(exclude_none=True)
        except ValidationError:
            raise ValueError(
                "write it as JSON with the text's length and its spans, "
                "each with a start, an end and a text"
            ) from None
        for span in value["spans"]:
            self._check_span(span, value["length"])
        return value

    def _check_span(self, span: Mark, length: int) -> None:
        start, end = span["start"], span["end"]
        if not start < end <= length or len(span["text"]) != end - start:
            raise ValueError(
                f"the span from {start} to {end} does not fit its text. "
                "Offsets count code points from 0, and the end is not included"
            )
        for tag in ("category", "severity"):
            options = self.tags.get(tag, ())
            if span.get(tag) not in (options or (None,)):
                wanted = f"one of: {', '.join(options)}" if options else "left out"
                raise ValueError(f"each span's {tag} must be {wanted}")

    def _shown_span(self, span: Mark) -> str:
        tags = ", ".join(span[tag] for tag in self.tags)
        return f"“{span['text']}”" + f" ({tags})" * bool(tags)


def _words(texts: Iterable[str]) -> Counter[Hashable]:
    return Counter(re.findall(r"\w+|\S", spaced(" ".join(texts)).casefold()))


def _characters(value: Value) -> Counter[Hashable]:
    return Counter({at for span in value["spans"] for at in range(span["start"], span["end"])})


def _f1(first: Counter[Hashable], second: Counter[Hashable]) -> float:
    total = first.total() + second.total()
    return 2 * (first & second).total() / total if total else 1.0
