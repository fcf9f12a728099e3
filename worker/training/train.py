"""Training from files to a folder."""

import os
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from qgeval.errors import QgevalError
from qgeval.languages import check_language
from qgeval.progress import Progress
from qgeval.specs.base import Language, parse_json
from qgeval.specs.calibration import folder_as_metric
from qgeval.specs.metrics import is_calibrated
from qgeval.specs.reading import pop_reading
from qgeval.specs.scoring import split_names
from qgeval.specs.training import TrainingSettings
from qgeval.splits.inputs import Splits, split_inputs
from qgeval.tables.inputs import read_inputs
from qgeval.tables.records import Input
from qgeval.tables.source import Source
from qgeval.tables.writing import write_csv
from worker.training.pairs import read_pairs
from worker.training.run import RECORD, Record, train_model
from worker.training.task import Point, Trained


@dataclass(frozen=True)
class Run:
    trained: Trained
    # None when QPP learned from question pairs.
    splits: Splits | None
    # What was repaired or left out in reading.
    notes: Counter[str]


def train(
    data: Source | Sequence[Source] = (),
    *,
    model: str | Path,
    out: str | Path,
    language: Language = "en",
    pairs: Source | None = None,
    progress: Progress = lambda done, total: None,
    on_point: Callable[[Point], None] = lambda point: None,
    **settings: Any,
) -> Run:
    """Train on one or more tables of inputs, merged. `settings` are those of `TrainingSettings`.

    `out` gets the best model, curves.csv, training.json and the held-out inputs as test.csv.
    Called again after a stop, it resumes. For QPP, `pairs` may take the place of `data`.
    """
    check_language(language)
    reading = pop_reading(settings, language)
    spec = TrainingSettings.parse({"model": str(model), **settings, **_rewards(settings)})
    if (earlier := Path(model).expanduser() / RECORD).is_file():
        record = parse_json(earlier.read_bytes(), str(earlier), Record)
        spec = spec.on_split(record.settings.split_seed)
    sources = list(data) if isinstance(data, Sequence) and not isinstance(data, str) else [data]
    if pairs is not None and (sources or spec.objective != "qpp"):
        raise QgevalError("Question pairs are for the objective qpp, in place of inputs.")
    if pairs is None and not sources:
        raise QgevalError("Give at least one table of inputs.")
    folder = Path(out)
    _check_writable(folder, spec)
    notes: Counter[str] = Counter()
    inputs = (row for file in sources for row in read_inputs(file, notes=notes, **reading))
    splits = split_inputs(inputs, spec.split_seed) if sources else None
    trained = train_model(
        splits or Splits((), (), ()),
        spec,
        folder,
        language=language,
        on_point=on_point,
        on_step=progress,
        pairs=() if pairs is None else read_pairs(pairs),
    )
    if splits:
        write_csv(map(_row, splits.test), folder / "test.csv")
    return Run(trained, splits, notes)


def _rewards(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The reward and its models, where a calibration's folder stands in it for a metric."""
    models = {role: str(name) for role, name in (settings.get("reward_models") or {}).items()}
    parts = [part.partition("=") for part in split_names(str(settings.get("reward") or ""))]
    named = [folder_as_metric(name.strip(), models) + "".join(rest) for name, *rest in parts]
    if not any(map(is_calibrated, (part.partition("=")[0] for part in named))):
        return {}
    return {"reward": ",".join(named), "reward_models": models}


def _check_writable(folder: Path, spec: TrainingSettings) -> None:
    if folder.resolve() == Path(spec.model).expanduser().resolve():
        raise QgevalError(f"{folder} is the model to start from. Choose another folder.")
    nearest = next(path for path in (folder, *folder.resolve().parents) if path.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise QgevalError(f"{nearest} is not a folder that can be written.")
    if (folder / RECORD).exists() or not folder.exists():
        return
    # Training replaces test.csv and clears checkpoints/, which must not be the user's own.
    ours = (
        path.name.startswith(("step-", "best-", "partial")) for path in folder.glob("checkpoints/*")
    )
    if (folder / "test.csv").exists() or not all(ours):
        raise QgevalError(f"{folder} holds files that training would replace. Choose another.")


def _row(source: Input) -> dict[str, object]:
    names = ("input_id", "context", "answer", "answer_start", "passage_id", "document_id")
    references = {
        "reference" if place == 1 else f"reference_{place}": text
        for place, text in enumerate(source.references, 1)
    }
    return source.extra | {name: getattr(source, name) for name in names} | references
