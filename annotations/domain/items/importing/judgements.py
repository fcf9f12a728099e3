"""Comparisons and rankings that were collected elsewhere.

Each output of a judgement is stored as a response whose value is its place, in the order shown. A
judgement's responses share their `task_key`, which for a copy begins with its original's. In a
ranking, `cell` holds the position shown.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import pandas as pd

from annotations.domain.items.importing.imported_studies import NewStudy
from annotations.domain.items.importing.outcome import Imported, names_found
from annotations.domain.items.importing.pending import PendingImport
from annotations.domain.items.importing.rater_addresses import codes_in
from annotations.models import Project
from qgeval.errors import QgevalError
from qgeval.specs.manifest import Manifest
from qgeval.specs.reading import Reading
from qgeval.tables.columns import COMPARISONS, RANKINGS
from qgeval.tables.judgements.reader import JudgementFiles, read_judgement_files
from qgeval.tables.source import Source


class PendingJudgements(PendingImport):
    def __init__(
        self,
        project: Project,
        sources: Sequence[Source],
        reading: Reading,
        *,
        manifest: Manifest | None,
    ) -> None:
        """`manifest` is an export's study.json."""
        notes: Counter[str] = Counter()
        files = read_judgement_files(sources, reading, notes, codes_in(project))
        if len(files.tables) > 1:
            raise QgevalError("Comparisons and rankings make two studies. Import each on its own.")
        placings = files.placings()
        given = (manifest or Manifest()).model_dump(mode="json", exclude_unset=True)
        manifest = Manifest.parse({"language": project.language} | given | {"scales": {}})
        responses = _as_responses(files, placings)
        study = NewStudy.of(project, sources, manifest, responses, files.codes)
        self._study = replace(study, settings={"task": _task(files, placings)})
        self._earlier = self._study.find_in(project)
        count = placings["original"].nunique()
        if self._earlier:
            notes["judgements already in the project"] += count
        outcome = Imported(
            what="judgements",
            count=0 if self._earlier else count,
            notes=+notes,
            found=names_found(
                systems=study.systems,
                raters=filter(None, placings["rater"].unique()),
                criteria=placings["criterion"].unique(),
            ),
            understood=files.understood,
            study_id=self._earlier.pk if self._earlier else None,
        )
        super().__init__(project, outcome)

    def load(self, target: Project) -> Iterator[int]:
        if self._earlier:
            return
        study = self._study.create_in(target)
        self.outcome = self.outcome.model_copy(update={"study_id": study.pk})
        # Progress counts judgements, and each has several responses.
        for stored in self._study.fill(study):
            yield stored * self.outcome.count // len(self._study.table)

    def transfer_from(self, hidden: Project) -> None:
        hidden.studies.update(project=self.project)


def _as_responses(files: JudgementFiles, placings: pd.DataFrame) -> pd.DataFrame:
    # With leading zeros, the keys of an export sort as the judgements do here.
    keys, originals = (placings[name].map("j{:08}".format) for name in ("judgement", "original"))
    keys = keys.where(keys == originals, originals + "-" + keys)
    if RANKINGS.name in files.tables:
        placings = placings.assign(cell=placings["position"].astype("str").replace("0", ""))
    return placings.assign(value=placings["place"], question_id=keys)


def _task(files: JudgementFiles, placings: pd.DataFrame) -> str:
    if COMPARISONS.name in files.tables:
        return "pairwise"
    return "best_worst" if placings.loc[placings["counts"], "place"].isna().any() else "ranking"
