"""What an export leaves open, and only the user can settle."""

import re
from collections.abc import Mapping

from qgeval.tables.adapters.export import Adapter, Export
from qgeval.tables.mapping import names_in, split_cell
from qgeval.tables.source import TableError, quoted

_SHOWN_COLUMNS = 12


def open_question(
    first_row: Mapping[str, str], adapter: Adapter, export: Export
) -> TableError | None:
    """The refusal, if one is due. A preview shows the columns all the same."""
    known = set(export.our_columns(first_row))
    for pattern in export.patterns:
        if any(split_cell(pattern, header) for header in first_row):
            known.update(names_in(pattern))
    if not adapter.tool:
        return _about_keys(first_row, known, export)
    # Questions on one passage and answer share an input.
    if "context" in known:
        known.add("input_id")
    lacking = [name for name in ("input_id", "system") if name not in known]
    if not lacking:
        return None
    what = " and ".join(name.removesuffix("_id") for name in lacking)
    options = " ".join(f"--column {name}=HEADER" for name in lacking)
    shown = ", ".join(map(quoted, list(first_row)[:_SHOWN_COLUMNS]))
    shown += ", ..." if len(first_row) > _SHOWN_COLUMNS else ""
    return TableError(
        export.name,
        f"is an export of {adapter.tool} that does not say which {what} each rating is for.",
        hint=f"Its columns are {shown}. Give {options}. {adapter.advice}".rstrip(),
    )


def _about_keys(first_row: Mapping[str, str], known: set[str], export: Export) -> TableError | None:
    keys = [name for name in first_row if re.fullmatch(r"key_\d+", name) and not export.names(name)]
    lacking = [name for name in ("input_id", "system", "rater") if name not in known]
    if not keys or not lacking:
        return None
    shown = ", ".join(f"{name} (such as {quoted(first_row[name])})" for name in keys)
    return TableError(
        export.name,
        f"has dictionaries whose keys may stand for several things: {shown}.",
        hint=f"Say what each is, such as --column {lacking[0]}={keys[0]}. "
        f"Each may be the {', '.join(lacking)} or criterion, or else skip.",
    )
