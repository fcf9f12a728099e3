"""What the methods paragraph says of comparing the systems on the metrics."""

from qgeval.reports.rankings import metric_title
from qgeval.reports.results import Results
from qgeval.reports.topics.scores.tables import CORPUS
from qgeval.reports.wording import listed, plural


def score_methods(results: Results) -> list[str]:
    scored = results.scored
    if scored is None:
        return []
    sentences = [
        f"We scored {plural(len(scored.items), 'question')} from "
        f"{plural(len(scored.systems), 'system')} with {plural(len(scored.scores), 'metric')}, and "
        f"give each system's mean score with a 95% interval clustered by {scored.unit}."
    ]
    corpus = results.select("metric_systems", level=CORPUS)
    if len(corpus):
        titles = listed(map(metric_title, corpus["metric"].unique()))
        errors = ", with standard errors from the jackknife" * bool(corpus["low"].notna().any())
        sentences.append(f"For {titles}, we pooled the counts as sacrebleu does{errors}.")
    if results.tables["metric_differences"]["p"].notna().any():
        sentences.append(
            "Pairs of systems were tested on the inputs that both had scores for, with the "
            "step-down max-T correction within each metric."
        )
    return sentences
