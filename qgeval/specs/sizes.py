"""The operator's limits on memory and disk space."""

import os
from pathlib import Path

from pydantic import PositiveFloat, TypeAdapter, ValidationError

from qgeval.errors import QgevalError

_GIGABYTES = TypeAdapter(PositiveFloat)


def bytes_allowed(variable: str, default_gb: float) -> float:
    given = os.environ.get(variable) or default_gb
    try:
        return _GIGABYTES.validate_python(given) * 1e9
    except ValidationError:
        raise QgevalError(
            f"{variable} is {given!r}. Set it to a number of gigabytes above 0, such as "
            f"{default_gb}."
        ) from None


def folder_size(folder: Path) -> int:
    """Bytes in its files, at any depth."""
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
