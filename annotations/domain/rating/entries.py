"""Checking what a rater entered."""

from collections.abc import Iterable, Mapping

from qgeval.responses.criterion import Criterion, Entries, InvalidEntry, Value
from qgeval.specs.study import StudySpec

LONGEST_TEXT = 2000


class Invalid(Exception):
    """`problems` maps each field to the key of the wording that says what is wrong with it."""

    def __init__(self, problems: dict[str, str]) -> None:
        self.problems = problems


def read_values(
    spec: StudySpec, criteria: Iterable[Criterion], entries: Entries
) -> dict[str, Value]:
    """The response to each criterion that is asked."""
    values: dict[str, Value] = {}
    problems = {}
    on_screen: set[str] = set()
    for criterion in criteria:
        on_screen.add(criterion.name)
        if criterion.requires in on_screen and not spec.is_asked(criterion, values):
            continue
        try:
            values[criterion.name] = criterion.read(entries)
        except InvalidEntry as error:
            problems[criterion.name] = error.problem
    if problems:
        raise Invalid(problems)
    return values


def read_text(entries: Entries, field: str) -> str:
    text = entries.get(field, "").replace("\0", "").replace("\r\n", "\n").strip()
    if len(text) > LONGEST_TEXT:
        raise Invalid({field: "too_long"})
    return text


def as_entries(criteria: Iterable[Criterion], values: Mapping[str, Value]) -> dict[str, str]:
    entries: dict[str, str] = {}
    for criterion in criteria:
        if criterion.name in values:
            entries |= criterion.entries_for(values[criterion.name])
    return entries
