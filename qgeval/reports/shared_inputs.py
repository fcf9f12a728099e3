"""The inputs on which several systems' figures can stand side by side."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from qgeval.analysis.data import Codes, Design, Floats, Mask, cross, group_means

# One system with few inputs must not take most of the others' inputs out of the table.
_LEAST_SHARE = 0.5
# Two systems that share any more than this are better compared on those than not at all.
_FEWEST_INPUTS = 5


@dataclass(frozen=True)
class SharedInputs:
    # The systems that have all of these inputs. Empty if no inputs are common to most systems.
    systems: list[int]
    count: int
    # Those systems' items for those inputs.
    items: Mask
    # Whether that is every item, with as many from each system for an input.
    is_everything: bool


def shared_inputs(design: Design, present: Mask) -> SharedInputs:
    """Among the items that are `present`. Systems join in the order of their numbers of inputs."""
    by_system = pd.Series(design.input[present]).groupby(design.system[present])
    inputs = {int(str(system)): np.sort(own.to_numpy()) for system, own in by_system}
    systems, common = _most_in_common({system: set(own) for system, own in inputs.items()})
    items = present & np.isin(design.system, systems) & np.isin(design.input, list(common))
    is_everything = all(np.array_equal(own, inputs[min(inputs)]) for own in inputs.values())
    return SharedInputs(systems, len(common), items, is_everything)


def input_means(design: Design, values: Floats) -> Floats:
    """A system's mean for each input, at the first of its items there, and NaN at the others."""
    present = np.flatnonzero(np.isfinite(values))
    first, cell = system_inputs(design, present)
    means = np.full(len(values), np.nan)
    means[first] = group_means(cell, values[present])
    return means


def system_inputs(design: Design, items: Codes) -> tuple[Codes, Codes]:
    """Group items by system and input: each group's first item, and each item's group."""
    cell = cross(design.system[items], design.input[items])
    return items[np.unique(cell, return_index=True)[1]], cell


def _most_in_common(inputs: dict[int, set[int]]) -> tuple[list[int], set[int]]:
    if not inputs:
        return [], set()
    largest, *others = sorted(inputs, key=lambda system: -len(inputs[system]))
    systems, common = [largest], inputs[largest]
    for system in others:
        fewest = _LEAST_SHARE * len(inputs[largest])
        if len(systems) == 1:
            fewest = min(fewest, _FEWEST_INPUTS)
        if len(common & inputs[system]) >= fewest:
            systems.append(system)
            common = common & inputs[system]
    return (sorted(systems), common) if len(systems) > len(inputs) / 2 else ([], set())
