"""The results of every analysis, with what they were computed from."""

import math
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd

from qgeval.reports.dataset import KEY, Dataset
from qgeval.reports.sources import Sources
from qgeval.reports.titles import criterion_heading, spoken_criterion
from qgeval.reports.topics.record.tables import unmatched_notes
from qgeval.reports.wording import WARNINGS, heading, isolate, rename_questions, spoken
from qgeval.responses.criterion import Level
from qgeval.specs.manifest import Manifest, Scale
from qgeval.specs.report import ReportSettings


def rated_scale(manifest: Manifest, dataset: Dataset, criterion: str) -> Scale:
    """The criterion's own, or that of its measure, which is continuous like a slider."""
    if criterion not in dataset.measures:
        return manifest.scales[criterion]
    low, high = dataset.ratings[criterion].scale
    return Scale(kind="slider", low=math.floor(low), high=math.ceil(high))


@dataclass(frozen=True, repr=False)
class Results:
    sources: Sources
    # The rated items, or the scored ones if there are no ratings.
    dataset: Dataset
    scored: Dataset | None
    settings: ReportSettings
    tables: dict[str, pd.DataFrame]

    @property
    def manifest(self) -> Manifest:
        return self.sources.manifest

    @property
    def criteria(self) -> list[str]:
        return list(self.dataset.ratings)

    @property
    def warning(self) -> str:
        """What every page, caption and export must say when the ratings are not people's."""
        return WARNINGS[self.manifest.source]

    @property
    def notes(self) -> list[str]:
        """What was assumed, and what was left out."""
        return [
            *self.sources.direction_notes,
            *self.sources.notes,
            *unmatched_notes(self.tables["unmatched"]),
        ]

    @property
    def responses_noun(self) -> str:
        """Nobody gives a rating in answering, marking, rewriting or choosing a category."""
        return "responses" if self.dataset.coded else "ratings"

    @property
    def means_title(self) -> str:
        return "Means" if self.dataset.measures else "Mean ratings"

    def mean_of(self, criterion: str) -> str:
        """For an axis."""
        return f"Mean {self.dataset.measures.get(criterion, 'rating')}"

    def level(self, criterion: str) -> Level:
        return rated_scale(self.manifest, self.dataset, criterion).level

    def of_kinds(self, *kinds: str) -> list[str]:
        """The criteria of these kinds, which are not numeric."""
        return [name for name, own in self.dataset.coded.items() if own.criterion.kind in kinds]

    def alpha(self, criterion: str) -> "pd.Series[Any]":
        """The row of Krippendorff's alpha that suits the criterion's level of measurement."""
        statistic = f"alpha_{self.level(criterion)}"
        return self.select("agreement", criterion=criterion, statistic=statistic).iloc[0]

    def title(self, criterion: str) -> str:
        """Unlike `heading` and `spoken`, it does not name a coded criterion's measure."""
        return criterion_heading(self.manifest, criterion)

    def heading(self, criterion: str) -> str:
        if self._goes_by_its_measure(criterion):
            return heading(self.dataset.measures[criterion])
        return self.title(criterion) + self._measure(criterion)

    def spoken(self, criterion: str) -> str:
        if self._goes_by_its_measure(criterion):
            return self.dataset.measures[criterion]
        return spoken_criterion(self.manifest, criterion) + self._measure(criterion)

    def _goes_by_its_measure(self, criterion: str) -> bool:
        """Raters' answers go by "accuracy" or "guessability", unless two criteria would."""
        if criterion not in self.of_kinds("answer"):
            return False
        measures = self.dataset.measures
        return list(measures.values()).count(measures[criterion]) == 1

    def _measure(self, criterion: str) -> str:
        measure = self.dataset.measures.get(criterion)
        return f" ({measure})" if measure else ""

    def isolate(self, sentence: str) -> str:
        return isolate(sentence, self._names)

    def reword(self, text: str) -> str:
        """Our own text, with the outputs called what the researcher calls them."""
        return rename_questions(text, self.settings.item_noun, self._names)

    @cached_property
    def _names(self) -> list[str]:
        """The researcher's own words that our sentences may hold."""
        systems = [*self.dataset.systems, *(self.scored.systems if self.scored else ())]
        names = list(self.dataset.responses)
        criteria = [*names, *map(self.spoken, names), *map(self.title, names)]
        for scale in self.manifest.scales.values():
            criteria += () if scale.is_numeric else scale.labels
        slices = [*map(spoken, self.settings.slice_by), *map(heading, self.settings.slice_by)]
        return [*systems, *self.dataset.scores, *criteria, *slices]

    def select(self, table: str, **cells: object) -> pd.DataFrame:
        """The rows of a table that have these cells."""
        frame = self.tables[table]
        chosen = np.ones(len(frame), bool)
        for column, value in cells.items():
            chosen &= (frame[column] == value).to_numpy(bool)
        return frame[chosen]

    @cached_property
    def signature(self) -> dict[str, Any]:
        """What the numbers depend on."""
        digest = sha256(self.dataset.items[KEY].to_csv(index=False, lineterminator="\n").encode())
        for name, rated in sorted(self.dataset.responses.items()):
            digest.update(name.encode())
            if self.manifest.scales[name].has_cells:
                digest.update(repr(self.sources.cells[name]).encode())
            for column in (rated.item, rated.rater, rated.value):
                digest.update(column.astype("<f8").tobytes())
        return {
            "ratings": sum(len(rated.once) for rated in self.dataset.responses.values()),
            "ratings_sha256": digest.hexdigest(),
            "ratings_source": self.manifest.source,
            "resampled_by": self.dataset.unit,
            "versions": {name: version(name) for name in ("qgeval", "numpy", "scipy", "pandas")},
        }

    @cached_property
    def fingerprint(self) -> str:
        """Equal for reports that differ only in their formats."""
        settings = self.settings.model_dump_json(exclude={"formats"})
        digest = sha256(f"{self.signature}{settings}{self.manifest.model_dump_json()}".encode())
        for table in self.tables.values():
            digest.update(pd.util.hash_pandas_object(table).to_numpy().tobytes())
        return digest.hexdigest()
