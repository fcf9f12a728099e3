"""Tables about the systems: means, differences, pass rates and the mixed model."""

from dataclasses import replace

import numpy as np

from qgeval.analysis.data import Estimate, group_means
from qgeval.analysis.intervals import holm
from qgeval.analysis.mixed_model import Effect, fit_mixed_model
from qgeval.analysis.pairing import NESTED
from qgeval.analysis.spread import system_deviations, system_z_scores
from qgeval.analysis.systems import (
    Difference,
    nested_systems,
    rank_ranges,
    system_differences,
    system_means,
)
from qgeval.reports.dataset import Dataset, build_dataset
from qgeval.reports.rows import ESTIMATE, Rows
from qgeval.reports.sources import Sources
from qgeval.reports.topics.systems.scope import (
    Scope,
    claims_within_documents,
    general_claims,
    general_means,
)
from qgeval.tables.records import Reason

COLUMNS = {
    "systems": "system criterion mean low high n note rank_best rank_worst "
    "scope scope_general low_general high_general sd z pooled_mean",
    "differences": f"criterion system other {ESTIMATE} paired_by p p_adjusted "
    "p_adjusted_these_raters p_adjusted_these_documents scope system_mean other_mean "
    "scope_general low_general high_general p_general p_adjusted_general confound",
    "pass_rates": f"criterion system kind pass_mark {ESTIMATE}",
    "mixed_model": f"criterion term name {ESTIMATE} se robust_se p p_adjusted",
}

_UNRATED = Estimate(note="None of its items was rated on this criterion.")


def add_systems(rows: Rows, dataset: Dataset, criterion: str) -> None:
    ratings, scope = dataset.ratings[criterion], Scope.of(dataset, criterion)
    differences = system_differences(ratings, dataset.interim_analyses)
    _add_means(rows, dataset, criterion, differences)
    general = general_claims(dataset, ratings, differences)
    in_documents = claims_within_documents(dataset, ratings, differences)
    units = {"cluster": dataset.unit, "document": dataset.fixed_unit}
    for pair, wider, narrower in zip(differences, general, in_documents, strict=True):
        rows.add(
            "differences",
            pair.difference,
            criterion=criterion,
            system=dataset.systems[pair.first],
            other=dataset.systems[pair.second],
            paired_by=units.get(pair.pairing, pair.pairing),
            confound=pair.confound,
            p=pair.p,
            p_adjusted=pair.p_adjusted,
            p_adjusted_these_raters=pair.these_raters.p_adjusted,
            p_adjusted_these_documents=narrower,
            scope=scope.leading,
            system_mean=pair.first_mean,
            other_mean=pair.second_mean,
            scope_general=scope.general,
            low_general=wider.low,
            high_general=wider.high,
            p_general=wider.p,
            p_adjusted_general=wider.p_adjusted,
        )


def _add_means(rows: Rows, dataset: Dataset, criterion: str, differences: list[Difference]) -> None:
    ratings, scope = dataset.ratings[criterion], Scope.of(dataset, criterion)
    means = system_means(ratings, dataset.interim_analyses)
    general = general_means(dataset, ratings, means)
    ranks = rank_ranges(list(means), differences)
    if criterion in dataset.lower_is_better:
        last = len(means) + 1
        ranks = {code: (last - worst, last - best) for code, (best, worst) in ranks.items()}
    deviations, z_scores = system_deviations(ratings), system_z_scores(ratings)
    system_of_rating = ratings.design.system[ratings.item]
    pooled = group_means(system_of_rating, ratings.value, len(dataset.systems))
    for code, system in enumerate(dataset.systems):
        mean, wider = means.get(code, _UNRATED), general.get(code, _UNRATED)
        best, worst = ranks.get(code, (np.nan, np.nan))
        rows.add(
            "systems",
            mean,
            system=system,
            criterion=criterion,
            mean=mean.estimate,
            rank_best=best,
            rank_worst=worst,
            scope=scope.leading,
            scope_general=scope.general,
            low_general=wider.low,
            high_general=wider.high,
            sd=deviations.get(code, np.nan),
            z=z_scores.get(code, np.nan),
            pooled_mean=pooled[code],
        )


def add_mixed_model(rows: Rows, dataset: Dataset, criterion: str) -> None:
    ratings = dataset.ratings[criterion]
    model = fit_mixed_model(ratings)
    nested = [] if model.reference is None else nested_systems(ratings, model.reference)
    untested = dict.fromkeys(nested, Effect(Estimate(note=NESTED)))
    effects = sorted((model.effects | untested).items())
    adjusted = holm(np.array([effect.p for _, effect in effects]))
    for (code, effect), p_adjusted in zip(effects, adjusted, strict=True):
        rows.add(
            "mixed_model",
            effect.log_odds,
            criterion=criterion,
            term="system",
            name=dataset.systems[code],
            se=effect.se,
            robust_se=effect.robust_se,
            p=effect.p,
            p_adjusted=p_adjusted,
        )
    if model.reference is not None:
        for term, name, value in (
            *(("threshold", f"above {point:g}", cut) for point, cut in model.thresholds),
            ("standard deviation", dataset.unit, model.cluster_sd),
            ("standard deviation", "rater", model.rater_sd),
            ("log-likelihood", "", model.log_likelihood),
        ):
            rows.add(
                "mixed_model", criterion=criterion, term=term, name=name, estimate=value, note=""
            )


def add_pass_rates(rows: Rows, sources: Sources) -> None:
    """Conditional: of the ratings that were asked for. Overall: not being asked is failing."""
    scales, ratings = sources.manifest.scales, sources.ratings
    marks = {
        name: scale.high if scale.pass_mark is None else scale.pass_mark
        for name, scale in scales.items()
        if scale.is_numeric and (scale.requires or scale.pass_mark is not None)
    }
    if not marks:
        return
    excluded = [exclusion.rater for exclusion in sources.manifest.exclusions]
    gated = [name for name, scale in scales.items() if scale.requires and name in marks]
    skipped = (ratings["reason"] == Reason.NOT_ASKED) & ratings["criterion"].isin(gated)
    skipped &= ~ratings["rater"].isin(excluded)
    for kind, taken in (
        ("conditional", ratings["counts"]),
        ("overall", ratings["counts"] | skipped),
    ):
        dataset = build_dataset(sources, ratings[taken])
        for criterion, rated in dataset.ratings.items():
            if criterion not in marks:
                continue
            passed = (rated.value >= marks[criterion]).astype(np.float64)
            rates = system_means(
                replace(rated, value=passed, low=0, high=1), dataset.interim_analyses
            )
            for code, rate in rates.items():
                cells = {"system": dataset.systems[code], "pass_mark": marks[criterion]}
                rows.add("pass_rates", rate, criterion=criterion, kind=kind, **cells)
