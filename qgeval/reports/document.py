"""A report's content in no particular format. HTML, PDF and LaTeX all print from it."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import groupby
from math import ceil
from typing import Any, Literal

import pandas as pd

from qgeval.parallel import Advance, run_in_parallel
from qgeval.reports.wording import UNDEFINED, listed, number

# Lists of pairs and of raters that are longer than this stay out of the PDF.
MOST_PRINTED_ROWS = 60
_NOTES = " For some figures: "
_NO_INTERVAL = "No interval: "

FigureFormat = Literal["svg", "pdf"]


@dataclass(frozen=True)
class Text:
    text: str
    kind: Literal["text"] = "text"


@dataclass(frozen=True)
class Result:
    """A figure of the main table."""

    value: float
    digits: int
    bold: bool
    marks: str

    @property
    def text(self) -> str:
        return number(self.value, self.digits)

    def __str__(self) -> str:
        return self.text + self.marks


Cell = str | Result


@dataclass(frozen=True)
class Table:
    name: str
    title: str
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    # How many of the first columns hold words; the others hold figures.
    word_columns: int = 1
    # Closed at first on the page.
    detail: bool = False
    # False for what is too long for the PDF.
    in_print: bool = True
    # Holds whole sentences, which wrap and have no place in a paper's table.
    prose: bool = False
    # For each column, a heading that it shares with its neighbours.
    groups: Sequence[str] = ()
    kind: Literal["table"] = "table"

    @property
    def notes(self) -> str:
        """What `with_notes` added to the caption."""
        return self.caption.partition(_NOTES)[2]

    @property
    def spans(self) -> list[tuple[str, int]]:
        """Each shared heading with its number of columns."""
        return [(group, len(list(columns))) for group, columns in groupby(self.groups)]

    def only(self, columns: Sequence[int]) -> "Table":
        return replace(
            self,
            header=[self.header[column] for column in columns],
            rows=[[row[column] for column in columns] for row in self.rows],
            groups=[self.groups[column] for column in columns] if self.groups else (),
        )

    def panels(self, most_figures: int) -> list["Table"]:
        """A wide table in parts of even width, each of which repeats the columns of words."""
        words, figures = range(self.word_columns), range(self.word_columns, len(self.header))
        if len(figures) <= most_figures:
            return [self]
        width = ceil(len(figures) / ceil(len(figures) / most_figures))
        starts = range(0, len(figures), width)
        return [self.only([*words, *figures[start : start + width]]) for start in starts]

    def plain_rows(self) -> list[list[str | dict[str, Any]]]:
        """For JSON."""
        return [[_plain(cell) for cell in row] for row in self.rows]

    def frame(self) -> pd.DataFrame:
        return pd.DataFrame([list(map(str, row)) for row in self.rows], columns=list(self.header))


@dataclass(frozen=True)
class Figure:
    name: str
    caption: str
    # Draws the figure, and gives its file in each of the given formats.
    render: Callable[[Sequence[FigureFormat]], dict[FigureFormat, bytes]]
    # Filled by `Document.draw_figures`.
    files: dict[FigureFormat, bytes] = field(default_factory=dict)

    @property
    def svg(self) -> bytes:
        return self.files["svg"]


@dataclass(frozen=True)
class Gallery:
    """Figures of one kind, side by side under one caption."""

    caption: str
    figures: Sequence[Figure]
    wide: bool = False
    kind: Literal["gallery"] = "gallery"


Block = Text | Table | Gallery


@dataclass(frozen=True)
class Section:
    name: str
    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Document:
    title: str
    overview: str
    warning: str
    # The table that is read first, and the paper's main table.
    opening: Sequence[Table]
    findings: dict[str, list[str]]
    methods: str
    sections: Sequence[Section]

    @property
    def blocks(self) -> list[Block]:
        return [*self.opening, *(block for section in self.sections for block in section.blocks)]

    @property
    def figures(self) -> list[Figure]:
        galleries = [block for block in self.blocks if isinstance(block, Gallery)]
        return [figure for gallery in galleries for figure in gallery.figures]

    def draw_figures(self, formats: Sequence[FigureFormat]) -> None:
        def draw(figure: Figure, advance: Advance) -> dict[FigureFormat, bytes]:
            files = figure.render(formats)
            advance()
            return files

        undrawn = [figure for figure in self.figures if not figure.files.keys() >= set(formats)]
        drawn = run_in_parallel([partial(draw, figure) for figure in undrawn])
        for figure, files in zip(undrawn, drawn, strict=True):
            figure.files.update(files)


def _plain(cell: Cell) -> str | dict[str, Any]:
    if isinstance(cell, Result):
        return {"text": cell.text, "bold": cell.bold, "marks": cell.marks}
    return cell


def grid(
    frame: pd.DataFrame, down: Sequence[str], across: str, cell: Callable[[Any], str]
) -> tuple[list[str], list[list[str]]]:
    """A long table's columns and rows once spread out, both in the order they first appear."""
    columns = list(frame[across].unique())
    lines: dict[tuple[str, ...], dict[str, str]] = {}
    for row in frame.itertuples():
        key = tuple(str(getattr(row, name)) for name in down)
        lines.setdefault(key, {})[getattr(row, across)] = cell(row)
    return columns, [
        [*key, *(cells.get(column, UNDEFINED) for column in columns)]
        for key, cells in lines.items()
    ]


def with_notes(caption: str, notes: Iterable[str]) -> str:
    """The caption, followed by why some of its figures are missing or doubtful."""
    distinct = [note for note in dict.fromkeys(notes) if note]
    others = [note for note in distinct if not note.startswith(_NO_INTERVAL)]
    causes = [
        note.removeprefix(_NO_INTERVAL).rstrip(".") for note in distinct if note not in others
    ]
    if causes:
        caption += f" A figure has no interval if {listed(causes, last='or')}."
    return f"{caption}{_NOTES}{' '.join(others)}" if others else caption


def file_name(kind: str, names: list[str], name: str) -> str:
    """Safe on any disk, and numbered so that names which look alike there stay apart."""
    letters = re.sub(r"[^a-z0-9]+", "-", name.lower())[:40]
    return f"{kind}-{names.index(name) + 1}-{letters}".rstrip("-")
