"""The metrics to learn from: columns of the scores given, or else computed here."""

from dataclasses import dataclass, field
from statistics import mode

import numpy as np

from qgeval.analysis.data import Floats
from qgeval.errors import QgevalError
from qgeval.languages import profile, signed_language
from qgeval.progress import Progress
from qgeval.reports.sources import Sources
from qgeval.specs.base import Language
from qgeval.specs.calibration import DEFAULT_METRICS, CalibrationSettings, check_features
from qgeval.specs.metrics import METRICS, Role, find_metric, is_calibrated
from qgeval.specs.scoring import ScoringSettings
from qgeval.tables.columns import fold
from qgeval.tables.language_check import check_text_language
from qgeval.text.scripts import language_by_script
from worker.calibration.rated import Rated
from worker.metrics.learned.probes import Probed, probe_metrics
from worker.metrics.scoring import Scorer
from worker.runtime.hub import ModelUnavailableError, fetch


@dataclass(frozen=True)
class Feature:
    # Empty for scores that came without one.
    signature: str
    values: Floats
    # For those computed here: the model by its role, and the scores of the probes.
    models: dict[Role, str] = field(default_factory=dict)
    probes: Probed = field(default_factory=dict)


def language_of(
    sources: Sources, rated: Rated, asked: Language | None, notes: list[str]
) -> Language:
    manifest = sources.manifest
    signatures = "".join(info.signature for info in manifest.metrics.values())
    signed = signed_language(signatures)
    stated = manifest.language if "language" in manifest.model_fields_set else None
    known = asked or stated or signed
    assumed = known or "en"
    written = mode(language_by_script(item.question, assumed) for item in rated.items)
    if known and written != known:
        raise QgevalError(
            f"The questions are in {profile(written).name}, "
            f"but the language is {profile(known).name}. --language sets another."
        )
    check_text_language(rated.items, written)
    if not known and written == assumed:
        notes.append("Assumed that the language is English; --language sets another.")
    return written


def metric_features(
    sources: Sources,
    rated: Rated,
    settings: CalibrationSettings,
    language: Language,
    notes: list[str],
    progress: Progress,
) -> dict[str, Feature]:
    infos, names = sources.manifest.metrics, settings.metrics
    if names is None:
        if infos:
            names = _unlike_ratings(sources, rated, notes)
        else:
            names = _defaults(settings, language, notes)
    # Their fits saw the other folds' ratings, and so those of the fold that is held out here.
    learned = [n for n in names if n in infos and (infos[n].trained_on or is_calibrated(n))]
    notes += [f"Left out {name}, which was itself trained on ratings." for name in learned]
    found = {
        name: Feature(info.signature, rated.dataset.scores[name] * (-1) ** info.lower_is_better)
        for name, info in infos.items()
    }
    if absent := [name for name in names if name not in found]:
        check_features(absent)
        values = {"metrics": absent, "language": language, "models": settings.models}
        found |= _computed(ScoringSettings.parse(values), rated, progress)
    empty = [name for name in names if np.isnan(found[name].values).all()]
    notes += [f"Left out {name}, which has no score for any rated question." for name in empty]
    return {name: found[name] for name in names if name not in (*learned, *empty)}


def _unlike_ratings(sources: Sources, rated: Rated, notes: list[str]) -> tuple[str, ...]:
    """A file of scores often holds the mean ratings too, or predictions of them."""
    infos = sources.manifest.metrics
    criteria = {fold(name) for name in (*sources.manifest.scales, *rated.scales)}
    alike = [name for name in infos if fold(name) in criteria and not infos[name].signature]
    notes += [
        f"Left out the column {name}, which may be its ratings; --metrics can name them."
        for name in alike
    ]
    return tuple(name for name in infos if name not in alike)


def _computed(settings: ScoringSettings, rated: Rated, progress: Progress) -> dict[str, Feature]:
    scorer, found = Scorer(settings), {}
    probes = probe_metrics(scorer, settings.language)
    for name, scores in scorer.score(rated.items, progress).items():
        column, role = np.array([one.value for one in scores], np.float64), find_metric(name).role
        # Defaults are recorded too, since a later release may choose others.
        models = {role: settings.model(role)} if role else {}
        found[name] = Feature(scorer.infos[name].signature, column, models, {name: probes[name]})
    return found


def _defaults(
    settings: CalibrationSettings, language: Language, notes: list[str]
) -> tuple[str, ...]:
    """The default metrics, less those whose default model cannot be had."""
    scoring = ScoringSettings(metrics=DEFAULT_METRICS, language=language)
    roles = {name: METRICS[name].role for name in DEFAULT_METRICS}
    names = list(DEFAULT_METRICS)
    for role in dict.fromkeys(roles.values()):
        if role and role not in settings.models:
            try:
                fetch(scoring.model(role))
            except ModelUnavailableError:
                lost = [name for name in names if roles[name] == role]
                names = [name for name in names if name not in lost]
                notes.append(
                    f"Left out {', '.join(lost)}: {scoring.model(role)} could not be downloaded."
                )
            except QgevalError as error:
                raise QgevalError(f"{error}\nWith --metrics none, no model is needed.") from None
    return tuple(names)
