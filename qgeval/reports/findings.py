"""The sentences that open a report, computed from its tables."""

from qgeval.remembering import remembered
from qgeval.reports.kind_topics import topics_in
from qgeval.reports.results import Results
from qgeval.reports.topics import dropout
from qgeval.reports.topics.combined import section as combined
from qgeval.reports.topics.combined.findings import combined_findings
from qgeval.reports.topics.judge_answers import section as judge_answers
from qgeval.reports.topics.judges.findings import judge_findings
from qgeval.reports.topics.metrics.findings import metric_findings
from qgeval.reports.topics.ratings.findings import rating_findings
from qgeval.reports.topics.rewards.findings import reward_findings
from qgeval.reports.topics.scores.findings import score_findings
from qgeval.reports.topics.search.findings import search_findings
from qgeval.reports.topics.systems.findings import system_findings
from qgeval.reports.wording import plural


@remembered
def findings(results: Results) -> dict[str, list[str]]:
    """Sentences by topic."""
    is_rated = bool(results.criteria)
    topics = (
        ("Best system", search_findings, results.manifest.search is not None),
        (f"Systems by {results.responses_noun}", system_findings, is_rated),
        *((topic.title, topic.findings, True) for topic in topics_in(results)),
        (combined.TITLE, combined_findings, len(results.tables["combined_gains"]) > 0),
        ("Systems by automatic metrics", score_findings, results.scored is not None),
        (f"Metrics against {results.responses_noun}", metric_findings, is_rated),
        ("Agreement", rating_findings, is_rated),
        (judge_answers.TITLE, judge_answers.findings, len(results.tables["judge_agreement"]) > 0),
        ("Judges", judge_findings, not results.tables["judges"].empty),
        ("Rewards", reward_findings, bool(results.manifest.variants)),
        (dropout.TITLE, dropout.left_out, any(dropout.left_out(results))),
    )
    return {
        topic: [results.isolate(results.reword(sentence)) for sentence in tell(results)]
        for topic, tell, applies in topics
        if applies
    }


def overview(results: Results) -> str:
    dataset = results.dataset
    items = (
        f"{plural(len(dataset.items), 'question')} from {plural(len(dataset.systems), 'system')} "
        f"on {plural(dataset.clusters, dataset.unit)}"
    )
    metrics = plural(len(dataset.scores), "metric")
    if not dataset.responses:
        return results.reword(f"{items}, scored with {metrics}.")
    count = results.signature["ratings"]
    noun = results.responses_noun.removesuffix("s")
    ratings = f"{plural(count, noun)} by {plural(len(dataset.raters), 'rater')}"
    if results.manifest.averaged:
        ratings = plural(count, "averaged rating")
    criteria = plural(len(dataset.responses), "criterion", "criteria")
    counts = f"{ratings} of {items}; {criteria} and {metrics}."
    return results.reword(f"{counts} {results.sources.adjudication}".strip())
