"""Scoring items: the one way in for files, the platform and training rewards."""

from collections.abc import Collection, Sequence
from functools import partial
from math import isfinite

from qgeval.judging.requests import Rivals
from qgeval.progress import Progress
from qgeval.specs.manifest import MetricInfo
from qgeval.specs.metrics import CALIBRATED, Case, is_calibrated
from qgeval.specs.scoring import ScoringSettings
from qgeval.tables.judge_answers import JudgeAnswer
from qgeval.tables.records import Item
from qgeval.tables.references import without_references
from worker.metrics.cases import lack
from worker.metrics.family import Family, Result
from worker.metrics.judge.judge import Judge
from worker.metrics.learned.calibrated import Calibrated
from worker.metrics.registry import Corpus, families_for
from worker.metrics.results import Score
from worker.metrics.store import Store

_IS_REFERENCE = Score(None, "these questions are the references")


class Scorer:
    """Cheap to build, since loaded models outlive it.

    `corpus` gives all the inputs of the project or file, and is called only for CIDEr. With
    `cache`, models' results are read from and added to the cache folder. The questions of
    `reference_systems` are the references, so they get no score that needs one. A judge of
    pairs compares each item with its `rivals`.
    """

    def __init__(
        self,
        settings: ScoringSettings,
        corpus: Corpus = tuple,
        *,
        cache: bool = True,
        reference_systems: Collection[str] = (),
        rivals: Rivals | None = None,
    ) -> None:
        self._reference_systems = reference_systems
        self._families = families_for(settings, corpus)
        self._cache = cache
        columns = settings.columns
        if any(map(is_calibrated, columns)):
            self._families.append(learned := Calibrated(settings, partial(Scorer, cache=cache)))
            columns += learned.specs if CALIBRATED in columns else ()
        homes = {column: family for family in self._families for column in family.specs}
        self.judge = None
        if "judge" in settings.metrics:
            self.judge = Judge(settings, rivals or Rivals(()), cache=cache)
        judged = self.judge.infos if self.judge else {}
        self.infos = {name: judged.get(name) or _info(homes[name], name) for name in columns}
        computed = [column for column in columns if column not in judged]
        self._needing_references = [
            column for column in computed if "reference" in homes[column].specs[column].needs
        ]

    def score(
        self, items: Sequence[Item], progress: Progress | None = None
    ) -> dict[str, list[Score]]:
        """For each column of `infos`, a score for each item."""
        return self.scores_and_answers(items, progress)[0]

    def scores_and_answers(
        self, items: Sequence[Item], progress: Progress | None = None
    ) -> tuple[dict[str, list[Score]], list[list[JudgeAnswer]]]:
        """The scores, and the judge's answers about each item."""
        # The judge takes far the longest, so the progress is its own.
        scores = self._computed(items, None if self.judge else progress)
        answers: list[list[JudgeAnswer]] = [[] for _ in items]
        if self.judge:
            judged, answers = self.judge.judge(items, progress)
            scores |= judged
        return {column: scores[column] for column in self.infos}, answers

    def _computed(self, items: Sequence[Item], progress: Progress | None) -> dict[str, list[Score]]:
        own = [row for row, item in enumerate(items) if item.system in self._reference_systems]
        items = list(items)
        for row in own:
            items[row] = without_references(items[row])
        jobs = [
            _Job(family, [name for name in family.specs if name in self.infos], items, self._cache)
            for family in self._families
        ]
        steps = [(job, cases) for job in jobs for cases in job.steps()]
        for done, (job, cases) in enumerate(steps, 1):
            job.run(cases)
            if progress:
                progress(len(items) * done // len(steps), len(items))
        scores = {column: job.scores(column) for job in jobs for column in job.columns}
        for column in self._needing_references:
            for row in own:
                scores[column][row] = _IS_REFERENCE
        return scores


class _Job:
    """One family's work on some items. Items that it sees alike are computed once."""

    def __init__(
        self, family: Family, columns: list[str], items: Sequence[Item], cache: bool
    ) -> None:
        self.columns = columns
        self._family = family
        self._cases = [None if i.status == "failed" else family.case(i) for i in items]
        self._reasons = {case: self._why_not(case) for case in dict.fromkeys(self._cases)}
        self._wanted = [c for c, why in self._reasons.items() if c and not all(why.values())]
        self._store = Store(family) if cache and family.costly else None
        self._results: dict[Case, Result] = self._store.load(self._wanted) if self._store else {}

    def steps(self) -> list[list[Case]]:
        """What is left to compute. Neighbours share passages and references, and work on them."""
        pending = [case for case in self._wanted if case not in self._results]
        pending.sort(key=lambda case: (case.context, case.references))
        size = self._family.step
        return [pending[start : start + size] for start in range(0, len(pending), size)]

    def run(self, cases: list[Case]) -> None:
        results = dict(zip(cases, self._family.compute(cases), strict=True))
        if self._store:
            self._store.save(results)
        self._results |= results

    def scores(self, column: str) -> list[Score]:
        scores = {case: self._score(case, column) for case in self._reasons}
        return [scores[case] for case in self._cases]

    def _why_not(self, case: Case | None) -> dict[str, str]:
        if case is None:
            return dict.fromkeys(self.columns, "generation failed")
        family = self._family
        obstacle = family.obstacle(case)
        return {
            column: lack(family.specs[column], case, family.language) or obstacle
            for column in self.columns
        }

    def _score(self, case: Case | None, column: str) -> Score:
        if (reason := self._reasons[case][column]) or case is None:
            return Score(None, reason)
        value = self._results[case][column]
        if isinstance(value, str):
            return Score(None, value)
        return Score(float(value)) if isfinite(value) else Score(None, "the model gave no number")


def _info(family: Family, column: str) -> MetricInfo:
    spec = family.specs[column]
    source = family.record.source if isinstance(family, Calibrated) else None
    return MetricInfo(
        lower_is_better=spec.lower_is_better,
        signature=family.signature(column),
        reward=spec.reward,
        model_labelled=source == "model",
        trained_on=source,
    )
