"""What the captions of tables and figures on metrics share."""

from qgeval.reports.results import Results
from qgeval.reports.topics.metrics.references import (
    references_caption,
)
from qgeval.reports.wording import listed

LEVEL_PHRASES = {
    "item": "over all questions",
    "input": "within each input",
    "system": "over system means",
}


def metric_caveats(results: Results) -> str:
    """To end a caption, since a table or figure may be copied into a paper by itself."""
    return negated_note(results) + references_caption(results)


def negated_note(results: Results) -> str:
    names = [name for name, info in results.manifest.metrics.items() if info.lower_is_better]
    names += map(results.spoken, sorted(results.dataset.lower_is_better))
    sentence = f" Lower is better for {listed(names, len(names))}, so the sign is turned."
    return results.isolate(sentence) if names else ""
