"""Argilla's records, flattened or nested, each with all of its responses."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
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
from qgeval.tables.source import TableError

_BOOKKEEPING = ("id", "status", "_server_id", "inserted_at", "updated_at", "vectors", "suggestions")
_NOT_SUBMITTED = {
    "draft": "drafts",
    "discarded": "discarded responses",
    "pending": "responses to pending records, which may be drafts,",
}


@dataclass(frozen=True)
class _Response:
    question: str
    user: str
    value: Any
    status: str


def _recognises(record: Record) -> bool:
    is_flat = any(str(name).endswith(".responses.users") for name in record)
    return is_flat or "_server_id" in record or {"fields", "responses", "status"} <= record.keys()


def _submissions(export: Export) -> Iterator[Submission]:
    for row, record in export.records:
        item = {"record": record.get("id")}
        if "fields" in record and "responses" in record:
            item |= as_record(record["fields"]) | as_record(record.get("metadata"))
            responses = _nested_responses(record)
        else:
            item |= {name: cell for name, cell in record.items() if _is_item_data(name)}
            responses = _flat_responses(record, export.name, row)
        by_user: dict[tuple[str, str], Record] = defaultdict(dict)
        for response in responses:
            by_user[response.user, response.status][response.question] = response.value
        for (user, status), answers in by_user.items():
            if status in _NOT_SUBMITTED:
                export.leave_out(_NOT_SUBMITTED[status])
                continue
            if status == "completed":
                export.notes["responses counted although the file does not tell drafts apart"] += 1
            yield Submission(row, item, answers, rater=user)


def _is_item_data(name: str) -> bool:
    return name not in _BOOKKEEPING and ".responses" not in name and ".suggestion" not in name


def _nested_responses(record: Record) -> Iterator[_Response]:
    """`to_json` drops each response's status, which leaves only the record's to go by."""
    for question, responses in as_record(record["responses"]).items():
        for response in as_records(responses):
            status = as_typed(response.get("status") or record.get("status"))
            user = as_typed(response.get("user_id"))
            yield _Response(question, user, response.get("value"), status)


def _flat_responses(record: Record, file: str, row: int) -> Iterator[_Response]:
    for name in (name for name in record if name.endswith(".responses")):
        values, users = as_list(record[name]), as_list(record.get(f"{name}.users"))
        statuses = as_list(record.get(f"{name}.status")) or [""] * len(values)
        if not len(values) == len(users) == len(statuses):
            raise TableError(file, f"{name} does not have one user and status for each value.", row)
        for value, user, status in zip(values, users, statuses, strict=True):
            question = name.removesuffix(".responses")
            yield _Response(question, as_typed(user), value, as_typed(status))


ARGILLA = Adapter("Argilla", _recognises, _submissions)
