"""Everything that raters read besides the questions, in each language."""

from collections.abc import Mapping
from functools import cache

from qgeval.languages import read_language_file
from qgeval.specs.base import Language
from qgeval.specs.study import StudySpec


class Wording(dict[str, str]):
    def say(self, key: str, **values: object) -> str:
        # Not str.format: a researcher's text may hold any braces.
        text = self[key]
        for name, value in values.items():
            text = text.replace(f"{{{name}}}", str(value))
        return text


@cache
def default_wording(language: Language) -> Mapping[str, str]:
    return dict(read_language_file(language, "wording"))


def wording_of(spec: StudySpec) -> Wording:
    return Wording({**default_wording(spec.language), **spec.wording})
