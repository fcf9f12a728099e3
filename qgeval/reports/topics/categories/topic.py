"""The topic of the criteria whose responses are one category or several."""

from qgeval.reports.kind_topic import KindTopic
from qgeval.reports.topics.categories import findings, section, tables

CATEGORIES = KindTopic(
    name="categories",
    title="Systems by categories",
    kinds=tables.KINDS,
    columns=tables.COLUMNS,
    add_tables=tables.add_categories,
    findings=findings.category_findings,
    methods=findings.category_methods,
    blocks=section.blocks,
    summary=findings.category_summary,
    main_table=section.shares_table,
)
