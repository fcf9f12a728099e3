"""Training from files to a folder."""

import hashlib
import os
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from qgeval.errors import QgevalError
from qgeval.languages import check_language
from qgeval.progress import Progress
from qgeval.specs.base import Language, parse_json
from qgeval.specs.calibration import folder_as_metric
from qgeval.specs.reading import pop_reading
from qgeval.specs.scoring import split_names
from qgeval.specs.training import TrainingSettings
from qgeval.splits.inputs import Splits, split_inputs
from qgeval.splits.memory import MEMORY_FILE, Memory, digests_of, read_memory
from qgeval.tables.inputs import read_inputs
from qgeval.tables.language_check import checking_language
from qgeval.tables.preferences import read_preferences
from qgeval.tables.records import Input
from qgeval.tables.source import Source
from qgeval.tables.writing import write_csv
from worker.runtime.folders import cache_folder
from worker.runtime.hub import fetch
from worker.training.pairs import read_pairs
from worker.training.run import RECORD, Record, train_model
from worker.training.task import Point, Trained

_WRITTEN = ("test.csv", "curves.csv", "curves.pdf", MEMORY_FILE)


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
    validation: Source | None = None,
    test: Source | None = None,
    pairs: Source | None = None,
    progress: Progress = lambda done, total: None,
    on_point: Callable[[Point], None] = lambda point: None,
    **settings: Any,
) -> Run:
    """Train on one or more tables of inputs, merged. `settings` are those of `TrainingSettings`.

    For DPO the tables hold preferences. `validation` and `test` are official splits; one that is
    not given is taken from `data`. For QPP, `pairs` may take the place of all three.

    `out` gets the best model, its curves, training.json and the held-out inputs as test.csv.
    Called again after a stop, it resumes.
    """
    language = check_language(language)
    reading = pop_reading(settings, language)
    spec = TrainingSettings.parse({"model": str(model), **settings, **_with_calibration(settings)})
    if (earlier := Path(model).expanduser() / RECORD).is_file():
        record = parse_json(earlier.read_bytes(), str(earlier), Record)
        spec = spec.on_split(record.settings.split_seed)
    sources = list(data) if isinstance(data, Sequence) and not isinstance(data, str) else [data]
    official = validation is not None or test is not None
    if pairs is not None and (sources or official or spec.objective != "qpp"):
        raise QgevalError("Question pairs are for the objective qpp, in place of inputs.")
    if pairs is None and not sources:
        raise QgevalError("Give at least one table of inputs.")
    folder = Path(out)
    _check_writable(folder, spec)
    notes: Counter[str] = Counter()
    reader = read_preferences if spec.objective == "dpo" else read_inputs

    def read(*files: Source | None) -> list[Input]:
        given = (file for file in files if file is not None)
        rows = (row for file in given for row in reader(file, notes=notes, **reading))
        return list(checking_language(rows, language))

    splits = None
    if sources:
        inputs = read(*sources)
        splits = split_inputs(
            inputs,
            spec.split_seed,
            validation=None if validation is None else read(validation),
            test=None if test is None else read(test),
            earlier=_memory_of(fetch(spec.model).folder, inputs),
        )
    with _only_run_in(folder):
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


@contextmanager
def _only_run_in(folder: Path) -> Iterator[None]:
    """The lock lies elsewhere, since the folder's files make up the model's revision."""
    name = hashlib.sha256(os.fsencode(folder.resolve())).hexdigest()[:16]
    try:
        held = FileLock(cache_folder() / f"training-{name}.lock").acquire(blocking=False)
    except Timeout:
        raise QgevalError(
            f"Another run is training into {folder}. Wait for it, or choose another folder."
        ) from None
    with held:
        yield


def _memory_of(model: Path, inputs: Sequence[Input]) -> Memory:
    if (model / MEMORY_FILE).exists() or not (model / RECORD).exists():
        return read_memory(model)
    # An earlier release kept only the test inputs. Data that have any are that run's own data.
    held_out = digests_of(read_inputs(model / "test.csv") if (model / "test.csv").exists() else ())
    given = digests_of(inputs)
    return Memory(validated=given - held_out) if given & held_out else Memory()


def _with_calibration(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The settings that change where a calibration's folder stands for a metric."""
    models = {role: str(name) for role, name in (settings.get("reward_models") or {}).items()}
    changed: dict[str, Any] = {}
    for setting in ("reward", "metrics"):
        given = settings.get(setting) or ""
        listed = map(str, given) if isinstance(given, list | tuple) else split_names(str(given))
        parts = [part.partition("=") for part in listed]
        named = [folder_as_metric(name.strip(), models) + "".join(rest) for name, *rest in parts]
        if named:
            changed |= {setting: ",".join(named), "reward_models": models}
    return changed


def _check_writable(folder: Path, spec: TrainingSettings) -> None:
    if folder.resolve() == Path(spec.model).expanduser().resolve():
        raise QgevalError(f"{folder} is the model to start from. Choose another folder.")
    nearest = next(path for path in (folder, *folder.resolve().parents) if path.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise QgevalError(f"{nearest} is not a folder that can be written.")
    if (folder / RECORD).exists() or not folder.exists():
        return
    # Training replaces these files and clears checkpoints/, which must not be the user's own.
    ours = (
        path.name.startswith(("step-", "best-", "partial")) for path in folder.glob("checkpoints/*")
    )
    if any((folder / name).exists() for name in _WRITTEN) or not all(ours):
        raise QgevalError(f"{folder} holds files that training would replace. Choose another.")


def _row(source: Input) -> dict[str, object]:
    names = ("input_id", "context", "answer", "answer_start", "passage_id", "document_id")
    references = {
        "reference" if place == 1 else f"reference_{place}": text
        for place, text in enumerate(source.references, 1)
    }
    return source.extra | {name: getattr(source, name) for name in names} | references
