"""Laying results out as sections of tables and figures."""

from dataclasses import replace

from qgeval.reports.document import Block, Document, Gallery, Section, Table
from qgeval.reports.findings import findings, overview
from qgeval.reports.methods import methods
from qgeval.reports.results import Results
from qgeval.reports.topics.judges import section as judges
from qgeval.reports.topics.metrics import section as metrics
from qgeval.reports.topics.ratings import section as ratings
from qgeval.reports.topics.record import section as record
from qgeval.reports.topics.rewards import section as rewards
from qgeval.reports.topics.search import section as search
from qgeval.reports.topics.subsets import section as subsets
from qgeval.reports.topics.systems import section as systems


def compose(results: Results) -> Document:
    parts = {
        ("search", "Finding the best system"): search.blocks,
        ("metrics", "Metrics against ratings"): metrics.against_ratings,
        ("judges", "Judges in place of raters"): judges.blocks,
        ("systems", "Systems"): systems.blocks,
        ("rewards", "Rewards"): rewards.blocks,
        ("ratings", "Agreement"): ratings.blocks,
        ("matrices", "Measures against each other"): metrics.matrices,
        ("slices", "Slices"): subsets.slices,
        ("exclusions", "Excluded raters"): subsets.exclusions,
        ("record", "Data and methods"): record.blocks,
    }
    sections = [
        Section(name, title, blocks)
        for (name, title), build in parts.items()
        if (blocks := [_labelled(block, results.warning) for block in build(results)])
    ]
    title = results.manifest.name or "Evaluation report"
    return Document(
        title, overview(results), results.warning, findings(results), methods(results), sections
    )


def _labelled(block: Block, warning: str) -> Block:
    if warning and isinstance(block, Table | Gallery):
        return replace(block, caption=f"{block.caption} {warning}")
    return block
