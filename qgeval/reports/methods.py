"""A methods paragraph for a paper. It names only what this report did."""

from collections.abc import Callable, Iterable

import numpy as np

from qgeval.reports.kind_topics import topics_in
from qgeval.reports.results import Results
from qgeval.reports.titles import spoken_criterion
from qgeval.reports.topics import dropout
from qgeval.reports.topics.combined import section as combined
from qgeval.reports.topics.judge_answers import section as judge_answers
from qgeval.reports.topics.judges.methods import judge_methods
from qgeval.reports.topics.metrics.methods import metric_methods
from qgeval.reports.topics.ratings.methods import rating_methods
from qgeval.reports.topics.scores.methods import score_methods
from qgeval.reports.topics.search.findings import search_method
from qgeval.reports.topics.systems.methods import system_methods
from qgeval.reports.wording import RATERS, listed, plural


def methods(results: Results) -> str:
    of_kinds = [topic.methods for topic in topics_in(results)]
    topics: list[Callable[[Results], Iterable[str]]] = [score_methods]
    if of_kinds:
        topics = [_design, *of_kinds, score_methods]
    if results.criteria:
        on_metrics = [score_methods, metric_methods, judge_methods, combined.methods]
        topics = [_design, rating_methods, system_methods, *of_kinds, *on_metrics]
    topics += [judge_answers.methods, dropout.left_out]
    sentences = [sentence for tell in topics for sentence in tell(results)]
    return results.isolate(results.reword(" ".join([*sentences, _software(results)])))


def _design(results: Results) -> list[str]:
    dataset, manifest = results.dataset, results.manifest
    sizes = np.concatenate([np.bincount(rated.item) for rated in dataset.responses.values()])
    least, most = int(sizes[sizes > 0].min()), int(sizes.max())
    rated = (
        f"{plural(len(dataset.items), 'question')} from {plural(len(dataset.systems), 'system')} "
        f"on {plural(dataset.clusters, dataset.unit)} "
        f"{'was' if len(dataset.items) == 1 else 'were'} rated"
    )
    if manifest.averaged:
        sentences = [
            f"{rated} for {_criteria(results)}.",
            "The values that we analysed are means or medians of several ratings, so they show "
            "neither the raters' agreement nor how far other raters might differ.",
        ]
    elif not manifest.names_raters:
        sentences = [
            f"{rated} for {_criteria(results)}.",
            "The data hold one value per question and criterion and name no raters, so we treated "
            "the values as one rater's, although they may be means of several ratings.",
        ]
    else:
        sentences = [
            f"{rated} by {plural(len(dataset.raters), RATERS[manifest.source])} for "
            f"{_criteria(results)}, with {f'{least} to ' * (least < most)}"
            f"{plural(most, 'rating')} per question and criterion."
        ]
    if least == 1 < most:
        sentences.append(
            f"Agreement rests on the {np.mean(sizes[sizes > 0] > 1):.0%} of questions that had "
            "several ratings."
        )
    if results.sources.adjudication:
        sentences.append(results.sources.adjudication)
    if manifest.search:
        sentences.append(search_method(manifest.search, manifest))
    if any(len(one.once) < len(one) for one in dataset.responses.values()):
        sentences.append(
            "A question that several systems produced was rated once, and counts once in agreement."
        )
    if dataset.dropped:
        sentences.append(
            f"Questions that a system's filter had dropped ({dataset.dropped:,}) count as a "
            "separate system."
        )
    if manifest.exclusions:
        reasons = listed(dict.fromkeys(exclusion.reason for exclusion in manifest.exclusions))
        sentences.append(f"We excluded {plural(len(manifest.exclusions), 'rater')} ({reasons}).")
    return sentences


def _criteria(results: Results) -> str:
    alike: dict[str, list[str]] = {}
    for name in results.dataset.responses:
        scale = results.manifest.scales[name]
        values = f"scale {scale.low} to {scale.high}" + ", lower is better" * scale.lower_is_better
        if not scale.is_numeric:
            values = scale.criterion(name).response_form
        alike.setdefault(values, []).append(spoken_criterion(results.manifest, name))
    parts = [f"{listed(names, len(names))} ({values})" for values, names in alike.items()]
    return listed(parts, len(parts))


def _software(results: Results) -> str:
    version = results.signature["versions"]["qgeval"]
    return f"The analysis used qgeval {version} with seed {results.settings.seed}."
