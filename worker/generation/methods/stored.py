"""What such a model keeps in its folder besides its weights. The file's name tells the method."""

from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter

from qgeval.specs.base import parse_json
from qgeval.specs.methods import Method

T = TypeVar("T")

_FILES: dict[Method, str] = {
    "lopez": "question_lines.json",
    "liu": "clue_sampler.json",
    "yue": "phrase_predictor.json",
}


def stored_method(folder: Path) -> Method | None:
    return next((method for method, name in _FILES.items() if (folder / name).is_file()), None)


def read_stored(folder: Path, method: Method, kind: type[T]) -> T:
    path = folder / _FILES[method]
    return parse_json(path.read_bytes(), str(path), kind)


def write_stored(folder: Path, method: Method, learned: Any) -> None:
    (folder / _FILES[method]).write_bytes(TypeAdapter(type(learned)).dump_json(learned))
