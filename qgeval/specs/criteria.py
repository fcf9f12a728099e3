"""The preset criteria in each language, and the ready-made protocols."""

from collections.abc import Mapping
from functools import cache
from typing import Any, Literal

from qgeval.languages import read_language_file
from qgeval.responses.criterion import Criterion
from qgeval.responses.kinds import DEFAULT_KIND, criterion_class
from qgeval.responses.scale import ScaleCriterion
from qgeval.specs.base import Language

Protocol = Literal[
    "standard", "overall", "sankar", "rewards", "cascade", "qgeval", "multiple_choice"
]

PROTOCOLS: dict[Protocol, tuple[str | dict[str, Any], ...]] = {
    "standard": ("fluency", "relevance", "answerability", "coherence", "syntax"),
    "sankar": ({"name": "quality", "hides": ["passage", "answer"]}, "coherence"),
    "rewards": ("syntax", "relevance", "answerability"),
    "overall": ("quality",),
    "cascade": (
        {"name": "well_formed", "pass_mark": 3},
        {"name": "relevant", "requires": "well_formed", "pass_mark": 2},
        {"name": "answer_valid", "requires": "relevant", "pass_mark": 3},
    ),
    "qgeval": tuple(
        {"name": name, "points": 3}
        for name in (
            *("fluency", "clarity", "conciseness", "relevance"),
            *("consistency", "answerability", "answer_consistency"),
        )
    ),
    "multiple_choice": ("guess", "answer", "clarity", "distractor_quality"),
}
PROTOCOL_TITLES: dict[Protocol, str] = {
    "standard": "Fluency, relevance, answerability, coherence and syntax",
    "overall": "Overall quality alone",
    "sankar": "Quality of the question alone, then coherence (Sankar and Dong)",
    "rewards": "Syntax, relevance and answerability",
    "cascade": "Well-formed, then relevant, then answer valid",
    "qgeval": "The seven criteria of the QGEval benchmark, on three points",
    "multiple_choice": "Multiple-choice questions: guess, answer, clarity and distractors",
}
_ABOUT_THE_ANSWER = {"coherence", "answer_valid", "answer_consistency"}


@cache
def presets(language: Language) -> dict[str, Criterion]:
    criteria = {}
    for name, settings in read_language_file(language, "criteria").items():
        kind = criterion_class(settings.get("kind", DEFAULT_KIND))
        criteria[name] = kind(name=name, needs_answer=name in _ABOUT_THE_ANSWER, **settings)
    return criteria


def is_comparable(name: str) -> bool:
    """Whether raters could compare questions on this preset. Only a scale has a better end."""
    return isinstance(presets("en").get(name), ScaleCriterion)


def translated(criterion: Criterion, source: Language, target: Language) -> Criterion:
    """The criterion with those of its texts translated that are still a preset's."""
    if criterion.name not in presets(source):
        return criterion
    old = presets(source)[criterion.name]
    new = presets(target)[criterion.name]
    texts = {old.title: new.title, old.definition: new.definition}
    changes: dict[str, object] = {
        "title": texts.get(criterion.title, criterion.title),
        "definition": texts.get(criterion.definition, criterion.definition),
    }
    for key in ("labels", "descriptions"):
        if all(hasattr(one, key) for one in (criterion, old)):
            lines = dict(zip(getattr(old, key), getattr(new, key), strict=True))
            changes[key] = tuple(lines.get(line, line) for line in getattr(criterion, key))
    return criterion.model_copy(update=changes)


def expand(entry: Any, language: Language) -> Any:
    """Fill in a criterion as a study file gives it: a preset's name, or a name with changes."""
    known = presets(language)
    if isinstance(entry, str):
        if entry.lower() not in known:
            raise ValueError(
                f"{entry!r} is not a preset ({', '.join(known)}); "
                "choose one, or give your own criterion a name, a definition and labels"
            )
        entry = {"name": entry}
    if not isinstance(entry, Mapping) or not isinstance(entry.get("name"), str):
        return entry
    written = entry["name"]
    name = written.lower().replace(" ", "_")
    defaults = {"title": written[:1].upper() + written[1:]}
    if name in known and _means_the_preset(entry, known[name]):
        kind = criterion_class(entry.get("kind", known[name].kind))
        defaults = known[name].model_dump(include=set(kind.model_fields))
        if "labels" in entry:
            defaults.pop("descriptions", None)
    return defaults | dict(entry) | {"name": name}


def _means_the_preset(entry: Mapping[str, Any], preset: Criterion) -> bool:
    """A researcher's own scale may happen to have the name of a preset of another kind."""
    if isinstance(preset, ScaleCriterion):
        return True
    implied = DEFAULT_KIND if {"labels", "points"} & entry.keys() else preset.kind
    return bool(entry.get("kind", implied) == preset.kind)
