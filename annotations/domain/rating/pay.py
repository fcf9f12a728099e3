"""What raters are due, in cents."""

from annotations.models import Study
from qgeval.allocation.timing import pay_for


def planned_reward(study: Study) -> int:
    return pay_for(study.minutes, study.spec.recruiting.pay_per_hour)
