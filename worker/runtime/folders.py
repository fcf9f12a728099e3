import os
from pathlib import Path

from qgeval.errors import QgevalError
from qgeval.specs.sizes import bytes_allowed

_DEFAULT_GB = 20
# The rest is for converted models.
_SHARE_OF_EACH_DATABASE = 0.1


def cache_folder() -> Path:
    """Converted models, scores and replies. Deleting it loses only what they cost."""
    caches = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache")
    folder = Path(os.environ.get("QGEVAL_CACHE") or caches / "qgeval").expanduser()
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise QgevalError(
            f"The cache folder {folder} cannot be made ({error.strerror}). Set QGEVAL_CACHE."
        ) from None
    return folder


def room_for_database() -> float:
    """Bytes for the scores, and as many for the replies."""
    return _room() * _SHARE_OF_EACH_DATABASE


def room_for_conversions() -> float:
    return _room() - 2 * room_for_database()


def _room() -> float:
    return bytes_allowed("QGEVAL_CACHE_GB", _DEFAULT_GB)
