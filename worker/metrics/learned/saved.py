"""A calibration on disk: a JSON record, and arrays of numbers. Nothing is pickled."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import lru_cache
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np

from qgeval.analysis.data import Floats
from qgeval.errors import QgevalError
from qgeval.specs.calibration import RECORD, WEIGHTS, CalibrationRecord, read_record
from worker.metrics.learned.passages import fold_of
from worker.metrics.learned.predictor import Predictor

_ARRAYS = [field.name for field in fields(Predictor)]
# The file may come from someone else. Seven criteria in five folds unpack to 20 MB.
_MOST_BYTES = 10**9


@dataclass(frozen=True)
class Calibration:
    record: CalibrationRecord
    # One that held out each fold, and last the one that learned from every passage.
    predictors: Sequence[Predictor]

    @property
    def variant(self) -> str:
        source, digest = self.record.source, self.record.checksum[:12]
        return f"trained-on:{source}-ratings|predictor:{digest}|passages:held-out"

    def predict(self, features: Floats, passages: Sequence[tuple[str, str]]) -> Floats:
        """On 0-1, by a predictor that never saw the row's passage, given with its document's id."""
        known = {passage: fold_of(self.record.folds, *passage) for passage in set(passages)}
        folds = np.array([known[passage] for passage in passages])
        predicted = np.empty((len(features), len(self.record.scales)))
        for fold in np.unique(folds):
            predicted[folds == fold] = self.predictors[fold].predict(features[folds == fold])
        return predicted

    def on_scales(self, predicted: Floats) -> Floats:
        low, high = np.array([(scale.low, scale.high) for scale in self.record.scales.values()]).T
        return np.asarray(low + (high - low) * predicted.clip(0, 1))


def save(folder: Path, predictors: Sequence[Predictor], **record: Any) -> Calibration:
    weights = BytesIO()
    arrays = {f"{n}_{name}": getattr(p, name) for n, p in enumerate(predictors) for name in _ARRAYS}
    np.savez_compressed(weights, **arrays)
    whole = CalibrationRecord(**record, weights_sha256=sha256(weights.getvalue()).hexdigest())
    whole = whole.model_copy(update={"checksum": whole.digest})
    (folder / WEIGHTS).write_bytes(weights.getvalue())
    (folder / RECORD).write_text(whole.model_dump_json(indent=2) + "\n", encoding="utf-8")
    return Calibration(whole, predictors)


def load(folder: str | Path) -> Calibration:
    record = read_record(folder)
    if record.checksum != record.digest:
        raise QgevalError(
            f"{Path(folder) / RECORD} has been changed. Only its models may be edited: restore "
            "it, or calibrate again."
        )
    return Calibration(record, _read(Path(folder).expanduser() / WEIGHTS, record.weights_sha256))


@lru_cache(maxsize=2)
def _read(path: Path, digest: str) -> list[Predictor]:
    if not path.is_file() or sha256(data := path.read_bytes()).hexdigest() != digest:
        raise QgevalError(f"{path} is missing, or does not belong to the {RECORD} beside it.")
    with np.load(BytesIO(data), allow_pickle=False) as arrays:
        if sum(member.file_size for member in arrays.zip.infolist()) > _MOST_BYTES:
            raise QgevalError(f"{WEIGHTS} is too large to be a calibration's.")
        count = len(arrays.files) // len(_ARRAYS)
        found = [Predictor(*(arrays[f"{n}_{name}"] for name in _ARRAYS)) for n in range(count)]
    if not all(predictor.ends for predictor in found):
        raise QgevalError(f"{WEIGHTS} is damaged. Calibrate again.")
    return found
