"""Each language is one folder here, named by its tag. Code asks `profile` for what differs."""

from functools import cache
from pathlib import Path
from typing import Any

import yaml

from qgeval.errors import QgevalError
from qgeval.languages.profiles import Profile, Prompts, Samples, TextRules

_FOLDER = Path(__file__).parent
LANGUAGE_TAGS = tuple(sorted(path.parent.name for path in _FOLDER.glob("*/language.yaml")))


@cache
def profile(tag: str) -> Profile:
    return Profile(
        **read_language_file(tag, "language"),
        text=TextRules(**read_language_file(tag, "text")),
        prompts=Prompts(**read_language_file(tag, "prompts")),
        samples=Samples(**read_language_file(tag, "samples")),
    )


def check_language(tag: str) -> None:
    if tag not in LANGUAGE_TAGS:
        raise QgevalError(f"The language is {tag!r}, not one of {', '.join(LANGUAGE_TAGS)}.")


def language_names() -> dict[str, str]:
    return {tag: profile(tag).name for tag in LANGUAGE_TAGS}


def read_language_file(tag: str, name: str) -> Any:
    text = (_FOLDER / tag / f"{name}.yaml").read_text(encoding="utf-8")
    return yaml.safe_load(text)
