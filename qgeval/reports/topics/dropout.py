"""How many of a pipeline's questions each of its filters dropped."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from qgeval.analysis.funnel import Funnel, funnel
from qgeval.reports.document import Block, Table, grid
from qgeval.reports.results import Results
from qgeval.reports.rows import Rows
from qgeval.reports.sources import Sources
from qgeval.reports.wording import UNDEFINED, heading, listed

TITLE = "Questions left out"
COLUMNS = {"dropout": "system outcome count share inputs"}

_NO_REASON = "dropped"


def add_dropout(rows: Rows, sources: Sources) -> None:
    funnels = _funnels(sources)
    if not any(found.stages for found in funnels.values()):
        return
    for system, found in funnels.items():
        dropped = {stage.reason or _NO_REASON: stage.dropped for stage in found.stages}
        cells = {"system": system, "inputs": found.documents}
        rows.add("dropout", **cells, outcome="generated", count=found.generated)
        for outcome, count in {"kept": found.kept, **dropped}.items():
            share = count / found.generated if found.generated else None
            rows.add("dropout", **cells, outcome=outcome, count=count, share=share)
        if found.failed:
            rows.add("dropout", **cells, outcome="failed", count=found.failed)


def left_out(results: Results) -> Iterator[str]:
    """For the findings and the methods, since a system gains by losing its worst questions."""
    losses = []
    for system, found in _funnels(results.sources).items():
        total = found.generated + found.failed
        if found.kept < total:
            losses.append(f"{total - found.kept:,} of {total:,} for {system}")
    if losses:
        yield (
            f"Questions that were dropped or failed ({listed(losses)}) are not in their system's "
            "figures, which may therefore flatter it."
        )


def blocks(results: Results) -> Iterator[Block]:
    rows = results.tables["dropout"]
    if rows.empty:
        return

    def cell(row: Any) -> str:
        is_share = row.outcome not in ("generated", "failed") and row.count
        return f"{row.count:,} ({row.share:.1%})" if is_share else f"{row.count:,}"

    outcomes, lines = grid(rows, ["system", "inputs"], "outcome", cell)
    yield Table(
        "dropout",
        "Questions kept and dropped",
        "Shares are of the generated questions, and a dropped one counts under the first filter "
        "that it failed. The share found unanswerable is the dropout rate.",
        ["System", "Inputs", *map(heading, outcomes)],
        [[line[0], *("0" if one == UNDEFINED else one for one in line[1:])] for line in lines],
    )


def _funnels(sources: Sources) -> dict[str, Funnel]:
    # A study holds a sample of the items, so it states the outcomes of them all.
    stated = sources.manifest.design.get("outcomes")
    if stated:
        return {
            system: funnel({(status, why): n for status, why, n in own["items"]}, own["inputs"])
            for system, own in stated.items()
        }
    table = sources.scores if sources.items is None else sources.items
    if table is None or "status" not in table:
        return {}
    table = table.assign(reason=table.get("reason", ""))
    return {
        str(system): funnel(
            Counter(zip(own["status"], own["reason"], strict=True)), own["input_id"].nunique()
        )
        for system, own in table.groupby("system")
    }
