"""The attention checks and degraded questions that are made for each rater."""

from collections.abc import Iterator
from itertools import cycle, islice
from random import Random

from annotations.domain.rating.answer_checks import answer_to_tell, checked_criterion
from annotations.domain.rating.launched import LaunchedStudy
from annotations.models import Task
from qgeval.responses.answer import RIGHT
from qgeval.responses.shown_task import ShownTask
from qgeval.specs.base import Language
from qgeval.text.tokens import spaced

# A question about another passage is drawn from this many tasks.
_OTHER_TASKS = 50


def store_checks(study: LaunchedStudy, real: list[Task], rng: Random) -> list[Task]:
    """Each looks like one of the rater's real tasks, with another question."""
    attention = _attention_checks_of_comparing if study.spec.compares else _attention_checks
    checks = list(attention(study, real, rng))
    checks.extend(_degraded_questions(study, real, rng))
    return Task.objects.bulk_create(checks)


def _attention_checks(study: LaunchedStudy, real: list[Task], rng: Random) -> Iterator[Task]:
    if study.spec.answering:
        yield from _attention_checks_of_answering(study, real, rng)
        return
    criteria = study.spec.numeric.values()
    if not criteria:
        yield from _attention_checks_without_scales(study, real, rng)
        return
    points = [set(criterion.points) for criterion in criteria]
    common = sorted(set.intersection(*points))
    # Careless raters favour the top of a scale, or one value throughout; checks avoid both.
    values = common[:-1] if len(common) > 2 else common
    shuffled = rng.sample(values, len(values))
    for value in islice(cycle(shuffled), study.spec.attention_checks):
        text = study.wording.say("attention_check", value=value)
        check = _imitation(rng.choice(real), Task.Kind.ATTENTION, text)
        check.expected = {one.name: one.expected_when_told(value) for one in criteria}
        yield check


def _attention_checks_without_scales(
    study: LaunchedStudy, real: list[Task], rng: Random
) -> Iterator[Task]:
    """Each says what to give for one criterion."""
    for _ in range(study.spec.attention_checks):
        original = rng.choice(real)
        asked = [one for one in study.spec.criteria if original.answer or not one.needs_answer]
        shown = ShownTask(original.passage.text, original.answer, None, original.outputs)
        for criterion in rng.sample(asked, len(asked)):
            told = criterion.about(shown).attention_check(rng)
            if told:
                text = study.wording.say(told.wording, criterion=criterion.title, value=told.value)
                check = _imitation(original, Task.Kind.ATTENTION, text)
                check.expected = {criterion.name: told.expected}
                yield check
                break


def _attention_checks_of_answering(
    study: LaunchedStudy, real: list[Task], rng: Random
) -> Iterator[Task]:
    """Each says which answer to give."""
    criterion = checked_criterion(study.spec)
    for _ in range(study.spec.attention_checks):
        original = rng.choice(real)
        told = answer_to_tell(original, criterion, rng)
        text = study.wording.say("attention_check", value=told)
        check = _imitation(original, Task.Kind.ATTENTION, text)
        check.answer, check.answer_start = told, None
        check.expected = {criterion.name: [RIGHT]}
        yield check


def _attention_checks_of_comparing(
    study: LaunchedStudy, real: list[Task], rng: Random
) -> Iterator[Task]:
    """One of the questions asks to be chosen. It moves, so no one key passes two checks."""
    start = rng.randrange(study.spec.questions_per_task)
    for turn in range(start, start + study.spec.attention_checks):
        original = rng.choice(real)
        position = turn % len(original.outputs)
        text = study.wording.say("attention_check", value=position + 1)
        check = _imitation(original, Task.Kind.ATTENTION, text, position)
        check.expected = {name: [position + 1] for name in study.spec.by_name}
        yield check


def _degraded_questions(study: LaunchedStudy, real: list[Task], rng: Random) -> Iterator[Task]:
    sees_passage = any("passage" not in criterion.hides for criterion in study.spec.criteria)
    for number in range(study.spec.degraded_questions):
        original = rng.choice(real)
        shuffled = _shuffled(original.question, study.spec.language, rng)
        foreign = _foreign(original, rng) if sees_passage and original.passage.text else None
        # The two ways take turns, and each is used where the other is not possible.
        text = (foreign or shuffled) if number % 2 else (shuffled or foreign)
        if text and study.spec.compares:
            yield _degraded_comparison(study, original, text, rng)
        elif text:
            yield _imitation(original, Task.Kind.DEGRADED, text)


def _degraded_comparison(study: LaunchedStudy, original: Task, text: str, rng: Random) -> Task:
    """The first question, from which the text may be made, stays as one of its rivals."""
    check = _imitation(original, Task.Kind.DEGRADED, text, position=-1)
    degraded = check.outputs.pop()
    position = rng.randrange(len(original.outputs))
    check.outputs.insert(position, degraded)
    others = [number for number in range(1, len(check.outputs) + 1) if number != position + 1]
    check.expected = dict.fromkeys(study.spec.by_name, others)
    return check


def _imitation(original: Task, kind: Task.Kind, question: str, position: int = 0) -> Task:
    outputs = list(original.outputs)
    outputs[position] = outputs[position] | {"question": question}
    return Task(
        study_id=original.study_id,
        kind=kind,
        passage=original.passage,
        answer=original.answer,
        answer_start=original.answer_start,
        outputs=outputs,
    )


def _shuffled(text: str, language: Language, rng: Random) -> str | None:
    words = spaced(text, language).split()
    separator = " " if words == text.split() else ""
    if len(set(words)) < 4:
        return None
    shuffled = words
    while shuffled == words:
        shuffled = rng.sample(words, len(words))
    return separator.join(shuffled)


def _foreign(original: Task, rng: Random) -> str | None:
    """A question about another passage."""
    tasks = Task.objects.filter(study=original.study_id, kind=Task.Kind.ITEM)
    others = tasks.exclude(passage__digest=original.passage.digest).order_by("pk")[:_OTHER_TASKS]
    texts = [other.question for other in others if other.question not in ("", original.question)]
    return rng.choice(texts) if texts else None
