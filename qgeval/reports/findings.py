"""The sentences that open a report, computed from its tables."""

from qgeval.reports.results import Results
from qgeval.reports.topics.judges.findings import judge_findings
from qgeval.reports.topics.metrics.findings import metric_findings
from qgeval.reports.topics.ratings.findings import rating_findings
from qgeval.reports.topics.rewards.findings import reward_findings
from qgeval.reports.topics.search.findings import search_findings
from qgeval.reports.topics.systems.findings import system_findings
from qgeval.reports.wording import plural


def findings(results: Results) -> dict[str, list[str]]:
    """Sentences by topic."""
    topics = {"Systems": system_findings, "Metrics": metric_findings, "Ratings": rating_findings}
    if results.manifest.search:
        topics = {"Best system": search_findings} | topics
    if len(results.tables["judges"]):
        topics["Judges"] = judge_findings
    if results.manifest.variants:
        topics["Rewards"] = reward_findings
    return {topic: list(map(results.isolate, tell(results))) for topic, tell in topics.items()}


def overview(results: Results) -> str:
    dataset = results.dataset
    return (
        f"{plural(results.signature['ratings'], 'rating')} by "
        f"{plural(len(dataset.raters), 'rater')} of {plural(len(dataset.items), 'question')} from "
        f"{plural(len(dataset.systems), 'system')} on {plural(dataset.clusters, dataset.unit)}; "
        f"{plural(len(results.criteria), 'criterion', 'criteria')} and "
        f"{plural(len(dataset.scores), 'metric')}."
    )
