"""Ratings that were collected elsewhere, kept as a study that only reports can use."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from annotations.domain.items.importing.imported_studies import NewStudy
from annotations.domain.items.importing.outcome import Imported, names_found
from annotations.domain.items.importing.pending import PendingImport
from annotations.domain.items.importing.rated_items import items_among_ratings
from annotations.domain.items.importing.rater_addresses import codes_in
from annotations.domain.items.importing.scores import PendingScores
from annotations.domain.items.item_storage import items_of
from annotations.models import Project
from qgeval.errors import QgevalError
from qgeval.specs.manifest import Manifest
from qgeval.specs.rating_columns import RatingColumns
from qgeval.specs.reading import Reading
from qgeval.tables.columns import fold
from qgeval.tables.ratings.coded import with_cells
from qgeval.tables.ratings.reader import RatingFiles, read_rating_files
from qgeval.tables.ratings.scales import Scales, settle_scales
from qgeval.tables.ratings.summary import reading_lines
from qgeval.tables.scores import metric_columns
from qgeval.tables.source import Source, quoted


class PendingRatings(PendingImport):
    """In a project without items, ratings bring their own, and are matched once those are in."""

    _study: NewStudy
    _scores: PendingScores | None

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
        files = read_rating_files(
            sources, reading, settings, notes, given, scale, codes_in(project)
        )
        scales = settle_scales(files, given.scales, scale, settings.directions, given.accepted)
        table = _as_stored(files, scales)
        settled = _manifest(project, given, files, scales)

        def match_to_items() -> None:
            self._study = NewStudy.of(project, sources, settled, table, files.codes)
            self._scores = _pending_scores(project, files, settings, notes)

        self._match_to_items = match_to_items
        self._items, self._earlier = None, None
        if items_of(project).exists():
            match_to_items()
            self._earlier = self._study.find_in(project)
            systems = self._study.systems
        else:
            self._items = items_among_ratings(project, table, sources, reading)
            notes["questions taken from these ratings"] += self._items.outcome.count
            systems = table.loc[table["counts"], "system"].unique().tolist()
        if self._earlier:
            notes["ratings already in the project"] += len(table)
        found = names_found(
            systems=systems,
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
        if self._items:
            yield from (0 for _ in self._items.load(target))
            self._match_to_items()
        if self._scores:
            yield from (0 for _ in self._scores.load(target))
        if self._earlier:
            return
        study = self._study.create_in(target)
        self.outcome = self.outcome.model_copy(update={"study_id": study.pk})
        yield from self._study.fill(study)

    def transfer_from(self, hidden: Project) -> None:
        if self._scores:
            self._scores.transfer_from(hidden)
        hidden.studies.update(project=self.project)


def _as_stored(files: RatingFiles, scales: Scales) -> pd.DataFrame:
    """Codes mean nothing outside one reading, so their cells are stored in their place."""
    ratings = files.ratings
    names = [name for name, scale in scales.by_criterion.items() if scale.has_cells]
    written = with_cells(ratings, {name: files.cells[name] for name in names})["value"]
    has_cell = ratings["criterion"].isin(names) & ratings["value"].notna()
    cells = pd.Series("", ratings.index, object).mask(has_cell, written)
    return ratings.assign(value=ratings["value"].mask(has_cell), cell=cells)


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
    others = {name: one for name, one in settings.directions.items() if fold(name) not in criteria}
    if files.scores is not None:
        return PendingScores(project, files.scores, notes, signed={}, directions=others)
    if others:
        raise QgevalError(f"There is no criterion or metric {quoted(min(others))}.")
    return None
