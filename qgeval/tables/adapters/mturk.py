"""The batch results of Amazon Mechanical Turk: a row for each assignment."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import Any

from qgeval.tables.adapters.export import (
    Adapter,
    Export,
    Record,
    Submission,
    as_records,
    one_choice,
)
from qgeval.tables.adapters.numbered_items import stem_and_number
from qgeval.tables.cells import as_typed

# A spreadsheet translates these when it saves the file again.
_TICKS = {"true": True, "false": False, "verdadeiro": True, "falso": False}
_BUTTON = re.compile(r"(?P<group>.+?)(?:[_\-](?P<word>[^\W_]+)|(?P<number>\d+))")


def _recognises(record: Record) -> bool:
    return "WorkerId" in record and any(str(header).startswith("Answer.") for header in record)


def _submissions(export: Export) -> Iterator[Submission]:
    short_name = cache(partial(_short_name, export))
    submissions = []
    for row, record in export.records:
        if _is_rejected(record):
            export.leave_out("rejected assignments")
            continue
        item = {"HITId": record.get("HITId")}
        fields: Record = {}
        for header, cell in record.items():
            if header.startswith("Input."):
                item[short_name(header)] = cell
            elif header == "Answer.taskAnswers":
                fields |= {name: one for form in as_records(cell) for name, one in form.items()}
            elif header.startswith("Answer."):
                _add_field(fields, header.removeprefix("Answer."), cell)
        submissions.append(Submission(row, item, fields, rater=as_typed(record["WorkerId"])))
    radio_groups = _radio_groups([one.answers for one in submissions])
    for one in submissions:
        answers = _answers(one.answers, radio_groups)
        named = {short_name(f"Answer.{name}"): value for name, value in answers.items()}
        yield Submission(one.row, one.item, named, rater=one.rater)


def _is_rejected(record: Record) -> bool:
    """A requester also rejects work by writing a reason under `Reject`, and uploading the file."""
    status = as_typed(record.get("AssignmentStatus")).strip().lower()
    is_marked = bool(as_typed(record.get("Reject")).strip())
    return status == "rejected" or (is_marked and status != "approved")


def _short_name(export: Export, header: str) -> str:
    """Without `Input.` or `Answer.`, unless the mapping spells it with that."""
    prefix, _, name = header.partition(".")
    stem, _ = stem_and_number(name)
    patterns = [pattern for pattern in export.patterns if pattern.startswith(f"{prefix}.")]
    is_fitted = bool(patterns) and export.has_pattern_for(header)
    return header if is_fitted or export.names(header) or export.names(f"{prefix}.{stem}") else name


def _add_field(fields: Record, name: str, cell: Any) -> None:
    """`fluency.4` = true is gathered as a crowd form's JSON has it: {"fluency": {"4": true}}."""
    group, _, option = name.rpartition(".")
    text = as_typed(cell).strip()
    if group and (text.lower() in _TICKS or option == "label"):
        if not isinstance(fields.get(group), dict):
            fields[group] = {}
        fields[group][option] = _TICKS.get(text.lower(), text)
    # MTurk writes an empty text box as {}.
    elif text not in ("", "{}"):
        fields[name] = cell


def _radio_groups(forms: Sequence[Record]) -> dict[str, tuple[str, str]]:
    """Buttons named one by one, such as `fluency_1` to `fluency_5`, with their group and choice."""
    groups: dict[str, dict[str, str]] = defaultdict(dict)
    for name in {name: None for form in forms for name in form if _tick(form[name]) is not None}:
        if found := _BUTTON.fullmatch(name):
            groups[found["group"]][name] = found["word"] or found["number"]
    buttons: dict[str, tuple[str, str]] = {}
    for group, choices in groups.items():
        ticks = [sum(bool(_tick(form.get(name))) for name in choices) for form in forms]
        # Of check boxes, workers would often tick several or none.
        if len(choices) > 1 and max(ticks) == 1 and sum(ticks) > 0.9 * len(forms):
            buttons |= {name: (group, choice) for name, choice in choices.items()}
    return buttons


def _tick(field: Any) -> bool | None:
    """Whether a lone button or check box is ticked. None for any other field."""
    values = list(field.values()) if isinstance(field, dict) else []
    return values[0] if len(values) == 1 and isinstance(values[0], bool) else None


def _answers(form: Record, radio_groups: dict[str, tuple[str, str]]) -> Record:
    answers: Record = {}
    for name, field in form.items():
        if name in radio_groups:
            group, choice = radio_groups[name]
            if _tick(field):
                answers[group] = choice
        elif not isinstance(field, dict):
            answers[name] = field
        elif len(field) == 1:
            [answers[name]] = field.values()
        else:
            answers[name] = one_choice(option for option in field if field[option] is True)
    return answers


MTURK = Adapter(
    "MTurk",
    _recognises,
    _submissions,
    "For numbered columns such as sys1 and sys2, give the header without its number.",
)
