"""The order of a rater's pages. A page's name is its kind, then perhaps a dash and a number."""

from annotations.models import Assignment
from qgeval.specs.study import StudySpec

FIRST_PAGE, RATING, DONE = "instructions", "rating", "done"

# Each is a question and its answer.
Answers = list[list[object]]


def current_page(assignment: Assignment) -> str:
    # Only a team's assignments have a `last_number`, and they stay open to changes.
    is_rating = assignment.page == RATING and not assignment.last_number
    closing = is_rating and 0 < assignment.length < assignment.cursor
    return "feedback" if closing else assignment.page


def following_page(spec: StudySpec, page: str, answers: Answers) -> str:
    if page.startswith("comprehension"):
        if [answer for _, answer in answers] != [quiz.correct for quiz in spec.comprehension]:
            return "comprehension-2" if page == "comprehension-1" else DONE
        page = "comprehension-1"
    order = _all_pages(spec)
    return order[order.index(page) + 1]


def page_to_resume(spec: StudySpec, assignment: Assignment) -> str:
    """For a rater who stopped: the page after the last that they answered."""
    if assignment.cursor > 1:
        return RATING
    last_page, _, _ = assignment.answers[-1]
    return following_page(spec, last_page, answers_on(assignment, last_page))


def answers_on(assignment: Assignment, page: str) -> Answers:
    return [[question, answer] for name, question, answer in assignment.answers if name == page]


def _all_pages(spec: StudySpec) -> list[str]:
    pages = ["consent", FIRST_PAGE]
    if spec.comprehension:
        pages.append("comprehension-1")
    if spec.questionnaire:
        pages.append("questionnaire")
    for number in range(1, len(spec.practice) + 1):
        pages += [f"practice-{number}", f"solution-{number}"]
    return [*pages, RATING, "feedback", DONE]
