"""Answers that differ where raters compare questions."""

from qgeval.reports.datasheet.form import Answer, Facts
from qgeval.reports.wording import plural
from qgeval.specs.study import StudySpec

AGREEMENT = "Krippendorff's alpha and raw agreement, on the pairs that several raters judged."
SELF_AGREEMENT = "The share of repeated comparisons that get the same response again."
_VALUES = {
    "pairwise": "The first is better; the second is better; about the same",
    "best_worst": "The number of the best question and that of the worst, or no difference",
    "ranking": "A place for each question, from 1 for the best. Questions may share a place",
}


def design(spec: StudySpec) -> str:
    overlap = ""
    if spec.overlap_share:
        overlap = f" About {spec.overlap_share:.0%} get {spec.overlap_ratings}, for agreement."
    return (
        f"Each input has up to {plural(spec.most_comparisons, 'comparison')} of its questions. "
        f"The design gives each comparison {plural(spec.ratings_per_item, 'rater')}.{overlap} "
        "Identical questions are never shown together, and count as ties."
    )


def shown(spec: StudySpec) -> str:
    count = "Two" if spec.task == "pairwise" else f"Up to {spec.questions_per_task}"
    return f"{count} questions at a time, with the systems' positions counterbalanced"


def response_answers(facts: Facts, spec: StudySpec) -> dict[str, Answer]:
    size = 3 if spec.task == "pairwise" else spec.questions_per_task
    return {
        "4.2.2": Answer(options=(2,)),
        "4.3.3": Answer(str(size)),
        "4.3.4": Answer(_VALUES[spec.task]),
        "4.3.6": Answer("N/A"),
        "4.3.8": Answer(options=(3,)),
        "4.3.9": Answer("Win rates and Bradley-Terry strengths, with a tie as half a win."),
        "4.3.10": Answer(
            f"Differences in strength, with 95% intervals that allow for {facts.unit} and rater."
        ),
    }
