"""What never changes about a launched study, kept in memory for the raters' requests."""

from dataclasses import dataclass
from datetime import timedelta
from functools import lru_cache
from math import sqrt

from annotations.domain.rating.wording import Wording, wording_of
from annotations.models import Study
from qgeval.specs.study import StudySpec

SHORTEST_LEASE_MINUTES = 30


@dataclass(frozen=True, eq=False)
class LaunchedStudy:
    id: int
    slug: str
    spec: StudySpec
    wording: Wording
    minutes: int
    codes: dict[str, str]
    is_preview: bool

    @property
    def lease(self) -> timedelta:
        """How long a rater may be silent before their place goes to someone else."""
        if self.spec.is_team:
            # A team's places never go. This only bounds the time that is recorded for a screen.
            return timedelta(minutes=SHORTEST_LEASE_MINUTES)
        # Prolific allows a submission this long, so a place must not go sooner there.
        allowed = 2 + 2 * self.minutes + 2 * sqrt(self.minutes)
        minutes = self.spec.lease_minutes or max(allowed, SHORTEST_LEASE_MINUTES)
        on_prolific = self.spec.recruiting.panel == "prolific"
        return timedelta(minutes=max(minutes, allowed) if on_prolific else minutes)


@lru_cache(maxsize=256)
def launched_study(study_id: int) -> LaunchedStudy:
    return as_launched(Study.objects.get(pk=study_id, launched_at__isnull=False))


def as_launched(study: Study) -> LaunchedStudy:
    """For use within a transaction, which may yet be undone."""
    return LaunchedStudy(
        id=study.pk,
        slug=study.slug,
        spec=study.spec,
        wording=wording_of(study.spec),
        minutes=study.minutes,
        codes=study.codes,
        is_preview=study.preview_of_id is not None,
    )
