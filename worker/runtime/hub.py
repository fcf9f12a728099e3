"""From a hub name or a folder to local files and their revision."""

import hashlib
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from qgeval.errors import QgevalError

_LIBRARIES = ("torch", "transformers", "ctranslate2", "bert_score", "peft")
# No Python files: a repository's own code is never fetched, let alone run.
_SETTINGS = ("*.json", "*.txt", "*.model", "*.spm", "*.jinja")
_WEIGHTS = ("*.safetensors", "pytorch_model*.bin")


class ModelUnavailableError(QgevalError):
    """The model is neither a folder, nor cached, nor downloadable."""


@dataclass(frozen=True)
class Checkpoint:
    name: str
    folder: Path
    # The hub's commit, or a digest of a folder's files.
    revision: str

    @property
    def signature(self) -> str:
        return f"{self.name}@{self.revision[:12]}"

    @property
    def size(self) -> int:
        """Bytes of weights."""
        return sum(path.stat().st_size for path in _weights(self.folder))


def require_models() -> None:
    """Call this before importing a model library."""
    if missing := [name for name in _LIBRARIES if find_spec(name) is None]:
        raise QgevalError(
            f"Running a model needs {', '.join(missing)}. "
            'In qgeval\'s folder, run: pip install ".[models]"'
        )


def fetch(name: str) -> Checkpoint:
    """Find or download a model. A process keeps to the first hub revision that it sees."""
    require_models()
    folder = Path(name).expanduser()
    if not folder.is_dir():
        if name.startswith(("/", "~", ".")):
            raise ModelUnavailableError(f"There is no folder {name}.")
        return _download(name)
    if not _is_complete(folder):
        raise QgevalError(f"The folder {name} holds no model: it needs config.json and weights.")
    settings = (path for pattern in _SETTINGS for path in folder.glob(pattern))
    digest = hashlib.sha256()
    for path in sorted({*settings, *_weights(folder)}):
        digest.update(_file_digest(path.resolve(), path.stat().st_mtime_ns))
    return Checkpoint(folder.resolve().name, folder.resolve(), digest.hexdigest())


@cache
def _download(name: str) -> Checkpoint:
    from huggingface_hub import snapshot_download
    from tqdm import tqdm

    class Bar(tqdm):  # type: ignore[misc]
        """Shown only on a terminal, and only if there is something to wait for."""

        def __init__(self, *args: Any, **options: Any) -> None:
            super().__init__(*args, **options | {"disable": None, "leave": False, "delay": 2})

    advice = (
        "Check the name and the connection, and set HF_TOKEN if the model is gated. Or download "
        "it elsewhere and give its folder, or choose another model."
    )
    for weights in _WEIGHTS:
        try:
            # Without a connection this answers from the hub's local cache.
            found = snapshot_download(
                name, allow_patterns=[*_SETTINGS, weights], ignore_patterns="*/*", tqdm_class=Bar
            )
        # The hub's errors, and those of the HTTP library beneath it, share no narrower class.
        except Exception as error:
            raise ModelUnavailableError(
                f"The model {name} could not be downloaded ({type(error).__name__}). {advice}"
            ) from error
        if _is_complete(folder := Path(found)):
            return Checkpoint(name, folder, folder.name)
    raise ModelUnavailableError(f"No transformers weights were found for {name}. {advice}")


def _weights(folder: Path) -> list[Path]:
    return next(filter(None, (list(folder.glob(pattern)) for pattern in _WEIGHTS)), [])


def _is_complete(folder: Path) -> bool:
    return (folder / "config.json").is_file() and bool(_weights(folder))


@lru_cache(maxsize=256)
def _file_digest(path: Path, modified: int) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
