"""The pairs that were found, and the table in which trainers read them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from qgeval.languages import profile
from qgeval.pairing.leads import Lead
from qgeval.reports.wording import plural
from qgeval.specs import formats
from qgeval.specs.base import Language
from qgeval.specs.manifest import RatingSource
from qgeval.tables.preferences import JudgedInput, Preference, judged
from qgeval.tables.records import Input

TIES = "ties"
# Means of equal ratings may differ by rounding.
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Pairs:
    inputs: list[JudgedInput]
    # Those whose responses decided.
    criteria: list[str]
    source: RatingSource
    language: Language
    # What was left out.
    notes: Counter[str]
    # What the readers of the files assumed or repaired.
    reading_notes: Sequence[str] = ()

    def __len__(self) -> int:
        return sum(len(source.preferences) for source in self.inputs)

    @property
    def summary(self) -> str:
        passages = plural(len({source.context for source in self.inputs}), "passage")
        text = (
            f"{plural(len(self), 'pair')} on {passages}, from {self.source} responses on "
            f"{', '.join(self.criteria)}."
        )
        left_out = "; ".join(f"{what}: {count:,}" for what, count in self.notes.items())
        return f"{text} Left out: {left_out}." if left_out else text

    def rows(self) -> Iterator[dict[str, object]]:
        """No cell is null, since `datasets` takes a column's type from the first rows."""
        further = dict.fromkeys((name for source in self.inputs for name in source.extra), "")
        for source in self.inputs:
            cells = {
                "prompt": _prompt(source, self.language),
                "input_id": source.input_id,
                "context": source.context,
                "answer": source.answer,
                "answer_start": -1 if source.answer_start is None else source.answer_start,
                "reference": source.references[0] if source.references else "",
                "passage_id": source.passage_id,
                "document_id": source.document_id,
                "judged_by": self.source,
            }
            for pair in source.preferences:
                questions = {"chosen": pair.chosen, "rejected": pair.rejected}
                yield further | source.extra | cells | questions


def decide(
    leads: Iterable[Lead], inputs: Sequence[Input], min_difference: float, notes: Counter[str]
) -> list[JudgedInput]:
    """Each pair comes once. One on which ratings and edits disagree is a tie."""
    found: dict[int, set[Preference]] = {}
    for number, first, second, amount in leads:
        if abs(amount) < max(min_difference - _ROUNDING, _ROUNDING):
            notes[TIES] += 1
        else:
            pair = Preference(first, second) if amount > 0 else Preference(second, first)
            found.setdefault(number, set()).add(pair)
    decided = []
    for number, pairs in found.items():
        kept = [pair for pair in pairs if Preference(pair.rejected, pair.chosen) not in pairs]
        notes[TIES] += (len(pairs) - len(kept)) // 2
        if kept:
            decided.append(judged(inputs[number], kept))
    return sorted(decided, key=lambda source: (source.input_id, source.context, source.answer))


def _prompt(source: Input, language: Language) -> str:
    """TRL joins a prompt and a question as they are, so the prompt ends its line."""
    prompts = profile(language).prompts
    template = prompts.with_answer if source.answer else prompts.without_answer
    return formats.fill(template, {"context": source.context, "answer": source.answer}) + "\n"
