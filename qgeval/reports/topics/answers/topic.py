"""The topic of the criteria on which raters answer the questions."""

from qgeval.reports.kind_topic import KindTopic
from qgeval.reports.topics.answers import findings, section, tables

ANSWERS = KindTopic(
    name="answers",
    title="Raters' answers",
    kinds=(tables.KIND,),
    columns=tables.COLUMNS,
    add_tables=tables.add_answers,
    findings=findings.answer_findings,
    methods=findings.answer_methods,
    blocks=section.blocks,
    summary=findings.answer_summary,
    measure=tables.share_right,
    agreed_on="right or wrong",
)
