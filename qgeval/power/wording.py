"""A plan's answer, its cautions and its assumptions, in sentences."""

from collections.abc import Iterator, Sequence

import numpy as np

from qgeval.allocation.timing import workload_seconds
from qgeval.analysis.scope import ENOUGH_RATERS
from qgeval.power.basis import PlanBasis
from qgeval.power.correlation import SHARED_ERROR
from qgeval.power.material import ASSUMED_CHARACTERS
from qgeval.power.pairwise import NOISE_VARIANCE, QUESTION_VARIANCE, TASTE_VARIANCE, TIE_SHARE
from qgeval.power.plan import Option, chance
from qgeval.reports.wording import listed, plural

_PARTS = {
    "system": "systems",
    "passage": "passages",
    "question": "questions",
    "severity": "raters' severity",
    "rater_by_system": "raters' preferences between systems",
    "noise": "noise",
}
# Up to so many points, the share of each is listed.
_MOST_SHARES = 11


def answer(option: Option, basis: PlanBasis) -> str:
    goal, about = basis.settings.goal, "about " * (basis.settings.goal == "best")
    falls_short = basis.settings.precision and not basis.is_met_by(option)
    verb = "compare" if basis.spec.compares else "rate"
    rate = f"The nearest is to {verb}" if falls_short or not option.precision else verb.title()
    passages = f" on {plural(option.passages, 'passage')}" * (option.passages != option.inputs)
    study = (
        f"{rate} the questions for {'up to ' * (goal == 'best')}{plural(option.inputs, 'input')}"
        f"{passages}, with {option.design}. That takes "
        f"{about}{plural(option.raters, 'rater')} and {about}{_money(option.cost, basis)}"
    )
    if option.precision is None:
        return f"{study}, and is too small to answer the question."
    if option.power is None:
        return f"{study}, and pins a correlation to about ±{option.precision:g}."
    odds = f"{study}, and has {_a(chance(option.power))} chance of"
    if goal == "best":
        return f"{odds} finding a system within {option.precision:g} of the best."
    if basis.spec.compares:
        better, worse = (1 + option.precision) / 2, (1 - option.precision) / 2
        return (
            f"{odds} detecting a difference of {option.precision:g} in win rate between two "
            f"systems ({100 * better:g}% against {100 * worse:g}%)."
        )
    pair = listed(basis.settings.pair) if basis.settings.pair else "two systems"
    return f"{odds} detecting a difference of {option.precision:g} between {pair}."


def out_of_reach(basis: PlanBasis) -> str:
    raters = basis.settings.raters
    panel = f" with {raters} raters, whose own preferences do not average out" if raters else ""
    return f"Not even {basis.most_inputs:,} inputs would do what you asked{panel}."


def notes(
    options: Sequence[Option], basis: PlanBasis, instead: float | None, left_out: bool
) -> Iterator[str]:
    """`instead` is the precision that the first option has, if it lacks the one asked for.

    `left_out` is whether some designs could not do what was asked at any size.
    """
    settings, available, chosen = basis.settings, basis.material.available, options[0]
    cheapest = min(options, key=lambda option: (not basis.is_met_by(option), option.cost))
    too_few = f"There are too few inputs: only {available or 0:,}."
    if settings.precision and not settings.inputs and not basis.is_met_by(chosen):
        if basis.is_met_by(cheapest):
            limits = [too_few] * ("inputs" in cheapest.lacks)
            limits += ["The budget is too small."] * ("money" in cheapest.lacks)
            yield (
                f"{' '.join(limits)} What you asked for takes "
                f"{plural(cheapest.inputs, 'input')} and {_money(cheapest.cost, basis)}."
            )
        else:
            yield out_of_reach(basis)
    elif "inputs" in chosen.lacks:
        yield f"{too_few} Add more before you launch."
    elif "inputs" in cheapest.lacks and cheapest.cost < chosen.cost:
        yield (
            f"With {cheapest.inputs:,} inputs instead of the {available:,} that there are, "
            f"another design would do this for {_money(cheapest.cost, basis)}."
        )
    elif settings.budget and not settings.precision and chosen.inputs == available:
        yield "This uses all the inputs that there are."
    elif settings.budget and not settings.precision and chosen.inputs == basis.most_inputs:
        yield "The budget would pay for more, but no larger study can be planned."
    if left_out:
        yield (
            f"Designs that need more than {basis.most_inputs:,} inputs cannot be planned, "
            "and are left out."
        )
    if instead:
        what = "margin" if settings.goal == "best" else "difference"
        yield f"The chance is {chance(settings.power)} only for a {what} of {instead:g} or more."
    if chosen.highest_cost > chosen.cost:
        over = settings.budget and chosen.highest_cost > settings.budget
        yield (
            "The search stops once it has its answer. If it never drops a system, it costs "
            f"{_money(chosen.highest_cost, basis)}."
            + " It does not know your budget: close the study when that is spent."
            * bool(over)
        )
    if settings.goal == "ranking" and chosen.raters < ENOUGH_RATERS:
        yield (
            f"With {plural(chosen.raters, 'rater')}, this is the chance of a result about these "
            f"raters. For one that extends to other people, have at least {ENOUGH_RATERS}."
        )
    if chosen.power_range:
        low, high = map(chance, chosen.power_range)
        yield (
            f"A pilot is only a sample, so the true chance may be from {low} to {high}. "
            "A larger pilot narrows this."
        )
    elif basis.spec.compares:
        yield "This is a rough guide: real criteria and raters vary in their own ways."
    elif not basis.pilot:
        yield "Without a pilot this is a rough guide: real criteria vary in their own ways."


def assumptions(chosen: Option, basis: PlanBasis) -> Iterator[str]:
    yield basis.source
    yield from _on_judgements(basis) if basis.spec.compares else _on_ratings(basis)
    yield from _on_time_and_pay(basis)
    yield f"The recommended design's figures come from {chosen.studies:,} simulated studies."


def _on_judgements(basis: PlanBasis) -> Iterator[str]:
    systems = len(basis.material.systems)
    total = QUESTION_VARIANCE + TASTE_VARIANCE + NOISE_VARIANCE
    yield (
        f"Raters call {TIE_SHARE:.0%} of equal systems' pairs a tie, which counts as half a win. "
        "The difference is over the inputs where the two systems' questions are not identical."
    )
    yield (
        f"The variance of judgements comes from questions {QUESTION_VARIANCE / total:.1%}, raters' "
        f"preferences between systems {TASTE_VARIANCE / total:.1%} and noise "
        f"{NOISE_VARIANCE / total:.1%}."
    )
    yield "The test is the report's, at 0.05 for one criterion."
    if systems > 2:
        yield (
            f"It is corrected for all pairs of the {systems} systems. The others lie halfway "
            "between the two."
        )


def _on_ratings(basis: PlanBasis) -> Iterator[str]:
    settings, noise, systems = basis.settings, basis.noise, len(basis.material.systems)
    mean = float(noise.values @ noise.shares)
    spread = np.sqrt((noise.values - mean) ** 2 @ noise.shares)
    shares = [f"{v:g} ({s:.0%})" for v, s in zip(noise.values, noise.shares, strict=True)]
    points = f": {listed(shares, _MOST_SHARES)}" * (len(shares) <= _MOST_SHARES)
    yield f"Ratings have a mean of {mean:.2f} and a standard deviation of {spread:.2f}{points}."
    parts = [f"{_PARTS[name]} {share:.1%}" for name, share in noise.breakdown().items()]
    yield f"Their variance comes from {listed(parts)}."
    means = noise.means(noise.thresholds(systems))
    low, high = (f"{one:.2f}" for one in means[[0, -1]])
    spanned = f"are all {low}" if low == high else f"run from {low} to {high}"
    systems_means = f"The means of the {systems} systems {spanned}"
    if settings.goal == "ranking":
        pairs = systems * (systems - 1) // 2
        correction = f", corrected for the {pairs:,} pairs of {systems} systems"
        yield f"The test is the report's, at 0.05 for one criterion{correction * (pairs > 1)}."
        if pairs > 1:
            typical = (
                " The two are a typical pair with such a gap. A pair near the top of the scale "
                "varies less, so name yours if a pilot has them."
            )
            yield f"{systems_means}.{typical * (not settings.pair)}"
    elif settings.goal == "best":
        yield (
            f"{systems_means}, and the best leads by about {means[-1] - means[-2]:.2f}. "
            "Closer systems take longer."
            if low != high
            else f"{systems_means}, which takes longest."
        )
    else:
        metric = basis.metric
        yield (
            f"The metric's item-level Pearson correlation, corrected for unreliability, is "
            f"{metric.correlation:.2f}, over {plural(systems, 'system')}. "
            "Half of all studies get a wider 95% interval than predicted."
        )
        yield (
            f"The metric errs as {metric.name} did in the pilot, where its interval was "
            f"{metric.widening:.2f} times as wide as normal errors give."
            if metric.name
            else f"The metric's errors are normal, and an input's questions share "
            f"{SHARED_ERROR:.0%} of them. Real metrics often give wider intervals, which a "
            "pilot with scores allows for."
        )


def _on_time_and_pay(basis: PlanBasis) -> Iterator[str]:
    spec = basis.spec
    if basis.material.available is None:
        yield f"Each input has a passage of its own, of {ASSUMED_CHARACTERS} characters."
    each = workload_seconds(0, 1, spec) - workload_seconds(0, 0, spec)
    criteria = plural(len(spec.criteria), "criterion", "criteria")
    yield (
        f"A {'comparison' if spec.compares else 'question'} takes {each:g} seconds for {criteria}, "
        f"besides reading and checks. Pay is {_money(spec.recruiting.pay_per_hour, basis)} an "
        f"hour, and fees add {basis.fee:g}%. Raters who must be replaced cost extra."
    )


def _money(amount: float, basis: PlanBasis) -> str:
    return f"{amount:,.2f} {basis.spec.recruiting.currency}"


def _a(share: str) -> str:
    return f"an {share}" if share.startswith(("8", "11%", "18%")) else f"a {share}"
