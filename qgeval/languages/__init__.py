"""Each language is one folder here, named by its tag."""

from pathlib import Path
from typing import Any

import yaml

_FOLDER = Path(__file__).parent


def read_language_file(tag: str, name: str) -> Any:
    text = (_FOLDER / tag / f"{name}.yaml").read_text(encoding="utf-8")
    return yaml.safe_load(text)
