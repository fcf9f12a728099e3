"""The record of a search for the best system, as stored and as written to `study.json`."""

from typing import Literal

from qgeval.specs.base import Spec

# "stopped": the study was closed first. "running" also covers an answer that is being checked
# again because the ratings behind it have changed.
Outcome = Literal["running", "answered", "ran_out", "stopped"]


class Contender(Spec):
    """A system against the leader, on the passages on which both were rated."""

    system: str
    passages: int
    # The leader's mean less this system's; None if they share no passage.
    behind: float | None
    # It is shown not to beat the leader by the margin, so it needs no more ratings.
    dropped: bool


class InterimAnalysis(Spec):
    stage: int
    # In this stage and all before it.
    passages: int
    # The systems that this stage rated.
    systems: tuple[str, ...]
    leader: str
    standings: tuple[Contender, ...]

    @property
    def rivals(self) -> list[str]:
        return [contender.system for contender in self.standings if not contender.dropped]


class Search(Spec):
    # Their mean decides.
    criteria: tuple[str, ...]
    margin: float
    # What the stages take and count, wherever this record says passages.
    unit: Literal["passage", "document"] = "passage"
    # The error rate is spread over these.
    planned_looks: int
    outcome: Outcome
    # The last that was taken after each stage.
    looks: tuple[InterimAnalysis, ...] = ()
    # How often one was taken again, because a rater was excluded or withdrew after it.
    repeated_looks: int = 0

    @property
    def winner(self) -> str | None:
        return self.looks[-1].leader if self.outcome == "answered" else None
