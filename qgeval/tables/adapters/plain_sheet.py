"""An adapter's submissions as a sheet with a row for each rater and item."""

from collections.abc import Sequence
from dataclasses import replace

from qgeval.tables import limits
from qgeval.tables.adapters.doubts import open_question
from qgeval.tables.adapters.export import Adapter, Export, Record, Submission
from qgeval.tables.adapters.numbered_items import one_for_each_item
from qgeval.tables.cells import as_typed
from qgeval.tables.columns import fold
from qgeval.tables.source import Sheet, TableError

_TOOLS_RATERS = ("WorkerId", "annotator", "completed_by", "user_id", "user")


def plain_sheet(sheet: Sheet, adapter: Adapter, export: Export) -> Sheet:
    given = [replace(one, item=_flat(one.item)) for one in adapter.submissions(export)]
    submissions = list(one_for_each_item(given, export))
    if not submissions:
        counts = "".join(f" {what.capitalize()}: {n:,}." for what, n in export.notes.items())
        raise TableError(sheet.name, f"holds no finished work that counts.{counts}")
    items = list(dict.fromkeys(header for one in submissions for header in one.item))
    answers = list(dict.fromkeys(header for one in submissions for header in one.answers))
    if len(items) + len(answers) > limits.COLUMNS:
        raise TableError(sheet.name, f"has more than {limits.COLUMNS:,} columns.")
    people = _people_header(submissions[0], [*items, *answers], export)
    header = _distinct([*people, *items, *answers])
    if adapter.tool:
        export.notes[f"rows read from an export of {adapter.tool}"] = len(submissions)

    def cells_of(one: Submission) -> list[str]:
        values = [*map(one.item.get, items), *map(one.answers.get, answers)]
        if people:
            values.insert(0, one.rater or one.respondent)
        return [_cell(value) for value in values]

    first_row = dict(zip(header, cells_of(submissions[0]), strict=True))
    return replace(
        sheet,
        header=header,
        rows=((one.row, cells_of(one)) for one in submissions),
        tool=adapter.tool,
        notes=export.notes,
        never_criteria=frozenset(header[: len(people) + len(items)]),
        may_hide_data=any(one.may_hide_data for one in given),
        doubt=open_question(first_row, adapter, export),
    )


def _people_header(first: Submission, others: Sequence[str], export: Export) -> list[str]:
    """Empty if the tool says nothing of who answered."""
    if first.rater:
        # The mapping may spell out what the tool calls its raters.
        return [next(filter(export.names, _TOOLS_RATERS), "rater")]
    if not first.respondent:
        return []
    is_named = "rater" in export.our_columns(others) or export.names("ResponseId")
    return ["ResponseId" if is_named else "rater"]


def _distinct(headers: Sequence[str]) -> list[str]:
    """A criterion may be called `answer` or `question`, like a column of the item."""
    found: dict[str, str] = {}
    for header in headers:
        while fold(header) in found:
            header += "_rating"
        found[fold(header)] = header
    return list(found.values())


def _flat(item: Record) -> Record:
    cells: Record = {}
    for name, value in item.items():
        if isinstance(value, dict):
            cells |= {f"{name}.{inner}": part for inner, part in value.items()}
        else:
            cells[str(name)] = value
    return cells


def _cell(value: object) -> str:
    return "" if isinstance(value, dict | list) else as_typed(value)
