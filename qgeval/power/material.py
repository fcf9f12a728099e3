"""The questions that a study could draw on, and the sample of them that a launch would take."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cached_property
from random import Random
from typing import NamedTuple
from unicodedata import normalize

import numpy as np

from qgeval.allocation.dealing import TaskInfo
from qgeval.analysis.data import Codes, Design, recode
from qgeval.errors import QgevalError
from qgeval.specs.study import StudySpec
from qgeval.tables.records import Item

ASSUMED_CHARACTERS = 750


class _Entry(NamedTuple):
    system: str
    # Hashes of the texts. Items with the same `sight` are rated once.
    passage: int
    sight: int
    document: str
    characters: int


@dataclass(frozen=True)
class Sample:
    tasks: list[TaskInfo]
    # These two have an entry for each item.
    design: Design
    task: Codes


@dataclass(frozen=True)
class Material:
    inputs: list[list[_Entry]]
    # Those with the most items come first.
    systems: list[str]
    # None where the inputs are imagined.
    available: int | None
    _samples: dict[tuple[int, int], tuple[Sample, Random]] = field(default_factory=dict, init=False)

    @classmethod
    def assumed(cls, systems: int) -> "Material":
        entries = [_Entry(str(one), 0, one, "", ASSUMED_CHARACTERS) for one in range(systems)]
        return cls([entries], [entry.system for entry in entries], None)

    @classmethod
    def of(cls, items: Iterable[Item], spec: StudySpec) -> "Material":
        inputs: dict[str, list[_Entry]] = defaultdict(list)
        present: dict[str, set[str]] = defaultdict(set)
        for item in items:
            if not spec.systems or item.system in spec.systems:
                present[item.system].add(item.input.input_id)
                rated = item.status in spec.rated_statuses
                inputs[item.input.input_id] += [_entry(item)] * rated
        if missing := [name for name in spec.systems if name not in present]:
            raise QgevalError(f"There are no items from a system named {missing[0]}.")
        kept = [
            entries
            for key, entries in inputs.items()
            if not spec.shared_inputs or all(key in own for own in present.values())
        ]
        counts = Counter(entry.system for entries in kept for entry in entries)
        if not counts:
            raise QgevalError("There are no questions to rate. Upload or generate some first.")
        # A report takes the passages of a single document to be independent.
        if len({entry.document for entries in kept for entry in entries}) == 1:
            kept = [[entry._replace(document="") for entry in entries] for entries in kept]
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
        chosen = [(copy, at) for copy in range(copies) for at in range(len(self.inputs))]
        chosen += [(copies, at) for at in sorted(rng.sample(range(len(self.inputs)), rest + 1))]
        codes = {name: code for code, name in enumerate(self.systems)}
        questions: dict[Hashable, tuple[int, str, str, int, int, set[int]]] = {}
        rows = []
        for number, (copy, at) in enumerate(chosen):
            for entry in self.inputs[at]:
                passage = f"{copy} {entry.passage}"
                document = f"{copy}:{entry.document}" if entry.document else passage
                new = len(questions), document, passage, number, entry.characters, set[int]()
                question = questions.setdefault((copy, entry.sight), new)
                question[-1].add(codes[entry.system])
                rows.append((number, codes[entry.system], question[0]))
        if not rows:
            raise QgevalError("Too few of the inputs have a question to rate.")
        tasks = [TaskInfo(*one[:-1], frozenset(one[-1])) for one in questions.values()]
        inputs, systems, task = np.array(rows).T
        documents = _first_seen([one.document for one in tasks])
        return Sample(tasks, Design(documents[task], recode(inputs), systems), task)


def _first_seen(names: Iterable[str]) -> Codes:
    """Codes in order of appearance, since names hold hashes that differ from run to run."""
    codes: dict[str, int] = {}
    return np.array([codes.setdefault(name, len(codes)) for name in names])


def _entry(item: Item) -> _Entry:
    context = item.input.context
    sight = hash((context, item.input.answer, normalize("NFC", item.question.strip())))
    return _Entry(item.system, hash(context), sight, item.input.document_id, len(context))
