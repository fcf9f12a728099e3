"""Models that stay in memory between chunks of work, within a budget."""

import gc
import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from qgeval.specs.sizes import bytes_allowed
from worker.runtime.hub import Checkpoint

Model = TypeVar("Model")

_DEFAULT_GB = 6
_lock = threading.RLock()
# From least to most recently used.
_models: dict[tuple[Checkpoint, Hashable], tuple[Any, int]] = {}


def keep_loaded(checkpoint: Checkpoint, variant: Hashable, load: Callable[[], Model]) -> Model:
    """What `load` returned for this checkpoint and variant, calling it only if need be."""
    key = (checkpoint, variant)
    with _lock:
        if key in _models:
            model: Model
            model, size = _models.pop(key)
        else:
            size = checkpoint.size
            _make_room(size)
            model = load()
        _models[key] = model, size
        return model


def _make_room(needed: int) -> None:
    budget = bytes_allowed("QGEVAL_MODEL_MEMORY_GB", _DEFAULT_GB)
    before = len(_models)
    while _models and needed + sum(size for _, size in _models.values()) > budget:
        del _models[next(iter(_models))]
    if len(_models) < before:
        gc.collect()
