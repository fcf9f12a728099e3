"""Generate questions, score them, and compare the scores with human ratings."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from qgeval.cores import stop_spinning

if TYPE_CHECKING:
    from qgeval.pairing.files import preferences
    from qgeval.power.plan_files import plan
    from qgeval.reports.analyze import analyze
    from worker.calibration.calibrate import calibrate
    from worker.generation.generate import generate
    from worker.metrics.score import score
    from worker.training.train import train

__all__ = ["analyze", "calibrate", "generate", "plan", "preferences", "score", "train"]

stop_spinning()

# Imported on first use, so that `qgeval --help` and the web process stay light.
_HOMES = {
    "analyze": "qgeval.reports.analyze",
    "calibrate": "worker.calibration.calibrate",
    "generate": "worker.generation.generate",
    "plan": "qgeval.power.plan_files",
    "preferences": "qgeval.pairing.files",
    "score": "worker.metrics.score",
    "train": "worker.training.train",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'qgeval' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
