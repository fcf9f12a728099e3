"""A report's folder. It lists its files, so that an earlier report's never pass for this one's."""

from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path

from qgeval.errors import QgevalError
from qgeval.specs.base import Spec
from qgeval.specs.json_files import read_json

LISTING = ".qgeval-report.json"


class _Listing(Spec):
    # Equal for reports that differ only in their formats.
    fingerprint: str = ""
    # Each file's SHA-256, by its path within the folder.
    files: dict[str, str] = {}


def make_folder(path: str | Path) -> Path:
    try:
        Path(path).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise QgevalError(f"{path}: cannot be used as a folder ({error.strerror}).") from None
    return Path(path)


def clear_other_report(folder: Path, fingerprint: str) -> None:
    """Remove the files that another report wrote here, unless someone has changed them since."""
    listing = _read(folder)
    if listing.fingerprint == fingerprint:
        return
    for name, digest in listing.files.items():
        path = folder / name
        inside = path.resolve().is_relative_to(folder.resolve())
        if inside and path.is_file() and _digest(path) == digest:
            path.unlink()
            if path.parent != folder and not any(path.parent.iterdir()):
                path.parent.rmdir()
    _write(folder, _Listing(fingerprint=fingerprint))


def list_files(folder: Path, paths: Iterable[Path]) -> None:
    listing = _read(folder)
    added = {path.relative_to(folder).as_posix(): _digest(path) for path in paths}
    _write(folder, listing.model_copy(update={"files": listing.files | added}))


def _read(folder: Path) -> _Listing:
    return read_json(folder / LISTING, _Listing) if (folder / LISTING).is_file() else _Listing()


def _write(folder: Path, listing: _Listing) -> None:
    (folder / LISTING).write_text(listing.model_dump_json(indent=2), encoding="utf-8")


def _digest(path: Path) -> str:
    return sha256(path.read_bytes()).hexdigest()
