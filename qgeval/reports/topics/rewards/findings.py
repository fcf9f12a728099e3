"""The findings on rewards: whether raters saw what the reward gained."""

from collections.abc import Iterator

import pandas as pd

from qgeval.analysis.intervals import ALPHA
from qgeval.reports.results import Results
from qgeval.reports.wording import listed


def reward_findings(results: Results) -> Iterator[str]:
    for variant in results.manifest.variants:
        rows = results.select("rewards", system=variant.system, base=variant.base)
        rewards, criteria = (rows[rows["kind"] == kind] for kind in ("reward", "criterion"))
        is_lower_better = criteria["name"].isin(results.dataset.lower_is_better)
        gains = criteria["estimate"].mask(is_lower_better, -criteria["estimate"])
        criteria = criteria.assign(estimate=gains)
        (rose, fell), (better, worse) = map(_moved, (rewards, criteria))
        unscored = list(rewards.loc[rewards["estimate"].isna(), "name"])
        flat = [name for name in variant.rewards if name not in (*rose, *fell, *unscored)]
        fates = (
            (rose, "improved"),
            (fell, "worsened"),
            (flat, "did not clearly change"),
            (unscored, "had no scores to compare"),
        )
        scored = listed(f"the reward {listed(names)} {fate}" for names, fate in fates if names)
        seen = f"a gain in {listed(map(results.spoken, better))}" if better else "no clear gain"
        if worse:
            seen += f", and a loss in {listed(map(results.spoken, worse))}"
        seen = f"raters saw {seen}" if criteria["p"].notna().any() else "the ratings are too few"
        link = ", but " if rose and not better else ", and "
        yield f"For {variant.system} against {variant.base}, {scored}{link * bool(scored)}{seen}."


def _moved(changes: pd.DataFrame) -> tuple[list[str], list[str]]:
    """The names of what clearly rose, and of what clearly fell."""
    clear = changes[changes["p_adjusted"] < ALPHA]
    return list(clear["name"][clear["estimate"] > 0]), list(clear["name"][clear["estimate"] < 0])
