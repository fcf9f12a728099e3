"""The list of metrics: what each needs, which way is better, and which model it runs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cache, partial
from importlib.metadata import entry_points
from math import inf
from typing import Final, Literal

from qgeval.errors import QgevalError
from qgeval.languages import LANGUAGE_TAGS, folder_of
from qgeval.specs.base import Language

# "span" is an answer that occurs in the passage.
Need = Literal["reference", "passage", "answer", "span"]
Role = Literal[
    "bertscore",
    "bleurt",
    "reader",
    "language_model",
    "cross_encoder",
    "likelihood",
    "answerer",
    "toxicity",
    "c_rel",
    "ca_rel",
    "caq_rel",
    "qpp",
    "calibrated",
]

CALIBRATED: Final = "calibrated"
ENTRY_POINTS = "qgeval.metrics"


@dataclass(frozen=True)
class MetricSpec:
    title: str
    description: str
    group: str = "Your own"
    needs: tuple[Need, ...] = ()
    # Empty if it suits any. One with a folder includes its regions: pt includes pt-BR.
    languages: tuple[Language, ...] = ()
    range: tuple[float, float] = (0, 1)
    lower_is_better: bool = False
    # Whether one of the papers trains on it. Any metric can serve as a reward.
    reward: bool = False
    role: Role | None = None

    def is_defined_for(self, language: Language) -> bool:
        return not self.languages or bool({language, folder_of(language)} & set(self.languages))


@dataclass(frozen=True, slots=True)
class Case:
    """What a metric sees of an item. Fields that the metric does not need are blank."""

    question: str
    context: str = ""
    answer: str = ""
    answer_start: int | None = None
    references: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class CustomMetric(MetricSpec):
    """A researcher's own metric, published under the entry point group `qgeval.metrics`."""

    # One value per case, or None where the metric does not apply.
    score: Callable[[Sequence[Case], Language], Sequence[float | None]]
    # Part of the signature: change it whenever the scores change.
    version: str = "1"


_overlap = partial(MetricSpec, group="Overlap with the references", needs=("reference",))
# They need the lists of words in a language's folder.
_q_metric = partial(_overlap, languages=LANGUAGE_TAGS)
_meaning = partial(MetricSpec, group="Similarity to the references", needs=("reference",))
_reading = partial(MetricSpec, group="Answerability", needs=("passage", "answer"), role="reader")
_relevance = partial(MetricSpec, group="Relevance", needs=("passage",))
_form = partial(MetricSpec, group="The question alone")
_WEIGHTED = "mixed with agreement on names, content words, question words and function words."

METRICS: dict[str, MetricSpec] = {
    **{
        f"bleu{n}": _overlap(f"BLEU-{n}", f"Precision of word n-grams up to length {n}.")
        for n in range(1, 5)
    },
    "chrf": _overlap("chrF", "F-score of character n-grams."),
    "rouge_l": _overlap("ROUGE-L", "F1 of the longest common subsequence of words."),
    "meteor": _overlap("METEOR", "Words and stems in common, with a penalty for their order."),
    "meteor_wordnet": _overlap(
        "METEOR with WordNet", "METEOR that also matches synonyms.", languages=("en",)
    ),
    "cider": _overlap("CIDEr", "N-grams in common, rare ones weighing more.", range=(0, 10)),
    **{f"q_bleu{n}": _q_metric(f"Q-BLEU-{n}", f"BLEU-{n} {_WEIGHTED}") for n in range(1, 5)},
    "q_rouge_l": _q_metric("Q-ROUGE-L", f"ROUGE-L {_WEIGHTED}"),
    "q_meteor": _q_metric("Q-METEOR", f"METEOR {_WEIGHTED}"),
    "bertscore": _meaning(
        "BERTScore", "F1 of tokens matched by meaning.", role="bertscore", reward=True
    ),
    "bertscore_precision": _meaning(
        "BERTScore precision", "How much of the question is in a reference.", role="bertscore"
    ),
    "bertscore_recall": _meaning(
        "BERTScore recall", "How much of a reference is in the question.", role="bertscore"
    ),
    "bertscore_rescaled": _meaning(
        "BERTScore, rescaled",
        "BERTScore, stretched so that unrelated sentences score about 0.",
        range=(-inf, 1),
        role="bertscore",
    ),
    "bertscore_idf": _meaning(
        "BERTScore with idf", "BERTScore in which rare tokens weigh more.", role="bertscore"
    ),
    "bertscore_idf_rescaled": _meaning(
        "BERTScore with idf, rescaled",
        "BERTScore with both idf weights and rescaling.",
        range=(-inf, 1),
        role="bertscore",
    ),
    "bleurt": _meaning(
        "BLEURT",
        "Similarity as predicted by a model trained on ratings.",
        range=(-inf, inf),
        role="bleurt",
        reward=True,
    ),
    "qpp": _meaning(
        "QPP", "The probability that the question paraphrases a reference.", role="qpp", reward=True
    ),
    "qa_loss": _reading(
        "QA-loss",
        "The probability that a reader gives the answer: exp(-loss).",
        needs=("passage", "answer", "span"),
        reward=True,
    ),
    "qa_loss_log": _reading(
        "QA-loss, logarithm",
        "The log probability that a reader gives the answer.",
        needs=("passage", "answer", "span"),
        range=(-inf, 0),
    ),
    "qa_geo": _reading(
        "QA-geo", "How sure a reader is of its best answer.", needs=("passage",), reward=True
    ),
    "qa_margin": _reading(
        "No-answer margin",
        "How far a reader prefers its best answer to giving none.",
        needs=("passage",),
        range=(-inf, inf),
    ),
    "answer_f1": _reading("Answer F1", "Words shared by a reader's answer and the answer."),
    "answer_em": _reading("Answer exact match", "Whether a reader gives exactly the answer."),
    "bleu_a": _reading("BLEU-A", "BLEU of a reader's answer against the answer."),
    "anss": _reading("ANSS", "N-gram precision of a reader's answer.", reward=True),
    "answer_likelihood": _reading(
        "Answer likelihood",
        "Mean log probability of the answer's tokens, as an instruction model's reply.",
        range=(-inf, 0),
        role="answerer",
    ),
    "answerable": _reading(
        "Answerable",
        "The log odds against an instruction model's replying that there is no answer.",
        needs=("passage",),
        range=(-inf, inf),
        role="answerer",
    ),
    "qss": _relevance("QSS", "N-gram precision of the question against the passage.", reward=True),
    "c_rel": _relevance(
        "C-Rel", "The probability that the question suits the passage.", role="c_rel", reward=True
    ),
    "ca_rel": _relevance(
        "CA-Rel",
        "The probability that the question suits the passage and the answer.",
        needs=("passage", "answer"),
        role="ca_rel",
        reward=True,
    ),
    "caq_rel": _relevance(
        "CAQ-Rel",
        "The probability that the question suits the passage, the answer and a reference.",
        needs=("passage", "answer", "reference"),
        role="caq_rel",
        reward=True,
    ),
    "cross_encoder": _relevance(
        "Cross-encoder relevance",
        "How well the passage suits the question, by a search ranking model.",
        range=(-inf, inf),
        role="cross_encoder",
    ),
    "question_likelihood": _relevance(
        "Question likelihood",
        "Mean log probability of the question's tokens, given the passage.",
        range=(-inf, 0),
        role="likelihood",
    ),
    "lm_fluency": _form(
        "Language-model fluency",
        "Minus the question's perplexity.",
        range=(-inf, -1),
        role="language_model",
        reward=True,
    ),
    "toxicity": _form(
        "Toxicity",
        "The probability that the question is toxic.",
        lower_is_better=True,
        role="toxicity",
    ),
    "length": _form("Length", "Words in the question; neither end is better.", range=(0, inf)),
    "judge": MetricSpec(
        "Model judge",
        "A language model rates each criterion as a rater would; model-labelled.",
        group="Model judge",
        needs=("passage",),
        range=(-inf, inf),
    ),
    CALIBRATED: MetricSpec(
        "Calibrated metric",
        "Each criterion's rating as predicted from a study's ratings, and their mean on 0-1.",
        group="Trained on ratings",
        needs=("passage",),
        role=CALIBRATED,
    ),
}


def is_calibrated(name: str) -> bool:
    """Whether it is `calibrated`, or one of its criteria, such as `calibrated_fluency`."""
    return name.partition("_")[0] == CALIBRATED


def find_metric(name: str) -> MetricSpec:
    """Raises ValueError, as validators do."""
    known = available_metrics()
    if name in known:
        return known[name]
    if is_calibrated(name):
        return replace(METRICS[CALIBRATED], range=(-inf, inf))
    close = get_close_matches(name.lower(), known, n=1)
    hint = f"Did you mean {close[0]}?" if close else f"Choose from {', '.join(known)}."
    raise ValueError(f"there is no metric {name!r}. {hint}")


@cache
def available_metrics() -> dict[str, MetricSpec]:
    """METRICS, followed by those that installed packages publish."""
    found = dict(METRICS)
    for entry in entry_points(group=ENTRY_POINTS):
        try:
            metric = entry.load()
        except (ImportError, AttributeError) as error:
            raise QgevalError(f"The metric {entry.value} cannot be loaded: {error}") from error
        taken = entry.name in found or is_calibrated(entry.name)
        if taken or not isinstance(metric, CustomMetric):
            raise QgevalError(
                f"The metric '{entry.name}' from {entry.value} must be a CustomMetric "
                "with a name of its own."
            )
        found[entry.name] = metric
    return found
