"""The rated items as arrays, with the names that the arrays' codes stand for."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from qgeval.analysis.coded import CodedResponses
from qgeval.analysis.data import Codes, Design, Floats, Mask, Ratings, recode
from qgeval.analysis.scope import resampling_unit
from qgeval.reports.sources import Sources

KEY = ["input_id", "system", "rank"]
_GROUPS = {"document_id": "document", "passage_id": "passage"}


@dataclass(frozen=True)
class Dataset:
    # A row for each rated item, in the order of `design`: its key and what the items file adds.
    items: pd.DataFrame
    design: Design
    # What a cluster is: "document", "passage" or "input".
    unit: str
    # Each item's "document", "passage" and "input", as far as they are known, from coarse to fine.
    groupings: dict[str, Codes]
    systems: list[str]
    raters: list[str]
    # Only the criteria that have responses. Those that are not numeric stand apart.
    ratings: dict[str, Ratings]
    coded: dict[str, CodedResponses]
    # The criteria on which lower is better. Their ratings are as given.
    lower_is_better: frozenset[str]
    # Negated where lower is better, so that a positive correlation always means agreement.
    scores: dict[str, Floats]
    # At how many points the study could have stopped rating a system.
    interim_analyses: int
    # For the coded criteria that are among `ratings` too: what was measured, such as "edit rate".
    measures: dict[str, str] = field(default_factory=dict)

    @property
    def clusters(self) -> int:
        return int(self.design.cluster.max()) + 1

    @property
    def fixed_unit(self) -> str:
        """Either "document" or "passage", if these are so few that claims are about them."""
        coarsest = next(iter(self.groupings))
        return "" if coarsest == self.unit else coarsest

    @property
    def dropped(self) -> int:
        return int(_dropped(self.items).sum())

    @property
    def responses(self) -> dict[str, Ratings]:
        """Of every criterion."""
        return self.ratings | self.coded

    def keys_of(self, rows: Ratings) -> list[dict[str, Any]]:
        """Each row's item and rater, as the export names them."""
        keys = self.items[KEY].iloc[rows.item].assign(rater=np.array(self.raters)[rows.rater])
        names = [*KEY, "rater"]
        return [dict(zip(names, cells, strict=True)) for cells in keys.itertuples(index=False)]

    def with_higher_better(self) -> "Dataset":
        """With ratings mirrored on their scale where lower is better, to compare with `scores`."""
        mirrored = {
            name: replace(rated, value=rated.low + rated.high - rated.value)
            for name, rated in self.ratings.items()
            if name in self.lower_is_better
        }
        return replace(self, ratings=self.ratings | mirrored, lower_is_better=frozenset())

    def only(self, items: Mask) -> "Dataset":
        """The ratings and scores of these items."""
        design = self.design[items]
        design = replace(design, cluster=recode(design.cluster))
        place = items.cumsum() - 1
        kept = {name: rated[items[rated.item]] for name, rated in self.ratings.items()}
        return replace(
            self,
            items=self.items[items].reset_index(drop=True),
            design=design,
            groupings={unit: recode(codes[items]) for unit, codes in self.groupings.items()},
            ratings={
                name: replace(rated, item=place[rated.item], design=design)
                for name, rated in kept.items()
                if len(rated)
            },
            coded={},
            scores={name: values[items] for name, values in self.scores.items()},
        )


def build_dataset(sources: Sources, rows: pd.DataFrame) -> Dataset:
    """From some rows of the ratings. Codes follow names, so the rows' order changes no result."""
    item = np.asarray(rows.groupby(KEY).ngroup(), dtype=np.intp)
    items = rows.iloc[np.unique(item, return_index=True)[1]][[*KEY, *_GROUPS]]
    items = items.astype({name: "str" for name in items if name != "rank"})
    items = _joined(items.reset_index(drop=True), sources.items)
    scores = {}
    if sources.scores is not None:
        matched = items[KEY].merge(sources.scores, on=KEY, how="left")
        items = _joined(items, matched[[*KEY, *_GROUPS]])
        for name, info in sources.manifest.metrics.items():
            scores[name] = matched[name].to_numpy(np.float64) * (-1 if info.lower_is_better else 1)

    # Questions that a system's filter dropped must not weigh on that system's mean.
    names = items["system"].mask(_dropped(items), items["system"] + " (dropped)")
    system, systems = pd.factorize(names, sort=True)
    rater, raters = pd.factorize(rows["rater"], sort=True)
    shared = _codes(rows["question_id"])
    question = np.where(shared < 0, item, len(items) + shared)
    inputs = _codes(items["input_id"])
    groupings = _groupings(items, inputs, item, question)
    unit, coarsest = resampling_unit(groupings), next(iter(groupings))
    documents = None if unit == coarsest else groupings[coarsest]
    design = Design(groupings[unit], inputs, system, documents)

    value = rows["value"].to_numpy(np.float64)
    places = rows.groupby("criterion", sort=False).indices
    scales = sources.manifest.scales
    ratings: dict[str, Ratings] = {}
    coded: dict[str, CodedResponses] = {}
    for name, scale in scales.items():
        if name not in places:
            continue
        at = np.asarray(places[name])
        at = at[np.lexsort((rater[at], item[at]))]
        arrays = item[at], question[at], rater[at], value[at], design
        if scale.is_numeric:
            ratings[name] = Ratings(*arrays, scale.low, scale.high)
        else:
            criterion, cells = scale.criterion(name), sources.cells[name]
            distinct = [criterion.imported(cell) for cell in cells]
            coded[name] = CodedResponses(*arrays, 1, max(2, len(cells)), criterion, distinct)
    search = sources.manifest.search
    analyses = search.planned_looks if search else 1
    return Dataset(
        items=items,
        design=design,
        unit=unit,
        groupings=groupings,
        systems=list(systems),
        raters=list(raters),
        ratings=ratings,
        coded=coded,
        lower_is_better=frozenset(name for name in ratings if scales[name].lower_is_better),
        scores=scores,
        interim_analyses=analyses,
    )


def _dropped(items: pd.DataFrame) -> Mask:
    return np.broadcast_to(items.get("status", "") == "dropped", len(items))


def _codes(names: "pd.Series[str]") -> Codes:
    """Codes in the order of the names, and -1 for an empty one."""
    codes, known = pd.factorize(names, sort=True)
    return np.asarray(codes - ("" in known), dtype=np.intp)


def _joined(items: pd.DataFrame, more: pd.DataFrame | None) -> pd.DataFrame:
    """Add the columns of `more`. A passage or document that is known already stays."""
    if more is None:
        return items
    matched = items[KEY].merge(more, on=KEY, how="left")
    matched = matched.fillna(dict.fromkeys(matched.select_dtypes("str"), ""))
    groups = {name: items[name].mask(items[name] == "", matched[name]) for name in _GROUPS}
    return items.assign(**{name: matched[name] for name in matched if name not in items}, **groups)


def _groupings(
    items: pd.DataFrame, inputs: Codes, item: Codes, question: Codes
) -> dict[str, Codes]:
    """Items that share a rating always belong together, and each grouping holds the finer ones."""
    everyone = np.arange(len(items))
    links = [(everyone, inputs), (item, question)]
    groupings = {"input": _connected(len(items), links)}
    for column, name in reversed(_GROUPS.items()):
        codes = _codes(items[column])
        # A title that all items have says nothing of which belong together.
        if (codes >= 0).any() and (name == "passage" or codes.min() < codes.max()):
            links.append((everyone[codes >= 0], codes[codes >= 0]))
            groupings[name] = _connected(len(items), links)
    return dict(reversed(groupings.items()))


def _connected(items: int, links: list[tuple[Codes, Codes]]) -> Codes:
    """A code for each set of items that are joined by these links, from items to groups."""
    starts = np.cumsum([items, *(groups.max() + 1 for _, groups in links)])
    members = np.concatenate([member for member, _ in links])
    groups = np.concatenate([group + at for (_, group), at in zip(links, starts, strict=False)])
    graph = sparse.csr_array((np.ones(len(members)), (members, groups)), shape=(starts[-1],) * 2)
    return recode(connected_components(graph, directed=False)[1][:items])
