"""Planning a study from files, with no database."""

from collections.abc import Callable, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from qgeval.errors import QgevalError
from qgeval.power.basis import PlanBasis
from qgeval.power.material import Material
from qgeval.power.plan import PowerPlan
from qgeval.power.planner import make_plan
from qgeval.reports.sources import Sources, read_sources
from qgeval.responses.kinds import DEFAULT_KIND
from qgeval.responses.scale import MOST_POINTS
from qgeval.specs.criteria import presets
from qgeval.specs.plan import PlanSettings
from qgeval.specs.rating_columns import pop_rating_values
from qgeval.specs.reading import Reading, ReadSettings, pop_reading
from qgeval.specs.report import ReportSettings
from qgeval.specs.study import StudySpec
from qgeval.specs.study_sources import split_sources
from qgeval.tables.items import read_items
from qgeval.tables.source import Source
from qgeval.tables.yaml_file import read_yaml

_GOALS = {"difference": "ranking", "margin": "best", "half_width": "correlations"}
_MOST_SYSTEMS = 200


def plan(
    *,
    pilot: Source | Sequence[Source] = (),
    pilot_items: Source | None = None,
    pilot_scores: Source | None = None,
    scale: tuple[int, int] | None = None,
    study: str | Path | Mapping[str, Any] | None = None,
    items: Source | None = None,
    systems: int | None = None,
    progress: Callable[[int, int], None] | None = None,
    **settings: Any,
) -> PowerPlan:
    """How large a study must be, what it costs, and which design is cheapest.

    Ask for a `difference`, a `margin` or a `half_width`, or give a `goal` and a `budget`; the other
    `settings` are the fields of `PlanSettings`. `pilot` is earlier ratings, and `study` a study
    file or its keys. Without `items` there are `systems` systems, or as many as in the pilot, or 2.
    The pilot is read with `criteria`, `missing`, `labels`, `lower_is_better` and
    `higher_is_better`, as by `qgeval.analyze`.
    """
    keys, files, stated = _study(study)
    reading = pop_reading(settings, defaults=stated)
    ratings = [pilot] if isinstance(pilot, Source) else list(pilot)
    values = pop_rating_values(settings)
    earlier = None
    if ratings:
        earlier = read_pilot(ratings, pilot_items, pilot_scores, reading, scale, **values)
    elif values:
        option = min(values).replace("_", "-")
        raise QgevalError(f"--{option} says how to read a pilot, so it needs --pilot.")
    elif any(part is not None for part in (pilot_items, pilot_scores, scale)):
        raise QgevalError("A pilot's items, scores or scale need its ratings too.")
    if earlier and not {"criteria", "protocol"} & keys.keys():
        keys["criteria"] = _criteria_of(earlier)
    spec = StudySpec.parse({"name": "Plan", **keys})
    if sources := files if items is None else [items]:
        if systems is not None:
            raise QgevalError("The items show how many systems there are, so leave that out.")
        found = chain.from_iterable(read_items(source, **reading) for source in sources)
        material = Material.of(found, spec)
    else:
        if systems is None:
            systems = len(spec.systems) or (earlier.ratings["system"].nunique() if earlier else 2)
        if not 1 <= systems <= _MOST_SYSTEMS:
            raise QgevalError(f"Plan for 1 to {_MOST_SYSTEMS} systems.")
        material = Material.assumed(systems)
    return make_plan(PlanBasis.of(_asked(settings, spec), spec, material, earlier), progress)


def read_pilot(
    ratings: Sequence[Source],
    items: Source | None = None,
    scores: Source | None = None,
    reading: Reading | None = None,
    scale: tuple[int, int] | None = None,
    **values: Any,
) -> Sources:
    settings = ReportSettings.parse({"scale": scale, **values})
    return read_sources(ratings, scores, items, reading or {}, settings)


def _asked(settings: dict[str, Any], spec: StudySpec) -> PlanSettings:
    named = {name: value for name in _GOALS if (value := settings.pop(name, None)) is not None}
    goals = {_GOALS[name] for name in named} | {settings.get("goal")} - {None}
    if len(goals) > 1:
        raise QgevalError("Plan for one goal: a difference, a margin or a half-width.")
    goal = goals.pop() if goals else spec.goal
    is_sized = settings.get("budget") or settings.get("inputs")
    own = spec.margin if goal == "best" and not is_sized else None
    return PlanSettings.parse({"precision": [*named.values(), own][0], **settings, "goal": goal})


def _study(
    study: str | Path | Mapping[str, Any] | None,
) -> tuple[dict[str, Any], list[Source], ReadSettings]:
    """Its settings, its files of items, and how those are read."""
    if isinstance(study, str | Path):
        folder, values = Path(study).parent, read_yaml(Path(study))
    else:
        folder, values = Path(), dict(study or {})
    sources, keys = split_sources(values)
    return keys, [folder / name for name in sources.items], sources


def _criteria_of(pilot: Sources) -> list[dict[str, Any]]:
    """As many criteria as the pilot had, on its scales."""
    criteria = []
    for number, (name, scale) in enumerate(pilot.manifest.scales.items()):
        if not scale.is_numeric:
            continue
        own = name if name in presets("en") else f"criterion_{number}"
        points = round(scale.high - scale.low) + 1
        is_scale = scale.kind == DEFAULT_KIND
        if is_scale and points > MOST_POINTS:
            raise QgevalError(
                f"The pilot's {name} has {points} points, but a scale has at most {MOST_POINTS}."
            )
        labels = ["-"] * points if is_scale else scale.labels
        criteria.append(
            {"kind": scale.kind, "name": own, "title": own, "definition": "", "labels": labels}
        )
    return criteria
