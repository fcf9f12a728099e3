"""Everything that raters read besides the questions, in each language."""

from collections.abc import Mapping
from functools import cache

from qgeval.languages import read_language_file
from qgeval.specs.base import Language
from qgeval.specs.study import StudySpec
from qgeval.specs.study_tasks import RATING, TaskType


class Wording(dict[str, str]):
    def say(self, key: str, **values: object) -> str:
        # Not str.format: a researcher's text may hold any braces.
        text = self[key]
        for name, value in values.items():
            text = text.replace(f"{{{name}}}", str(value))
        return text


@cache
def default_wording(language: Language, task: TaskType = RATING) -> Mapping[str, str]:
    texts = dict(read_language_file(language, "wording"))
    if task != RATING:
        comparing = read_language_file(language, "comparing")
        texts |= comparing["all"] | comparing[task]
    return texts


def standard_wording(spec: StudySpec) -> Mapping[str, str]:
    """What this study's raters read, unless its `wording` says otherwise."""
    texts = dict(default_wording(spec.language, spec.task))
    if spec.answering:
        texts |= _further_wording(spec.language, "answering")
    if spec.is_team:
        texts |= _further_wording(spec.language, "team")
    return texts


def wording_of(spec: StudySpec) -> Wording:
    return Wording({**standard_wording(spec), **spec.wording})


@cache
def _further_wording(language: Language, file: str) -> Mapping[str, str]:
    return dict(read_language_file(language, file))
