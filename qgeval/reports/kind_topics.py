"""The topic of each kind of criterion whose responses are not numbers."""

from dataclasses import replace

from qgeval.reports.dataset import Dataset
from qgeval.reports.kind_topic import KindTopic
from qgeval.reports.results import Results
from qgeval.reports.topics.answers.topic import ANSWERS
from qgeval.reports.topics.categories.topic import CATEGORIES
from qgeval.reports.topics.edits import EDITS
from qgeval.reports.topics.spans.topic import SPANS
from qgeval.reports.topics.texts import TEXTS

KIND_TOPICS: tuple[KindTopic, ...] = (
    ANSWERS,
    CATEGORIES,
    SPANS,
    EDITS,
    TEXTS,
    # A report has their sections in this order.
)
_BY_KIND = {kind: topic for topic in KIND_TOPICS for kind in topic.kinds}


def topic_of(dataset: Dataset, criterion: str) -> KindTopic:
    return _BY_KIND[dataset.coded[criterion].criterion.kind]


def topics_in(results: Results) -> list[KindTopic]:
    return [topic for topic in KIND_TOPICS if results.of_kinds(*topic.kinds)]


def with_measures(dataset: Dataset) -> Dataset:
    """Each coded criterion that has a measure joins the ratings, under its own name."""
    ratings, titles, lower = dict(dataset.ratings), {}, set(dataset.lower_is_better)
    for name in dataset.coded:
        take_measure = topic_of(dataset, name).measure
        measure = take_measure(dataset, name) if take_measure else None
        if measure is None or not len(measure.ratings):
            continue
        ratings[name], titles[name] = measure.ratings, measure.title
        if measure.lower_is_better:
            lower.add(name)
    return replace(dataset, ratings=ratings, measures=titles, lower_is_better=frozenset(lower))
