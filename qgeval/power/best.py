"""Whether a search in stages would find the best system, and how many raters it would take."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from random import Random

import numpy as np

from qgeval.allocation.interim import analyse_interim
from qgeval.allocation.workloads import Stage, Stages, shuffle_passages
from qgeval.analysis.data import Design, Ratings
from qgeval.power.layout import Layout
from qgeval.power.material import Sample
from qgeval.power.noise import Noise, Simulator
from qgeval.power.trials import Trial
from qgeval.specs.study import StudySpec

_Rated = tuple[Ratings, Simulator]


@dataclass(frozen=True)
class SimulatedSearch:
    sample: Sample
    spec: StudySpec
    stages: Stages
    first: Stage
    _dealt: dict[tuple[int, int, int], Stage] = field(default_factory=dict)

    @classmethod
    def deal(cls, sample: Sample, spec: StudySpec, rng: Random) -> "SimulatedSearch":
        stages = Stages(shuffle_passages(sample.tasks, spec, rng), spec)
        return cls(sample, spec, stages, stages.first(rng))

    @cached_property
    def minutes(self) -> int:
        return Layout(self.spec, self.sample, self.first.workloads).minutes

    def stage(self, done: int, systems: int, alone: int = 0) -> Stage:
        """Nothing says which of the real systems will stay, so the first stand for them."""
        if not done:
            return self.first
        if (key := (done, systems, alone)) not in self._dealt:
            self._dealt[key] = self.stages.following(
                done, range(systems), self.minutes, Random(done), alone=alone
            )
        return self._dealt[key]

    def most_raters(self) -> int:
        """If no system is ever dropped."""
        done = raters = 0
        while done < len(self.stages.units):
            stage = self.stage(done, max(self.stages.systems) + 1)
            done, raters = stage.passages, raters + len(stage.workloads)
        return raters


def searches(
    search: SimulatedSearch, affordable: float, noise: Noise, rng: np.random.Generator
) -> Iterator[Trial]:
    """A search that would need more than the `affordable` raters ends unanswered."""
    sample, stages, margin = search.sample, search.stages, search.spec.margin
    assert margin
    systems = max(stages.systems) + 1
    place = {task.id: at for at, tasks in enumerate(stages.units) for task in tasks}
    unit = np.array([place[task] for task in sample.task])

    @cache
    def prepared(done: int, count: int, alone: int) -> tuple[int, Layout, _Rated | None]:
        stage = search.stage(done, count, alone)
        layout = Layout(search.spec, sample, stage.workloads)
        if not stage.workloads:
            return stage.passages, layout, None
        rows = layout.rows(noise.scale)
        rows = rows[rows.design.system[rows.item] < count]
        return stage.passages, layout, (rows, Simulator(noise, rows))

    def trial() -> Trial:
        cuts = noise.likely_thresholds(systems, rng)
        means = noise.means(cuts)
        done = alone = raters = ratings = 0
        staying, system, columns = np.arange(systems), sample.design.system.copy(), []
        while done < len(stages.units):
            end, layout, rated = prepared(done, len(staying), alone)
            done, alone = end, alone + (end - done) * (len(staying) == 1)
            if rated is None or raters + len(layout.workloads) > affordable:
                break
            rows, simulator = rated
            system[rows.item] = staying[simulator.system]
            values = simulator.draw(cuts[staying], rng)[0]
            columns.append((rows.item, raters + rows.rater, values))
            raters, ratings = raters + len(layout.workloads), ratings + layout.ratings
            item, rater, value = map(np.concatenate, zip(*columns, strict=True))
            design = Design(unit, sample.design.input, system)
            so_far = replace(rows, item=item, question=item, rater=rater, value=value)
            verdict = analyse_interim(replace(so_far, design=design), margin, len(stages.ends))
            if verdict.answered:
                return Trial(bool(means[verdict.leader] > means.max() - margin), raters, ratings)
            staying = np.array(sorted(verdict.staying))
        return Trial(False, raters, ratings)

    while True:
        yield trial()
