"""A report's random numbers. Each use has its own stream, so no setting moves another's result."""

from functools import cached_property

import numpy as np

from qgeval.analysis.resampling import Counts, Resamples, draw_counts, draw_swaps
from qgeval.reports.dataset import Dataset
from qgeval.specs.report import ReportSettings


class Draws:
    def __init__(self, dataset: Dataset, settings: ReportSettings) -> None:
        self._dataset, self._settings = dataset, settings

    @cached_property
    def resamples(self) -> Resamples:
        count, systems = self._settings.resamples, None
        if self._settings.resample_systems and len(self._dataset.systems) > 1:
            systems = draw_counts(len(self._dataset.systems), count, self._stream(1))
        return Resamples(draw_counts(self._dataset.clusters, count, self._stream(0)), systems)

    @cached_property
    def of_documents(self) -> Resamples:
        """Where the documents are too few to be the clusters, for what holds beyond them."""
        documents = self._dataset.design.document
        assert documents is not None
        counts = draw_counts(int(documents.max()) + 1, self._settings.resamples, self._stream(4))
        return Resamples(counts, self.resamples.systems)

    @cached_property
    def swaps(self) -> Counts:
        return draw_swaps(self._dataset.clusters, self._settings.resamples, self._stream(2))

    def for_agreement(self) -> np.random.Generator:
        return self._stream(3)

    def _stream(self, number: int) -> np.random.Generator:
        return np.random.default_rng([self._settings.seed, number])
