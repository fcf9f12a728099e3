"""All the references of a file or a project, from which a word's rarity is judged."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from qgeval.tables.records import Input


@dataclass(frozen=True)
class ReferenceCorpus:
    # One entry for each input that has references.
    references: tuple[tuple[str, ...], ...]

    @classmethod
    def of(cls, inputs: Iterable[Input]) -> Self:
        by_input = {one.input_id: one.references for one in inputs if one.references}
        return cls(tuple(sorted(by_input.values())))

    @cached_property
    def signature(self) -> str:
        digest = hashlib.sha256(ascii(self.references).encode()).hexdigest()
        return f"{len(self.references)}@{digest[:12]}"
