"""Code asks `profile` for what differs between languages, and any tag has one.

A language with rules and wording of its own is one folder here, named by its tag.
"""

import re
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import yaml

from qgeval.errors import QgevalError
from qgeval.languages.other import other_profile
from qgeval.languages.profiles import Profile, Prompts, Samples, TextRules
from qgeval.languages.tags import Tag, canonical_tag, parse_tag

_FOLDER = Path(__file__).parent
# Those that have a folder.
LANGUAGE_TAGS = tuple(sorted(path.parent.name for path in _FOLDER.glob("*/language.yaml")))
_STAND_IN = "en"


@lru_cache(maxsize=256)
def profile(tag: str) -> Profile:
    parsed = parse_tag(tag)
    if folder := folder_of(tag):
        return replace(_folder_profile(folder), name=parsed.name)
    return other_profile(parsed, read_shared_file("other"), _folder_profile(_STAND_IN))


@lru_cache(maxsize=256)
def folder_of(tag: str) -> str:
    """`pt` for pt-BR. Empty where there is none, as for zh-TW, which is in another script."""
    parsed = parse_tag(tag)
    usual_script = parsed.likely_script == Tag(parsed.language).likely_script
    return parsed.language if parsed.language in LANGUAGE_TAGS and usual_script else ""


def check_language(tag: str) -> str:
    """The tag in its standard spelling."""
    try:
        return canonical_tag(str(tag))
    except ValueError as error:
        raise QgevalError(f"language: {error}.") from None


def signed_language(signature: str) -> str:
    """The tag in a score's signature. Empty if there is none."""
    found = re.search(r"\|lang:([^|]+)", signature)
    try:
        return canonical_tag(found[1]) if found else ""
    except ValueError:
        return ""


def read_language_file(tag: str, name: str) -> Any:
    """The English file stands in for that of a language without a folder."""
    return _read(_FOLDER / (folder_of(tag) or _STAND_IN) / f"{name}.yaml")


def read_shared_file(name: str) -> Any:
    """One of the files for the languages that have no folder."""
    return _read(_FOLDER / f"{name}.yaml")


@cache
def _folder_profile(folder: str) -> Profile:
    tag = Tag(folder)
    return Profile(
        name=tag.name,
        script=tag.likely_script,
        **read_language_file(folder, "language"),
        text=TextRules(**read_language_file(folder, "text")),
        prompts=Prompts(**read_language_file(folder, "prompts")),
        samples=Samples(**read_language_file(folder, "samples")),
    )


def _read(path: Path) -> Any:
    return yaml.safe_load(path.read_text(encoding="utf-8"))
