"""Ratings that were collected elsewhere, kept as a study that only reports can use."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import PurePath
from typing import Any

import pandas as pd
from django.db import transaction

from annotations.domain.database import batches, insert_rows
from annotations.domain.items.importing.matching import items_of_inputs, match_items
from annotations.domain.items.importing.outcome import Imported, names_found
from annotations.domain.items.importing.pending import ROWS_AT_ONCE, PendingImport
from annotations.domain.items.importing.scores import PendingScores
from annotations.models import ImportedResponse, Project, Study, StudyItem
from qgeval.errors import QgevalError
from qgeval.specs.manifest import Manifest
from qgeval.specs.rating_columns import RatingColumns
from qgeval.specs.reading import Reading
from qgeval.tables.columns import fold
from qgeval.tables.ratings.reader import RatingFiles, read_rating_files
from qgeval.tables.ratings.scales import Scales, settle_scales
from qgeval.tables.ratings.summary import reading_lines
from qgeval.tables.scores import metric_columns
from qgeval.tables.source import Source, quoted, source_name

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
        settings: RatingColumns,
        *,
        manifest: Manifest | None,
        scale: tuple[int, int] | None,
    ) -> None:
        """`manifest` is an export's study.json. `scale` serves the criteria that it lacks."""
        notes: Counter[str] = Counter()
        given = manifest or Manifest()
        files = read_rating_files(sources, reading, settings, notes, given, scale)
        scales = settle_scales(files, given.scales, scale, settings.lower_is_better)
        self._manifest = _manifest(project, given, files, scales)
        self._name = (self._manifest.name or PurePath(source_name(sources[0])).name)[:200]
        table = files.ratings
        items = items_of_inputs(project, table)
        table["item_id"] = match_items(items, table, table["counts"].to_numpy())
        self._table = table[list(_STORED)]
        # All that the rated systems have for the rated inputs, so that a report counts what lacks.
        rated = items[items.index.isin(table["item_id"])]
        members = items["input_id"].isin(rated["input_id"]) & items["system"].isin(rated["system"])
        self._members: list[int] = items.index[members].tolist()
        self._scores = _pending_scores(project, files, settings, notes)
        self._earlier = _study_holding(project, self._manifest, self._table)
        if self._earlier:
            notes["ratings already in the project"] += len(table)
        found = names_found(
            systems=rated["system"].unique(),
            raters=table["rater"].unique(),
            criteria=table["criterion"].unique(),
        )
        if files.scores is not None:
            found += names_found(metrics=metric_columns(files.scores))
        outcome = Imported(
            what="ratings",
            count=0 if self._earlier else len(table),
            notes=+notes,
            found=found,
            understood=tuple(reading_lines(files, scales)),
            study_id=self._earlier.pk if self._earlier else None,
        )
        super().__init__(project, outcome)

    def load(self, target: Project) -> Iterator[int]:
        if self._scores:
            yield from (0 for _ in self._scores.load(target))
        if self._earlier:
            return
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
            cells = _stored_cells(part)
            rows = list(zip([study.pk] * len(part), *cells.values(), strict=True))
            with transaction.atomic():
                insert_rows(ImportedResponse, ("study_id", *_STORED.values()), rows)
            yield len(rows)

    def transfer_from(self, hidden: Project) -> None:
        if self._scores:
            self._scores.transfer_from(hidden)
        hidden.studies.update(project=self.project)


def _manifest(project: Project, given: Manifest, files: RatingFiles, scales: Scales) -> Manifest:
    """An assumed scale is not stored, so that each report says that it assumed it."""
    settled = {
        name: scale
        for name, scale in scales.by_criterion.items()
        if name not in scales.assumed or scale.lower_is_better
    }
    unrated = {
        name: one for name, one in given.scales.items() if fold(name) not in map(fold, settled)
    }
    values: dict[str, Any] = {"language": project.language}
    values |= given.model_dump(mode="json", exclude_unset=True)
    values |= {"scales": settled | unrated, "averaged": files.averaged}
    values["names_raters"] = files.names_raters
    return Manifest.parse(values)


def _pending_scores(
    project: Project, files: RatingFiles, settings: RatingColumns, notes: Counter[str]
) -> PendingScores | None:
    criteria = set(map(fold, files.ratings["criterion"].unique()))
    lower = [name for name in settings.lower_is_better if fold(name) not in criteria]
    if files.scores is not None:
        return PendingScores(project, files.scores, notes, signed={}, lower_is_better=lower)
    if lower:
        raise QgevalError(f"There is no criterion or metric {quoted(lower[0])}.")
    return None


def _study_holding(project: Project, manifest: Manifest, table: pd.DataFrame) -> Study | None:
    """The imported study that has just these ratings, on the same scales."""
    # A rater who is named after the file would otherwise change with "ratings (1).csv".
    columns = [name for name in _STORED if manifest.names_raters or name != "rater"]
    for study in project.studies.filter(state=Study.State.IMPORTED, source=manifest.source):
        responses = study.imported_responses
        if (
            responses.count() != len(table)
            or Manifest.parse(study.manifest).scales != manifest.scales
        ):
            continue
        cells = _stored_cells(table)
        stored = responses.values_list(*(_STORED[name] for name in columns))
        if Counter(stored.iterator()) == Counter(
            zip(*(cells[name] for name in columns), strict=True)
        ):
            return study
    return None


def _stored_cells(table: pd.DataFrame) -> dict[str, list[Any]]:
    cells = {name: table[name].tolist() for name in _STORED}
    cells["item_id"] = [pk or None for pk in cells["item_id"]]
    cells["value"] = [None if math.isnan(value) else value for value in cells["value"]]
    return cells
