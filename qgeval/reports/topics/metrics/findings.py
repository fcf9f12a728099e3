"""The findings on metrics: which to trust for each criterion, or that none can be."""

from collections.abc import Iterator
from typing import Any, Literal

import numpy as np

from qgeval.analysis.correlations import FEWEST_SYSTEMS
from qgeval.analysis.data import distinct
from qgeval.analysis.intervals import ALPHA
from qgeval.analysis.reliability import NO_OVERLAP
from qgeval.reports.results import Results
from qgeval.reports.topics.metrics.references import (
    judged_correlations,
    reference_items,
    references_finding,
)
from qgeval.reports.wording import SYMBOLS, interval, listed, number, plural, with_interval

# A metric is recommended when its whole interval lies above these.
GUIDE, STAND_IN = 0.3, 0.6
# Below this reliability, a correlation is more than a tenth too small.
_NOISY = 0.8
# A ceiling with a wider interval says too little for the findings.
_WIDEST_CEILING = 0.4

Trust = Literal["trusted", "rough guide", "not trusted", "too few data"]
_BOUNDS: dict[Trust, float] = {"trusted": STAND_IN, "rough guide": GUIDE}
_RECOMMENDATIONS = {"trusted": "can be trusted to follow", "rough guide": "is a rough guide to"}


def metric_findings(results: Results) -> Iterator[str]:
    if not results.dataset.scores:
        yield "No scores were given, so no metric is compared with the ratings."
    elif all(np.isnan(scores).all() for scores in results.dataset.scores.values()):
        yield "No rated item has a score. Their input_id and system must be spelled alike."
    else:
        if results.sources.references.metrics:
            yield references_finding(results)
        yield from _for_questions(results)
        yield from _beyond_these_documents(results)
        yield from _corrected(results)
        yield from _ceilings(results)
        yield from _for_systems(results)
        yield from _reversed(results)
        yield from _unscored(results)


def metric_verdict(results: Results, criterion: str) -> tuple[Any, Trust]:
    """The row of the metric to name for single questions, or None, and how far to trust it."""
    ranked = _ranked(results, criterion, "item")
    # The highest correlation may be too uncertain where a lower one is not.
    for trust, bound in _BOUNDS.items():
        for row in ranked:
            if row.low >= bound:
                return row, trust
    if not ranked:
        return None, "too few data"
    best = ranked[0]
    if np.isnan(best.high):
        return best, "too few data"
    # Likewise, a lower one may be too uncertain to rule out where the highest is not.
    for row in ranked:
        if row.high >= STAND_IN:
            return row, "too few data"
    return best, "not trusted"


def best_metric(results: Results, criterion: str) -> str | None:
    """The first over all questions, or None if no correlation is defined."""
    return next((row.metric for row in _ranked(results, criterion, "item")), None)


def _ranked(results: Results, criterion: str, level: str) -> list[Any]:
    """The rows of the defined correlations, best first, each with its `ties_for_best`."""
    cell = {"criterion": criterion, "level": level, "coefficient": results.settings.coefficient}
    ranks = results.select("best_metrics", **cell)[["metric", "ties_for_best"]]
    return list(ranks.merge(judged_correlations(results, **cell), on="metric").itertuples())


def _figure(row: Any) -> str:
    return f"{SYMBOLS[row.coefficient]} = {with_interval(row)}"


def _for_questions(results: Results) -> Iterator[str]:
    weak, uncertain, unknown = {}, [], []
    for criterion in results.criteria:
        name = results.spoken(criterion)
        row, trust = metric_verdict(results, criterion)
        if trust in _RECOMMENDATIONS:
            rivals = _rivals(row, _ranked(results, criterion, "item"))
            yield (
                f"For {name}, {row.metric} {_RECOMMENDATIONS[trust]} single questions' ratings "
                f"({_figure(row)}){rivals}."
            )
        elif trust == "not trusted":
            weak[name] = f"{row.metric} on {name} ({_figure(row)})"
        elif row is None or np.isnan(row.low):
            unknown.append(name)
        else:
            uncertain.append(f"{row.metric} on {name} ({_figure(row)})")
    if weak:
        yield (
            f"No metric can be trusted to judge single questions on {listed(weak, last='or')}. "
            f"The best is {listed(weak.values())}."
        )
    if uncertain:
        yield f"The data are too few to tell whether to trust {listed(uncertain, last='or')}."
    if unknown:
        yield f"The data are too few or too uniform to judge metrics on {listed(unknown)}."


def _rivals(chosen: Any, ranked: list[Any]) -> str:
    best, *others = ranked
    if chosen.metric != best.metric:
        return f"; {best.metric} correlates more highly, but with a wider interval"
    tied = [row.metric for row in others if row.ties_for_best]
    if tied:
        return f"; it is not shown to be better than {listed(tied, 4, 'or')}"
    # A metric that runs against the ratings may only have its direction set wrongly.
    is_strongest = all(abs(row.estimate) <= best.estimate for row in others)
    return ", and is better than every other metric" if others and is_strongest else ""


def _beyond_these_documents(results: Results) -> Iterator[str]:
    """With few documents, the correlations are about those. Say whether they hold for others."""
    dataset, unit = results.dataset, results.dataset.fixed_unit
    if not unit:
        return
    verdicts = {criterion: metric_verdict(results, criterion) for criterion in results.criteria}
    if all(row is None or np.isnan(row.low) for row, _ in verdicts.values()):
        return
    extended = []
    for criterion, (row, trust) in verdicts.items():
        if trust in _BOUNDS and row.low_other_documents >= _BOUNDS[trust]:
            limits = interval(row.estimate, row.low_other_documents, row.high_other_documents)
            extended.append(f"{row.metric} on {results.spoken(criterion)} ({limits})")
    count = plural(distinct(dataset.groupings[unit]), unit)
    yield f"These correlations are for the study's {count}. " + (
        f"The verdict extends to other {unit}s for {listed(extended)}."
        if extended
        else f"They are not shown to extend to other {unit}s."
    )


def _corrected_row(results: Results, criterion: str) -> Any:
    """For the metric that the verdict names, or None."""
    named, _ = metric_verdict(results, criterion)
    if named is None:
        return None
    rows = results.select("corrected_correlations", criterion=criterion, metric=named.metric)
    return next(rows.itertuples())


def _corrected(results: Results) -> Iterator[str]:
    """Where the raters' noise hides much of a metric's worth."""
    shrunk = []
    obstacles: dict[str, list[str]] = {}
    for criterion in results.criteria:
        name, row = results.spoken(criterion), _corrected_row(results, criterion)
        if row is None:
            continue
        if row.note == NO_OVERLAP:
            obstacles.setdefault("too few scored questions have two ratings", []).append(name)
        elif np.isnan(row.estimate):
            obstacles.setdefault("the raters agree too little", []).append(name)
        elif row.reliability < _NOISY and np.isfinite(row.low):
            # An estimate of 1 says only that the ceiling is not known to be any higher.
            found = f"at least {number(row.low)}" if row.estimate == 1 else with_interval(row)
            shrunk.append(f"{found} for {row.metric} on {name}")
    if shrunk:
        yield f"Noisy ratings shrink correlations. Corrected for that, r is {listed(shrunk)}."
    for obstacle, names in obstacles.items():
        yield (
            f"Correlations on {listed(names)} cannot be corrected for the ratings' noise: "
            f"{obstacle}."
        )


def _ceilings(results: Results) -> Iterator[str]:
    reachable = []
    for criterion in results.criteria:
        corrected = _corrected_row(results, criterion)
        if corrected is None or corrected.note == NO_OVERLAP:
            continue
        cell = {"criterion": criterion, "level": "item"}
        ceiling: Any = next(results.select("ceilings", **cell).itertuples())
        pearson = judged_correlations(results, coefficient="pearson", **cell).dropna(subset="low")
        # A metric that scored a few of the questions has a ceiling of its own.
        is_passed = (pearson["estimate"].abs() > ceiling.estimate).any()
        if ceiling.high - ceiling.low <= _WIDEST_CEILING and not is_passed:
            reachable.append(f"{with_interval(ceiling)} on {results.spoken(criterion)}")
    if reachable:
        yield f"On these mean ratings, a flawless metric would reach about r = {listed(reachable)}."


def _for_systems(results: Results) -> Iterator[str]:
    if results.manifest.search:
        # The systems' means rest on different passages.
        return
    chosen = []
    systems = int(judged_correlations(results, level="system")["n"].max())
    for criterion in results.criteria:
        # Where no systems differ, their means may only follow the inputs that each one had.
        if not (results.select("differences", criterion=criterion)["p_adjusted"] < ALPHA).any():
            continue
        for row in _ranked(results, criterion, "system"):
            if row.n >= FEWEST_SYSTEMS and row.low >= STAND_IN:
                chosen.append(f"{row.metric} on {results.spoken(criterion)} ({_figure(row)})")
                break
    if chosen:
        yield f"To rank these systems, use {listed(chosen)}."
    elif systems >= FEWEST_SYSTEMS:
        yield "No metric is shown to rank these systems as the raters do."
    elif systems > 1:
        yield f"{systems} systems are too few for a system-level correlation to mean anything."


def _reversed(results: Results) -> Iterator[str]:
    """Metrics that are negative on every criterion, and clearly so on one."""
    rows = judged_correlations(results, level="item", coefficient=results.settings.coefficient)
    for metric, found in rows.groupby("metric", sort=False):
        if found["estimate"].max() < 0 and found["high"].min() <= -GUIDE:
            better = "lower" if found["lower_is_better"].any() else "higher"
            symbol, least = SYMBOLS[results.settings.coefficient], found["estimate"].min()
            yield (
                f"{metric} runs against the ratings (down to {symbol} = {number(least)}). Check "
                f"that {better} scores are really meant to be better."
            )


def _unscored(results: Results) -> Iterator[str]:
    generated = ~reference_items(results.sources, results.dataset)
    missing = {
        name: int(np.isnan(scores[generated]).sum())
        for name, scores in results.dataset.scores.items()
    }
    gaps = [f"{count:,} for {name}" for name, count in missing.items() if count]
    if gaps:
        yield (
            f"Of the {len(results.dataset.items):,} rated questions, some have no score and are "
            f"left out of that metric's figures: {listed(gaps, 4)}."
        )
