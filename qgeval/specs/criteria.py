"""The preset criteria in each language, and the ready-made protocols."""

from collections.abc import Mapping
from functools import cache
from typing import Any, Literal

from qgeval.languages import read_language_file
from qgeval.responses.criterion import Criterion
from qgeval.responses.kinds import DEFAULT_KIND, criterion_class
from qgeval.responses.numeric import NumericCriterion
from qgeval.responses.scale import ScaleCriterion
from qgeval.specs.base import Language

Protocol = Literal["standard", "sankar", "rewards", "cascade", "qgeval"]

PROTOCOLS: dict[Protocol, tuple[str | dict[str, Any], ...]] = {
    "standard": ("fluency", "relevance", "answerability", "coherence", "syntax"),
    "sankar": ({"name": "quality", "hides": ["passage", "answer"]}, "coherence"),
    "rewards": ("syntax", "relevance", "answerability"),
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
}
PROTOCOL_TITLES: dict[Protocol, str] = {
    "standard": "Fluency, relevance, answerability, coherence and syntax",
    "sankar": "Quality of the question alone, then coherence (Sankar and Dong)",
    "rewards": "Syntax, relevance and answerability",
    "cascade": "Well-formed, then relevant, then answer valid",
    "qgeval": "The seven criteria of the QGEval benchmark, on three points",
}
_ABOUT_THE_ANSWER = {"coherence", "answer_valid", "answer_consistency"}


@cache
def presets(language: Language) -> dict[str, ScaleCriterion]:
    return {
        name: ScaleCriterion(name=name, needs_answer=name in _ABOUT_THE_ANSWER, **wording)
        for name, wording in read_language_file(language, "criteria").items()
    }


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
    if isinstance(criterion, NumericCriterion):
        labels = dict(zip(old.labels, new.labels, strict=True))
        changes["labels"] = tuple(labels.get(label, label) for label in criterion.labels)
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
    if name in known:
        kind = criterion_class(entry.get("kind", DEFAULT_KIND))
        defaults = known[name].model_dump(include=set(kind.model_fields))
    return defaults | dict(entry) | {"name": name}
