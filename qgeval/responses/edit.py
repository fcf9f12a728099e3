"""Post-editing: the rater rewrites the question, and the edit rate says how much it needed.

A response holds the rewritten `text` and that `rate`.
"""

import json
import re
from collections.abc import Sequence
from random import Random
from typing import ClassVar, Literal
from unicodedata import normalize

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from qgeval.responses.criterion import Amount, Criterion, Entries, InvalidEntry, Told, Value
from qgeval.responses.marking import NOTHING, check_phrases, expects_nothing, spaced
from qgeval.responses.numeric import CANNOT_JUDGE

# Two rewrites whose rates are this close count as the same.
_SAME_WITHIN = 0.2
# Inside a word, as in 1,000, these belong to it. A full stop before the end may close "Dr.".
_PUNCTUATION = re.compile(r"[¿¡]|[?!,;:؟،؛](?!\w)|(?<=\w)\.$")


def edit_rate(question: str, rewrite: str) -> float:
    """HTER (Snover et al., 2006): the edits for each word of the rewrite, and at most 1."""
    # Loading it takes a tenth of a second, which only studies with this kind should pay.
    from sacrebleu.metrics.ter import TER

    before, after = _tokenised(question), _tokenised(rewrite)
    return round(min(TER().sentence_score(before, [after]).score / 100, 1.0), 6)


class _Cell(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    rate: float = Field(ge=0, le=1)
    changed: bool
    text: str


class EditCriterion(Criterion):
    kind_title = "Edit: rewrite the question"
    level = "interval"
    seconds = 20
    uses_task = True
    expected_help = "The faulty words, with commas between faults. Write - for no change needed."
    longest: ClassVar[int] = 2000

    kind: Literal["edit"]

    @property
    def text_field(self) -> str:
        return f"{self.name}-text"

    @property
    def response_form(self) -> str:
        return "a rewrite of the question"

    @property
    def amount(self) -> Amount:
        return Amount("edit rate", lower_is_better=True)

    def amount_in(self, value: Value) -> float:
        return float(value["rate"])

    def read(self, entries: Entries) -> Value:
        question = self.task.question
        rewrite = _tidy(entries.get(self.text_field, ""))
        is_changed = rewrite not in ("", _tidy(question))
        instead = entries.get(self.name, "")
        if instead not in ("", NOTHING, CANNOT_JUDGE) or (instead and is_changed):
            raise InvalidEntry("one_answer")
        if instead == CANNOT_JUDGE:
            return None
        if instead == NOTHING:
            return {"rate": 0.0, "changed": False, "text": question}
        if not is_changed:
            raise InvalidEntry("edit_missing")
        if len(rewrite) > self.longest:
            raise InvalidEntry("too_long")
        return {"rate": edit_rate(question, rewrite), "changed": True, "text": rewrite}

    def entries_for(self, value: Value) -> dict[str, str]:
        if value is None:
            return {self.name: CANNOT_JUDGE}
        return {self.text_field: value["text"]} if value["changed"] else {self.name: NOTHING}

    def check_expected(self, expected: Sequence[Value]) -> None:
        check_phrases(expected, self.task.question)

    def is_expected(self, value: Value, expected: Sequence[Value]) -> bool:
        """Any rewrite will do from which the faulty words are gone."""
        if value is None or value["changed"] == expects_nothing(expected):
            return False
        if not value["changed"]:
            return True
        faults = "|".join(re.escape(spaced(_tidy(str(words)))) for words in expected)
        return not re.search(rf"(?<!\w)(?:{faults})(?!\w)", spaced(value["text"]))

    def attention_check(self, rng: Random) -> Told:
        number = str(rng.randrange(10, 100))
        return Told("attention_edit", number, [number])

    def is_same(self, value: Value, other: Value) -> bool:
        if value is None or other is None:
            return value is other
        is_close = abs(value["rate"] - other["rate"]) <= _SAME_WITHIN
        return bool(is_close and value["changed"] == other["changed"])

    def shown(self, value: Value) -> str:
        return f"“{value['text']}”" if value["changed"] else "No change needed"

    def exported(self, value: Value) -> str:
        return json.dumps(_Cell.model_validate(value).model_dump(), ensure_ascii=False)

    def imported(self, cell: str) -> Value:
        try:
            return _Cell.model_validate_json(cell).model_dump()
        except ValidationError:
            raise ValueError(
                "write it as JSON with a rate from 0 to 1, changed (true or false) and a text"
            ) from None


def _tokenised(text: str) -> str:
    """Punctuation stands apart, or deleting the last word would also change the one before it."""
    return spaced(_PUNCTUATION.sub(r" \g<0> ", _tidy(text)))


def _tidy(text: str) -> str:
    return " ".join(normalize("NFC", text.replace("\0", "")).split())
