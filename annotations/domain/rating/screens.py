"""The screens of one assignment: its questions in random order, with checks mixed in."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from random import Random
from typing import NamedTuple

from django.db.models import F

from annotations.domain.rating.launched import LaunchedStudy
from annotations.models import Question, Workload
from qgeval.specs.study import StudySpec

# Where the check questions' foreign texts are drawn from.
_OTHER_QUESTIONS = 50


class Screen(NamedTuple):
    # None on the screen that locks a pass.
    question_id: int | None
    criteria: list[str]
    is_repeat: bool = False


class _Source(NamedTuple):
    id: int
    kind: str
    passage_id: int
    digest: str
    answer: str
    answer_start: int | None
    text: str


def plan_screens(study: LaunchedStudy, workload: Workload, rng: Random) -> list[Screen]:
    """Also stores this rater's attention checks and degraded questions."""
    spec = study.spec
    real = _sources(pk__in=workload.question_ids)
    checks = [
        *_attention_checks(study, real, rng),
        *_degraded_questions(study, real, rng),
    ]
    gold = _sources(study=study.id, kind=Question.Kind.GOLD) if spec.gold else []
    blocks = _blocks([*real, *_stored(study, checks), *gold], rng)
    if spec.workload == "document" and len(spec.passes) > 1:
        # A document's passages overlap, so none is shown until all its questions had a first pass.
        blocks = [[question for block in blocks for question in block]]
    repeated = rng.sample(real, min(spec.repeats, len(real)))
    return [
        *(screen for block in blocks for screen in _screens(spec, block, is_repeat=False)),
        *_screens(spec, repeated, is_repeat=True),
    ]


def _sources(**where: object) -> list[_Source]:
    rows = Question.objects.filter(**where).annotate(digest=F("passage__digest")).order_by("pk")
    return list(map(_Source._make, rows.values_list(*_Source._fields)))


def _blocks(questions: Sequence[_Source], rng: Random) -> list[list[_Source]]:
    by_passage = defaultdict(list)
    for question in rng.sample(questions, len(questions)):
        by_passage[question.digest].append(question)
    return rng.sample(list(by_passage.values()), len(by_passage))


def _screens(spec: StudySpec, block: list[_Source], *, is_repeat: bool) -> Iterator[Screen]:
    begun = False
    for criteria in spec.passes:
        screens = [
            Screen(question.id, names, is_repeat)
            for question in block
            if (names := [c.name for c in criteria if question.answer or not c.needs_answer])
        ]
        if screens and begun:
            yield Screen(None, [])
        begun = begun or bool(screens)
        yield from screens


_Check = tuple[_Source, dict[str, list[int]]]


def _attention_checks(study: LaunchedStudy, real: list[_Source], rng: Random) -> Iterator[_Check]:
    criteria = study.spec.criteria
    common = sorted(set.intersection(*(set(criterion.points) for criterion in criteria)))
    # Careless raters favour the top of a scale, or one value throughout; checks avoid both.
    values = common[:-1] if len(common) > 2 else common
    for value in islice(cycle(rng.sample(values, len(values))), study.spec.attention_checks):
        text = study.wording.say("attention_check", value=value)
        check = rng.choice(real)._replace(kind=Question.Kind.ATTENTION, text=text)
        yield check, {criterion.name: [value] for criterion in criteria}


def _degraded_questions(study: LaunchedStudy, real: list[_Source], rng: Random) -> Iterator[_Check]:
    sees_passage = any("passage" not in criterion.hides for criterion in study.spec.criteria)
    for number in range(study.spec.degraded_questions):
        host = rng.choice(real)
        ways = [_shuffled(host.text, rng), _foreign(study, host, rng) if sees_passage else None]
        if text := ways[number % 2] or ways[1 - number % 2]:
            yield host._replace(kind=Question.Kind.DEGRADED, text=text), {}


def _shuffled(text: str, rng: Random) -> str | None:
    words = text.split()
    if len(set(words)) < 4:
        return None
    while (shuffled := rng.sample(words, len(words))) == words:
        pass
    return " ".join(shuffled)


def _foreign(study: LaunchedStudy, host: _Source, rng: Random) -> str | None:
    others = Question.objects.filter(study=study.id, kind=Question.Kind.ITEM).exclude(
        passage__digest=host.digest
    )
    texts = others.exclude(text__in=["", host.text]).values_list("text", flat=True)
    drawn = list(texts.order_by("pk")[:_OTHER_QUESTIONS])
    return rng.choice(drawn) if drawn else None


def _stored(study: LaunchedStudy, checks: list[_Check]) -> list[_Source]:
    questions = Question.objects.bulk_create(
        Question(
            study_id=study.id,
            kind=check.kind,
            passage_id=check.passage_id,
            answer=check.answer,
            answer_start=check.answer_start,
            text=check.text,
            expected=expected,
        )
        for check, expected in checks
    )
    return [check._replace(id=q.pk) for (check, _), q in zip(checks, questions, strict=True)]
