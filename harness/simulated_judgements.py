"""Simulated studies in which raters compare or rank the outputs for one input."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from qgeval.analysis.data import Codes, Design, Floats
from qgeval.analysis.preferences.data import Judgements


@dataclass(frozen=True)
class JudgedStudy:
    """A rater sees an output's worth through Gumbel noise, as the Bradley-Terry model has it."""

    name: str = ""
    systems: int = 4
    passages: int = 60
    raters: int = 20
    # For each passage, so many random sets of `shown` outputs, each judged `per_task` times.
    tasks: int = 3
    shown: int = 2
    per_task: int = 3
    # Whether a passage's tasks all go to the same raters.
    keeps_raters: bool = True
    best_worst: bool = False
    # From the weakest system to the strongest.
    spread: float = 1.0
    # Standard deviations of what a passage, or a rater's taste, adds to a system's worth.
    passage_by_system: float = 0.8
    rater_by_system: float = 0.3
    # In a comparison: the least gap that is not called a tie, and what being first adds.
    tie_margin: float = 0.4
    first_bonus: float = 0.0

    def draw_raters(self, rng: np.random.Generator) -> Floats:
        return rng.normal(0, self.rater_by_system, (self.raters, self.systems))

    def draw(self, rng: np.random.Generator, tastes: Floats | None = None) -> Judgements:
        """With new raters, unless their `tastes` are given. System 0 is the weakest."""
        tastes = self.draw_raters(rng) if tastes is None else tastes
        system, rater = self._deal(rng)
        passage = np.arange(self.passages).repeat(self.tasks * self.per_task)[:, None]
        worth = rng.normal(0, self.passage_by_system, (self.passages, self.systems))
        worth += np.linspace(0, self.spread, self.systems)
        seen = worth[passage, system] + tastes[rater[:, None], system]
        seen += rng.gumbel(size=seen.shape)
        seen[:, 0] += self.first_bonus
        passages = np.arange(self.passages).repeat(self.systems)
        return Judgements(
            judgement=np.arange(len(seen)).repeat(self.shown),
            response=np.arange(len(seen)).repeat(self.shown),
            item=(passage * self.systems + system).ravel(),
            judged_by=rater.repeat(self.shown),
            place=self._places(seen).ravel(),
            is_identical=np.zeros(seen.size, bool),
            position=np.tile(np.arange(self.shown) + 1, len(seen)),
            design=Design(passages, passages, np.tile(np.arange(self.systems), self.passages)),
        )

    def table(self, rng: np.random.Generator) -> pd.DataFrame:
        """As a file of comparisons or of rankings."""
        drawn = self.draw(rng)
        rows = pd.DataFrame(
            {
                "input_id": [f"p{passage}" for passage in drawn.cluster],
                "task_id": drawn.judgement // self.per_task,
                "system": [f"s{system}" for system in drawn.system],
                "rater": [f"r{rater}" for rater in drawn.judged_by],
                "place": drawn.place,
            }
        )
        if self.shown > 2:
            return rows
        first, second = rows[::2].reset_index(drop=True), rows[1::2].reset_index(drop=True)
        gap = first["place"] - second["place"]
        return first[["input_id", "rater"]].assign(
            system_a=first["system"],
            system_b=second["system"],
            winner=np.select([gap < 0, gap > 0], ["a", "b"], "tie"),
        )

    def _deal(self, rng: np.random.Generator) -> tuple[Codes, Codes]:
        """For each judgement, its systems in the order shown, and its rater."""
        tasks = self.passages * self.tasks
        chosen = rng.random((tasks, self.systems)).argsort()[:, : self.shown]
        system = rng.permuted(chosen.repeat(self.per_task, axis=0), axis=1)
        panels = self.passages if self.keeps_raters else tasks
        panel = rng.random((panels, self.raters)).argsort()[:, : self.per_task]
        return system, panel.repeat(tasks // panels, axis=0).ravel()

    def _places(self, seen: Floats) -> Floats:
        place = 1.0 + (-seen).argsort().argsort()
        if self.shown == 2:
            place[np.abs(seen[:, 0] - seen[:, 1]) < self.tie_margin] = 1
        if self.best_worst:
            place[(place > 1) & (place < self.shown)] = np.nan
        return place
