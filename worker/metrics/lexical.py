"""The metrics that need no model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

from qgeval.languages import profile
from qgeval.signatures import versions
from qgeval.specs.base import Language
from qgeval.specs.metrics import METRICS, Case
from qgeval.text import overlap
from qgeval.text.scripts import language_by_script
from qgeval.text.tokens import words
from worker.metrics.cases import lack
from worker.metrics.family import Family, Result
from worker.metrics.precision import ngram_precision, precision_variant
from worker.metrics.q_metrics import Q_BLEU_VARIANT, Q_VARIANT, q_bleu_base, q_metric
from worker.metrics.rouge import rouge_l


@dataclass(frozen=True)
class _Formula:
    variant: str
    value: Callable[[Case], float]


class Lexical(Family):
    """A stray Arabic or Chinese question shows in its script, and is read by its own rules."""

    def __init__(self, names: Sequence[str], language: Language) -> None:
        super().__init__({name: METRICS[name] for name in names}, language)
        self._formula = cache(_formula)

    def variant(self, column: str) -> str:
        return self._formula(column, self.language).variant

    def obstacle(self, case: Case) -> str:
        return ""

    def compute(self, cases: Sequence[Case]) -> list[Result]:
        return [self._result(case) for case in cases]

    def _result(self, case: Case) -> Result:
        language = language_by_script(case.question, self.language)
        result: dict[str, float | str] = {}
        for name, spec in self.specs.items():
            result[name] = lack(spec, case, language) or self._formula(name, language).value(case)
        return result


def _q_base(name: str, language: Language) -> _Formula:
    if not name.startswith("bleu"):
        return _formula(name, language)
    order = int(name.removeprefix("bleu"))
    return _Formula(
        f"{Q_BLEU_VARIANT}|{versions('sacrebleu')}",
        lambda case: q_bleu_base(case.question, case.references, language, order),
    )


def _formula(name: str, language: Language) -> _Formula:
    if name.startswith("q_"):
        base = _q_base(name.removeprefix("q_"), language)
        return _Formula(
            f"{Q_VARIANT}|{base.variant}",
            lambda case: q_metric(base.value(case), case.question, case.references, language),
        )
    if name.startswith("bleu"):
        order = int(name.removeprefix("bleu"))
        return _Formula(
            overlap.bleu_variant(language),
            lambda case: overlap.bleu(
                overlap.bleu_counts(case.question, case.references, language), order
            ),
        )
    if name.startswith("meteor"):
        # NLTK takes a second to import.
        from worker.metrics.meteor import meteor, meteor_variant

        synonyms = name == "meteor_wordnet"
        return _Formula(
            meteor_variant(language, synonyms=synonyms),
            lambda case: meteor(case.question, case.references, language, synonyms=synonyms),
        )
    unit = profile(language).text.word_unit
    return {
        "chrf": _Formula(
            overlap.chrf_variant(),
            lambda case: overlap.chrf(
                overlap.chrf_counts(case.question, case.references, language)
            ),
        ),
        "rouge_l": _Formula(
            f"tok:{unit}|stem:none|f1",
            lambda case: rouge_l(case.question, case.references, language),
        ),
        "qss": _Formula(
            precision_variant(language),
            lambda case: ngram_precision(case.question, case.context, language),
        ),
        "length": _Formula(f"tok:{unit}", lambda case: len(words(case.question, language))),
    }[name]
