"""Converting a checkpoint for CTranslate2, once for all processes on a machine."""

import logging
import os
import shutil
import time
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock, Timeout

from qgeval.specs.sizes import folder_size
from worker.runtime.folders import cache_folder, room_for_conversions
from worker.runtime.hub import Checkpoint
from worker.runtime.networks import load_config, quiet_loading

logger = logging.getLogger(__name__)

# The converter has no error of its own for a model that it does not understand.
_UNSUPPORTED = (ValueError, NotImplementedError, KeyError, AttributeError, AssertionError)
# A folder that was asked for so lately may still be being read.
_SECONDS_TO_LOAD = 600


def converted(
    checkpoint: Checkpoint, precision: str = "float32", *, layers: int | None = None
) -> Path | None:
    """The engine's folder for this model, or None if the engine cannot run it.

    With `layers`, only that many of an encoder's first layers are kept.
    """
    target = _folder(checkpoint, precision, layers)
    target.parent.mkdir(exist_ok=True)
    with FileLock(f"{target}.lock"):
        if not target.is_dir():
            # Renamed only when whole, so that a killed conversion is never loaded.
            partial = Path(f"{target}.partial")
            try:
                _convert(checkpoint, partial, precision, layers)
                partial.rename(target)
            except _UNSUPPORTED as error:
                logger.info("CTranslate2 cannot run %s: %s", checkpoint.name, error)
                return None
            finally:
                shutil.rmtree(partial, ignore_errors=True)
        os.utime(target)
    prune_conversions()
    return target


def is_converted(checkpoint: Checkpoint, precision: str, *, layers: int | None) -> bool:
    return _folder(checkpoint, precision, layers).is_dir()


def prune_conversions() -> None:
    """Remove the least recently loaded, of any version of the engine, until the rest fit."""
    found = []
    for folder in cache_folder().glob("ctranslate2-*/*/"):
        # Another process may have removed or renamed it since.
        with suppress(FileNotFoundError):
            found.append((folder.stat().st_mtime, folder_size(folder), folder))
    excess = sum(size for _, size, _ in found) - room_for_conversions()
    for _, size, folder in sorted(found):
        if excess > 0 and _remove_unless_in_use(folder):
            excess -= size


def _remove_unless_in_use(folder: Path) -> bool:
    target = str(folder).removesuffix(".partial")
    with suppress(Timeout, FileNotFoundError), FileLock(f"{target}.lock", blocking=False):
        if time.time() - folder.stat().st_mtime > _SECONDS_TO_LOAD:
            # Renamed first, so that a half-removed folder is never loaded.
            partial = Path(f"{target}.partial")
            if folder != partial:
                shutil.rmtree(partial, ignore_errors=True)
                folder.rename(partial)
            shutil.rmtree(partial, ignore_errors=True)
            return True
    return False


def _folder(checkpoint: Checkpoint, precision: str, layers: int | None) -> Path:
    name = f"{checkpoint.revision}-{precision}-{layers or 'all'}"
    return cache_folder() / f"ctranslate2-{version('ctranslate2')}" / name


def _convert(checkpoint: Checkpoint, folder: Path, precision: str, layers: int | None) -> None:
    from ctranslate2.converters import TransformersConverter

    config = load_config(checkpoint)
    if layers:
        config.num_hidden_layers = layers
    if config.model_type == "bart":
        # The converter asks for this key, which transformers no longer writes.
        config.normalize_before = False

    converter = TransformersConverter(str(checkpoint.folder), trust_remote_code=False)
    converter.load_model = lambda model_class, path, **_: model_class.from_pretrained(
        path, config=config, dtype="float32"
    )
    with quiet_loading():
        converter.convert(str(folder), quantization=precision, force=True)
