"""What a study asks of raters: to rate each question, or to compare several."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal

from qgeval.responses.criterion import Criterion
from qgeval.specs.base import Language
from qgeval.specs.criteria import PROTOCOLS, Protocol, expand, is_comparable, presets

TaskType = Literal["rating", "pairwise", "best_worst", "ranking"]

RATING: TaskType = "rating"
# Every pair of up to six systems.
USUAL_PAIRS_PER_INPUT = 15
USUAL_QUESTIONS_COMPARED = 4


def protocol_entries(protocol: Protocol, task: TaskType) -> list[Any]:
    """A protocol's criteria. A comparison has no use for their points and pass marks."""
    if task == RATING:
        return list(PROTOCOLS[protocol])
    if unfit := _not_comparable(protocol):
        raise ValueError(
            f"the protocol {protocol} asks {' and '.join(unfit)} about one question, so it cannot "
            "compare several. Choose another protocol, or list the criteria"
        )
    return [_without_scale(entry) for entry in PROTOCOLS[protocol]]


def protocols_for(task: TaskType) -> list[Protocol]:
    return [name for name in PROTOCOLS if task == RATING or not _not_comparable(name)]


def presets_for(task: TaskType, language: Language) -> list[Criterion]:
    return [one for one in presets(language).values() if task == RATING or is_comparable(one.name)]


def expand_for_comparing(entry: Any, task: TaskType, language: Language) -> Any:
    """Fill in a criterion as a study file gives it, with the kind that the task implies."""
    if isinstance(entry, str):
        preset = expand(entry, language)
        if not is_comparable(preset["name"]):
            raise ValueError(f"{entry} is asked about one question, so it cannot compare several")
        return {**_without_scale(preset), "kind": task}
    if not isinstance(entry, Mapping):
        return entry
    if entry.get("kind", task) != task or {"labels", "points"} & entry.keys():
        raise ValueError(
            f"a {task} study has no scales. Give its criteria no `kind`, `labels` or `points`"
        )
    return expand({**entry, "kind": task}, language)


def converted(
    criteria: Iterable[Mapping[str, Any]], task: str, language: Language
) -> list[dict[str, Any]]:
    """A draft's stored criteria, for when its task changes. They keep their wording."""
    entries = [dict(_without_scale(criterion)) for criterion in criteria]
    for entry in entries:
        if task == RATING and not is_comparable(entry["name"]):
            entry["labels"] = expand("quality", language)["labels"]
    return entries


def _not_comparable(protocol: Protocol) -> list[str]:
    names = [_without_scale(entry)["name"] for entry in PROTOCOLS[protocol]]
    return [name for name in names if not is_comparable(name)]


def _without_scale(entry: str | Mapping[str, Any]) -> Mapping[str, Any]:
    if isinstance(entry, str):
        return {"name": entry}
    kept = Criterion.model_fields.keys() - {"kind", "requires"}
    return {key: value for key, value in entry.items() if key in kept}
