"""What raters are due, in cents."""

from typing_extensions import TypedDict

from annotations.models import Study
from qgeval.allocation.timing import pay_for, usual_fee
from qgeval.specs.study_parts import Recruiting


class PlannedCost(TypedDict):
    reward_cents: int
    total_cents: int
    # The total with its currency, and how it comes about.
    total: str
    explanation: str


def planned_reward(study: Study) -> int:
    return pay_for(study.minutes, study.spec.recruiting.pay_per_hour)


def planned_cost(recruiting: Recruiting, *, places: int, minutes: int) -> PlannedCost:
    """Of filling each place once."""
    reward = pay_for(minutes, recruiting.pay_per_hour)
    fee = usual_fee(recruiting.panel)
    total = round(places * reward * (1 + fee / 100))
    explanation = f"{places:,} × {reward / 100:,.2f} {recruiting.currency}"
    if fee:
        explanation += f", with Prolific's fee of {fee:g}% and before VAT"
    return {
        "reward_cents": reward,
        "total_cents": total,
        "total": f"{total / 100:,.2f} {recruiting.currency}",
        "explanation": explanation,
    }
