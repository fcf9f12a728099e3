"""Which items a study takes, and which of them share a task. A launch and the planner both ask."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass
from random import Random
from typing import NamedTuple, TypeVar

from qgeval.allocation.dealing import TaskInfo
from qgeval.allocation.shown import appearance, context_length
from qgeval.errors import QgevalError
from qgeval.responses.shown_task import Output

T = TypeVar("T", bound=Hashable)

NOTHING_TO_RATE = "There are no questions to rate. Upload or generate some first."


class Candidate(NamedTuple):
    """An item that is to be rated."""

    input: int
    system: str
    # Equal for passages with the same text.
    passage: str
    # Empty if the passage stands alone.
    document: str
    characters: int
    # Equal for items on one passage that look the same in everything shown.
    appearance: Hashable


@dataclass(frozen=True)
class Selection:
    # Each one's id is its index.
    tasks: list[TaskInfo]
    # For each task, the indices of the candidates that share it.
    members: list[list[int]]
    # In the order of their codes in `tasks`.
    systems: list[str]


def shared_inputs(items: Iterable[tuple[T, Hashable]], systems: Collection[Hashable]) -> list[T]:
    """The inputs for which all these systems have an item. Each item is its input and system."""
    found = defaultdict(set)
    for input_key, system in items:
        found[input_key].add(system)
    return [input_key for input_key, own in found.items() if own.issuperset(systems)]


def sample_inputs(inputs: Sequence[T], count: int | None, rng: Random) -> list[T]:
    """They keep their order. Without a count, all are taken."""
    count = min(count or len(inputs), len(inputs))
    return [inputs[index] for index in sorted(rng.sample(range(len(inputs)), count))]


def item_appearance(answer: str, answer_start: int | None, output: Output) -> Hashable:
    # The answer is highlighted, so its place in the passage is shown too.
    return answer, answer_start, appearance(output)


def reading_length(passage_length: int, output: Output) -> int:
    return passage_length + context_length(output)


def form_tasks(candidates: Sequence[Candidate], systems: Sequence[str] = ()) -> Selection:
    """Systems are coded by their places in `systems`, or else in alphabetical order."""
    if not candidates:
        raise QgevalError(NOTHING_TO_RATE)
    systems = list(systems) or sorted({candidate.system for candidate in candidates})
    codes = {name: code for code, name in enumerate(systems)}
    alike = defaultdict(list)
    for index, candidate in enumerate(candidates):
        alike[candidate.passage, candidate.appearance].append(index)
    members = list(alike.values())
    tasks = []
    for number, indices in enumerate(members):
        first = candidates[indices[0]]
        tasks.append(
            TaskInfo(
                id=number,
                document=first.document or first.passage,
                passage=first.passage,
                input=first.input,
                characters=first.characters,
                systems=frozenset(codes[candidates[index].system] for index in indices),
            )
        )
    return Selection(tasks, members, systems)
