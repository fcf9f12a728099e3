"""All that is known of one input's items: their scores, their ratings and raters' comments."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import Any

from annotations.domain.items.judge_answers import answers_by_item
from annotations.domain.items.scores import current_metrics
from annotations.domain.rating.comparisons import outcomes_of
from annotations.domain.rating.responses import Response, criteria_by_name, responses_about
from annotations.domain.results.imported_judgements import imported_outcomes
from annotations.domain.results.item_lists import rated_studies
from annotations.models import Input, Item, Score, Study
from qgeval.responses.criterion import Criterion
from qgeval.responses.numeric import NumericCriterion
from qgeval.tables.judge_answers import JudgeAnswer


@dataclass(frozen=True)
class ItemScore:
    metric: str
    value: float | None
    # Why there is no value.
    note: str


@dataclass(frozen=True)
class Rating:
    rater: str
    value: Any
    counts: bool
    # Why it does not count.
    reason: str
    # In a comparison: the other system. The value is then 1 for a win, 0.5 for a tie, 0 for a loss.
    against: str | None = None
    # A response that is not a number, in plain words.
    text: str = ""


@dataclass(frozen=True)
class Remark:
    rater: str
    comment: str
    broken: bool


@dataclass
class StudyRatings:
    """What one study's raters said about one item."""

    study_id: int
    study: str
    source: str
    compares: bool
    ratings: dict[str, list[Rating]] = field(default_factory=dict)
    # Of the ratings that count, for each criterion that has any.
    means: dict[str, float] = field(default_factory=dict)
    # What the mean is of, for the criteria whose responses are not numbers.
    amounts: dict[str, str] = field(default_factory=dict)
    remarks: list[Remark] = field(default_factory=list)


@dataclass
class ItemDetails:
    item: Item
    scores: list[ItemScore] = field(default_factory=list)
    studies: list[StudyRatings] = field(default_factory=list)
    judge_answers: list[JudgeAnswer] = field(default_factory=list)


def item_details(row: Input) -> list[ItemDetails]:
    # During an import, an item may belong to a system that is not in the project yet.
    items = row.items.filter(system__project=row.project_id).select_related("system", "passage")
    details = {item.pk: ItemDetails(item) for item in items.order_by("system", "rank")}
    names = {metric.pk: name for name, metric in current_metrics(row.project).items()}
    for score in Score.objects.filter(item__input=row).order_by("metric"):
        if score.metric_id in names and score.item_id in details:
            own = ItemScore(names[score.metric_id], score.value, score.note)
            details[score.item_id].scores.append(own)
    for item_id, answers in answers_by_item(row.project, items).items():
        details[item_id].judge_answers = answers
    systems = {pk: one.item.system.name for pk, one in details.items()}
    for study in rated_studies(row.project):
        responses = list(responses_about(study, list(details)))
        for item_id, one in details.items():
            if any(item_id in response.task.item_ids for response in responses):
                one.studies.append(_study_ratings(study, responses, item_id, systems))
    return list(details.values())


def _study_ratings(
    study: Study, responses: list[Response], item_id: int, systems: Mapping[int, str]
) -> StudyRatings:
    """`responses` are those about all of the input's items."""
    found = StudyRatings(study.pk, study.name, study.source, study.compares)
    criteria = criteria_by_name(study)
    by_task: dict[str, list[Response]] = {}
    for response in responses:
        by_task.setdefault(response.task.imported_key, []).append(response)
    for response in responses:
        if item_id not in response.task.item_ids:
            continue
        rating = Rating(response.rater, response.value, response.counts, response.reason)
        ratings = found.ratings.setdefault(response.criterion, [])
        if study.compares:
            if study.state == Study.State.IMPORTED:
                outcomes = imported_outcomes(response, by_task[response.task.imported_key])
            else:
                outcomes = outcomes_of(item_id, response, study.spec)
            for rival, outcome in outcomes:
                ratings.append(replace(rating, value=outcome, against=systems[rival]))
        else:
            ratings.append(_with_text(rating, criteria.get(response.criterion)))
        # All of a screen's responses carry its remark.
        remark = Remark(response.rater, response.comment, bool(response.broken))
        if (remark.comment or remark.broken) and remark not in found.remarks:
            found.remarks.append(remark)
    for criterion, ratings in found.ratings.items():
        counting = [one for one in ratings if one.counts and one.value is not None]
        numbers = [one.value for one in counting if not one.text]
        asked = criteria.get(criterion)
        if asked and asked.amount:
            numbers = [asked.amount_in(one.value) for one in counting]
            found.amounts[criterion] = asked.amount.title
        if numbers:
            found.means[criterion] = fmean(numbers)
    return found


def _with_text(rating: Rating, criterion: Criterion | None) -> Rating:
    if criterion is None or isinstance(criterion, NumericCriterion) or rating.value is None:
        return rating
    return replace(rating, text=criterion.shown(rating.value))
