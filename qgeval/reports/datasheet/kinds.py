"""The answers that depend on a criterion's kind, for the kinds that are not numeric.

They stand apart from `kind_topics`, since a draft's datasheet is made without a report's libraries.
"""

from collections.abc import Callable
from typing import Any

from qgeval.reports.datasheet.form import Answer
from qgeval.responses.answer import AnswerCriterion
from qgeval.responses.categories import CategoryCriterion
from qgeval.responses.edit import EditCriterion
from qgeval.responses.spans import SEVERITY_WEIGHTS, SpansCriterion
from qgeval.responses.text import TextCriterion


def _categories(criterion: CategoryCriterion) -> dict[str, Answer]:
    is_single = criterion.kind == "choice"
    values = [f"{label} ({text})" if text else label for _, label, text in criterion.categories]
    return {
        "4.3.3": Answer(str(len(values))),
        "4.3.4": Answer("; ".join(values)),
        "4.3.5": Answer(options=(1 if is_single else 2,)),
        "4.3.6": Answer("N/A"),
        "4.3.8": Answer(options=(7,)),
        "4.3.9": Answer("Each category's share among a system's questions."),
        "4.3.10": Answer(
            "Paired differences in each category's share, with 95% intervals and clustered "
            "two-sided tests, the step-down max-T correction over the pairs of systems, and "
            "Bonferroni's over the categories."
        ),
        "4.3.11.1": Answer(
            f"Krippendorff's alpha with the {criterion.alpha_name} distance, on the questions with "
            "several responses, with a 95% bootstrap interval."
        ),
    }


def _spans(criterion: SpansCriterion) -> dict[str, Answer]:
    task = [f"Raters mark words in the {criterion.target}, or say that there are none to mark."]
    for tag, options in criterion.tags.items():
        task.append(f"They give each mark a {tag}: {'; '.join(options)}.")
    score = "1 if it marks any evidence, and 0 if not"
    if "severity" in criterion.tags:
        score = " and ".join(f"{n} for each {one} error" for one, n in SEVERITY_WEIGHTS.items())
    elif criterion.marks_errors:
        score = "1 for each error"
    return _annotation(" ".join(task), f"A response scores {score}.") | {
        "4.3.11.1": Answer(
            "Krippendorff's nominal alpha over characters, and interval alpha of the scores, on "
            "the questions with several responses, with 95% bootstrap intervals."
        ),
    }


def _edit(criterion: EditCriterion) -> dict[str, Answer]:
    task = "Raters rewrite the question, or say that it needs no change."
    return _annotation(task, "A response scores its edit rate (HTER), capped at 1.") | {
        "4.3.11.1": Answer(
            "Krippendorff's interval alpha of the edit rates, on the questions with several "
            "responses, with a 95% bootstrap interval."
        ),
    }


def _annotation(task: str, score: str) -> dict[str, Answer]:
    return {
        "4.3.3": Answer("N/A"),
        "4.3.4": Answer("N/A"),
        "4.3.5": Answer(options=(4,)),
        "4.3.6": Answer(task),
        "4.3.8": Answer(options=(6,)),
        "4.3.9": Answer(f"{score} A system's score is the mean of its questions' mean scores."),
    }


def _text(criterion: TextCriterion) -> dict[str, Answer]:
    is_optional = " They may leave it empty." * criterion.optional
    return {
        "4.3.3": Answer("N/A"),
        "4.3.4": Answer("N/A"),
        "4.3.5": Answer(options=(4,)),
        "4.3.6": Answer(f"Raters write a text in their own words.{is_optional}"),
        "4.3.8": Answer(options=(5,)),
        "4.3.9": Answer("The texts are listed, and not aggregated."),
        "4.3.10": Answer("None."),
    }


def _answer(criterion: AnswerCriterion) -> dict[str, Answer]:
    passage = "before they see its passage" if criterion.is_guess else "with its passage, if any"
    return {
        "4.1.3": Answer(options=(1 if criterion.is_guess else 2,)),
        "4.2.1": Answer(options=(1,)),
        "4.3.3": Answer("N/A"),
        "4.3.4": Answer("N/A"),
        "4.3.5": Answer(options=(4,)),
        "4.3.6": Answer(
            f"Raters answer the question {passage}. They choose among its options, or give a few "
            "words where it has none."
        ),
        "4.3.8": Answer(options=(9,)),
        "4.3.9": Answer(
            f"A system's {criterion.amount.title} is the mean of its questions' shares of right "
            "answers."
        ),
        "4.3.11.1": Answer(
            "Krippendorff's alpha on whether an answer is right, on the questions with several "
            "answers, with a 95% bootstrap interval."
        ),
    }


# By kind. Each function takes the criterion, and gives answers by their question's number. They
# replace those for a scale. 4.3.10 is used only with several systems, and 4.3.11.1 only where
# agreement is measured.
KIND_ANSWERS: dict[str, Callable[[Any], dict[str, Answer]]] = {
    "choice": _categories,
    "multiple": _categories,
    "spans": _spans,
    "edit": _edit,
    "text": _text,
    "answer": _answer,
}
