"""What a run keeps on disk. Everything is written under another name and renamed when whole."""

import shutil
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from accelerate import Accelerator
from pydantic import TypeAdapter

from qgeval.errors import QgevalError
from qgeval.specs.base import parse_json
from qgeval.specs.training_figures import CHECKPOINTS
from worker.training.task import Figures, Point


@dataclass
class TrainingState:
    # Of the settings, the models and the data.
    signature: str
    step: int = 0
    best_step: int = 0
    start: Figures = field(default_factory=dict)
    best: Figures = field(default_factory=dict)
    points: list[Point] = field(default_factory=list)


class Checkpoints:
    def __init__(self, folder: Path, accelerator: Accelerator) -> None:
        self._root, self._accelerator = folder / CHECKPOINTS, accelerator
        # The last checkpoint's best weights must outlive any better ones found since.
        self._needed: set[str] = set()
        accelerator.register_save_state_pre_hook(_leave_out_frozen)

    def resume(self, signature: str) -> TrainingState:
        """Load the last whole checkpoint, if there is one."""
        last = max(self._root.glob("step-*"), default=None)
        if last is None:
            return TrainingState(signature)
        path = last / "progress.json"
        progress = parse_json(path.read_bytes(), str(path), TrainingState)
        check_same_run(self._root.parent, progress.signature, signature)
        self._accelerator.load_state(str(last), strict=False)
        self._needed = {last.name, _name("best", progress.best_step)}
        return progress

    def save(self, progress: TrainingState) -> None:
        partial = self.scratch()
        # safetensors refuses tensors that are shared.
        self._accelerator.save_state(str(partial), safe_serialization=False)
        (partial / "progress.json").write_bytes(TypeAdapter(TrainingState).dump_json(progress))
        self._needed = {_name("step", progress.step), _name("best", progress.best_step)}
        self._publish(partial, _name("step", progress.step))

    def save_best(self, network: Any, step: int) -> None:
        partial = self.scratch()
        torch.save(_trained_weights(network), partial / "weights.pt")
        self._publish(partial, _name("best", step))

    def load_best(self, network: Any, step: int) -> None:
        path = self._root / _name("best", step) / "weights.pt"
        weights = torch.load(path, map_location="cpu", weights_only=True)
        network.load_state_dict(weights, strict=False)

    def scratch(self) -> Path:
        partial = self._root / "partial"
        shutil.rmtree(partial, ignore_errors=True)
        partial.mkdir(parents=True)
        return partial

    def _publish(self, partial: Path, name: str) -> None:
        shutil.rmtree(self._root / name, ignore_errors=True)
        partial.rename(self._root / name)
        for old in self._root.iterdir():
            if old.name not in {name, *self._needed}:
                shutil.rmtree(old)


def check_same_run(folder: Path, found: str, signature: str) -> None:
    if found != signature:
        raise QgevalError(
            f"{folder} holds a run with other settings, models or data. Repeat that run as it "
            "was, or choose another folder."
        )


def _trained_weights(network: Any) -> dict[str, torch.Tensor]:
    """With LoRA, the rest are those of the starting model, which is loaded anyway."""
    parameters = network.named_parameters(remove_duplicate=False)
    frozen = {name for name, parameter in parameters if not parameter.requires_grad}
    return {name: value for name, value in network.state_dict().items() if name not in frozen}


def _leave_out_frozen(networks: list[Any], weights: list[Any], folder: str) -> None:
    weights[:] = map(_trained_weights, networks)


def _name(kind: str, step: int) -> str:
    return f"{kind}-{step:012}"
