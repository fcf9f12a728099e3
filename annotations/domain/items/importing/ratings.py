"""Ratings that were collected elsewhere, kept as a study that only reports can use."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import PurePath
from typing import Any

from django.db import transaction

from annotations.domain.database import batches, insert_rows
from annotations.domain.items.importing.matching import items_of_inputs, match_items
from annotations.domain.items.importing.outcome import Imported, names_found
from annotations.domain.items.importing.pending import ROWS_AT_ONCE, PendingImport
from annotations.models import ImportedResponse, Project, Study, StudyItem
from qgeval.specs.manifest import Manifest
from qgeval.specs.reading import Reading
from qgeval.tables.ratings import check_scales, read_ratings
from qgeval.tables.source import Source, source_name

# The database's column for each of the table's.
_STORED = {
    **{name: name for name in ("item_id", "rater", "criterion", "value", "counts", "reason")},
    "question_id": "task_key",
}


class PendingRatings(PendingImport):
    def __init__(
        self,
        project: Project,
        sources: Sequence[Source],
        reading: Reading,
        *,
        manifest: Manifest | None,
        scale: tuple[int, int] | None,
    ) -> None:
        """`manifest` is an export's study.json. `scale` serves the criteria that it lacks."""
        notes: Counter[str] = Counter()
        source = (manifest or Manifest()).source
        table = read_ratings(sources, notes=notes, given_by=source, **reading)
        criteria = table["criterion"].unique()
        values: dict[str, Any] = {"language": project.language}
        values |= manifest.model_dump(mode="json", exclude_unset=True) if manifest else {}
        if scale:
            given = {name: {"low": scale[0], "high": scale[1]} for name in criteria}
            values["scales"] = given | values.get("scales", {})
        self._manifest = Manifest.parse(values)
        self._name = (self._manifest.name or PurePath(source_name(sources[0])).name)[:200]
        check_scales(table, self._manifest.scales)
        items = items_of_inputs(project, table)
        table["item_id"] = match_items(items, table, table["counts"].to_numpy())
        self._table = table[list(_STORED)]
        # All that the rated systems have for the rated inputs, so that a report counts what lacks.
        rated = items[items.index.isin(table["item_id"])]
        members = items["input_id"].isin(rated["input_id"]) & items["system"].isin(rated["system"])
        self._members: list[int] = items.index[members].tolist()
        found = names_found(
            systems=rated["system"].unique(), raters=table["rater"].unique(), criteria=criteria
        )
        outcome = Imported(what="ratings", count=len(table), notes=notes, found=found)
        super().__init__(project, outcome)

    def load(self, target: Project) -> Iterator[int]:
        study = target.studies.create(
            name=self._name,
            state=Study.State.IMPORTED,
            source=self._manifest.source,
            manifest=self._manifest.model_dump(mode="json"),
        )
        self.outcome = self.outcome.model_copy(update={"study_id": study.pk})
        for ids in batches(self._members, ROWS_AT_ONCE):
            with transaction.atomic():
                insert_rows(StudyItem, ("study_id", "item_id"), [(study.pk, pk) for pk in ids])
            yield 0
        for start in range(0, len(self._table), ROWS_AT_ONCE):
            part = self._table.iloc[start : start + ROWS_AT_ONCE]
            cells = {name: part[name].tolist() for name in _STORED}
            cells["item_id"] = [pk or None for pk in cells["item_id"]]
            cells["value"] = [value if value == value else None for value in cells["value"]]
            rows = list(zip([study.pk] * len(part), *cells.values(), strict=True))
            with transaction.atomic():
                insert_rows(ImportedResponse, ("study_id", *_STORED.values()), rows)
            yield len(rows)

    def transfer_from(self, hidden: Project) -> None:
        hidden.studies.update(project=self.project)
