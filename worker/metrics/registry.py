"""Which code computes each metric of the list."""

from collections.abc import Callable, Iterable
from itertools import filterfalse

from qgeval.specs.metrics import CustomMetric, Role, find_metric, is_calibrated
from qgeval.specs.scoring import ScoringSettings
from qgeval.tables.records import Input
from worker.metrics.answerability import Answerability
from worker.metrics.bertscore import BertScore, IdfBertScore
from worker.metrics.bleurt import Bleurt
from worker.metrics.cider import Cider
from worker.metrics.classified import CrossEncoder, Toxicity
from worker.metrics.custom import Custom
from worker.metrics.family import Family, ModelFamily
from worker.metrics.lexical import Lexical
from worker.metrics.likelihood import Answerer, Fluency, QuestionLikelihood
from worker.metrics.relevance import CaqRel, CaRel, CRel, Qpp

Corpus = Callable[[], Iterable[Input]]

_BY_ROLE: dict[Role, type[ModelFamily]] = {
    "bertscore": BertScore,
    "bleurt": Bleurt,
    "reader": Answerability,
    "language_model": Fluency,
    "cross_encoder": CrossEncoder,
    "likelihood": QuestionLikelihood,
    "answerer": Answerer,
    "toxicity": Toxicity,
    "c_rel": CRel,
    "ca_rel": CaRel,
    "caq_rel": CaqRel,
    "qpp": Qpp,
}


def families_for(settings: ScoringSettings, corpus: Corpus) -> list[Family]:
    """Those of all but the judge, and a calibrated metric, which itself needs a scorer."""
    families: list[Family] = []
    lexical = []
    for name in filterfalse(is_calibrated, settings.metrics):
        spec = find_metric(name)
        if isinstance(spec, CustomMetric):
            families.append(Custom(name, spec, settings.language))
        elif name == "cider":
            families.append(Cider(corpus, settings.language))
        elif name == "judge":
            continue
        elif spec.role is None:
            lexical.append(name)
        elif any(name in family.specs for family in families):
            continue
        elif name in IdfBertScore.columns:
            families.append(IdfBertScore(settings, corpus))
        else:
            families.append(_BY_ROLE[spec.role](settings))
    return [Lexical(lexical, settings.language), *families] if lexical else families
