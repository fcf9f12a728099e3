"""What the findings and the methods paragraph say of marked spans."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from qgeval.reports.kind_topic import Summary
from qgeval.reports.results import Results
from qgeval.reports.titles import spoken_criterion
from qgeval.reports.topics.spans.tables import spans_criterion
from qgeval.reports.wording import percent, plural, with_interval
from qgeval.responses.spans import SEVERITY_WEIGHTS


def span_findings(results: Results) -> Iterator[str]:
    for criterion in results.of_kinds("spans"):
        yield _marked(results, criterion)
        alpha, f1 = _agreement(results, criterion)
        if np.isfinite(alpha["estimate"]):
            yield (
                f"Their agreement on which characters to mark is α = {with_interval(alpha)}. Of "
                f"what one rater marked, another marked {percent(f1['estimate'])} too."
            )


def span_methods(results: Results) -> Iterator[str]:
    for criterion in results.of_kinds("spans"):
        asked = spans_criterion(results.dataset, criterion)
        name = spoken_criterion(results.manifest, criterion)
        if "severity" in asked.tags:
            weights = " and ".join(f"{n} for a {one} error" for one, n in SEVERITY_WEIGHTS.items())
            yield f"For {name}, a response scored {weights}, as in MQM (Freitag et al., 2021)."
        elif asked.marks_errors:
            yield f"For {name}, we counted the spans in each response."
        else:
            yield f"For {name}, a response scored 1 if it marked any evidence and 0 if not."
    if results.tables["span_agreement"]["estimate"].notna().any():
        yield (
            "We measured agreement on spans with Krippendorff's nominal alpha and pairwise F1 over "
            "characters, so that a span which only one rater marked counts as a disagreement."
        )


def character_alpha(results: Results, criterion: str) -> "pd.Series[Any]":
    return _agreement(results, criterion)[0]


def span_summary(results: Results, criterion: str) -> Summary:
    alpha = character_alpha(results, criterion)
    is_measured = np.isfinite(alpha["estimate"])
    return Summary("", f"alpha over characters {with_interval(alpha)}" if is_measured else "")


def _agreement(results: Results, criterion: str) -> "tuple[pd.Series[Any], pd.Series[Any]]":
    rows = results.select("span_agreement", criterion=criterion, category="")
    by_name = rows.set_index("statistic").T
    return by_name["character_alpha"], by_name["character_f1"]


def _marked(results: Results, criterion: str) -> str:
    responses = results.dataset.coded[criterion].once.responses
    spans = pd.DataFrame([span for response in responses for span in response["spans"]])
    opening = f"On {spoken_criterion(results.manifest, criterion)}, raters marked"
    if spans.empty:
        return f"{opening} nothing."
    noun = "error" if spans_criterion(results.dataset, criterion).marks_errors else "span"
    without = percent(np.mean([not response["spans"] for response in responses]))
    sentences = [f"{opening} {plural(len(spans), noun)}, and {without} of responses mark none."]
    if "category" in spans:
        shares = spans["category"].value_counts(normalize=True)
        sentences.append(
            f'The commonest category is "{shares.idxmax()}" ({percent(shares.max())}).'
        )
    if "severity" in spans:
        sentences.append(f"Major errors make up {percent((spans['severity'] == 'major').mean())}.")
    return " ".join(sentences)
