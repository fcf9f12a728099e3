"""A metric that `qgeval calibrate` learned from ratings."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import cast

import numpy as np

from qgeval.errors import QgevalError
from qgeval.signatures import definition, tools, versions
from qgeval.specs.metrics import CALIBRATED, METRICS, Case
from qgeval.specs.scoring import ScoringSettings
from qgeval.tables.records import Input, Item
from qgeval.text.features import VERSION
from worker.metrics.family import Family, Result
from worker.metrics.learned.features import feature_table, text_table
from worker.metrics.learned.probes import TEXT, probe_metrics, probe_text, reproduce
from worker.metrics.learned.saved import load
from worker.metrics.results import ScoreSource


@dataclass(frozen=True, slots=True)
class _Placed(Case):
    document_id: str = ""


class Calibrated(Family):
    """Not stored, but the metrics that it reads are. `scorer_for` computes those."""

    step = 256

    def __init__(
        self, settings: ScoringSettings, scorer_for: Callable[[ScoringSettings], ScoreSource]
    ) -> None:
        self._calibration = load(settings.model(CALIBRATED))
        self.record = record = self._calibration.record
        record.check_use(settings.metrics, settings.language)
        spec = replace(METRICS[CALIBRATED], needs=tuple(record.needs))
        super().__init__(dict.fromkeys(record.columns, spec), record.language)
        self.reads = {"passage", "answer", "reference"}
        models = record.models | settings.models
        own = {"metrics": [*record.metrics], "language": record.language, "models": models}
        if any("|int8|" in signature for signature in record.metrics.values()):
            own["precision"] = "int8"
        self._scorer = scorer_for(ScoringSettings.parse(own)) if record.metrics else None
        infos = self._scorer.infos if self._scorer else {}
        self._signatures = {name: info.signature for name, info in infos.items()}
        self._check_features()

    def variant(self, column: str) -> str:
        # The text features are stemmed, and `signature` adds qgeval's own version.
        used = {versions("snowballstemmer")}.union(*map(tools, self._signatures.values()))
        return "|".join([self._calibration.variant, *sorted(used - {versions("qgeval")})])

    def case(self, item: Item) -> Case:
        return _Placed(**asdict(super().case(item)), document_id=item.input.document_id)

    def obstacle(self, case: Case) -> str:
        return super().obstacle(case) if case.question else "the question is empty"

    def compute(self, cases: Sequence[Case]) -> list[Result]:
        scores = self._scorer.score([*map(_item, cases)]) if self._scorer else {}
        values = [np.array([one.value for one in column], np.float64) for column in scores.values()]
        features = feature_table(text_table(cases, self.language), values)
        passages = [(case.context, cast(_Placed, case).document_id) for case in cases]
        shares = self._calibration.predict(features, passages)
        rows = np.column_stack([shares.mean(axis=1), self._calibration.on_scales(shares)])
        results: list[Result] = [dict(zip(self.specs, row, strict=True)) for row in rows.tolist()]
        # A gap that the rated questions never had would be filled by a guess.
        for name in [name for name in scores if name not in self.record.optional]:
            for index, score in enumerate(scores[name]):
                if score.value is None:
                    results[index] = dict.fromkeys(self.specs, f"{name}: {score.note}")
        return results

    def _check_features(self) -> None:
        """Each must be defined as it was. Under other versions, it must also score as it did."""
        then = {TEXT: f"version {self.record.text_features}", **self.record.metrics}
        now = {TEXT: f"version {VERSION}", **self._signatures}
        for name, signature in then.items():
            if definition(now[name]) != definition(signature):
                raise QgevalError(
                    f"The calibrated metric learned from {name} as {signature}, but here that is "
                    f"{now[name]}. Use the same model and variant, or calibrate again."
                )
        probed = probe_text(self.language)
        if self._scorer and now != then:
            probed |= probe_metrics(self._scorer, self.language)
        for name, values in probed.items():
            if not reproduce(self.record.probes.get(name, values), values):
                raise QgevalError(
                    f"The calibrated metric learned from {name} ({then[name]}), whose values are "
                    f"different here ({now[name]}). Install the versions that it learned with, "
                    "or calibrate again."
                )


def _item(case: Case) -> Item:
    source = Input("", case.context, case.answer, case.answer_start, case.references)
    return Item(source, "", case.question)
