"""The topic of the criteria whose responses are marked spans."""

from qgeval.reports.kind_topic import KindTopic, measure_amounts
from qgeval.reports.topics.spans import findings, section, tables

SPANS = KindTopic(
    name="spans",
    title="Marked spans",
    kinds=("spans",),
    columns=tables.COLUMNS,
    add_tables=tables.add_spans,
    findings=findings.span_findings,
    methods=findings.span_methods,
    blocks=section.blocks,
    summary=findings.span_summary,
    measure=measure_amounts,
    agreed_on="the marked characters",
    own_alpha=findings.character_alpha,
)
