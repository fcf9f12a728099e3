"""The rated questions to learn from, with their targets and the groups that folds keep."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from qgeval.analysis.data import Codes, Floats, distinct, recode
from qgeval.analysis.preferences.data import Judgements
from qgeval.errors import QgevalError
from qgeval.reports.dataset import Dataset
from qgeval.reports.wording import plural
from qgeval.specs.manifest import Scale
from qgeval.tables.records import Item
from worker.calibration.responses import Responses
from worker.metrics.learned.passages import document_digest, fingerprint, near_copies

# One group is held out, and tuning needs two more.
FEWEST_GROUPS = 3
FEWEST_ITEMS = 20
_ENOUGH_GROUPS = 30
_ENOUGH_ITEMS = 300


@dataclass(frozen=True)
class Rated:
    # Its clusters are the groups.
    dataset: Dataset
    items: list[Item]
    scales: dict[str, Scale]
    # What a score stands for, where it is not a mean rating.
    meanings: dict[str, str]
    # By criterion. Empty unless the questions were compared.
    judgements: dict[str, Judgements]
    # For each item and criterion, on 0-1: its mean rating, or its share of good choices or of
    # wins. NaN where it has none.
    targets: Floats
    # By digest, the group of each rated passage and its sentences, of the others of its input or
    # document, and of the document.
    passages: dict[str, int]

    @property
    def groups(self) -> Codes:
        return self.dataset.design.cluster


def gather(responses: Responses, listed: list[Item], notes: list[str]) -> Rated:
    dataset, items, means = _by_coarsest_unit(responses.dataset), responses.items, responses.means
    groups, passages = _groups(dataset, items, listed)
    design = replace(dataset.design, cluster=groups)
    dataset = replace(dataset, design=design)

    scales = {name: responses.scales[name] for name in _learnable(means, dataset, notes)}
    targets = [(means[name] - one.low) / (one.high - one.low) for name, one in scales.items()]
    meanings = {name: text for name, text in responses.meanings.items() if name in scales}
    judgements = {
        name: replace(one, design=design)
        for name, one in responses.judgements.items()
        if name in scales
    }
    return Rated(dataset, items, scales, meanings, judgements, np.column_stack(targets), passages)


def _by_coarsest_unit(dataset: Dataset) -> Dataset:
    """A report resamples passages where documents are few, but a fold must keep them whole."""
    unit, groups = next(iter(dataset.groupings.items()))
    return replace(dataset, unit=unit, design=replace(dataset.design, cluster=groups))


def _groups(
    dataset: Dataset, items: list[Item], listed: list[Item]
) -> tuple[Codes, dict[str, int]]:
    """The clusters, joined where a passage or a near copy of it goes by several ids."""
    read = cache(fingerprint)
    prints = [read(item.input.context) for item in items]
    links = DisjointSet([*range(len(items)), *(one.whole for one in prints)])
    clusters: list[int] = dataset.design.cluster.tolist()
    for one, cluster in zip(prints, clusters, strict=True):
        links.merge(cluster, one.whole)
    for one, other in near_copies(set(prints)):
        links.merge(one.whole, other.whole)
    smallest = {links[cluster]: cluster for cluster in sorted(clusters, reverse=True)}
    groups = recode(np.array([smallest[links[cluster]] for cluster in clusters], np.intp))

    def documents(item: Item) -> list[str]:
        name = item.input.document_id
        return [document_digest(name)] if name and dataset.unit == "document" else []

    def relatives(item: Item) -> list[str]:
        return [f"input {item.input.input_id}", *documents(item)]

    placed = list(zip(items, groups.tolist(), strict=True))
    homes = {key: group for item, group in placed for key in relatives(item)}
    kin = [(item, homes[key]) for item in listed for key in relatives(item) if key in homes]
    # Where groups share a digest, a rated passage's comes last, and so stands.
    known = [(read(item.input.context), group) for item, group in (*kin, *placed)]
    passages = {digest: group for one, group in known for digest in one.sentences}
    passages |= {one.whole: group for one, group in known}
    passages |= {digest: group for item, group in placed for digest in documents(item)}
    return groups, dict(sorted(passages.items()))


def _learnable(means: Mapping[str, Floats], dataset: Dataset, notes: list[str]) -> list[str]:
    groups, unit = dataset.design.cluster, dataset.unit
    names = [
        name
        for name, values in means.items()
        if (rated := np.isfinite(values)).sum() >= FEWEST_ITEMS
        and distinct(groups[rated]) >= FEWEST_GROUPS
    ]
    have = f"{plural(len(groups), 'rated question')} on {plural(distinct(groups), unit)}"
    least = f"{FEWEST_ITEMS} questions on {FEWEST_GROUPS} {unit}s"
    if not names:
        raise QgevalError(f"Too few ratings to learn from: {have}. A criterion needs {least}.")
    notes += [
        f"Left out {name}: rated for fewer than {least}." for name in means if name not in names
    ]
    if len(groups) < _ENOUGH_ITEMS or distinct(groups) < _ENOUGH_GROUPS:
        notes.append(f"{have} are few to learn from, so the figures are uncertain.")
    return names
