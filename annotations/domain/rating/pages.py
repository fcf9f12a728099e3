"""The pages before and after the tasks, and what raters enter on them."""

from collections.abc import Collection, Mapping

from django.db import transaction
from django.utils import timezone

from annotations.domain.rating import places
from annotations.domain.rating.entries import Invalid, read_text, read_values
from annotations.domain.rating.joining import rejoin
from annotations.domain.rating.launched import launched_study
from annotations.domain.rating.page_order import (
    DONE,
    RATING,
    Answers,
    answers_on,
    current_page,
    following_page,
)
from annotations.domain.rating.steps import OutOfReach
from annotations.models import Assignment, Rater, Release
from qgeval.allocation.answering import with_answers_scored, with_options_shuffled
from qgeval.allocation.shown import criteria_about, example_task
from qgeval.responses.criterion import Criterion, Value
from qgeval.responses.shown_task import ShownTask
from qgeval.specs.study import StudySpec
from qgeval.specs.study_parts import Example, QuizQuestion, SurveyQuestion
from qgeval.tables.records import Reason

# Texts from one rater, who may have the last page open in several tabs.
MOST_FEEDBACK = 5


def practice_task(spec: StudySpec, example: Example) -> ShownTask:
    task = example_task(example)
    return with_options_shuffled(task, seed="practice") if spec.answering else task


def practice_criteria(spec: StudySpec, example: Example) -> list[Criterion]:
    names = [name for name in spec.by_name if name in example.expected]
    return criteria_about(practice_task(spec, example), names, spec)


def practice_responses(assignment: Assignment, number: int) -> dict[str, Value]:
    return {
        name: None if value == Reason.CANNOT_JUDGE else value
        for page, name, value in assignment.answers
        if page == f"practice-{number}"
    }


def answer_page(
    rater: Rater, page: str, entries: Mapping[str, str], earlier_raters: Collection[int] = ()
) -> None:
    """Store the answers and move on. Raises `OutOfReach` if they come too late to be stored."""
    assignment = Assignment.objects.select_related("rater").filter(rater=rater).first()
    if assignment is None or page != current_page(assignment) or page in (RATING, DONE):
        _answer_late(rater, page, entries)
        return
    spec = launched_study(rater.study_id).spec
    answers = _read(spec, page, entries)
    if page == "consent":
        answers = [[launched_study(rater.study_id).wording["agree"], "yes"]]
    if page == "feedback":
        places.finish(rater)
    elif assignment.released:
        rejoin(rater, earlier_raters)
    following = following_page(spec, page, answers)
    stored = assignment.answers + [[page, question, answer] for question, answer in answers]
    # A conditional update, and not the study's lock, for which a crowd of newcomers is queueing.
    moved = Assignment.objects.filter(pk=assignment.pk, page=assignment.page).update(
        answers=stored,
        page=following,
        active_at=timezone.now(),
    )
    if not moved:
        _answer_late(rater, page, entries)
    elif page == "comprehension-2" and following == DONE:
        places.release(rater, Release.FAILED_COMPREHENSION)


@transaction.atomic
def _answer_late(rater: Rater, page: str, entries: Mapping[str, str]) -> None:
    """For a page that was left behind. Only feedback is still added; a double click is harmless."""
    if not any(text.strip() for name, text in entries.items() if name != "_page"):
        return
    assignment = places.lock_assignment(rater)
    if assignment is None:
        raise OutOfReach
    if page == "consent":
        return
    stored = answers_on(assignment, page)
    takes_feedback = page == "feedback" and assignment.rater.finished_at is not None
    if not stored and not takes_feedback:
        raise OutOfReach
    try:
        answers = _read(launched_study(rater.study_id).spec, page, entries)
    except Invalid:
        raise OutOfReach from None
    if all(answer in stored for answer in answers):
        return
    if not takes_feedback or len(stored) >= MOST_FEEDBACK:
        raise OutOfReach
    assignment.answers += [[page, question, answer] for question, answer in answers]
    assignment.save(update_fields=["answers"])


def _read(spec: StudySpec, page: str, entries: Mapping[str, str]) -> Answers:
    kind, _, number = page.partition("-")
    if kind == "practice":
        example = spec.practice[int(number) - 1]
        values = read_values(spec, practice_criteria(spec, example), entries)
        values = with_answers_scored(values, practice_task(spec, example), spec)
        return [
            [name, Reason.CANNOT_JUDGE if value is None else value]
            for name, value in values.items()
        ]
    if kind == "feedback":
        text = read_text(entries, "feedback")
        return [["feedback", text]] if text else []
    if kind == "comprehension":
        return _read_questions(spec.comprehension, entries)
    if kind == "questionnaire":
        return _read_questions(spec.questionnaire, entries)
    return []


def _read_questions(
    questions: tuple[QuizQuestion | SurveyQuestion, ...], entries: Mapping[str, str]
) -> Answers:
    answers: Answers = []
    problems = {}
    for number, question in enumerate(questions, 1):
        field = f"q{number}"
        text = read_text(entries, field)
        options = {str(index): option for index, option in enumerate(question.options)}
        if not text and (isinstance(question, QuizQuestion) or question.required):
            problems[field] = "missing"
        elif text and options and text not in options:
            problems[field] = "invalid"
        answers.append([question.question, options.get(text, text)])
    if problems:
        raise Invalid(problems)
    return answers
