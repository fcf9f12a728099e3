"""The findings on systems: which is rated above which."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from qgeval.analysis.intervals import ALPHA
from qgeval.reports.results import Results
from qgeval.reports.topics.systems.scope import Scope
from qgeval.reports.wording import listed, number, plural

_AT_RANDOM = "were assigned to systems at random"


def system_findings(results: Results) -> Iterator[str]:
    if len(results.dataset.raters) == 1 and not results.manifest.averaged:
        yield "There is only one rater, so these results may not hold for others."
    if len(results.dataset.systems) == 1:
        yield "There is only one system, so none are compared."
        return
    alike: list[str] = []
    untested: list[str] = []
    for criterion in results.criteria:
        pairs = results.select("differences", criterion=criterion)
        tested = pairs.dropna(subset="p")
        finding = _finding(results, criterion, tested)
        if finding:
            yield finding
        elif len(tested):
            alike.append(criterion)
        elif not (pairs["confound"] == "raters").any():
            untested.append(criterion)
    if alike:
        names = listed(map(results.spoken, alike), last="or")
        yield f"No two systems are shown to differ on {names}.{_widest_gap(results, alike)}"
    if untested:
        names = listed(map(results.spoken, untested), last="or")
        yield f"There are too few ratings to compare systems on {names}."
    yield from _confounds(results)


def _finding(results: Results, criterion: str, pairs: pd.DataFrame) -> str:
    """What the data show, then how far it holds. Empty if no two systems are shown to differ."""
    name = results.spoken(criterion)
    if criterion in results.dataset.lower_is_better:
        name += ", where lower is better"
    differing = pairs[pairs["p_adjusted"] < ALPHA]
    if len(differing):
        verb = "differs" if len(differing) == 1 else "differ"
        count = f"{len(differing)} of {len(pairs)} pairs {verb}: " if len(pairs) > 1 else ""
        lead = _lead(results, criterion, differing)
        return f"On {name}, {count}{lead}.{_extent(results, criterion, differing)}"
    for column, doubt in (
        ("p_adjusted_these_raters", "the raters are too few or too divided to speak for others"),
        (
            "p_adjusted_these_documents",
            "this is shown only for these documents",
        ),
    ):
        differing = pairs[pairs[column] < ALPHA]
        if len(differing):
            return f"On {name}, {_lead(results, criterion, differing)}, but {doubt}."
    return ""


def _extent(results: Results, criterion: str, differing: pd.DataFrame) -> str:
    limits = Scope.of(results.dataset, criterion).limits
    if not limits:
        return ""
    extending = int((differing["p_adjusted_general"] < ALPHA).sum())
    if extending == len(differing):
        return f" That holds for {limits}, and extends to others."
    if extending:
        share = f"{extending} of the {len(differing)} differences"
        return f" That holds for {limits}, and is shown to extend to others for {share}."
    return f" That holds for {limits}; the study does not show whether it extends to others."


def _confounds(results: Results) -> Iterator[str]:
    differences = results.tables["differences"]
    for confound, what, consequence in (
        ("raters", "raters", "are not compared, since a difference may lie in who rated them"),
        ("crowds", "raters", f"can be compared only if raters {_AT_RANDOM}"),
        ("inputs", "inputs", f"can be compared only if inputs {_AT_RANDOM}"),
    ):
        pairs = differences[differences["confound"] == confound]
        names = dict.fromkeys(pairs["system"] + " against " + pairs["other"])
        if names:
            yield f"Some systems had different {what} ({listed(names, 3)}). They {consequence}."


def _widest_gap(results: Results, criteria: list[str]) -> str:
    dataset, pairs = results.dataset, results.tables["differences"].dropna(subset="p")
    rows: list[Any] = list(pairs[pairs["criterion"].isin(criteria)].itertuples())
    row = max(rows, key=lambda row: abs(row.estimate))
    if (gap := number(abs(row.estimate))) == number(0):
        return ""
    ahead, behind = (row.system, row.other) if row.estimate > 0 else (row.other, row.system)
    material = plural(dataset.clusters, dataset.unit)
    sample = f"{material} and {plural(len(dataset.raters), 'rater')}"
    if results.manifest.averaged:
        sample = material
    if not tested_as_listed(results, row.criterion):
        sample = f"{plural(row.n, 'input')} to compare them on"
    return (
        f" That does not make them equal: {ahead} is {gap} above {behind} on "
        f"{results.spoken(row.criterion)}, but with {sample} this could be chance."
    )


def _lead(results: Results, criterion: str, pairs: pd.DataFrame) -> str:
    """The best system that is ahead in any of these pairs, and those behind it."""
    is_lower_better = criterion in results.dataset.lower_is_better
    sign, verb = (-1, "is rated better than") if is_lower_better else (1, "is rated above")
    if criterion in results.dataset.measures:
        # Nobody gave a rating: accuracy, errors and edits are counted.
        verb = "does better than"
    wins = _winner_first(pairs.assign(estimate=sign * pairs["estimate"]))
    means = results.select("systems", criterion=criterion).set_index("system")["mean"]
    if tested_as_listed(results, criterion):
        leader = (sign * means[wins["system"].unique()]).idxmax()
        beaten = means[wins.loc[wins["system"] == leader, "other"]].sort_values(
            ascending=not is_lower_better
        )
        names = [f"{name} ({number(mean)})" for name, mean in beaten.items()]
        return f"{leader} ({number(means[leader])}) {verb} {listed(names, 3)}"
    # The systems' means rest on different inputs or raters, and may even lie the other way round.
    search = results.manifest.search
    leader = wins.groupby("system")["estimate"].sum().idxmax()
    if search and search.winner in set(wins["system"]):
        leader = search.winner
    own = wins[wins["system"] == leader].sort_values("estimate", ascending=False, kind="stable")
    rows: list[Any] = list(own.itertuples())
    names = [
        f"{row.other} ({number(row.system_mean)} against {number(row.other_mean)}, "
        f"compared on {plural(row.n, 'input')})"
        for row in rows
    ]
    return f"{leader} {verb} {listed(names, 3)}"


def tested_as_listed(results: Results, criterion: str) -> bool:
    """Whether the tests compared the means that the table of systems shows, to two decimals."""
    means = results.select("systems", criterion=criterion).set_index("system")["mean"]
    pairs = results.select("differences", criterion=criterion)
    return all(
        (pairs[side].map(means).map(number) == pairs[f"{side}_mean"].map(number)).all()
        for side in ("system", "other")
    )


def _winner_first(pairs: pd.DataFrame) -> pd.DataFrame:
    swap = {"system": "other", "system_mean": "other_mean"}
    swap |= {second: first for first, second in swap.items()}
    is_behind = pairs["estimate"] < 0
    wins = pd.concat([pairs[~is_behind], pairs[is_behind].rename(columns=swap)])
    return wins.assign(estimate=wins["estimate"].abs())
