"""The sentences that open a report on judgements."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from qgeval.analysis.preferences.data import TIE
from qgeval.analysis.preferences.strengths import MOST_SYSTEMS
from qgeval.reports.preferences.lead import Lead
from qgeval.reports.preferences.results import PreferenceResults
from qgeval.reports.preferences.system_tables import NEVER_LOSES, NEVER_WINS, ONE_SIDED
from qgeval.reports.topics import dropout
from qgeval.reports.topics.judge_answers import section as judge_answers
from qgeval.reports.topics.scores.findings import score_findings
from qgeval.reports.wording import RATERS, interval, listed, number, percent, plural, share_interval


def overview(results: PreferenceResults) -> str:
    dataset = results.dataset
    by = f" by {plural(len(dataset.raters), 'rater')}" if dataset.raters else ""
    return (
        f"{plural(results.judgement_count, 'judgement')}{by} of "
        f"{plural(len(dataset.systems), 'system')} on {plural(dataset.clusters, dataset.unit)}; "
        f"{plural(len(results.criteria), 'criterion', 'criteria')} and "
        f"{plural(len(dataset.scores), 'metric')}. {results.sources.adjudication}"
    ).strip()


def findings(results: PreferenceResults) -> dict[str, list[str]]:
    """Sentences by topic."""
    by_criterion = {
        "Systems by preferences": (_graph, _lead),
        "Metrics against preferences": (_metrics,),
        "Agreement and bias": (_agreement, _position, _identical),
    }
    topics: dict[str, list[str]] = {}
    for topic, parts in by_criterion.items():
        for criterion in results.criteria:
            named = f"{results.heading(criterion)}: " if len(results.criteria) > 1 else ""
            for tell in parts:
                if text := " ".join(tell(results, criterion)):
                    topics.setdefault(topic, []).append(named + text)
    if of_the_judge := list(judge_answers.findings(results)):
        topics[judge_answers.TITLE] = of_the_judge
    if results.scored:
        topics["Systems by automatic metrics"] = list(score_findings(results))
    if left_out := list(dropout.left_out(results)):
        topics[dropout.TITLE] = left_out
    return {
        topic: [results.isolate(results.reword(sentence)) for sentence in sentences]
        for topic, sentences in topics.items()
    }


def best_metric(results: PreferenceResults, criterion: str) -> Any:
    """Its row of `metric_accuracy`, or None."""
    rows = results.select("metric_accuracy", criterion=criterion).dropna(subset="estimate")
    return next(rows.nlargest(1, "estimate").itertuples()) if len(rows) else None


def _graph(results: PreferenceResults, criterion: str) -> Iterator[str]:
    lead = Lead.of(results, criterion)
    if len(lead.groups) > 1:
        groups = "; ".join(listed(group, 4) for group in lead.groups[:6])
        yield (
            f"The comparisons are disconnected: the systems form {len(lead.groups)} groups that "
            f"never met ({groups}). Strengths can be compared only within a group."
        )
    notes = lead.systems["note"]
    for note, words in ((NEVER_LOSES, "never lost or tied"), (NEVER_WINS, "never won or tied")):
        if (notes == note).any():
            yield f"{listed(notes.index[notes == note])} {words}."
    if (lead.pairs["note"] == ONE_SIDED).any():
        yield (
            "Between some systems every comparison went one way, so the data set no upper limit to "
            "their gap. The strengths count one imagined tie there, and may understate it."
        )


def _lead(results: PreferenceResults, criterion: str) -> Iterator[str]:
    lead = Lead.of(results, criterion)
    if not lead.has_strengths:
        rates = lead.systems["win_rate"]
        yield (
            f"Win rates run from {percent(rates.min())} to {percent(rates.max())}. With more than "
            f"{MOST_SYSTEMS} systems, there are no strengths, intervals or tests."
        )
        return
    if lead.leaders:
        top: Any = lead.systems.loc[lead.leaders[0]]
        rate = share_interval(top["win_rate"], top["win_rate_low"], top["win_rate_high"])
        has = "shares" if len(lead.leaders) > 1 else "has"
        yield (
            f"{lead.leaders[0]} {has} the highest strength ({number(top['strength'])}), with a win "
            f"rate of {rate}."
        )
    if not lead.is_tested:
        yield f"The systems are not tested, since that needs two {results.dataset.unit}s."
        return
    yield from _separation(lead)
    yield from _extent(results, criterion, lead)


def _separation(lead: Lead) -> Iterator[str]:
    behind, separated = lead.behind(), len(lead.separated())
    rest = [system for system in lead.systems.index[1:] if system not in behind]
    if not separated:
        yield "No two systems are shown to differ."
    elif behind and rest:
        yield f"It is shown to be ahead of {listed(behind, 4)}, but not of {listed(rest, 4, 'or')}."
    elif behind:
        yield f"It is shown to be ahead of {behind[0] if len(behind) == 1 else 'all the others'}."
    elif lead.leaders:
        yield "It is not shown to be ahead of any other."
    if separated and len(lead.pairs) > 1:
        yield f"The tests separate {separated:,} of the {len(lead.pairs):,} pairs of systems."


def _extent(results: PreferenceResults, criterion: str, lead: Lead) -> Iterator[str]:
    scope = results.scope(criterion)
    separated, general = len(lead.separated()), len(lead.separated("p_adjusted_general"))
    within = len(lead.separated("p_adjusted_these_documents"))
    if within > separated:
        yield (
            f"For these {plural(scope.units, scope.unit)} alone, the tests separate "
            f"{plural(within, 'pair')}."
        )
    if not separated:
        return
    if scope.limits and general == separated:
        yield f"That holds for {scope.limits}, and extends to others like them."
    elif scope.limits and general:
        pairs = plural(general, "pair")
        yield f"That holds for {scope.limits}. It is shown to extend to others for {pairs}."
    elif scope.limits:
        yield f"That holds for {scope.limits}, and is not shown to extend to others."
    if scope.raters == 1:
        yield f"The judgements count as one {RATERS[results.manifest.source]}'s; others may differ."


def _metrics(results: PreferenceResults, criterion: str) -> Iterator[str]:
    if not results.dataset.scores:
        return
    best = best_metric(results, criterion)
    if best is None:
        yield "No pair that had a winner has scores for both its questions."
        return
    most = ", the most of any metric" if len(results.dataset.scores) > 1 else ""
    accuracy = share_interval(best.estimate, best.low, best.high)
    yield (
        f"{best.metric} picks the preferred question in {accuracy} of the pairs that had a "
        f"winner{most}."
    )
    if best.low > TIE:
        yield "Guessing would get 50%."
    elif np.isnan(best.low):
        yield "It is not tested against guessing, which gets 50%."
    else:
        yield "That is not shown to be better than guessing, which gets 50%."


def _agreement(results: PreferenceResults, criterion: str) -> Iterator[str]:
    raw = results.statistic(criterion, "raw_agreement")
    alpha = results.statistic(criterion, "alpha_nominal")
    if np.isnan(raw["estimate"]):
        yield f"Agreement is not measured. {raw['note']}"
    else:
        figure = f"= {interval(alpha['estimate'], alpha['low'], alpha['high'])}"
        if np.isnan(alpha["estimate"]):
            figure = "is undefined"
        yield (
            f"Two raters give a pair the same verdict {percent(raw['estimate'])} of the time "
            f"(Krippendorff's α {figure})."
        )
    repeats = results.select("agreement", criterion=criterion, statistic="self_agreement")
    for share, count in repeats[["estimate", "n"]].to_numpy():
        repeated = plural(int(count), "repeat")
        yield f"Raters kept their own verdict in {percent(share)} of {repeated}."
    split = results.statistic(criterion, "split_half")["estimate"]
    if np.isfinite(split):
        yield f"Win rates from two halves of the judgements correlate at r = {number(split)}."


def _position(results: PreferenceResults, criterion: str) -> Iterator[str]:
    rows: list[Any] = list(results.select("position_bias", criterion=criterion).itertuples())
    first, second, pairs = results.order_words
    for bias in rows:
        if np.isnan(bias.estimate):
            yield f"The {first} position won {percent(bias.unweighted)} of the decided {pairs}."
            yield bias.note
            continue
        opening = "No position bias is shown: with"
        if np.isnan(bias.low):
            unit = results.dataset.unit
            opening = f"Position bias is not tested, since that needs two {unit}s. With"
        elif bias.low > TIE or bias.high < TIE:
            opening = f"Raters favour the {first if bias.low > TIE else second} position: with"
        yield (
            f"{opening} both orders weighing the same, the question shown {first} wins "
            f"{share_interval(bias.estimate, bias.low, bias.high)} of the {pairs} that have a "
            "winner."
        )


def _identical(results: PreferenceResults, criterion: str) -> Iterator[str]:
    counts = results.counts(criterion)
    if counts["automatic_ties"]:
        yield (
            f"In {counts['automatic_ties']:,} of {plural(counts['pairs'], 'pair')} "
            f"({counts['automatic_share']:.1%}) the two questions were identical, and count as a "
            "tie that no rater was asked about."
        )
    if copies := counts["pairs"] - counts["automatic_ties"] - counts["asked_pairs"]:
        yield (
            "A verdict on a question that several systems wrote counts for each of them, which "
            f"adds {plural(copies, 'pair')} to the systems' figures and none to the others."
        )
