"""Reading settings and records from a JSON file."""

from pathlib import Path

from qgeval.errors import QgevalError
from qgeval.specs.base import T, parse_json


def read_json(path: Path, kind: type[T]) -> T:
    try:
        return parse_json(path.read_bytes(), str(path), kind)
    except OSError as error:
        raise QgevalError(f"{path}: cannot be opened ({error.strerror}).") from None
