"""Training a model: the one entry point for commands and jobs."""

import hashlib
import shutil
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from pydantic import TypeAdapter

from qgeval.errors import QgevalError
from qgeval.progress import Progress
from qgeval.reports.training_curves import draw_curves
from qgeval.signatures import versions
from qgeval.specs.base import Language, parse_json
from qgeval.specs.training import TrainingSettings
from qgeval.specs.training_figures import CHECKPOINTS
from qgeval.splits.inputs import Splits
from qgeval.splits.memory import read_memory, write_memory
from qgeval.splits.training_checks import check_training
from qgeval.tables.records import Input
from qgeval.tables.writing import write_csv
from worker.generation.methods.stored import stored_method
from worker.generation.window import window_passage
from worker.runtime.devices import device
from worker.runtime.generator_memory import reuse_freed_memory
from worker.runtime.hub import fetch, require_models
from worker.training.pairs import Pair
from worker.training.task import Point, Sample, Task, Trained

__all__ = ["Point", "Trained", "train_model"]

RECORD = "training.json"
_SIGNED = {"objective", "reward", "lora", "precision", "seed"}
_SAMPLE_CHARACTERS = 240


@dataclass(frozen=True)
class Record:
    settings: TrainingSettings
    language: Language
    result: Trained


def train_model(
    splits: Splits,
    settings: TrainingSettings,
    folder: Path,
    *,
    language: Language,
    on_point: Callable[[Point], None] = lambda point: None,
    on_step: Progress = lambda done, total: None,
    pairs: Sequence[Pair] = (),
) -> Trained:
    """Train, or go on from the last checkpoint, and leave the best model in `folder`.

    `on_step` is called at every step, during evaluations, and before anything is written; it may
    raise to stop the run. With `pairs`, QPP learns from these and not from `splits`.
    """
    if not pairs:
        check_training(settings, splits, language)
    require_models()
    # These import torch, which may not be installed.
    import torch

    from worker.training.checkpoints import check_same_run
    from worker.training.loop import Loop
    from worker.training.preference_task import PreferenceTask

    if settings.precision == "fp16" and device() != "cuda":
        raise QgevalError("fp16 needs CUDA. Without it, choose float32 or bf16.")
    if (folder / "config.json").exists() and not (folder / RECORD).exists():
        raise QgevalError(f"{folder} already holds a model. Choose another folder.")
    reuse_freed_memory()
    torch.manual_seed(settings.seed)
    task = _task(splits, settings, language, pairs)
    signature = _signature(task, settings, language, pairs or splits)
    if (folder / RECORD).exists():
        result = parse_json((folder / RECORD).read_bytes(), str(folder / RECORD), Record).result
        check_same_run(folder, result.signature, signature)
        if (folder / "config.json").exists():
            shutil.rmtree(folder / CHECKPOINTS, ignore_errors=True)
            return result
    try:
        # Before a checkpoint is loaded, while the network is still the starting model.
        before = task.sample_questions()
        loop = Loop(task, settings, folder, on_point, on_step)
        progress = loop.run(signature)
        test = loop.evaluate(task.examples[2], loop.total)
        after = task.sample_questions()
    except torch.OutOfMemoryError:
        raise QgevalError(
            "The GPU ran out of memory. Lower batch_size, and raise accumulation to match."
        ) from None
    result = Trained(
        signature=signature,
        steps=loop.total,
        best_step=progress.best_step,
        start=progress.start,
        validation=progress.best,
        test=test,
        notes=dict(task.notes),
        samples=_samples(before, after),
        preference=task.rates if isinstance(task, PreferenceTask) else None,
    )
    on_step(loop.total, loop.total)
    staged = loop.checkpoints.scratch()
    task.save(staged)
    _write_curves(progress.points, progress.best_step, staged)
    write_memory(read_memory(fetch(settings.model).folder) | splits.memory, staged)
    record = TypeAdapter(Record).dump_json(Record(settings, language, result), indent=2)
    (staged / RECORD).write_bytes(record)
    # The record marks the folder as a run's, and without config.json a folder is no model.
    places = {RECORD: -1, "config.json": 1}
    for path in sorted(staged.iterdir(), key=lambda path: places.get(path.name, 0)):
        path.replace(folder / path.name)
    shutil.rmtree(folder / CHECKPOINTS)
    return result


def _task(
    splits: Splits, settings: TrainingSettings, language: Language, pairs: Sequence[Pair]
) -> Task:
    from worker.training.classifier_task import ClassifierTask
    from worker.training.clue_task import ClueTask
    from worker.training.generator_task import GeneratorTask
    from worker.training.line_task import LineTask
    from worker.training.phrase_task import PhraseTask
    from worker.training.preference_task import PreferenceTask

    earlier = stored_method(fetch(settings.model).folder)
    if earlier not in (None, settings.method):
        also = " and questions_per_line all" if earlier == "lopez" else ""
        raise QgevalError(
            f"This model was trained with the preset {earlier}{also}, and can be trained further "
            "only in the same way."
        )
    if settings.method:
        tasks = {"lopez": LineTask, "liu": ClueTask, "yue": PhraseTask}
        return tasks[settings.method](splits, settings, language)
    if settings.objective == "dpo":
        return PreferenceTask(splits, settings, language)
    if settings.trains_generator:
        return GeneratorTask(splits, settings, language)
    return ClassifierTask(splits, settings, pairs)


def _write_curves(points: Sequence[Point], best_step: int, folder: Path) -> None:
    write_csv(map(asdict, points), folder / "curves.csv")
    (folder / "curves.pdf").write_bytes(draw_curves(points, best_step))


def _samples(before: list[tuple[Input, str]], after: list[tuple[Input, str]]) -> list[Sample]:
    return [
        Sample(_excerpt(source), source.answer, old, new)
        for (source, old), (_, new) in zip(before, after, strict=True)
    ]


def _excerpt(source: Input) -> str:
    longest = len(source.answer) + _SAMPLE_CHARACTERS
    excerpt = window_passage(source, lambda text: len(text) <= longest)
    opening = "" if source.context.startswith(excerpt) else "… "
    ending = "" if source.context.endswith(excerpt) else " …"
    return opening + excerpt + ending


def _signature(
    task: Task, settings: TrainingSettings, language: Language, data: Splits | Sequence[Pair]
) -> str:
    # The models count by their revisions, wherever their folders are.
    decisive = settings.model_dump(exclude={"model", "reward_models", "checkpoint_steps"})
    parts = (data.train, data.validation, data.test) if isinstance(data, Splits) else (data,)
    digest = hashlib.sha256()
    for number, rows in enumerate(parts):
        for row in rows:
            digest.update(ascii((number, row)).encode())
    shown = settings.model_dump(include=_SIGNED, exclude_none=True) | {
        "language": language,
        "settings": hashlib.sha256(ascii(decisive).encode()).hexdigest()[:12],
        "data": digest.hexdigest()[:12],
    }
    named = (f"{name}:{value}" for name, value in shown.items())
    return "|".join([*named, task.signature, versions("transformers", "qgeval")])
