"""A folder of results. It lists the files that qgeval wrote, and only those are ever replaced."""

from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import file_digest
from pathlib import Path
from tempfile import TemporaryDirectory

from qgeval.errors import QgevalError
from qgeval.specs.base import Spec
from qgeval.specs.json_files import read_json
from qgeval.tables.writing import write_chunks

LISTING = ".qgeval-report.json"
EXPORT_LISTING = ".qgeval-export.json"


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


@contextmanager
def adding_to(out: str | Path, listing_name: str, fingerprint: str = "") -> Iterator[Path]:
    """Yields an empty folder, whose files then move to `out` unless one of the user's is there.

    Files that were listed under another fingerprint are removed, so that none passes for new.
    """
    folder = make_folder(out)
    try:
        with TemporaryDirectory(prefix=".partial-", dir=folder) as staging:
            yield Path(staging)
            _move_in(Path(staging), folder, folder / listing_name, fingerprint)
    except OSError as error:
        raise QgevalError(f"{out}: cannot be written ({error.strerror}).") from None


def is_users_own(folder: Path, name: str) -> bool:
    """Whether a file of this name is there that no report wrote, or that has been changed since."""
    return _stands_in_the_way(folder / name, _read(folder / LISTING).files.get(name))


def _move_in(staging: Path, folder: Path, listing_path: Path, fingerprint: str) -> None:
    listing = _read(listing_path)
    paths = (path for path in sorted(staging.rglob("*")) if path.is_file())
    new = {path.relative_to(staging).as_posix(): _digest(path) for path in paths}
    for name, digest in new.items():
        if _stands_in_the_way(folder / name, listing.files.get(name), digest):
            raise QgevalError(
                f"{folder / name} would be replaced, but it is your own file or you have edited "
                "it. Move it, or name another folder."
            )

    kept = listing.files if listing.fingerprint == fingerprint else {}
    for name, digest in listing.files.items():
        if name in new or name not in kept:
            _remove_unchanged(folder, name, digest)
    # Listed before they move, so that after a crash none is taken for the user's.
    listing = _Listing(fingerprint=fingerprint, files=kept | new)
    write_chunks([listing.model_dump_json(indent=2).encode()], listing_path)
    for name in new:
        make_folder((folder / name).parent)
        (staging / name).replace(folder / name)


def _stands_in_the_way(path: Path, *own_digests: str | None) -> bool:
    return path.exists() and not (path.is_file() and _digest(path) in own_digests)


def _remove_unchanged(folder: Path, name: str, digest: str) -> None:
    path = folder / name
    is_inside = path.resolve().is_relative_to(folder.resolve())
    if is_inside and path.is_file() and _digest(path) == digest:
        path.unlink()
        if path.parent != folder and not any(path.parent.iterdir()):
            path.parent.rmdir()


def _read(listing_path: Path) -> _Listing:
    return read_json(listing_path, _Listing) if listing_path.is_file() else _Listing()


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()
