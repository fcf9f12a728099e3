"""Rewriting every id in a row, on the way into an archive and on the way out of one.

An archive numbers each table's rows from 1, so no id in it can name another project's row.
"""

import re
from collections.abc import Callable, Iterable
from typing import Any

from django.db.models import Model

from annotations.domain.archives.contents import CARRIED_JOBS, NAMED_BY_ID, columns_of
from annotations.domain.archives.upgrades import Row
from annotations.domain.rating.places import workload_digest
from annotations.models import Chunk, Input, Job, System, Task, Training, Workload
from annotations.models.prolific import Payment, Submission

# A row's new id; None if there is no such row.
NewId = Callable[[type[Model], int], int | None]

_NAME = re.compile(rf"({'|'.join(NAMED_BY_ID)})([0-9]{{1,18}})")


class Renumbering:
    def __init__(self, new_id: NewId) -> None:
        self._new_id = new_id
        self._job_kinds: dict[int | None, str] = {}
        self._ids_in_json: dict[type[Model], Callable[[Row], None]] = {
            System: self._settings,
            Job: self._job,
            Chunk: self._chunk,
            Workload: self._workload,
            Training: self._training,
            Payment: self._payment,
        }

    def of(self, model: type[Model]) -> Callable[[Row], None]:
        """Changes a row in place, but for its own `id`."""
        links: list[tuple[str, Any]] = [
            (name, field.related_model)
            for name, field in columns_of(model).items()
            if field.is_relation
        ]
        renumber_json = self._ids_in_json.get(model)

        def renumber(row: Row) -> None:
            if renumber_json:
                renumber_json(row)
            for name, target in links:
                if row[name] is not None:
                    row[name] = self._new_id(target, row[name])

        return renumber

    def _settings(self, row: Row) -> None:
        row["settings"] = self._renamed(row["settings"])

    def _job(self, row: Row) -> None:
        self._job_kinds[row["id"]] = row["kind"]
        # A plan names no model, but systems, which may be called after one and keep their names.
        if row["kind"] != Job.Kind.PLAN:
            self._settings(row)

    def _chunk(self, row: Row) -> None:
        model = CARRIED_JOBS[self._job_kinds[row["job_id"]]]
        row["ids"] = self._each(model, row["ids"]) if model else []

    def _workload(self, row: Row) -> None:
        row["task_ids"] = self._each(Task, row["task_ids"])
        # Places with equal digests stand in for each other, in whatever study they are.
        row["digest"] = workload_digest(row["task_ids"])

    def _training(self, row: Row) -> None:
        row["seen"] = self._each(Input, row["seen"])
        row["last_input"] = self._new_id(Input, row["last_input"]) or 0

    def _payment(self, row: Row) -> None:
        terms = row["terms"]
        if "submissions" in terms:
            terms["submissions"] = self._each(Submission, terms["submissions"])
        if "parts" in terms:
            parts = terms["parts"].items()
            terms["parts"] = {name: self._each(Submission, ids) for name, ids in parts}

    def _each(self, model: type[Model], ids: Iterable[int]) -> list[int]:
        """Without those whose rows have been deleted."""
        new_ids = (self._new_id(model, old) for old in ids)
        return [new for new in new_ids if new]

    def _renamed(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self._renamed(inner) for key, inner in value.items()}
        if isinstance(value, list):
            return list(map(self._renamed, value))
        name = _NAME.fullmatch(value) if isinstance(value, str) else None
        if name is None:
            return value
        prefix, old_id = name.groups()
        new_id = self._new_id(NAMED_BY_ID[prefix], int(old_id))
        return f"{prefix}{new_id or 0}"
