"""The references as one of a report's systems, and their scores against themselves.

Such scores are perfect whatever the questions are like, and people tend to rate the references
well, so they make any similarity metric seem to agree with the raters.
"""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from qgeval.specs.manifest import MetricInfo
from qgeval.specs.metrics import METRICS
from qgeval.tables.columns import is_reference
from qgeval.tables.references import FEWEST_MATCHES, LEAST_SHARE, reference_systems

_SIMILARITY_NAME = re.compile(
    r"bleu|rouge|meteor|cider|chrf|bert.?score|mover|(?<![a-z])(ter|wer|nist|ref)(?![a-z])",
    re.IGNORECASE,
)
# Metrics with no fixed top score, which may have compared with the references or the passage.
_UNBOUNDED_NAME = re.compile(r"(bart|gpt).?score|prism|comet|bleurt", re.IGNORECASE)
_NEARLY = 0.02
_REFERENCES_NAME = re.compile(
    r"(.*[\W_])?(references?|ref|gold|ground.?truth)|humans?", re.IGNORECASE
)
# The share of the other systems' scores that may be as good as the references'.
_RARELY = 0.2
# A metric of unknown name counts only if it is finely graded and all but always perfect.
_FEWEST_VALUES = 20
_ALMOST_ALL = 0.9


@dataclass(frozen=True)
class References:
    # The systems whose questions are the references.
    systems: tuple[str, ...] = ()
    # The metrics that scored those questions against themselves.
    metrics: tuple[str, ...] = ()

    def blanked(self, scores: pd.DataFrame) -> pd.DataFrame:
        """The scores, less those of the references against themselves."""
        own = scores["system"].isin(self.systems)
        return scores.assign(**{name: scores[name].mask(own) for name in self.metrics})


def find_references(
    scores: pd.DataFrame, items: pd.DataFrame | None, metrics: dict[str, MetricInfo]
) -> References:
    """By the items' text where it is known, or else by name, and by perfect scores."""
    systems = _by_name(scores, metrics) if items is None else set(_by_text(items))
    for name, info in metrics.items():
        if not _needs_no_reference(name, info):
            systems |= _with_perfect_scores(scores, name, info)
    own = scores["system"].isin(systems)
    compared = [
        name
        for name, info in metrics.items()
        if scores.loc[own, name].notna().any() and _is_similarity(scores[name], own, name, info)
    ]
    return References(tuple(sorted(systems)), tuple(compared))


def _by_text(items: pd.DataFrame) -> frozenset[str]:
    references = items[[name for name in items.columns if is_reference(name)]].to_numpy().tolist()
    return reference_systems(zip(items["system"], items["question"], references, strict=True))


def _by_name(scores: pd.DataFrame, metrics: dict[str, MetricInfo]) -> set[str]:
    """A metric with no top score, such as BARTScore, gives no perfect scores to go by."""
    found = set()
    for system in filter(_REFERENCES_NAME.fullmatch, scores["system"].unique()):
        own = scores["system"] == system
        for name, info in metrics.items():
            if _UNBOUNDED_NAME.search(name) and _stands_out(scores[name], own, info):
                found.add(system)
    return found


def _needs_no_reference(name: str, info: MetricInfo) -> bool:
    return info.model_labelled or (name in METRICS and "reference" not in METRICS[name].needs)


def _named_as_similarity(name: str) -> bool:
    return name in METRICS or bool(_SIMILARITY_NAME.search(name))


def _with_perfect_scores(scores: pd.DataFrame, name: str, info: MetricInfo) -> set[str]:
    scored = scores.loc[scores[name].notna(), ["system", name]]
    values = scored[name]
    if _named_as_similarity(name):
        least_share = LEAST_SHARE
    elif values.nunique() >= _FEWEST_VALUES and not info.lower_is_better:
        least_share = _ALMOST_ALL
    else:
        return set()
    perfect = _is_perfect(values, info)
    by_system = perfect.groupby(scored["system"])
    found = (by_system.mean() >= least_share) & (by_system.sum() >= FEWEST_MATCHES)
    systems = set(found.index[found])
    others = perfect[~scored["system"].isin(systems)]
    return systems if len(others) and others.mean() <= _RARELY else set()


def _is_perfect(values: "pd.Series[float]", info: MetricInfo) -> "pd.Series[bool]":
    """Identical texts score 1 or 100, or 0 on an error rate. METEOR falls a little short."""
    if info.lower_is_better:
        return values == 0
    top = 1 if values.max() <= 1 + _NEARLY else 100
    return (values / top - 1).abs() <= _NEARLY


def _is_similarity(
    values: "pd.Series[float]", own: "pd.Series[bool]", name: str, info: MetricInfo
) -> bool:
    """By its name, or because the references' scores lie above nearly all others."""
    if _needs_no_reference(name, info):
        return False
    return _named_as_similarity(name) or _stands_out(values, own, info)


def _stands_out(values: "pd.Series[float]", own: "pd.Series[bool]", info: MetricInfo) -> bool:
    if values[own].count() < FEWEST_MATCHES:
        return False
    signed = -values if info.lower_is_better else values
    others = signed[~own].dropna()
    typical = signed[own].quantile(1 - LEAST_SHARE)
    return len(others) > 0 and bool(np.mean(others >= typical) <= 1 - _ALMOST_ALL)
