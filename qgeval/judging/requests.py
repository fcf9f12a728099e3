"""From items to the requests that a judge gets. Each shows what a rater would see."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from qgeval.allocation.shown import appearance, output_showing, visible_part
from qgeval.responses.criterion import Criterion
from qgeval.responses.shown_task import OWN_ANSWER, ShownTask
from qgeval.specs.scoring import ScoringSettings
from qgeval.tables.records import Item, Reason


@dataclass(frozen=True)
class Request:
    # One item, or two to compare, in the order shown.
    items: tuple[Item, ...]
    criteria: tuple[Criterion, ...]
    task: ShownTask
    # Why it is not sent, if so.
    obstacle: str = ""


class Rivals:
    """The questions that are compared: as in a study, each system's first kept one for an input."""

    def __init__(self, items: Iterable[Item], systems: Iterable[str] = ()) -> None:
        """`systems` are all that take part, where `items` are only those of some inputs."""
        self._by_input: dict[str, dict[str, Item]] = defaultdict(dict)
        names = set(systems)
        for item in sorted(items, key=lambda item: (item.system, item.rank)):
            names.add(item.system)
            if item.status == "kept" and item.question.strip():
                self._by_input[item.input.input_id].setdefault(item.system, item)
        self.systems = sorted(names)

    def of(self, item: Item) -> list[Item]:
        entered = self._by_input.get(item.input.input_id, {})
        if item.system not in entered or entered[item.system].rank != item.rank:
            return []
        return [other for system, other in entered.items() if system != item.system]


def requests_about(item: Item, settings: ScoringSettings, rivals: Rivals) -> Iterator[Request]:
    """Each of its comparisons comes in both orders, the item first and then second."""
    if not settings.judge_pairs:
        yield from _requests((item,), settings)
        return
    others = rivals.of(item)
    if not others:
        yield from _requests((item,), settings, "not compared with another system's question")
    for other in others:
        yield from _requests((item, other), settings)
        yield from _requests((other, item), settings)


def _requests(
    items: tuple[Item, ...], settings: ScoringSettings, obstacle: str = ""
) -> Iterator[Request]:
    task = _task(items, settings.judge_show)
    obstacle = _item_obstacle(items) or obstacle
    for criteria in criterion_groups(settings, has_answer=bool(task.answer)):
        lacks_answer = criteria[0].needs_answer and not task.answer
        reason = obstacle or ("no answer" if lacks_answer else "")
        if not reason and _are_identical(task):
            reason = Reason.IDENTICAL.value
        visible = visible_part(task, criteria[0].hides)
        if _have_own_answers(visible):
            visible = visible._replace(answer="")
        yield Request(items, criteria, visible, reason)


def criterion_groups(
    settings: ScoringSettings, *, has_answer: bool = True
) -> list[tuple[Criterion, ...]]:
    """Criteria share a request only if they hide the same, and apply alike."""
    groups: dict[object, list[Criterion]] = defaultdict(list)
    for criterion in settings.criteria:
        applies = has_answer or not criterion.needs_answer
        key = (frozenset(criterion.hides), applies) if settings.judge_together else criterion.name
        groups[key].append(criterion)
    return [tuple(group) for group in groups.values()]


def _task(items: Sequence[Item], show: Sequence[str]) -> ShownTask:
    outputs = [output_showing(item.question.strip(), item.extra, show) for item in items]
    answers = [item.input.answer.strip() for item in items]
    first = items[0].input
    if len(set(answers)) == 1:
        return ShownTask(first.context, answers[0], first.answer_start, outputs)
    for output, answer in zip(outputs, answers, strict=True):
        output["fields"][OWN_ANSWER] = [answer]
    return ShownTask(first.context, answers[0] if all(answers) else "", None, outputs)


def _item_obstacle(items: Sequence[Item]) -> str:
    if items[0].status == "failed":
        return "generation failed"
    if not items[0].question.strip():
        return "the question is empty"
    if len({item.input.context for item in items}) > 1:
        return "the systems have different passages"
    return ""


def _are_identical(task: ShownTask) -> bool:
    return len(task.outputs) > len(set(map(appearance, task.outputs)))


def _have_own_answers(task: ShownTask) -> bool:
    return OWN_ANSWER in task.outputs[0]["fields"]
