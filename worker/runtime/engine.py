"""Whether a model runs on CTranslate2 on this machine. If it does not, the caller uses torch."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from worker.runtime.conversion import converted
from worker.runtime.devices import device
from worker.runtime.hub import Checkpoint

logger = logging.getLogger(__name__)

Model = TypeVar("Model")

# As in "Library libcublas.so.12 is not found or cannot be loaded".
_MISSING_LIBRARY = "cannot be loaded"
# No further model is converted or tried on these.
_unusable_devices: set[str] = set()


def on_engine(
    checkpoint: Checkpoint,
    load: Callable[[Path], Model],
    try_out: Callable[[Model], object],
    precision: str = "float32",
) -> Model | None:
    """What `load` makes of the converted folder, if `try_out` can run it.

    The engine's wheels may want other CUDA libraries than torch's, and say so only when they run.
    """
    prefers_torch = device() == "mps" and precision == "float32"
    if prefers_torch or device() in _unusable_devices:
        return None
    folder = converted(checkpoint, precision)
    if folder is None:
        return None
    try:
        model = load(folder)
        try_out(model)
    except (RuntimeError, ValueError) as error:
        logger.warning("CTranslate2 cannot run %s here, so torch does: %s", checkpoint.name, error)
        if _MISSING_LIBRARY in str(error):
            _unusable_devices.add(device())
        return None
    return model
