"""The training loop, for every objective. accelerate handles devices, precision and state."""

import random
from collections import defaultdict
from collections.abc import Callable, Sequence
from math import ceil, isfinite
from pathlib import Path
from typing import Any

import torch
from accelerate import Accelerator
from accelerate.state import AcceleratorState

from qgeval.errors import QgevalError
from qgeval.progress import Progress
from qgeval.specs.training import TrainingSettings
from qgeval.specs.training_figures import VALIDATION
from worker.runtime.devices import device
from worker.training.checkpoints import Checkpoints, TrainingState
from worker.training.task import Figures, Point, Task, chunks, shuffled

_LARGEST_GRADIENT = 1.0


class Loop:
    def __init__(
        self,
        task: Task,
        settings: TrainingSettings,
        folder: Path,
        on_point: Callable[[Point], None],
        on_step: Progress,
    ) -> None:
        self._task, self._settings = task, settings
        self._on_point, self._on_step = on_point, on_step
        # accelerate keeps the first precision that a process asks for; a worker runs many jobs.
        AcceleratorState._reset_state(reset_partial_state=True)
        precision = "no" if settings.precision == "float32" else settings.precision
        self._accelerator = Accelerator(cpu=device() == "cpu", mixed_precision=precision)
        optimizer = torch.optim.AdamW(
            [parameter for parameter in task.network.parameters() if parameter.requires_grad],
            lr=settings.rate,
            eps=settings.adam_epsilon,
            weight_decay=0,
            fused=True,
        )
        _, self._optimizer = self._accelerator.prepare(task.network, optimizer)
        self.checkpoints = Checkpoints(folder, self._accelerator)
        self._per_step = settings.batch_size * settings.accumulation
        self._per_epoch = ceil(len(task.examples[0]) / self._per_step)
        self.total = settings.max_steps or settings.epochs * self._per_epoch

    def run(self, signature: str) -> TrainingState:
        """Train to the end, and leave the best weights in the network."""
        progress = self.checkpoints.resume(signature)
        if not progress.step:
            progress.start = self._validate(progress)
        order: list[Sequence[Any]] = []
        while progress.step < self.total:
            epoch, place = divmod(progress.step, self._per_epoch)
            if not order or not place:
                examples = shuffled(self._task.examples[0], self._settings.seed, epoch)
                order = chunks(examples, self._per_step)
            figures = self.update(order[place], progress.step)
            progress.step += 1
            self._on_step(progress.step, self.total)
            self._record(progress, figures)
            if progress.step == self.total or progress.step % self._per_epoch == 0:
                self._keep_if_best(progress, self._validate(progress))
            if progress.step < self.total and progress.step % self._settings.checkpoint_steps == 0:
                self._on_step(progress.step, self.total)
                self.checkpoints.save(progress)
        if progress.best_step != self.total:
            self.checkpoints.load_best(self._task.network, progress.best_step)
        return progress

    def update(self, examples: Sequence[Any], step: int) -> Figures:
        # A step's randomness depends on nothing before it, not even on a reward model's loading.
        torch.manual_seed(random.Random(f"{self._settings.seed} {step}").getrandbits(63))
        totals: Figures = defaultdict(float)
        losses = self._task.losses(chunks(examples, self._settings.batch_size))
        # An encoder's passes do not go through `forward`, which accelerate wraps.
        while True:
            with self._accelerator.autocast():
                share = next(losses, None)
            if share is None:
                break
            loss, figures = share
            for name, value in {"loss": loss.item(), **figures}.items():
                totals[name] += value
            if loss.requires_grad:
                self._accelerator.backward(loss)
        _check_finite(totals, step + 1)
        parameters = [p for p in self._task.network.parameters() if p.grad is not None]
        if parameters:
            self._accelerator.clip_grad_norm_(parameters, _LARGEST_GRADIENT)
            self._optimizer.step()
            self._optimizer.zero_grad()
        return totals

    def evaluate(self, examples: Sequence[Any], step: int) -> Figures:
        settings = self._settings
        chosen = shuffled(examples, settings.split_seed)[: settings.evaluation_size]
        self._task.network.eval()
        with torch.no_grad(), self._accelerator.autocast():
            figures = self._task.evaluate(chosen, lambda: self._on_step(step, self.total))
        _check_finite(figures, step)
        return figures

    def _validate(self, progress: TrainingState) -> Figures:
        figures = self.evaluate(self._task.examples[1], progress.step)
        self._record(progress, {VALIDATION + name: value for name, value in figures.items()})
        return figures

    def _keep_if_best(self, progress: TrainingState, figures: Figures) -> None:
        if not progress.best or self._task.merit(figures) > self._task.merit(progress.best):
            progress.best, progress.best_step = figures, progress.step
            if progress.step < self.total:
                self._on_step(progress.step, self.total)
                self.checkpoints.save_best(self._task.network, progress.step)

    def _record(self, progress: TrainingState, figures: Figures) -> None:
        for name, value in figures.items():
            point = Point(progress.step, progress.step / self._per_epoch, name, value)
            progress.points.append(point)
            self._on_point(point)


def _check_finite(figures: Figures, step: int) -> None:
    if not all(map(isfinite, figures.values())):
        raise QgevalError(
            f"The loss is no longer a number at step {step}. Lower the learning rate, or choose "
            "float32 or bf16: T5 overflows in fp16."
        )
