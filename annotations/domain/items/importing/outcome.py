"""What an import adds, and how it is shown beforehand."""

from collections.abc import Iterable

from typing_extensions import TypedDict

from qgeval.specs.base import Spec
from qgeval.tables.preview import SheetPreview

_NAMES_SHOWN = 40


class Names(Spec):
    """The systems, raters, criteria or metrics in the files."""

    what: str
    count: int
    first: tuple[str, ...]

    def __str__(self) -> str:
        return ", ".join(self.first) + ", ..." * (self.count > len(self.first))


def names_found(**kinds: Iterable[str]) -> tuple[Names, ...]:
    distinct = {what: tuple(dict.fromkeys(names)) for what, names in kinds.items()}
    return tuple(
        Names(what=what, count=len(names), first=names[:_NAMES_SHOWN])
        for what, names in distinct.items()
    )


class ImportSummary(TypedDict):
    imported: int
    notes: dict[str, int]
    study: int | None


class Imported(Spec):
    what: str
    count: int
    # What was repaired or left out, and how often.
    notes: dict[str, int]
    found: tuple[Names, ...] = ()
    # How the values of ratings were read, and which columns were not.
    understood: tuple[str, ...] = ()
    # The study that imported ratings became.
    study_id: int | None = None

    def __str__(self) -> str:
        noun = self.what.removesuffix("s") if self.count == 1 else self.what
        return " ".join([f"Imported {self.count:,} {noun}.", *self.remarks()])

    def remarks(self) -> list[str]:
        return [f"{note[0].upper()}{note[1:]}: {n:,}." for note, n in self.notes.items()]

    def summary(self) -> ImportSummary:
        return {"imported": self.count, "notes": self.notes, "study": self.study_id}


class Preview(Spec):
    sheets: tuple[SheetPreview, ...]
    # "comparisons" or "rankings", where an upload of ratings holds those.
    judgements: str = ""
    # What an import would add, or else why it would be refused.
    adds: Imported | None = None
    problem: str = ""
    # The problem without a command's options, for a page that has controls in their place.
    cause: str = ""
