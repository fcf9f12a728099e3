"""Tables about marked spans: how many each system has, the spans themselves, and agreement."""

from collections.abc import Iterator
from typing import cast

from qgeval.analysis.coded import CodedResponses
from qgeval.analysis.span_agreement import MarkedText, span_agreement
from qgeval.analysis.systems import system_means
from qgeval.reports.dataset import Dataset
from qgeval.reports.draws import Draws
from qgeval.reports.rows import ESTIMATE, Rows
from qgeval.responses.criterion import Value
from qgeval.responses.marking import Mark
from qgeval.responses.spans import SpansCriterion

# In the first two, a row without a category or a severity is about all spans.
COLUMNS = {
    "span_counts": f"criterion system category severity count {ESTIMATE}",
    "span_agreement": f"criterion category statistic {ESTIMATE}",
    "spans": "criterion input_id system rank rater start end text category severity",
}


def spans_criterion(dataset: Dataset, criterion: str) -> SpansCriterion:
    return cast(SpansCriterion, dataset.coded[criterion].criterion)


def add_spans(rows: Rows, dataset: Dataset, criterion: str, draws: Draws) -> None:
    coded, asked = dataset.coded[criterion], spans_criterion(dataset, criterion)
    for tags in _selections(asked):
        _add_counts(rows, dataset, criterion, tags)
    for category in ("", *asked.labels):
        _add_agreement(rows, coded.once, criterion, category, draws)
    for key, response in zip(dataset.keys_of(coded), coded.responses, strict=True):
        for span in response["spans"]:
            rows.add(
                "spans", criterion=criterion, **key, **({"category": "", "severity": ""} | span)
            )


def _selections(criterion: SpansCriterion) -> Iterator[dict[str, str]]:
    """All spans, and then those of each category and of each severity."""
    yield {}
    for tag, options in criterion.tags.items():
        for option in options:
            yield {tag: option}


def _with_tags(response: Value, tags: dict[str, str]) -> list[Mark]:
    return [span for span in response["spans"] if tags.items() <= span.items()]


def _add_counts(rows: Rows, dataset: Dataset, criterion: str, tags: dict[str, str]) -> None:
    coded = dataset.coded[criterion]
    numbers = [len(_with_tags(response, tags)) for response in coded.responses]
    counts = coded.as_ratings(numbers, 0, max(1, *numbers))
    systems = dataset.design.system[counts.item]
    names = {"criterion": criterion, "category": "", "severity": ""} | tags
    for code, mean in system_means(counts).items():
        total = int(counts.value[systems == code].sum())
        rows.add("span_counts", mean, **names, system=dataset.systems[code], count=total)


def _add_agreement(
    rows: Rows, coded: CodedResponses, criterion: str, category: str, draws: Draws
) -> None:
    texts = []
    for response in coded.responses:
        spans = _with_tags(response, {"category": category} if category else {})
        offsets = [(span["start"], span["end"]) for span in spans]
        texts.append(MarkedText(response["length"], offsets))
    found = span_agreement(coded, texts, draws.resamples.clusters, draws.for_agreement())
    for name, estimate in found.items():
        rows.add("span_agreement", estimate, criterion=criterion, category=category, statistic=name)
