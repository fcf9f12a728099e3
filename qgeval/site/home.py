"""The data folder, and the small files in it that the settings depend on."""

import errno
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile

from filelock import FileLock, Timeout

from qgeval.errors import QgevalError

HOME = Path(os.environ.get("QGEVAL_HOME") or "~/.qgeval").expanduser().resolve()
# Written by `serve`, so that other commands print links to the port that it listens on.
ADDRESS_FILE = HOME / "address"
# Left by a restore until its studies are marked as copies, which must wait for the migrations.
RESTORED_FILE = HOME / "restored"
KEY_FILE = HOME / "secret_key"
DATABASE_FILE = HOME / "qgeval.sqlite3"
FILES = HOME / "files"
# The system frees it when the process ends, however that happens.
_SERVE_LOCK = FileLock(HOME / "serve.lock")


def create() -> None:
    with _explaining_errors():
        HOME.mkdir(mode=0o700, parents=True, exist_ok=True)


def require_writable() -> None:
    create()
    with _explaining_errors():
        TemporaryFile(dir=HOME).close()
    # Not by opening them: closing a file drops this process's SQLite locks on it.
    for path in (FILES, *HOME.glob("*.sqlite3*"), *HOME.glob("*.lock")):
        if path.exists() and not os.access(path, os.W_OK):
            raise _unwritable(f"{path.name} is read-only")


def claim_for_serving() -> None:
    """A second server would double every worker, and point raters' links at its own port."""
    require_writable()
    try:
        _SERVE_LOCK.acquire(blocking=False)
    except Timeout:
        raise QgevalError(
            f"qgeval is running on the data folder {HOME} already, at {base_url()}. "
            "Stop it first, or set QGEVAL_HOME to another folder."
        ) from None


def start_lock() -> FileLock:
    """Held while first-run files and tables are made, since several processes start at once."""
    require_writable()
    return FileLock(HOME / "start.lock")


def write(path: Path, text: str) -> None:
    """Whole or not at all, should the disk be full. Call with the start lock held."""
    if not path.exists() or path.read_text() != text:
        draft = path.with_suffix(".new")
        draft.touch(mode=0o600)
        draft.write_text(text)
        draft.replace(path)


def keep_private() -> None:
    """The data folder may be one that its owner made, and that every user can enter."""
    FILES.mkdir(mode=0o700, exist_ok=True)
    # Before SQLite opens it, whose journals take its permissions.
    if not (os.environ.get("DATABASE_URL") or DATABASE_FILE.exists()):
        DATABASE_FILE.touch(mode=0o600)
    for path in (FILES, DATABASE_FILE):
        # What was shared with a group alone was shared on purpose.
        with suppress(FileNotFoundError, PermissionError):
            if (mode := path.stat().st_mode) & 0o007:
                path.chmod(mode & 0o700)


def secret_key() -> str:
    if not KEY_FILE.exists():
        with start_lock():
            if not KEY_FILE.exists():
                write(KEY_FILE, secrets.token_urlsafe(50))
    return KEY_FILE.read_text()


def base_url() -> str:
    remembered = ADDRESS_FILE.read_text() if ADDRESS_FILE.exists() else "http://127.0.0.1:8000"
    return (os.environ.get("QGEVAL_BASE_URL") or remembered).rstrip("/")


@contextmanager
def _explaining_errors() -> Iterator[None]:
    """A full disk is passed over, since the server outlasts one."""
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise _unwritable(str(error.strerror).lower()) from None


def _unwritable(why: str) -> QgevalError:
    return QgevalError(
        f"The data folder {HOME} cannot be written to ({why}). "
        "Change its permissions, or set QGEVAL_HOME to another folder."
    )
