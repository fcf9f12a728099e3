"""Everything that one pass of an extractive reader says about a question."""

from collections.abc import Sequence
from math import exp, sqrt

from qgeval.specs.metrics import Case
from qgeval.text import overlap
from qgeval.text.answer_overlap import answer_f1, exact_match
from worker.metrics.family import TOO_LONG, ModelFamily, Result
from worker.metrics.precision import ngram_precision, precision_variant
from worker.runtime.reader import MAX_ANSWER_TOKENS, Reader, Reading


class Answerability(ModelFamily):
    role = "reader"
    method = f"longest-answer:{MAX_ANSWER_TOKENS}"

    def variant(self, column: str) -> str:
        own = {
            "bleu_a": overlap.bleu_variant(self.language),
            "anss": precision_variant(self.language),
        }
        return "|".join(filter(None, [super().variant(column), own.get(column)]))

    def compute(self, cases: Sequence[Case]) -> list[Result]:
        reader = Reader(self.checkpoint)
        readings = reader.read([(case.question, case.context) for case in cases])
        return [
            self._result(case, reading, reader.abstains) if reading else self.all_missing(TOO_LONG)
            for case, reading in zip(cases, readings, strict=True)
        ]

    def _result(self, case: Case, reading: Reading, abstains: bool) -> Result:
        best, language = reading.best, self.language
        never = f"the reader {self.checkpoint.name} was not trained to say 'no answer'"
        result: dict[str, float | str] = {
            "qa_geo": sqrt(best.probability),
            "qa_margin": best.margin if abstains else never,
            "answer_f1": answer_f1(best.text, case.answer, language),
            "answer_em": exact_match(best.text, case.answer, language),
            "bleu_a": overlap.bleu(overlap.bleu_counts(best.text, (case.answer,), language)),
            "anss": ngram_precision(best.text, case.answer, language),
        }
        if case.answer_start is not None:
            # The loss is the sum of the start's and the end's cross-entropy. transformers' own
            # is their mean, which would give the square root of this reward.
            value = reading.log_probability(case.answer_start, case.answer_start + len(case.answer))
            too_long = "the answer does not fit in one window of the reader"
            result["qa_loss"] = too_long if value is None else exp(value)
            result["qa_loss_log"] = too_long if value is None else value
        return result
