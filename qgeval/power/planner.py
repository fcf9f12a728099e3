"""Comparing the designs that suit a goal, and recommending one."""

from collections.abc import Callable
from dataclasses import replace
from math import inf

from qgeval.allocation.workloads import Stages
from qgeval.errors import QgevalError
from qgeval.power import wording
from qgeval.power.basis import PlanBasis
from qgeval.power.candidate import Candidate
from qgeval.power.plan import Option, PowerPlan
from qgeval.specs.study import Goal

# Ratings per item, and the share that is rated twice. A correlation's correction for
# unreliability rests on the overlap, so a larger one can pay.
_DESIGNS: dict[Goal, tuple[tuple[int, float], ...]] = {
    "ranking": ((1, 0.1), (2, 0.0), (3, 0.0)),
    "best": ((1, 0.1), (3, 0.0)),
    "correlations": ((1, 0.1), (1, 0.3), (2, 0.0), (3, 0.0)),
}
_SHORTEST_WORKLOAD = 10
# Shorter workloads are taken only if they cut the cost, or the precision, to this share.
_WORTHWHILE = 0.95


def make_plan(basis: PlanBasis, progress: Callable[[int, int], None] | None = None) -> PowerPlan:
    _check(basis)
    settings = basis.settings
    most_raters = min(settings.raters or inf, len(basis.spec.recruiting.annotators) or inf)
    designs = [
        {"ratings_per_item": ratings, "overlap_share": share}
        for ratings, share in _DESIGNS[settings.goal]
        if ratings <= most_raters
    ]

    def compare(basis: PlanBasis, size: Callable[[Candidate], int | None]) -> list[Option]:
        options = []
        for done, design in enumerate(designs):
            if progress:
                progress(done, len(designs))
            if (option := _with_best_workload(basis, design, size)) and option.raters:
                options.append(option)
        return options

    wanted: list[Option] = []
    if (precision := settings.precision) and not settings.inputs:
        free = replace(basis, settings=settings.model_copy(update={"budget": None}))
        found = compare(free, lambda candidate: candidate.inputs_for(precision))
        wanted = sorted((_marked(one, basis) for one in found), key=_by_need)
        if not wanted and not (settings.budget or basis.material.available):
            raise QgevalError(wording.out_of_reach(basis))
    options, instead = wanted, None
    if not wanted or wanted[0].lacks:
        possible = [_marked(one, basis, within_budget=True) for one in compare(basis, _largest)]
        if not possible:
            raise QgevalError("The budget does not pay for even the smallest such study.")
        possible.sort(key=lambda option: _by_merit(option, basis))
        options = possible[:1] + wanted if wanted else possible
        if precision and settings.goal != "correlations" and not basis.is_met_by(options[0]):
            instead = Candidate.of(basis, options[0]).precision_at(options[0].inputs)
    if settings.goal != "correlations":
        likely = Candidate.of(basis, options[0]).power_range(options[0])
        options = [options[0].model_copy(update={"power_range": likely}), *options[1:]]
    left_out = 0 < len(wanted) < len(designs)
    return PowerPlan(
        goal=settings.goal,
        currency=basis.spec.recruiting.currency,
        answer=wording.answer(options[0], basis),
        options=tuple(options),
        notes=tuple(wording.notes(options, basis, instead, left_out)),
        assumptions=tuple(wording.assumptions(options[0], basis)),
    )


def _check(basis: PlanBasis) -> None:
    settings, material = basis.settings, basis.material
    if settings.goal != "correlations" and len(material.systems) < 2:
        raise QgevalError("Comparing systems takes questions from at least two.")
    if basis.spec.is_team and len(basis.spec.recruiting.annotators) < 2:
        raise QgevalError("To plan for a team, first name two or more annotators under Recruiting.")
    if not (settings.precision or settings.budget or settings.inputs or material.available):
        raise QgevalError(
            "Say what to plan for: a difference, margin or half-width, a budget, "
            "or a number of inputs."
        )
    if basis.spec.compares and (settings.precision or 0) >= 1:
        raise QgevalError("Give a difference in win rate below 1, such as 0.2 for 60% against 40%.")
    if (settings.precision or 0) >= basis.widest:
        raise QgevalError(
            f"The ratings span {basis.widest:g} points, so the difference or margin must be less."
        )
    if (settings.inputs or 0) > basis.most_inputs:
        raise QgevalError(f"At most {basis.most_inputs:,} inputs can be simulated.")
    if settings.goal == "best" and material.available:
        sample, _ = material.sample(min(material.available, basis.most_inputs), basis.spec.seed)
        spec = basis.spec.model_copy(update={"margin": settings.precision or basis.widest})
        Stages(sample.tasks, spec).check_comparable(material.systems)


def _largest(candidate: Candidate) -> int | None:
    basis = candidate.basis
    most = min(basis.most_inputs, basis.material.available or basis.most_inputs)
    return basis.settings.inputs or candidate.affordable(basis.settings.budget or inf, most)


def _with_best_workload(
    basis: PlanBasis, design: dict[str, float], size: Callable[[Candidate], int | None]
) -> Option | None:
    """Shorter workloads cost more a rating, but bring more raters, whom a small study may need."""
    settings, candidate = basis.settings, Candidate(basis, **design)
    inputs = size(candidate)
    if inputs is None:
        return None
    option = candidate.option(inputs, settings.precision)
    is_fixed = settings.inputs or inputs == basis.most_inputs
    if is_fixed or settings.goal != "ranking" or basis.spec.workload == "document":
        return option
    shortest = max(_SHORTEST_WORKLOAD, len(basis.material.systems))
    while (cap := option.keys["questions_per_rater"] // 2) >= shortest and option.precision:
        candidate = Candidate(basis, **design, questions_per_rater=cap)
        if size is _largest:
            inputs, finer = size(candidate), option.precision * _WORTHWHILE
            promising = inputs and (settings.precision or candidate.reaches(inputs, finer))
        else:
            inputs = candidate.affordable(option.cost * _WORTHWHILE, basis.most_inputs)
            promising = inputs and candidate.reaches(inputs, option.precision)
        if not promising or not (inputs := size(candidate)):
            break
        shorter = candidate.option(inputs, settings.precision)
        if _by_merit(shorter, basis) >= _by_merit(option, basis):
            break
        option = shorter
    return option


def _marked(option: Option, basis: PlanBasis, within_budget: bool = False) -> Option:
    lacks = {
        "inputs": option.inputs > (basis.material.available or inf),
        "money": not within_budget and option.highest_cost > (basis.settings.budget or inf),
    }
    return option.model_copy(update={"lacks": " and ".join(key for key in lacks if lacks[key])})


def _by_need(option: Option) -> tuple[bool, float]:
    return bool(option.lacks), option.cost


def _by_merit(option: Option, basis: PlanBasis) -> tuple[float, ...]:
    """The cheapest of those that do what was asked, or else the one that comes nearest."""
    if basis.is_met_by(option):
        return 0, option.cost
    return 1, option.precision or inf, -(option.power or 0), option.cost
