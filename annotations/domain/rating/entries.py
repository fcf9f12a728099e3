"""Checking what a rater entered."""

from collections.abc import Iterable, Mapping

from qgeval.specs.criteria import Criterion
from qgeval.specs.study import StudySpec

CANNOT_JUDGE = "x"
LONGEST_TEXT = 2000


class Invalid(Exception):
    """`problems` maps each field to the key of the wording that says what is wrong with it."""

    def __init__(self, problems: dict[str, str]) -> None:
        self.problems = problems


def read_ratings(
    spec: StudySpec, criteria: Iterable[Criterion], entries: Mapping[str, str]
) -> dict[str, int | None]:
    """A value for each criterion that is asked; None for "cannot judge"."""
    ratings: dict[str, int | None] = {}
    problems = {}
    on_screen: set[str] = set()
    for criterion in criteria:
        on_screen.add(criterion.name)
        if criterion.requires in on_screen and not spec.is_asked(criterion, ratings):
            continue
        entry = entries.get(criterion.name, "")
        if entry == CANNOT_JUDGE:
            ratings[criterion.name] = None
        elif entry in map(str, criterion.points):
            ratings[criterion.name] = int(entry)
        else:
            problems[criterion.name] = "invalid" if entry else "missing"
    if problems:
        raise Invalid(problems)
    return ratings


def read_text(entries: Mapping[str, str], field: str) -> str:
    text = entries.get(field, "").replace("\0", "").replace("\r\n", "\n").strip()
    if len(text) > LONGEST_TEXT:
        raise Invalid({field: "too_long"})
    return text


def as_entries(ratings: Mapping[str, int | None]) -> dict[str, str]:
    return {name: CANNOT_JUDGE if value is None else str(value) for name, value in ratings.items()}
