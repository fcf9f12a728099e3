"""The plain data that the API and `--json` give about a team."""

from typing import Any

from django.contrib.auth.models import User
from typing_extensions import TypedDict

from annotations.domain.team.adjudication import Review
from annotations.domain.team.links import personal_links
from annotations.domain.team.progress import AnnotatorProgress, annotators_progress
from annotations.models import Study


class AnnotatorData(AnnotatorProgress):
    name: str
    link: str


class OriginalData(TypedDict):
    name: str
    pseudonym: str
    # By criterion. Null stands for "cannot judge".
    responses: dict[str, Any]
    comment: str
    flagged: bool
    # The task numbers that this annotator sees for it, one for each pass.
    numbers: list[int]


class ReviewData(TypedDict):
    """Responses to a comparison follow the order of `questions`."""

    id: int
    number: int
    passage: str
    answer: str
    questions: list[str]
    originals: list[OriginalData]
    # The criteria on which the annotators differ.
    disputed: list[str]
    final: dict[str, Any] | None
    # False without final responses, and if an annotator has responded since.
    settled: bool


def describe_annotators(user: User, study: Study) -> list[AnnotatorData]:
    links = personal_links(user, study).items()
    return [
        AnnotatorData(name=name, link=link, **progress)
        for (name, link), progress in zip(links, annotators_progress(study), strict=True)
    ]


def describe_review(review: Review) -> ReviewData:
    originals = [
        OriginalData(
            name=one.rater.panel_id,
            pseudonym=one.rater.pseudonym,
            responses=one.responses,
            comment=one.comment,
            flagged=one.is_flagged,
            numbers=one.numbers,
        )
        for one in review.originals
    ]
    return ReviewData(
        id=review.team_task.pk,
        number=review.team_task.number,
        passage=review.task.passage,
        answer=review.task.answer,
        questions=[output["question"] for output in review.task.outputs],
        originals=originals,
        disputed=review.disputed,
        final=review.team_task.final,
        settled=review.team_task.is_settled,
    )
