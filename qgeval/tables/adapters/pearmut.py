"""Pearmut's log, with an entry for each submitted page, or the dashboard's download of logs."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from qgeval.tables.adapters.export import (
    Adapter,
    Export,
    Record,
    Submission,
    as_list,
    as_record,
    as_records,
)
from qgeval.tables.cells import as_typed

_RESET = "__RESET__"
_OUTSIDE_THE_STUDY = ("welcome_", "random_", "goodbye_")


def _is_entry(record: Any) -> bool:
    if not isinstance(record, dict) or "user_id" not in record:
        return False
    return record.get("annotation") == _RESET or {"annotation", "item_i"} <= record.keys()


def _recognises(record: Record) -> bool:
    logs = [log for log in record.values() if isinstance(log, list) and log]
    return _is_entry(record) or any(_is_entry(log[0]) for log in logs)


def _submissions(export: Export) -> Iterator[Submission]:
    # For each campaign and user, the latest submission for each output on each page.
    latest: dict[tuple[str, str], dict[tuple[str, ...], Submission]] = defaultdict(dict)
    for campaign, row, entry in _entries(export):
        user, page = as_typed(entry.get("user_id")), as_typed(entry.get("item_i"))
        actions = [action.get("action") for action in as_records(entry.get("actions"))]
        if entry.get("annotation") == _RESET:
            export.leave_out("annotations before a reset", len(latest.pop((campaign, user), {})))
        elif page.startswith(_OUTSIDE_THE_STUDY):
            export.leave_out("welcome, goodbye and interspersed pages")
        elif "submit_skip" in actions:
            export.leave_out("skipped pages")
        else:
            for place, submission in _of_page(row, entry, export):
                key = (page, str(place), submission.item["system"])
                export.leave_out("annotations that were revised", key in latest[campaign, user])
                latest[campaign, user][key] = submission
    for submissions in latest.values():
        yield from submissions.values()


def _entries(export: Export) -> Iterator[tuple[str, int, Record]]:
    for row, record in export.records:
        if _is_entry(record):
            yield "", row, record
            continue
        for campaign, log in record.items():
            for place, entry in enumerate(as_records(log), 1):
                yield campaign, place, entry


def _of_page(row: int, entry: Record, export: Export) -> Iterator[tuple[int, Submission]]:
    """Each output's annotation, with the place of its input on the page."""
    pairs = zip(as_list(entry.get("item")), as_list(entry.get("annotation")), strict=False)
    for place, (shown, annotations) in enumerate(pairs):
        source = as_record(shown)
        if source.get("validation") or source.get("skippable"):
            export.leave_out("tutorials and attention checks")
            continue
        for model, annotation in as_record(annotations).items():
            given = as_record(annotation)
            answers = as_record(given.get("sliders")) or {"score": given.get("score")}
            item = _item(source, model)
            yield place, Submission(row, item, answers, rater=as_typed(entry.get("user_id")))


def _item(source: Record, model: str) -> Record:
    item = {name: value for name, value in source.items() if not isinstance(value, dict | list)}
    for theirs, ours in (("item_id", "input_id"), ("src", "context")):
        if theirs in item and ours not in item:
            item[ours] = item.pop(theirs)
    return item | {"system": model, "question": as_record(source.get("tgt")).get(model)}


PEARMUT = Adapter("Pearmut", _recognises, _submissions)
