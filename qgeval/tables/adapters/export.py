"""What an adapter is given, and what it gives back."""

import ast
import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from qgeval.tables.columns import RATINGS, fold, match_columns
from qgeval.tables.json_rows import decode_json
from qgeval.tables.mapping import is_pattern, split_cell

Record = dict[str, Any]


@dataclass(frozen=True)
class Submission:
    """What one rater said, and what it was about. It may cover several numbered items."""

    row: int
    item: Record
    answers: Record
    # Empty where the tool knows no rater.
    rater: str = ""
    # For a survey, where this is the rater unless a column names one.
    respondent: str = ""
    # Whether the export leaves open which of the `answers` are really the item's data.
    may_hide_data: bool = False


@dataclass(frozen=True)
class Export:
    """A file's numbered records: the objects of JSON, or a sheet's rows by their headers."""

    name: str
    label: str
    records: Iterable[tuple[int, Record]]
    mapping: Mapping[str, str]
    notes: Counter[str] = field(default_factory=Counter)

    def leave_out(self, what: str, count: int = 1) -> None:
        if count:
            self.notes[f"{what} left out"] += count

    @property
    def patterns(self) -> list[str]:
        """The mapping's patterns for headers, such as `{system} [{criterion}]`."""
        return [theirs for theirs in self.mapping.values() if is_pattern(theirs)]

    def names(self, header: str) -> bool:
        return any(fold(theirs) == fold(header) for theirs in self.mapping.values())

    def has_pattern_for(self, header: str) -> bool:
        return any(split_cell(pattern, header) for pattern in self.patterns)

    def our_columns(self, headers: Iterable[str]) -> dict[str, str]:
        """Our names, each with the one of these headers that would be read as it."""
        return dict(_our_columns(tuple(headers), tuple(self.mapping.items())))


@dataclass(frozen=True)
class Adapter:
    tool: str
    # Tells an export of this tool by its first record.
    recognises: Callable[[Record], bool]
    submissions: Callable[[Export], Iterator[Submission]]
    # What to do when the export does not say which input and system were rated.
    advice: str = ""


@lru_cache(maxsize=256)
def _our_columns(headers: tuple[str, ...], mapping: tuple[tuple[str, str], ...]) -> dict[str, str]:
    found = match_columns([str(header) for header in headers], RATINGS, dict(mapping))
    return {ours: headers[position] for ours, position in found.items()}


def unpacked(cell: Any) -> Any:
    """The list or dictionary in a cell, as JSON or as Python prints it; else the cell itself."""
    if not isinstance(cell, str) or not re.fullmatch(r"\s*[\[{].*[\]}]\s*", cell, re.DOTALL):
        return cell
    try:
        return decode_json(cell)
    except (ValueError, RecursionError):
        return _as_python_prints(cell)


def _as_python_prints(cell: str) -> Any:
    # NumPy prints an array without commas.
    text = cell if "," in cell else re.sub(r"(?<=[\d'.])\s+(?=[\d'])", ",", cell)
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.literal_eval(text.strip())
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return cell


def as_record(value: Any) -> Record:
    """A dictionary, wherever a tool may also write null or nothing."""
    found = unpacked(value)
    return found if isinstance(found, dict) else {}


def as_list(value: Any) -> list[Any]:
    found = unpacked(value)
    return found if isinstance(found, list) else []


def as_records(value: Any) -> list[Record]:
    return [one for one in as_list(value) if isinstance(one, dict)]


def one_choice(chosen: Iterable[Any]) -> Any:
    """Several choices are joined, so that none of them passes for the rating."""
    choices = list(chosen)
    return choices[0] if len(choices) == 1 else "; ".join(map(str, choices))
