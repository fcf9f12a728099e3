"""One design: what it costs and achieves at any size, and the size or precision that suffices."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import replace
from functools import partial
from itertools import islice, tee
from math import ceil, inf, log
from statistics import fmean

import numpy as np

from qgeval.power.basis import FEWEST_INPUTS, PlanBasis
from qgeval.power.best import SimulatedSearch, searches
from qgeval.power.correlation import half_widths
from qgeval.power.layout import Layout
from qgeval.power.noise import Noise
from qgeval.power.pairwise import pairwise_detections
from qgeval.power.plan import Option
from qgeval.power.ranking import detections
from qgeval.power.trials import Trial, Trials, in_batches, likely_range
from qgeval.reports.wording import plural

# The studies simulated for each figure that is shown.
STUDIES = {"ranking": 2000, "best": 1000, "correlations": 100}
# These are simulated one at a time, with all their systems.
_PAIRWISE_STUDIES = 300
# A study of more ratings than this is slow, so it is simulated less often.
_QUICK = 1500
_LEAST_SHARE = 0.1
_REPEATED_PILOTS = 20
# Sizes and precisions are searched in steps of this factor. Searches are slow to simulate.
_STEPS = {"ranking": 1.03, "best": 1.06, "correlations": 1.03}
_STRIDE = 24
_DESIGN_KEYS = ("ratings_per_item", "overlap_share", "overlap_ratings", "questions_per_rater")

Simulation = Callable[[Noise, np.random.Generator], Iterator[Trial]]


class Candidate:
    def __init__(self, basis: PlanBasis, **keys: float) -> None:
        self.basis, self.settings = basis, basis.settings
        self.spec = basis.spec.model_copy(update={"overlap_ratings": 2, **keys})
        self.target = 0.5 if self.settings.goal == "correlations" else self.settings.power
        self._layouts: dict[int, Layout] = {}
        self._widths: dict[int, Iterator[float]] = {}
        self._trials: dict[tuple[int, float], Trials] = {}

    @classmethod
    def of(cls, basis: PlanBasis, option: Option) -> "Candidate":
        return cls(basis, **{key: option.keys[key] for key in _DESIGN_KEYS})

    def reaches(self, inputs: int, precision: float) -> bool:
        return self._is_staffed(inputs) and self.trials(inputs, precision).reaches(self.target)

    def inputs_for(self, precision: float) -> int | None:
        sizes = self._sizes(self.basis.most_inputs)
        at = _first(sizes, partial(self.reaches, precision=precision))
        return sizes[at] if at < len(sizes) else None

    def precision_at(self, inputs: int) -> float | None:
        widest = self.basis.widest
        steps = sorted({float(f"{step:.2g}") for step in self._steps(widest / 500, widest * 0.9)})
        at = bisect_left(steps, True, key=lambda precision: self.reaches(inputs, precision))
        return steps[at] if at < len(steps) else None

    def affordable(self, budget: float, most: int) -> int | None:
        """The most inputs that the money and the raters suffice for.

        A search for the best may get as far as the money for two systems goes.
        """
        basis = self.basis
        share = 2 / len(basis.material.systems) if self.settings.goal == "best" else 1

        def is_too_many(inputs: int) -> bool:
            layout = self.layout(inputs)
            cost = basis.cost(len(layout.workloads) * share, layout.minutes)
            return cost > budget or not self._is_staffed(inputs)

        sizes = self._sizes(most)
        at = _first(sizes, is_too_many)
        return sizes[at - 1] if at else None

    def option(self, inputs: int, precision: float | None) -> Option:
        """Without a precision, it finds the finest that so many inputs reach."""
        basis, goal, layout = self.basis, self.settings.goal, self.layout(inputs)
        if precision is None or goal == "correlations":
            precision = self.precision_at(inputs)
        spec, minutes, power = layout.spec, layout.minutes, None if goal == "correlations" else 0.0
        raters = most_raters = len(layout.workloads)
        ratings, own = layout.ratings, {}
        if precision and goal != "correlations":
            trials = self.trials(inputs, precision).finished()
            power = round(trials.share, 3)
            raters = round(fmean(trial.raters for trial in trials.done))
            ratings = round(fmean(trial.ratings for trial in trials.done))
        if precision and goal == "best":
            search = self._search(inputs, precision)
            spec, minutes, most_raters = search.spec, search.minutes, search.most_raters()
            own = {"margin": precision, "deciding_criteria": list(spec.deciding_criteria)}
        keys = {key: getattr(spec, key) for key in _DESIGN_KEYS}
        return Option(
            design=self.title,
            keys={"goal": goal, **own, "sample_inputs": inputs, **keys},
            inputs=inputs,
            passages=len({task.passage for task in layout.sample.tasks}),
            raters=raters,
            ratings=ratings,
            cost=basis.cost(raters, minutes),
            highest_cost=basis.cost(most_raters, minutes),
            minutes=minutes,
            precision=precision,
            power=power,
            studies=self.studies(inputs),
        )

    def power_range(self, option: Option) -> tuple[float, float] | None:
        """The study is simulated anew on what each repetition of the pilot would have shown."""
        noise, pilot = self.basis.noise, self.basis.pilot
        if not (pilot and option.precision and option.power):
            return None
        rng, shares = np.random.default_rng(self.settings.seed), []
        count = max(2, option.studies // _REPEATED_PILOTS)
        simulate = self._simulation(option.inputs, option.precision)
        for other in islice(pilot.repeated(noise, rng), _REPEATED_PILOTS):
            # A search's power averages over the likely fields, of which only one is true.
            field = noise.likely_thresholds(len(self.basis.material.systems), rng)
            settled = replace(noise, variances=other.variances, systems=field, doubt=0.0)
            trials = simulate(settled if self.settings.goal == "best" else other, rng)
            shares.append(fmean(trial.met for trial in islice(trials, count)))
        return likely_range(option.power, option.studies, shares, count)

    def studies(self, inputs: int) -> int:
        goal, material = self.settings.goal, self.basis.material
        if self.spec.compares:
            return _PAIRWISE_STUDIES
        simulated = 2 / len(material.systems) if goal == "ranking" else 1
        ratings = inputs * material.items_per_input * simulated * self.spec.ratings_per_item
        return in_batches(STUDIES[goal] * np.clip(_QUICK / ratings, _LEAST_SHARE, 1))

    @property
    def title(self) -> str:
        noun, verb = ("judgement", "judged") if self.spec.compares else ("rating", "rated")
        overlap = f", {share:.0%} {verb} twice" if (share := self.spec.overlap_share) else ""
        return f"{plural(self.spec.ratings_per_item, noun)} each{overlap}"

    def layout(self, inputs: int) -> Layout:
        if inputs not in self._layouts:
            sample, rng = self.basis.material.sample(inputs, self.spec.seed)
            self._layouts[inputs] = Layout.deal(sample, self.spec, self.settings.raters, rng)
        return self._layouts[inputs]

    def trials(self, inputs: int, precision: float) -> Trials:
        if (key := (inputs, precision)) not in self._trials:
            rng = np.random.default_rng(self.settings.seed)
            source = self._simulation(*key)(self.basis.noise, rng)
            self._trials[key] = Trials(source, self.studies(inputs))
        return self._trials[key]

    def _simulation(self, inputs: int, precision: float) -> Simulation:
        basis, settings = self.basis, self.settings
        if settings.goal == "best":
            search = self._search(inputs, precision)
            each = basis.cost(1, search.minutes)
            affordable = settings.budget / each if settings.budget and each else inf
            return partial(searches, search, affordable)
        if self.spec.compares:
            return partial(pairwise_detections, self.layout(inputs), precision)
        if settings.goal == "ranking":
            return partial(detections, self.layout(inputs), len(basis.material.systems), precision)
        return partial(self._intervals, inputs, precision)

    def _intervals(
        self, inputs: int, precision: float, noise: Noise, rng: np.random.Generator
    ) -> Iterator[Trial]:
        """The same studies serve every precision."""
        layout = self.layout(inputs)
        if inputs not in self._widths:
            widths = half_widths(layout.rows(noise.scale), noise, self.basis.metric, rng)
            self._widths[inputs] = tee(widths, 1)[0]
        size = len(layout.workloads), layout.ratings
        return (Trial(width <= precision, *size) for width in copy(self._widths[inputs]))

    def _search(self, inputs: int, margin: float) -> SimulatedSearch:
        sample, rng = self.basis.material.sample(inputs, self.spec.seed)
        return SimulatedSearch.deal(sample, self.spec.model_copy(update={"margin": margin}), rng)

    def _is_staffed(self, inputs: int) -> bool:
        most = self.settings.raters
        return not most or len(self.layout(inputs).workloads) <= most

    def _sizes(self, most: int) -> list[int]:
        sizes = {round(size) for size in self._steps(FEWEST_INPUTS, self.basis.most_inputs)}
        sizes |= {most, self.basis.material.available or most}
        return sorted(size for size in sizes if size <= most)

    def _steps(self, least: float, most: float) -> list[float]:
        count = 1 + ceil(log(most / least, _STEPS[self.settings.goal]))
        return list(np.geomspace(least, most, count).tolist())


def _first(sizes: list[int], holds: Callable[[int], bool]) -> int:
    """Where it begins to hold. Large studies are slow to simulate, so it strides up to them."""
    for end in range(len(sizes) - 1, -1, -_STRIDE)[::-1]:
        if holds(sizes[end]):
            return bisect_left(sizes, True, max(0, end - _STRIDE + 1), end, key=holds)
    return len(sizes)
