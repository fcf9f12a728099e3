"""The questions that a study could draw on, and the sample of them that a launch would take."""

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cached_property
from random import Random

import numpy as np

from qgeval.allocation.dealing import TaskInfo
from qgeval.allocation.selection import (
    NOTHING_TO_RATE,
    Candidate,
    form_tasks,
    item_appearance,
    reading_length,
    sample_inputs,
    shared_inputs,
)
from qgeval.allocation.shown import shown_output
from qgeval.analysis.data import Codes, Design, recode
from qgeval.errors import QgevalError
from qgeval.specs.study import StudySpec
from qgeval.tables.records import Item

ASSUMED_CHARACTERS = 750


@dataclass(frozen=True)
class Sample:
    tasks: list[TaskInfo]
    # These two have an entry for each item.
    design: Design
    task: Codes


@dataclass(frozen=True)
class Material:
    inputs: list[list[Candidate]]
    # Those with the most items come first.
    systems: list[str]
    # None where the inputs are imagined.
    available: int | None
    _samples: dict[tuple[int, int], tuple[Sample, Random]] = field(default_factory=dict, init=False)

    @classmethod
    def assumed(cls, systems: int) -> "Material":
        names = [str(number) for number in range(systems)]
        candidates = [Candidate(0, name, "passage", "", ASSUMED_CHARACTERS, name) for name in names]
        return cls([candidates], names, None)

    @classmethod
    def of(cls, items: Iterable[Item], spec: StudySpec) -> "Material":
        inputs: dict[str, list[Candidate]] = {}
        offered: list[tuple[str, str]] = []
        for item in items:
            if spec.systems and item.system not in spec.systems:
                continue
            offered.append((item.input.input_id, item.system))
            candidates = inputs.setdefault(item.input.input_id, [])
            if item.status in spec.rated_statuses:
                candidates.append(_candidate(item, spec))
        present = {system for _, system in offered}
        for name in spec.systems:
            if name not in present:
                raise QgevalError(f"There are no items from a system named {name}.")
        eligible = shared_inputs(offered, present) if spec.shared_inputs else list(inputs)
        kept = [inputs[key] for key in eligible]
        counts = Counter(one.system for candidates in kept for one in candidates)
        if not counts:
            raise QgevalError(NOTHING_TO_RATE)
        # A report takes the passages of a single document to be independent.
        if len({one.document for candidates in kept for one in candidates}) == 1:
            kept = [[one._replace(document="") for one in candidates] for candidates in kept]
        return cls(kept, [name for name, _ in counts.most_common()], len(kept))

    @cached_property
    def items_per_input(self) -> float:
        return sum(map(len, self.inputs)) / len(self.inputs)

    def sample(self, count: int, seed: int) -> tuple[Sample, Random]:
        """With the generator that a launch would go on to deal with. Designs share the samples."""
        if (count, seed) not in self._samples:
            rng = Random(seed)
            self._samples[count, seed] = self._draw(count, rng), rng
        sample, rng = self._samples[count, seed]
        return sample, deepcopy(rng)

    def _draw(self, count: int, rng: Random) -> Sample:
        """Past the inputs that there are, it imagines further ones like them."""
        copies, rest = divmod(count - 1, len(self.inputs))
        drawn = [self.inputs] * copies
        last = sample_inputs(range(len(self.inputs)), rest + 1, rng)
        drawn.append([self.inputs[index] for index in last])
        candidates = list(_numbered(drawn))
        if not candidates:
            raise QgevalError("Too few of the inputs have a question to rate.")
        return self._sample_of(candidates, rng)

    def _sample_of(self, candidates: list[Candidate], rng: Random) -> Sample:
        selection = form_tasks(candidates, self.systems)
        task_of = np.empty(len(candidates), np.intp)
        for task, members in enumerate(selection.members):
            task_of[members] = task
        documents = _first_seen(task.document for task in selection.tasks)
        inputs = recode(np.array([one.input for one in candidates]))
        systems = np.array([self.systems.index(one.system) for one in candidates])
        return Sample(selection.tasks, Design(documents[task_of], inputs, systems), task_of)


def _numbered(copies: list[list[list[Candidate]]]) -> Iterator[Candidate]:
    """Each input gets a number, and each copy of the inputs gets passages of its own."""
    numbers = itertools.count()
    for copy, inputs in enumerate(copies):
        for candidates in inputs:
            number = next(numbers)
            for one in candidates:
                document = f"{copy}:{one.document}" if one.document else ""
                yield one._replace(input=number, passage=f"{copy} {one.passage}", document=document)


def _first_seen(names: Iterable[str]) -> Codes:
    """Codes in order of appearance, since names hold hashes that differ from run to run."""
    codes: dict[str, int] = {}
    return np.array([codes.setdefault(name, len(codes)) for name in names])


def _candidate(item: Item, spec: StudySpec) -> Candidate:
    """With hashes in place of the texts, so that a large project fits in memory."""
    record = item.input
    output = shown_output(item.question, record.extra | item.extra, spec)
    return Candidate(
        input=0,
        system=item.system,
        passage=str(hash(record.context or record.passage_id or record.input_id)),
        document=record.document_id,
        characters=reading_length(len(record.context), output),
        appearance=hash(item_appearance(record.answer, record.answer_start, output)),
    )
