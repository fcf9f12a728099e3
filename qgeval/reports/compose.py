"""Laying results out as sections of tables and figures."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from qgeval.reports.document import Block, Document, Section
from qgeval.reports.findings import findings, overview
from qgeval.reports.kind_topics import topics_in
from qgeval.reports.methods import methods
from qgeval.reports.results import Results
from qgeval.reports.tidy import tidy
from qgeval.reports.topics import dropout
from qgeval.reports.topics.combined import section as combined
from qgeval.reports.topics.judge_answers import section as judge_answers
from qgeval.reports.topics.judges import section as judges
from qgeval.reports.topics.metrics import figures as metric_figures
from qgeval.reports.topics.metrics import section as metrics
from qgeval.reports.topics.ratings import section as ratings
from qgeval.reports.topics.record import section as record
from qgeval.reports.topics.rewards import section as rewards
from qgeval.reports.topics.scores import section as scores
from qgeval.reports.topics.search import section as search
from qgeval.reports.topics.subsets import section as subsets
from qgeval.reports.topics.summary.section import opening_tables
from qgeval.reports.topics.systems import section as systems


class _Topic(NamedTuple):
    name: str
    title: str
    blocks: Callable[[Results], Iterable[Block]]
    needs_ratings: bool = True


_FIRST_TOPICS = (
    _Topic("search", "Finding the best system", search.blocks),
    _Topic("systems", "Systems by {responses}", systems.blocks),
)
_LATER_TOPICS = (
    _Topic("combined", combined.TITLE, combined.blocks),
    _Topic("scores", "Systems by automatic metrics", scores.blocks, needs_ratings=False),
    _Topic("dropout", "Dropout", dropout.blocks, needs_ratings=False),
    _Topic("metrics", "Metrics against {responses}", metrics.against_ratings),
    _Topic("judges", "Judges in place of raters", judges.blocks),
    _Topic("judge-answers", judge_answers.TITLE, judge_answers.choice_blocks, needs_ratings=False),
    _Topic("rewards", "Rewards", rewards.blocks),
    _Topic("ratings", "Agreement", ratings.blocks),
    _Topic("matrices", "Measures against each other", metric_figures.matrices),
    _Topic("slices", "Slices", subsets.slices),
    _Topic("exclusions", "Excluded raters", subsets.exclusions),
    _Topic("record", "Data and methods", record.blocks, needs_ratings=False),
)


def compose(results: Results) -> Document:
    sections = []
    of_kinds = [_Topic(one.name, one.title, one.blocks, False) for one in topics_in(results)]
    for topic in (*_FIRST_TOPICS, *of_kinds, *_LATER_TOPICS):
        if results.criteria or not topic.needs_ratings:
            blocks = [tidy(results, block) for block in topic.blocks(results)]
            title = topic.title.format(responses=results.responses_noun)
            sections.append(Section(topic.name, title, blocks))
    return Document(
        title=results.manifest.name or "Evaluation report",
        overview=overview(results),
        warning=results.warning,
        opening=opening_tables(results),
        findings=findings(results),
        methods=methods(results),
        sections=[section for section in sections if section.blocks],
    )
