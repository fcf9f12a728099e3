"""Reports on responses that an editor has adjudicated.

Where there is a final response, it stands in for each annotator's own, so every question keeps its
weight. Whatever describes the raters comes from a second analysis, of their own responses.
"""

from dataclasses import dataclass, replace

import pandas as pd

from qgeval.reports.dataset import KEY
from qgeval.reports.results import Results
from qgeval.reports.wording import plural
from qgeval.specs.manifest import Manifest
from qgeval.specs.report import ReportSettings
from qgeval.tables.final_responses import FINAL_REASONS

# So is every table that has a row for each rater, or that is named for agreement.
_ABOUT_RATERS = {
    *("distribution", "exclusions", "judgements", "position_bias"),
    *("ceilings", "corrected_correlations", "judges"),
    *("answer_items", "answer_options", "answer_tests"),
}
_PLAIN_REASONS = {final: plain for plain, final in FINAL_REASONS.items()}


@dataclass(frozen=True)
class Adjudicated:
    # The table with the final responses in place of the originals.
    rows: pd.DataFrame
    tasks: int


def with_final_ratings(ratings: pd.DataFrame) -> Adjudicated | None:
    """None if there are no final responses."""
    if ratings.empty or not _is_final(ratings).any():
        return None
    ratings = ratings.astype({"reason": "str"})
    rated = ratings.loc[ratings["counts"], "criterion"].unique()
    finals = ratings[_is_final(ratings) & ratings["criterion"].isin(rated)]
    tasks = finals["question_id"].nunique()
    return Adjudicated(_replaced(ratings, finals, [*KEY, "criterion"], "value"), tasks)


def with_final_placings(placings: pd.DataFrame) -> Adjudicated | None:
    """The same for judgements. Those of one comparison are known by the items that they hold."""
    if not _is_final(placings).any():
        return None
    items = pd.util.hash_pandas_object(placings[KEY], index=False)
    # A sum does not depend on the order in which the items were shown.
    placings = placings.assign(compared=items.groupby(placings["judgement"]).transform("sum"))
    finals = placings[_is_final(placings)]
    rows = _replaced(placings, finals, [*KEY, "criterion", "compared"], "place")
    tasks = finals.drop_duplicates("original")["compared"].nunique()
    return Adjudicated(rows.drop(columns="compared"), tasks)


def joined(of_final: Results, of_originals: Results) -> Results:
    tables = dict(of_final.tables)
    for name, original in of_originals.tables.items():
        is_agreement = name.endswith(("agreement", "alphas"))
        if name in _ABOUT_RATERS or "rater" in original or is_agreement:
            tables[name] = original
    if "slices" in tables:
        means = tables["slices"].query("statistic != 'alpha_ordinal'")
        alphas = of_originals.select("slices", statistic="alpha_ordinal")
        tables["slices"] = pd.concat([alphas, means], ignore_index=True)
    left_out = tables["left_out"]
    tables["left_out"] = left_out[~_is_final(left_out)].reset_index(drop=True)
    # A bundle holds the responses as they were given.
    sources = replace(of_final.sources, ratings=of_originals.sources.ratings)
    return replace(of_final, sources=sources, tables=tables)


def method(found: Adjudicated | None, manifest: Manifest, settings: ReportSettings) -> str:
    """Says which responses a report uses. Empty if there is no choice."""
    if found is None:
        return ""
    recorded = f"An editor recorded final responses for {plural(found.tasks, 'task')}"
    if settings.original_responses:
        return f"{recorded}, but all figures use the raters' original responses."
    counts = manifest.design.get("adjudication")
    unsettled = counts.get("unsettled") if isinstance(counts, dict) else None
    if isinstance(unsettled, int) and unsettled:
        recorded += f", and left {plural(unsettled, 'disagreement')} open"
    return (
        f"{recorded}. The figures on systems and metrics use the final responses where there are "
        "any, so they hold for this editor. Agreement and all other figures on the raters use "
        "their original responses."
    )


def _is_final(rows: pd.DataFrame) -> "pd.Series[bool]":
    return rows["reason"].isin(_PLAIN_REASONS)


def _replaced(rows: pd.DataFrame, finals: pd.DataFrame, key: list[str], value: str) -> pd.DataFrame:
    """Checks, repeats and the responses of excluded raters stay as they are."""
    final = rows[key].merge(finals.drop_duplicates(key, keep="last"), on=key, how="left")
    final.index = rows.index
    reason = final["reason"].map(_PLAIN_REASONS)
    is_original = rows["counts"] | rows["reason"].isin(FINAL_REASONS.keys() - {""})
    is_replaced = is_original & reason.notna()
    # A row that counts may have a reason that says how, and keeps it.
    keeps_reason = rows["counts"] & (reason == "")
    return rows.assign(
        counts=rows["counts"].mask(is_replaced, reason == ""),
        reason=rows["reason"].mask(is_replaced & ~keeps_reason, reason),
        **{value: rows[value].mask(is_replaced, final[value])},
    )
