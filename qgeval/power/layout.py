"""A study of one size and design, dealt as a launch would deal it, with no ratings yet."""

from dataclasses import dataclass, replace
from math import ceil
from random import Random

import numpy as np
import pandas as pd
from scipy import sparse

from qgeval.allocation.dealing import Workloads
from qgeval.allocation.workloads import allocate, longest_seconds
from qgeval.analysis.data import Design, Ratings
from qgeval.analysis.scope import resampling_unit
from qgeval.power.material import Sample
from qgeval.specs.study import StudySpec

# With fewer, a report can say next to nothing of how other people would rate.
FEWEST_RATERS = 3
LONGEST_WORKLOAD = 10_000


@dataclass(frozen=True)
class Layout:
    # With the length of workload that was needed.
    spec: StudySpec
    sample: Sample
    workloads: Workloads

    @classmethod
    def deal(
        cls, sample: Sample, spec: StudySpec, most_raters: int | None, rng: Random
    ) -> "Layout":
        """Workloads are shortened if they are too few, and lengthened if they are too many."""
        if spec.workload == "document":
            return cls(spec, sample, allocate(sample.tasks, spec, rng))
        each = spec.ratings_per_item + spec.overlap_share * spec.extra_ratings
        ratings, state = len(sample.tasks) * each, rng.getstate()
        cap = min(spec.questions_per_rater, ceil(ratings / FEWEST_RATERS))
        cap = max(cap, ceil(ratings / (most_raters or ratings)), 1 + spec.extra_ratings)
        while True:
            spec = spec.model_copy(update={"questions_per_rater": min(cap, LONGEST_WORKLOAD)})
            rng.setstate(state)
            workloads = allocate(sample.tasks, spec, rng)
            if not most_raters or len(workloads) <= most_raters or cap >= LONGEST_WORKLOAD:
                return cls(spec, sample, workloads)
            cap = ceil(cap * 1.1)

    @property
    def minutes(self) -> int:
        return ceil(longest_seconds(self.workloads, self.sample.tasks, self.spec) / 60)

    @property
    def ratings(self) -> int:
        return sum(len(tasks) for _, tasks in self.workloads)

    def rows(self, scale: tuple[float, float]) -> Ratings:
        """A row for each item and rater. Its value is its number, so that it can be traced."""
        task = np.concatenate([tasks for _, tasks in self.workloads])
        rater = np.repeat(np.arange(len(self.workloads)), [len(one) for _, one in self.workloads])
        items, shape = np.arange(len(self.sample.task)), (len(self.sample.tasks), rater[-1] + 1)
        asks = sparse.csr_array((np.ones(len(items)), (items, self.sample.task)))
        rated_by = sparse.csr_array((np.ones(len(task)), (task, rater)), shape=shape)
        item, rater = (codes.astype(np.intp) for codes in (asks @ rated_by).nonzero())
        numbers = np.arange(len(item), dtype=np.float64)
        return Ratings(item, item, rater, numbers, self._design(), *scale)

    def _design(self) -> Design:
        """With the clusters that the report would resample."""
        design = self.sample.design
        passages = pd.factorize(np.array([task.passage for task in self.sample.tasks]))[0]
        groupings = {
            "document": design.cluster,
            "passage": passages[self.sample.task],
            "input": design.input,
        }
        return replace(design, cluster=groupings[resampling_unit(groupings)])
