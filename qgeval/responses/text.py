"""Free text, such as the reason for a rating."""

from collections.abc import Sequence
from random import Random
from typing import ClassVar, Literal

from pydantic import Field

from qgeval.responses.criterion import Criterion, Entries, InvalidEntry, Told, Value
from qgeval.responses.numeric import CANNOT_JUDGE


class TextCriterion(Criterion):
    kind_title = "Text: write a reason or a remark"
    level = "nominal"
    seconds = 20
    has_agreement = False
    longest: ClassVar[int] = 2000

    kind: Literal["text"]
    optional: bool = Field(False, title="Raters may leave it empty")

    @property
    def abstain_field(self) -> str:
        return f"{self.name}-abstain"

    def read(self, entries: Entries) -> Value:
        text = entries.get(self.name, "").replace("\0", "")
        text = "\n".join(text.splitlines()).strip()
        if entries.get(self.abstain_field) == CANNOT_JUDGE:
            if text:
                raise InvalidEntry("one_answer")
            return None
        if len(text) > self.longest:
            raise InvalidEntry("too_long")
        if not text and not self.optional:
            raise InvalidEntry("missing_text")
        return text

    def entries_for(self, value: Value) -> dict[str, str]:
        return {self.abstain_field: CANNOT_JUDGE} if value is None else {self.name: value}

    def attention_check(self, rng: Random) -> Told:
        number = rng.randint(11, 99)
        return Told("attention_text", number, [number])

    def is_expected(self, value: Value, expected: Sequence[Value]) -> bool:
        """Only an attention check expects anything: a number, in the digits of any script."""
        typed = (value or "").rstrip(".")
        return typed.isdecimal() and int(typed) in expected

    def imported(self, cell: str) -> Value:
        return cell.strip()

    @property
    def response_form(self) -> str:
        return "free text"
