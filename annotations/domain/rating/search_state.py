"""Whether a search for the best system is still running, and so may need more raters."""

from annotations.domain.database import digest
from annotations.domain.rating import places
from annotations.models import Stage, Study
from qgeval.specs.search import InterimAnalysis, Outcome


def may_need_more_raters(study: Study) -> bool:
    return (
        study.planned_analyses is not None and search_outcome(study, last_stage(study)) == "running"
    )


def last_stage(study: Study) -> Stage:
    return study.stages.latest("number")


def search_outcome(study: Study, last: Stage) -> Outcome:
    if last.analyses and last.raters == digest(str(counting_raters(study))):
        if not InterimAnalysis.model_validate(last.analyses[-1]).rivals:
            return "answered"
        if not last.passages_left and not _has_free_places(study):
            return "ran_out"
    return "stopped" if study.state == Study.State.CLOSED and is_quiet(study) else "running"


def counting_raters(study: Study) -> list[int]:
    """The numbers of the raters whose ratings count."""
    finished = places.holders(study.pk).filter(rater__finished_at__isnull=False)
    return sorted(finished.values_list("rater__number", flat=True))


def is_quiet(study: Study) -> bool:
    """Whether nobody is at work, and nobody can still begin."""
    if study.state != Study.State.CLOSED and _has_free_places(study):
        return False
    return not places.holders(study.pk).filter(rater__finished_at=None).exists()


def _has_free_places(study: Study) -> bool:
    return study.workloads.filter(taken=False).exists()
