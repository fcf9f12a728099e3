"""What a draft would put to raters: its questions, its workloads and their length."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from math import ceil
from random import Random
from typing import Any, NamedTuple
from unicodedata import normalize

from django.db.models import Exists, Min, OuterRef, QuerySet
from django.db.models.functions import Length
from typing_extensions import TypedDict

from annotations.domain.database import batches
from annotations.domain.items import item_storage
from annotations.models import Item, Project, Question, Study
from qgeval.allocation.dealing import TaskInfo, Workloads
from qgeval.allocation.workloads import Stage, Stages, allocate, longest_seconds, shuffle_passages
from qgeval.errors import QgevalError
from qgeval.specs.study import StudySpec

_PASSAGE = ("passage", "passage__digest", Length("passage__text"), "passage__document")
_SHOWN = ("input", *_PASSAGE, "answer", "answer_start", "question")


class Shown(NamedTuple):
    """What raters see of an item, and where it comes from."""

    input_id: int
    passage_id: int
    passage_digest: str
    passage_length: int
    document: str
    answer: str
    answer_start: int | None
    text: str

    def task(self, number: int, systems: frozenset[int] = frozenset()) -> TaskInfo:
        passage = self.passage_digest
        document = self.document or passage
        return TaskInfo(number, document, passage, self.input_id, self.passage_length, systems)


class Member(NamedTuple):
    item_id: int
    system: str
    # Its question's index; None if it is not put to raters.
    question: int | None


class PlannedSearch(NamedTuple):
    stages: Stages
    first: Stage
    systems: list[str]


class AllocationSummary(TypedDict):
    items: int
    questions: int
    # As planned, should the search not end sooner. Ratings and places are those of the first.
    stages: int
    ratings: int
    places: int
    shortest_workload: int
    longest_workload: int
    minutes: int


@dataclass(frozen=True)
class Allocation:
    questions: list[Shown]
    items: list[Member]
    # They hold the questions' indices. In a search, these are the first stage's.
    workloads: Workloads
    minutes: int
    search: PlannedSearch | None = None

    def summary(self) -> AllocationSummary:
        lengths = [len(questions) for _, questions in self.workloads]
        return {
            "items": sum(item.question is not None for item in self.items),
            "questions": len(self.questions),
            "stages": len(self.search.stages.ends) if self.search else 1,
            "ratings": sum(lengths),
            "places": len(self.workloads),
            "shortest_workload": min(lengths),
            "longest_workload": max(lengths),
            "minutes": self.minutes,
        }


def allocate_study(project: Project, spec: StudySpec) -> Allocation:
    """The same project and settings always give the same plan."""
    return allocate_items(chosen_items(project, spec), spec)


def chosen_items(project: Project, spec: StudySpec) -> QuerySet[Item]:
    """Those from which the study samples."""
    items = item_storage.items_of(project, spec.systems)
    if spec.shared_inputs:
        own = Item.objects.filter(system=OuterRef("pk"))
        systems = project.systems.filter(Exists(own))
        for system in systems.filter(name__in=spec.systems) if spec.systems else systems:
            items = items.filter(Exists(system.items.filter(input=OuterRef("input"))))
    return items


def allocate_items(chosen: QuerySet[Item], spec: StudySpec) -> Allocation:
    rng = Random(spec.seed)
    questions, items = _select(chosen, spec, rng)
    tasks = [question.task(index) for index, question in enumerate(questions)]
    if spec.goal != "best":
        workloads = allocate(tasks, spec, rng)
        return Allocation(questions, items, workloads, _minutes(workloads, tasks, spec))
    # The questions are stored in this order, so later stages need no record of it.
    place = {task.id: at for at, task in enumerate(shuffle_passages(tasks, spec, rng))}
    questions = [questions[index] for index in place]
    items = [
        item if item.question is None else item._replace(question=place[item.question])
        for item in items
    ]
    asked = ((item.question, item.system) for item in items if item.question is not None)
    stages, names = _stages(dict(enumerate(questions)), asked, spec)
    stages.check_comparable(names)
    first = stages.first(rng)
    # Later workloads are cut to the first stage's length, which a document cannot be.
    documents = ((1, [task.id for task in unit]) for unit in stages.units)
    timed = list(documents) if spec.workload == "document" else first.workloads
    minutes = _minutes(timed, stages.tasks, spec)
    return Allocation(
        questions, items, first.workloads, minutes, PlannedSearch(stages, first, names)
    )


def launched_tasks(study: Study, **where: object) -> dict[int, Shown]:
    """A launched study's questions, by id."""
    questions = study.questions.filter(kind=Question.Kind.ITEM, **where).order_by("pk")
    rows = questions.annotate(first_input=Min("study_items__item__input")).values_list(
        "pk", "first_input", *_PASSAGE, "answer", "answer_start", "text"
    )
    return {pk: Shown(*fields) for pk, *fields in rows}


def launched_stages(study: Study) -> tuple[Stages, list[str]]:
    """A launched search's stages, and its systems' names in the order of their codes."""
    asked = study.study_items.exclude(question=None).values_list("question", "item__system__name")
    return _stages(launched_tasks(study), asked, study.spec)


def _stages(
    questions: Mapping[int, Shown], asked: Iterable[tuple[int, str]], spec: StudySpec
) -> tuple[Stages, list[str]]:
    askers = defaultdict(set)
    for question, system in asked:
        askers[question].add(system)
    names = sorted(set().union(*askers.values()))
    codes = {name: code for code, name in enumerate(names)}
    tasks = [
        shown.task(key, frozenset(codes[name] for name in askers[key]))
        for key, shown in questions.items()
    ]
    return Stages(tasks, spec), names


def _minutes(workloads: Workloads, tasks: Iterable[TaskInfo], spec: StudySpec) -> int:
    return ceil(longest_seconds(workloads, tasks, spec) / 60)


def _select(
    chosen: QuerySet[Item], spec: StudySpec, rng: Random
) -> tuple[list[Shown], list[Member]]:
    questions: list[Shown] = []
    indices: dict[tuple[str, str, str], int] = {}
    members: list[Member] = []
    for pk, system, status, *fields in _sampled_items(chosen, spec, rng):
        shown, index = Shown(*fields), None
        if status in spec.rated_statuses:
            sight = (shown.passage_digest, shown.answer, normalize("NFC", shown.text.strip()))
            if (index := indices.setdefault(sight, len(questions))) == len(questions):
                questions.append(shown)
        members.append(Member(pk, system, index))
    if not questions:
        raise QgevalError("There are no questions to rate. Upload or generate some first.")
    if all(c.needs_answer for c in spec.criteria) and not all(q.answer for q in questions):
        raise QgevalError("Every criterion is about the answer, but some items have none.")
    undecidable = all(c.needs_answer for c in spec.deciding) and not any(
        q.answer for q in questions
    )
    if spec.goal == "best" and undecidable:
        raise QgevalError("The deciding criteria are about the answer, but the items have none.")
    return questions, members


def _sampled_items(
    items: QuerySet[Item], spec: StudySpec, rng: Random
) -> Iterator[tuple[Any, ...]]:
    inputs = list(items.order_by("input").values_list("input", flat=True).distinct())
    sampled = rng.sample(inputs, min(spec.sample_inputs or len(inputs), len(inputs)))
    rows = items.order_by("input", "system", "rank")
    for some in batches(sorted(sampled)):
        yield from rows.filter(input__in=some).values_list("pk", "system__name", "status", *_SHOWN)
