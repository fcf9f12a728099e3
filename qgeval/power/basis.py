"""All that a plan starts from: the question, the study, its material and how ratings vary."""

from dataclasses import dataclass, replace

import numpy as np

from qgeval.allocation.timing import pay_for, usual_fee
from qgeval.analysis.data import Ratings, cross, group_means
from qgeval.errors import QgevalError
from qgeval.power.correlation import Metric, fit_metric
from qgeval.power.material import Material
from qgeval.power.noise import Noise
from qgeval.power.pairwise import ComparedMaterial
from qgeval.power.pilot import Pilot
from qgeval.power.plan import Option
from qgeval.reports.dataset import build_dataset
from qgeval.reports.sources import Sources, check_names
from qgeval.reports.wording import listed, plural
from qgeval.specs.plan import PlanSettings, check_plannable
from qgeval.specs.study import StudySpec

FEWEST_INPUTS = 5
_MOST_ITEMS = 50_000


@dataclass(frozen=True)
class PlanBasis:
    settings: PlanSettings
    spec: StudySpec
    material: Material
    noise: Noise
    # Where `noise` comes from, as a sentence.
    source: str
    metric: Metric
    pilot: Pilot | None = None

    @classmethod
    def of(
        cls, settings: PlanSettings, spec: StudySpec, material: Material, pilot: Sources | None
    ) -> "PlanBasis":
        check_plannable(spec, settings, has_pilot=pilot is not None)
        deciding = (settings.criterion,) if settings.criterion in spec.by_name else None
        changes = {"goal": settings.goal, "deciding_criteria": deciding or spec.deciding_criteria}
        # Any margin will do to check the rest of a search's settings.
        spec = StudySpec.parse(spec.model_dump() | changes | {"margin": 0.5})
        # A ranking is simulated on the first two.
        order = sorted(material.systems, key=lambda name: name not in settings.pair)
        material = replace(material, systems=order)
        if pilot is not None:
            return cls(settings, spec, material, *_from_pilot(pilot, settings, spec))
        if needless := [name for name in ("pair", "metric") if getattr(settings, name)]:
            raise QgevalError(f"Naming a {needless[0]} takes a pilot to learn from.")
        check_names(filter(None, [settings.criterion]), spec.by_name, "criterion")
        if spec.compares:
            material = ComparedMaterial.from_material(material, spec.most_comparisons)
            # Of this noise, only its span is used: that of a win rate.
            source = "Judgements vary by qgeval's defaults."
            return cls(
                settings, spec, material, Noise.assumed(0, 1), source, Metric.assumed(settings)
            )
        if not spec.numeric:
            raise QgevalError("A plan needs a scale or a slider, and this study has neither.")
        criteria = spec.deciding if deciding or settings.goal == "best" else spec.numeric.values()
        widest = max(criteria, key=lambda criterion: criterion.span)
        noise = Noise.assumed(*widest.bounds)
        source = "Ratings vary by qgeval's defaults."
        return cls(settings, spec, material, noise, source, Metric.assumed(settings))

    @property
    def fee(self) -> float:
        if self.settings.fee is not None:
            return self.settings.fee
        return usual_fee(self.spec.recruiting.panel)

    @property
    def most_inputs(self) -> int:
        """The largest study that is simulated."""
        return max(FEWEST_INPUTS, int(_MOST_ITEMS / self.tasks_per_input))

    @property
    def tasks_per_input(self) -> float:
        items = self.material.items_per_input
        if not self.spec.compares:
            return items
        return max(items, min(items * (items - 1) / 2, self.spec.most_comparisons))

    @property
    def widest(self) -> float:
        """No precision can be this coarse."""
        return 1.0 if self.settings.goal == "correlations" else float(np.ptp(self.noise.values))

    def cost(self, raters: float, minutes: int) -> float:
        """Every rater is paid for the longest workload."""
        pay = pay_for(minutes, self.spec.recruiting.pay_per_hour)
        return round(raters * pay * (1 + self.fee / 100) / 100, 2)

    def is_met_by(self, option: Option) -> bool:
        """Whether it has the precision and the power that were asked for."""
        asked = self.settings.precision
        if not (asked and option.precision and option.precision <= asked):
            return False
        return option.power is None or option.power >= self.settings.power


def _from_pilot(
    pilot: Sources, settings: PlanSettings, spec: StudySpec
) -> tuple[Noise, str, Metric, Pilot]:
    dataset = build_dataset(pilot, pilot.ratings[pilot.ratings["counts"]])
    if not dataset.ratings or not spec.numeric:
        raise QgevalError("A plan needs a scale or a slider, in both the pilot and the study.")
    check_names(filter(None, [settings.criterion]), dataset.ratings, "criterion in the pilot named")
    own = spec.deciding if settings.goal == "best" else list(spec.numeric.values())
    shared = [criterion.name for criterion in own if criterion.name in dataset.ratings]
    names = [settings.criterion] if settings.criterion else shared or list(dataset.ratings)
    for name in names:
        low, high = dataset.ratings[name].scale
        peers = [spec.numeric[name]] if name in shared else own
        if all(criterion.span != high - low for criterion in peers):
            raise QgevalError(
                f"The pilot rated {name} from {low:g} to {high:g}, but the study's scale has "
                f"{len(peers[0].points)} points. Ratings on another scale vary otherwise."
            )
    if settings.goal == "best" and len(names) > 1:
        ratings = _mean_of([dataset.ratings[name] for name in names])
        about = f"the mean of {listed(names)}"
    else:
        name = max(names, key=lambda name: dataset.ratings[name].value.var())
        ratings = dataset.ratings[name]
        about = name + ", the criterion whose ratings vary most" * (len(names) > 1)
    counts = (
        plural(len(np.unique(ratings.cluster)), dataset.unit),
        plural(len(dataset.systems), "system"),
        plural(len(np.unique(ratings.rater)), "rater"),
    )
    source = f"Ratings vary as a pilot's {pilot.manifest.source} ratings did ({listed(counts)})"
    rated = {dataset.systems[code]: code for code in np.unique(ratings.design.system[ratings.item])}
    check_names(settings.pair, rated, "system in the pilot named")
    used = Pilot(ratings, tuple(rated[name] for name in settings.pair))
    noise, metric = used.fit(), Metric.assumed(settings)
    if settings.goal == "correlations":
        metric = fit_metric(dataset.scores, ratings, noise, settings)
    return noise, f"{source}, for {about}.", metric, used


def _mean_of(criteria: list[Ratings]) -> Ratings:
    item, question, rater, value = (
        np.concatenate([getattr(ratings, column) for ratings in criteria])
        for column in ("item", "question", "rater", "value")
    )
    cell = cross(item, rater)
    first = np.unique(cell, return_index=True)[1]
    joined = replace(criteria[0], item=item, question=question, rater=rater, value=value)
    return replace(joined[first], value=group_means(cell, value).round(9))
