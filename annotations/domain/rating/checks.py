"""The attention checks and degraded questions that are made for each rater."""

from collections.abc import Iterator
from itertools import cycle, islice
from random import Random

from annotations.domain.rating.launched import LaunchedStudy
from annotations.models import Task

# Where the degraded questions' foreign texts are drawn from.
_OTHER_TASKS = 50


def store_checks(study: LaunchedStudy, real: list[Task], rng: Random) -> list[Task]:
    """Each looks like one of the rater's real tasks, with another question."""
    checks = list(_attention_checks(study, real, rng))
    checks.extend(_degraded_questions(study, real, rng))
    return Task.objects.bulk_create(checks)


def _attention_checks(study: LaunchedStudy, real: list[Task], rng: Random) -> Iterator[Task]:
    criteria = study.spec.numeric.values()
    if not criteria:
        return
    common = sorted(set.intersection(*(set(criterion.points) for criterion in criteria)))
    # Careless raters favour the top of a scale, or one value throughout; checks avoid both.
    values = common[:-1] if len(common) > 2 else common
    for value in islice(cycle(rng.sample(values, len(values))), study.spec.attention_checks):
        text = study.wording.say("attention_check", value=value)
        check = _imitation(rng.choice(real), Task.Kind.ATTENTION, text)
        check.expected = {one.name: one.expected_when_told(value) for one in criteria}
        yield check


def _degraded_questions(study: LaunchedStudy, real: list[Task], rng: Random) -> Iterator[Task]:
    sees_passage = any("passage" not in criterion.hides for criterion in study.spec.criteria)
    for number in range(study.spec.degraded_questions):
        host = rng.choice(real)
        shuffled = _shuffled(host.question, rng)
        foreign = _foreign(host, rng) if sees_passage else None
        text = (foreign or shuffled) if number % 2 else (shuffled or foreign)
        if text:
            yield _imitation(host, Task.Kind.DEGRADED, text)


def _imitation(host: Task, kind: Task.Kind, question: str) -> Task:
    return Task(
        study_id=host.study_id,
        kind=kind,
        passage=host.passage,
        answer=host.answer,
        answer_start=host.answer_start,
        outputs=[host.outputs[0] | {"question": question}],
    )


def _shuffled(text: str, rng: Random) -> str | None:
    words = text.split()
    if len(set(words)) < 4:
        return None
    shuffled = words
    while shuffled == words:
        shuffled = rng.sample(words, len(words))
    return " ".join(shuffled)


def _foreign(host: Task, rng: Random) -> str | None:
    """A question about another passage."""
    tasks = Task.objects.filter(study=host.study_id, kind=Task.Kind.ITEM)
    others = tasks.exclude(passage__digest=host.passage.digest).order_by("pk")[:_OTHER_TASKS]
    texts = [other.question for other in others if other.question not in ("", host.question)]
    return rng.choice(texts) if texts else None
