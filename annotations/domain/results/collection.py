"""How a study's ratings are collected, beyond what its settings say."""

from annotations.domain.rating.launched import launched_study
from annotations.domain.rating.wording import wording_of
from annotations.models import Study, StudyPlan
from annotations.models.prolific import Listing
from qgeval.power.plan import PowerPlan
from qgeval.specs.manifest import Collection, PowerAnalysis
from qgeval.specs.study import StudySpec

# What a plan's figures depend on, besides the keys that it fills in.
_ASSUMED = ("criteria", "systems", "shared_inputs", "include_dropped", "workload")
_AIMS = {
    "ranking": "detect a difference of {:g} between two systems",
    "best": "find the best system within a margin of {:g}",
    "correlations": "give a correlation an interval of ±{:g}",
}


def collection_of(study: Study) -> Collection:
    instructions, power = wording_of(study.spec)["instructions"], _power_analysis(study)
    if study.launched_at is None:
        return Collection(instructions=instructions, power_analysis=power)
    if study.spec.is_team:
        return Collection(instructions=instructions, minutes=study.minutes, power_analysis=power)
    listing = Listing.objects.filter(study=study).exclude(reward=0).first()
    options = (listing and listing.drafted_options) or {}
    return Collection(
        instructions=instructions,
        minutes=study.minutes,
        lease_minutes=round(launched_study(study.pk).lease.total_seconds() / 60),
        pay_per_place=listing.reward / 100 if listing else None,
        screened_for_language=options.get("screen_language", False),
        power_analysis=power,
    )


def _power_analysis(study: Study) -> PowerAnalysis | None:
    """Only while the study has one of its plan's designs, and is otherwise as it was planned."""
    stored = StudyPlan.objects.filter(study=study, result__isnull=False).first()
    if stored is None:
        return None
    plan, now = PowerPlan.model_validate(stored.result), study.spec.model_dump(mode="json")
    then = StudySpec.parse(stored.basis).model_dump(mode="json", include=set(_ASSUMED))
    for option in plan.options:
        if option.precision and option.lacks != "inputs" and now | then | option.keys == now:
            aim = _AIMS[plan.goal].format(option.precision)
            opening = f"Simulation with qgeval plan: {option.inputs:,} inputs, to {aim}."
            return PowerAnalysis(method=" ".join((opening, *plan.assumptions)), power=option.power)
    return None
