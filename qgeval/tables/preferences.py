"""Reading preferences: inputs, each with pairs of a chosen and a rejected question."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from typing import Unpack

from qgeval.specs.reading import Reading
from qgeval.tables.columns import PREFERENCES
from qgeval.tables.inputs import input_rows
from qgeval.tables.records import Input
from qgeval.tables.source import Source, TableError, source_name
from qgeval.tables.table import open_tables


@dataclass(frozen=True, slots=True, order=True)
class Preference:
    chosen: str
    rejected: str


@dataclass(frozen=True, slots=True)
class JudgedInput(Input):
    # A pair comes once for each time that it was judged so.
    preferences: tuple[Preference, ...] = ()


def judged(source: Input, preferences: Iterable[Preference]) -> JudgedInput:
    """The input with these preferences, in an order that does not depend on theirs."""
    values = {field.name: getattr(source, field.name) for field in fields(Input)}
    return JudgedInput(**values, preferences=tuple(sorted(preferences)))


def preferences_of(source: Input) -> tuple[Preference, ...]:
    return source.preferences if isinstance(source, JudgedInput) else ()


def read_preferences(
    source: Source, *, notes: Counter[str] | None = None, **reading: Unpack[Reading]
) -> list[JudgedInput]:
    """A row holds one pair. The keywords are those of `read_inputs`."""
    found: dict[tuple[str, str, str], list[tuple[Input, Preference]]] = {}
    with open_tables(source, PREFERENCES, reading, notes) as tables:
        for table in tables:
            for number, cells, record in input_rows(table):
                chosen = cells[table.known["chosen"]].strip()
                rejected = cells[table.known["rejected"]].strip()
                if not chosen or not rejected:
                    raise table.error("a pair needs a chosen and a rejected question.", number)
                if chosen == rejected:
                    table.notes["pairs of two equal questions left out"] += 1
                elif record:
                    key = record.input_id, record.context, record.answer
                    found.setdefault(key, []).append((record, Preference(chosen, rejected)))
    if not found:
        raise TableError(source_name(source), "has no pair of two different questions.")
    return [_joined(rows) for rows in found.values()]


def _joined(rows: list[tuple[Input, Preference]]) -> JudgedInput:
    """A further column describes the input only if all its rows agree on it."""
    first = rows[0][0]
    extra = {
        name: text
        for name, text in first.extra.items()
        # `prompt` is there for other trainers, and repeats the passage.
        if name != "prompt" and all(record.extra.get(name) == text for record, _ in rows)
    }
    return judged(replace(first, extra=extra), (preference for _, preference in rows))
