"""Responses that were collected elsewhere, kept as a study that only reports can use."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any

import pandas as pd
from django.db import transaction

from annotations.domain.database import batches, insert_rows
from annotations.domain.items.importing.matching import items_of_inputs, match_items
from annotations.domain.items.importing.pending import ROWS_AT_ONCE
from annotations.domain.items.importing.rater_addresses import ADDRESSES
from annotations.models import ImportedResponse, Project, Study, StudyItem
from qgeval.specs.manifest import Exclusion, Manifest
from qgeval.tables.rater_codes import RaterCodes, without_addresses
from qgeval.tables.source import Source, source_name

# The database's column for each of the table's.
_STORED = {
    **{name: name for name in ("item_id", "rater", "criterion", "counts", "reason")},
    **{name: name for name in ("value", "cell")},
    "question_id": "task_key",
}


@dataclass(frozen=True)
class NewStudy:
    name: str
    manifest: Manifest
    # A row for each `ImportedResponse`.
    table: pd.DataFrame
    # All that the rated systems have for the rated inputs, so that a report counts what lacks.
    item_ids: list[int]
    systems: list[str]
    # By the raters' codes.
    addresses: dict[str, str]
    # Empty for ratings. For judgements it holds their `task`.
    settings: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        project: Project,
        sources: Sequence[Source],
        manifest: Manifest,
        table: pd.DataFrame,
        codes: RaterCodes,
    ) -> "NewStudy":
        items = items_of_inputs(project, table)
        table = table.assign(item_id=match_items(items, table, table["counts"].to_numpy()))
        if "cell" not in table:
            table = table.assign(cell="")
        rated = items[items.index.isin(table["item_id"])]
        members = items["input_id"].isin(rated["input_id"]) & items["system"].isin(rated["system"])
        excluded = tuple(
            Exclusion(rater=codes.code(one.rater), reason=without_addresses(one.reason))
            for one in manifest.exclusions
        )
        return cls(
            name=(without_addresses(manifest.name) or _name_of(sources[0]))[:200],
            manifest=manifest.model_copy(update={"exclusions": excluded}),
            table=table[list(_STORED)],
            item_ids=items.index[members].tolist(),
            systems=list(rated["system"].unique()),
            addresses=codes.addresses,
        )

    def find_in(self, project: Project) -> Study | None:
        """The imported study that has just these responses, on the same scales."""
        manifest = self.manifest
        columns = ["rater", *(name for name in _STORED if name != "rater")]

        def counted(rows: Iterable[tuple[Any, ...]]) -> Counter[Any]:
            """A rater who is named after the file would change with "ratings (1).csv"."""
            return Counter((manifest.names_raters and row[0], row[1:]) for row in rows)

        for study in project.studies.filter(state=Study.State.IMPORTED, source=manifest.source):
            responses = study.imported_responses
            if (
                responses.count() != len(self.table)
                or Manifest.parse(study.manifest).scales != manifest.scales
            ):
                continue
            cells = _stored_cells(self.table)
            stored = responses.values_list(*(_STORED[name] for name in columns))
            own = zip(*(cells[name] for name in columns), strict=True)
            if counted(stored.iterator()) == counted(own):
                return study
        return None

    def create_in(self, project: Project) -> Study:
        """It is empty until `fill` has run."""
        return project.studies.create(
            name=self.name,
            state=Study.State.IMPORTED,
            source=self.manifest.source,
            settings=self.settings | ({ADDRESSES: self.addresses} if self.addresses else {}),
            manifest=self.manifest.model_dump(mode="json"),
        )

    def fill(self, study: Study) -> Iterator[int]:
        """Yields how many responses each step stored."""
        for ids in batches(self.item_ids, ROWS_AT_ONCE):
            with transaction.atomic():
                insert_rows(StudyItem, ("study_id", "item_id"), [(study.pk, pk) for pk in ids])
            yield 0
        for start in range(0, len(self.table), ROWS_AT_ONCE):
            part = self.table.iloc[start : start + ROWS_AT_ONCE]
            cells = _stored_cells(part)
            rows = list(zip([study.pk] * len(part), *cells.values(), strict=True))
            with transaction.atomic():
                insert_rows(ImportedResponse, ("study_id", *_STORED.values()), rows)
            yield len(rows)


def _name_of(source: Source) -> str:
    """A file may be named after its rater, whom viewers must not know."""
    name = PurePath(source_name(source)).name
    return name if without_addresses(name) == name else "Imported ratings"


def _stored_cells(table: pd.DataFrame) -> dict[str, list[Any]]:
    cells = {name: table[name].tolist() for name in _STORED}
    cells["item_id"] = [pk or None for pk in cells["item_id"]]
    cells["value"] = [None if math.isnan(value) else value for value in cells["value"]]
    return cells
