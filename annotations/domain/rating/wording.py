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


def wording_of(spec: StudySpec) -> Wording:
    return Wording({**default_wording(spec.language, spec.task), **spec.wording})
