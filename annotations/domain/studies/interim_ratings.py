"""The ratings that decide which system is best: one figure for each item and rater."""

from collections import defaultdict
from statistics import fmean

import numpy as np

from annotations.domain.rating.quality import Ratings as Given
from annotations.models import Question, Step, Study
from qgeval.allocation.dealing import Block
from qgeval.analysis.data import Design, Ratings
from qgeval.specs.criteria import Criterion
from qgeval.specs.study import StudySpec


def look_ratings(
    study: Study, raters: list[int], units: list[Block], systems: list[str]
) -> Ratings:
    """From the raters so numbered. Clusters and systems are coded by their places in the lists."""
    unit_of = {task.id: code for code, unit in enumerate(units) for task in unit}
    code_of = {name: code for code, name in enumerate(systems)}
    members = study.study_items.exclude(question=None).order_by("pk")
    items_of = defaultdict(list)
    design: list[tuple[int, int]] = []
    for question, name, stage in members.values_list("question", "item__system__name", "stage"):
        if stage is not None:
            items_of[question].append(len(design))
        design.append((unit_of[question], code_of[name]))
    rows = [
        (item, question, rater, value)
        for rater, question, given in _given(study, raters)
        if (value := _deciding_value(study.spec, given)) is not None
        for item in items_of[question]
    ]
    table = np.array(rows, float).reshape(-1, 4)
    item, question, rater = table[:, :3].astype(np.intp).T
    cluster, system = np.array(design).T
    scale = study.spec.deciding[0].low, study.spec.deciding[0].high
    return Ratings(item, question, rater, table[:, 3], Design(cluster, cluster, system), *scale)


def _given(study: Study, raters: list[int]) -> list[tuple[int, int, Given]]:
    """Each rater's ratings of each question, over all passes."""
    code_of = {number: code for code, number in enumerate(raters)}
    steps = Step.objects.filter(
        assignment__rater__study=study, is_repeat=False, question__kind=Question.Kind.ITEM
    ).values_list("assignment__rater__number", "question", "ratings")
    given: dict[tuple[int, int], dict[str, int | None]] = defaultdict(dict)
    for number, question, ratings in steps.iterator():
        if number in code_of:
            given[code_of[number], question] |= ratings or {}
    return [(*key, given[key]) for key in sorted(given)]


def _deciding_value(spec: StudySpec, given: Given) -> float | None:
    """What a failed gate ruled out counts as the lowest point, so that failing never pays."""
    values = [
        criterion.low if _is_ruled_out(spec, criterion, given) else given.get(criterion.name)
        for criterion in spec.deciding
    ]
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


def _is_ruled_out(spec: StudySpec, criterion: Criterion, given: Given) -> bool:
    if criterion.requires is None:
        return False
    gate = spec.by_name[criterion.requires]
    value = given.get(gate.name)
    return _is_ruled_out(spec, gate, given) if value is None else not gate.passes(value)
