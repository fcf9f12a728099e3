"""The sections of a report on judgements."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from qgeval.reports.charts import interval_plot
from qgeval.reports.document import (
    MOST_PRINTED_ROWS,
    Block,
    Document,
    Gallery,
    Section,
    Table,
    Text,
    file_name,
    grid,
    with_notes,
)
from qgeval.reports.layout import figure
from qgeval.reports.preferences.findings import findings, overview
from qgeval.reports.preferences.lead import Lead
from qgeval.reports.preferences.methods import methods
from qgeval.reports.preferences.opening import opening_tables
from qgeval.reports.preferences.results import PreferenceResults
from qgeval.reports.tidy import tidy
from qgeval.reports.topics.judge_answers import section as judge_answers
from qgeval.reports.topics.scores import section as scores
from qgeval.reports.wording import UNDEFINED, interval, number, p_value, percent, share_interval

_MOST_PAIRS = 300


def compose(results: PreferenceResults) -> Document:
    topics = (
        ("systems", "Systems by preferences", _systems(results)),
        ("metrics", "Metrics against preferences", _metrics(results)),
        ("agreement", "Agreement and bias", _agreement(results)),
        ("judge-answers", judge_answers.TITLE, judge_answers.pair_blocks(results)),
        ("scores", "Systems by automatic metrics", scores.blocks(results)),
        ("record", "Data and methods", _record(results)),
    )
    sections = [
        Section(name, title, [tidy(results, block) for block in blocks])
        for name, title, blocks in topics
    ]
    return Document(
        title=results.manifest.name or "Evaluation report",
        overview=overview(results),
        warning=results.warning,
        opening=opening_tables(results),
        findings=findings(results),
        methods=methods(results),
        sections=[section for section in sections if section.blocks],
    )


def _systems(results: PreferenceResults) -> Iterator[Block]:
    leads = {name: Lead.of(results, name) for name in results.criteria}
    leads = {name: lead for name, lead in leads.items() if lead.has_strengths}
    figures = []
    for criterion, lead in leads.items():
        values = lead.systems[["strength", "low", "high"]].to_numpy(np.float64)
        values = np.where(np.isnan(values), values[:, :1], values)
        may_lead = list(lead.systems["rank_best"] == 1)
        draw = partial(interval_plot, list(lead.systems.index), values, may_lead, "Strength", 0.0)
        name = file_name("strengths", results.criteria, criterion)
        figures.append(figure(results, name, results.heading(criterion), draw))
    if figures:
        caption = "Strengths with 95% intervals. A filled dot marks a system that may be the best."
        if results.tables["strengths"][["low", "high"]].isna().to_numpy().any():
            caption += " Where a side of the line is missing, the data set no limit."
        yield Gallery(caption, figures)
    for criterion, lead in leads.items():
        yield _strengths(results, criterion, lead)
        yield _pairs(results, criterion, lead)


def _strengths(results: PreferenceResults, criterion: str, lead: Lead) -> Table:
    best_worst: list[Any] = list(results.select("best_worst", criterion=criterion).itertuples())
    points = {row.system: interval(row.score, row.low, row.high) for row in best_worst}
    is_split = len(lead.groups) > 1
    systems: list[Any] = list(lead.systems.itertuples())
    rows = []
    for row in systems:
        cells = {
            "System": row.Index,
            "Group": str(row.group) if is_split else "",
            "Strength": _open_interval(row.strength, row.low, row.high),
            "Win rate": share_interval(row.win_rate, row.win_rate_low, row.win_rate_high),
            "Best-worst": points.get(row.Index, ""),
            "Rank": "–".join(dict.fromkeys([f"{row.rank_best:.0f}", f"{row.rank_worst:.0f}"])),
            "n": f"{row.n:,}",
        }
        rows.append({title: cell for title, cell in cells.items() if cell})
    caption = (
        f"With 95% intervals, for {results.scope(criterion).leading}. A system that is stronger by "
        "1 is expected to win 73% of the time. Rank is the range that the tests leave open, and n "
        "counts judgements."
    )
    return Table(
        file_name("strengths", results.criteria, criterion),
        f"Strengths: {results.spoken(criterion)}",
        with_notes(caption, lead.systems["note"]),
        list(rows[0]),
        [list(row.values()) for row in rows],
    )


def _pairs(results: PreferenceResults, criterion: str, lead: Lead) -> Table:
    caption = (
        "The first system's strength less the other's, with its 95% interval. Wins is the first's "
        "share of their n direct meetings; the difference also uses their results against others."
    )
    pairs = lead.pairs
    if len(pairs) > _MOST_PAIRS:
        strongest = lead.systems.index[0]
        pairs = pairs[(pairs["system"] == strongest) | (pairs["other"] == strongest)]
        caption += f" Only the pairs with {strongest} are here; differences.csv has them all."
    header = ["System", "Other", "Difference", "Wins", "n", "p", "Corrected p"]
    scope = results.scope(criterion)
    if scope.limits:
        header.append("For others")
        caption += f" The last column is the corrected p for {scope.general}."
    records: list[Any] = list(pairs.itertuples())
    rows = [
        [
            row.system,
            row.other,
            _open_interval(row.estimate, row.low, row.high),
            percent(row.win_rate),
            f"{row.n:,}",
            *map(p_value, (row.p, row.p_adjusted, row.p_adjusted_general)),
        ][: len(header)]
        for row in records
    ]
    return Table(
        file_name("pairs", results.criteria, criterion),
        f"Tests of pairs: {results.spoken(criterion)}",
        with_notes(caption, pairs["note"]),
        header,
        rows,
        word_columns=2,
        detail=True,
        in_print=len(rows) <= MOST_PRINTED_ROWS,
    )


def _open_interval(estimate: float, low: float, high: float) -> str:
    if np.isnan(low) == np.isnan(high):
        return interval(estimate, low, high)
    lower = "−∞" if np.isnan(low) else number(low)
    upper = "∞" if np.isnan(high) else number(high)
    return f"{number(estimate)} [{lower}, {upper}]"


def _metrics(results: PreferenceResults) -> Iterator[Block]:
    table = results.tables["metric_accuracy"]
    if table.empty:
        return
    criteria, rows = grid(
        table, ["metric"], "criterion", lambda row: share_interval(row.estimate, row.low, row.high)
    )
    caption = (
        "How often the preferred question has the better score, with a 95% interval. Guessing gets "
        "50%. Pairs that the rater tied are left out, and equal scores count as half right."
    )
    yield Table(
        "metric-accuracy",
        "Accuracy of the metrics",
        with_notes(caption, table["note"]),
        ["Metric", *map(results.heading, criteria)],
        rows,
    )


def _agreement(results: PreferenceResults) -> Iterator[Block]:
    rows, first = [], results.order_words[0]
    for criterion in results.criteria:
        counts = results.counts(criterion)
        raw = results.statistic(criterion, "raw_agreement")
        alpha = results.statistic(criterion, "alpha_nominal")
        bias = results.select("position_bias", criterion=criterion)[["estimate", "low", "high"]]
        asked = counts["asked_pairs"]
        rows.append(
            [
                results.heading(criterion),
                share_interval(raw["estimate"], raw["low"], raw["high"]),
                interval(alpha["estimate"], alpha["low"], alpha["high"]),
                number(results.statistic(criterion, "split_half")["estimate"]),
                percent(counts["ties"] / asked) if asked else UNDEFINED,
                percent(counts["automatic_share"]),
                share_interval(*bias.iloc[0]) if len(bias) else UNDEFINED,
            ]
        )
    header = ["Criterion", "Same verdict", "Alpha", "Split-half", "Ties", "Identical"]
    caption = (
        "With 95% intervals. Split-half is the correlation between win rates from two halves of "
        "the judgements. Ties are a share of the pairs that raters saw, and identical pairs were "
        "tied without being shown."
    )
    if results.tables["position_bias"]["estimate"].notna().any():
        header.append(f"{first.capitalize()} wins")
        caption += f" Without position bias, the question shown {first} wins 50%."
    elif not results.judged.placings["position"].any():
        caption += " Position bias is not measured, since there is no column position_shown."
    notes = [*results.tables["agreement"]["note"], *results.tables["position_bias"]["note"]]
    yield Table(
        "agreement",
        "Agreement, position and ties",
        with_notes(caption, notes),
        header,
        [row[: len(header)] for row in rows],
    )


def _record(results: PreferenceResults) -> Iterator[Block]:
    yield Text(methods(results))
    for line in (*results.judged.files.understood, *results.notes):
        yield Text(results.isolate(line))
    signature, manifest = results.signature, results.manifest
    lines = [
        ["Judgements", f"{signature['ratings']:,}, SHA-256 {signature['ratings_sha256'][:16]}"],
        ["Versions", ", ".join(map(" ".join, signature["versions"].items()))],
        *([name, info.signature] for name, info in manifest.metrics.items() if info.signature),
        *([name, text] for name, text in manifest.systems.items() if text),
    ]
    caption = "What these numbers depend on."
    header = ["Of", "Signature"]
    yield Table("signatures", "Signatures", caption, header, lines, 2, detail=True, prose=True)
