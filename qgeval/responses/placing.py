"""Criteria whose response gives places to a task's questions, of which 1 is the best."""

from abc import abstractmethod
from collections.abc import Sequence

from qgeval.responses.comparing import LOSS, MOST_QUESTIONS, TIE, WIN, ComparingCriterion
from qgeval.responses.criterion import Entries, InvalidEntry, Value
from qgeval.responses.numeric import CANNOT_JUDGE

# For each question in the order shown. None is somewhere between the first place and the last.
Places = list[int | None]


class PlacingCriterion(ComparingCriterion):
    """The rater's form has several rows for it, with one choice in each."""

    expected_help = "The numbers of the questions that may be placed first."

    @property
    @abstractmethod
    def rows(self) -> list[str]:
        """The names of the form's fields."""

    @property
    def choices(self) -> range:
        return range(1, self.questions + 1)

    @abstractmethod
    def places_from(self, chosen: list[int]) -> Places:
        """From the choice in each row. Raises `InvalidEntry`."""

    @abstractmethod
    def choices_for(self, places: Places) -> list[int | None]:
        """The reverse of `places_from`."""

    def read(self, entries: Entries) -> Value:
        chosen = [entries.get(row, "") for row in self.rows]
        if CANNOT_JUDGE in chosen:
            return None
        for entry in chosen:
            if entry not in map(str, self.choices):
                raise InvalidEntry("invalid" if entry else "missing")
        return self.places_from([int(entry) for entry in chosen])

    def entries_for(self, value: Value) -> dict[str, str]:
        if value is None:
            return dict.fromkeys(self.rows, CANNOT_JUDGE)
        return dict(zip(self.rows, map(str, self.choices_for(value)), strict=True))

    def outcome(self, value: Value, position: int, other: int) -> float | None:
        if value[position] is None and value[other] is None:
            return None
        levels = _levels(value)
        if levels[position] == levels[other]:
            return TIE
        return WIN if levels[position] < levels[other] else LOSS

    def expected_options(self) -> Sequence[Value]:
        return range(1, MOST_QUESTIONS + 1)

    def check_expected(self, expected: Sequence[Value]) -> None:
        if not expected or not set(expected) <= set(range(1, self.questions + 1)):
            raise ValueError(f"list the questions that may be first, from 1 to {self.questions}")

    def is_expected(self, value: Value, expected: Sequence[Value]) -> bool:
        if value is None:
            return False
        return all(number in expected for number, place in enumerate(value, 1) if place == 1)

    def exported(self, value: Value) -> object:
        """The questions' numbers from best to worst, such as 2 > 1, 4 > 3."""
        levels = _levels(value)
        groups = []
        for level in sorted(set(levels)):
            numbers = [str(number) for number, own in enumerate(levels, 1) if own == level]
            groups.append(", ".join(numbers))
        return " > ".join(groups)


def _levels(places: Places) -> list[float]:
    return [1.5 if place is None else place for place in places]
