"""Learning a metric from responses: `qgeval.calibrate`, and the work behind the command."""

from collections.abc import Mapping, Sequence
from functools import partial, reduce
from itertools import count
from operator import or_
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from qgeval.analysis.data import Codes, Floats
from qgeval.errors import QgevalError
from qgeval.languages import profile
from qgeval.parallel import Advance, run_in_parallel
from qgeval.progress import Progress
from qgeval.reports.folder import make_folder
from qgeval.reports.wording import listed, plural
from qgeval.specs.base import Language
from qgeval.specs.calibration import OUT_OF_FOLD, VALIDATION, CalibrationSettings
from qgeval.specs.manifest import MetricInfo
from qgeval.specs.rating_columns import pop_rating_values
from qgeval.specs.reading import pop_reading
from qgeval.tables.items import read_items
from qgeval.tables.records import Item
from qgeval.tables.scores import SCORE_KEYS
from qgeval.tables.source import Source
from qgeval.tables.writing import write_csv
from qgeval.text.features import VERSION
from worker.calibration.fitting import assign_folds
from worker.calibration.metric_features import language_of, metric_features
from worker.calibration.rated import Rated, gather
from worker.calibration.responses import read_responses
from worker.calibration.results import Calibrated
from worker.calibration.validation import Part, Plan, Trial, transfer_parts
from worker.metrics.cases import case_of
from worker.metrics.learned.features import feature_table, text_table
from worker.metrics.learned.predictor import Predictor
from worker.metrics.learned.probes import probe_text
from worker.metrics.learned.saved import Calibration, save
from worker.metrics.score import write_infos

# The shares of the progress that the metrics and the fits take.
_SCORING, _FITTING = 900, 100
_ITEMS_IN_A_PART = 500


def calibrate(
    ratings: Source | Sequence[Source],
    *,
    items: Source,
    out: str | Path,
    scores: Source | None = None,
    progress: Progress = lambda done, total: None,
    **settings: Any,
) -> Calibrated:
    """Learn to predict each criterion's mean rating from text features and metrics.

    `ratings` may hold choices, of which `good` names the good ones, or comparisons or rankings.
    `settings` are the fields of `CalibrationSettings`, and `criteria`, `categories`, `missing`,
    `labels`, `lower_is_better` and `higher_is_better` as for `qgeval.analyze`. The folder `out`
    gets the predictor, which `qgeval.score` and `qgeval.train` take as a metric, and the tables
    that are returned.
    """
    reading = pop_reading(settings, settings.get("language"))
    values = pop_rating_values(settings) | {"categories": settings.pop("categories", ())}
    models = {role: _lasting(name) for role, name in (settings.pop("models", None) or {}).items()}
    chosen = CalibrationSettings.parse({**settings, "models": models})
    files = [ratings] if isinstance(ratings, Source) else list(ratings)
    all_items = list(read_items(items, **reading))
    notes: list[str] = []
    responses = read_responses(files, scores, items, all_items, reading, values, chosen, notes)
    sources, rated = responses.sources, gather(responses, all_items, notes)
    if clashes := {*SCORE_KEYS, "note"}.intersection(rated.scales):
        raise QgevalError(f"A criterion cannot be named {min(clashes)}. Rename it in the ratings.")
    language = language_of(sources, rated, chosen.language, notes)
    folds = assign_folds(rated.groups, chosen.folds, chosen.seed)
    parts = transfer_parts(rated, chosen.transfer, folds, notes)
    folder, total = make_folder(out), _SCORING + _FITTING
    metrics = metric_features(
        sources, rated, chosen, language, notes, lambda n, of: progress(_SCORING * n // of, total)
    )

    text = _text_features(rated.items, language)
    whole = feature_table(text, [one.values for one in metrics.values()])
    tables = {"all": whole, "text": text} if metrics else {"text": text}
    rounds = int(folds.max()) + 1 + sum(len(part.rounds) for part in parts.values())
    fits, done = len(tables) * rounds + 1, count()
    trial = Trial(
        rated, chosen.seed, lambda: progress(_SCORING + _FITTING * next(done) // fits, total)
    )
    predictors, predicted, validation = _validate(trial, tables, folds, parts)
    progress(total, total)

    fold_of = dict(zip(rated.groups.tolist(), folds.tolist(), strict=True))
    calibration = save(
        folder,
        predictors,
        language=language,
        source=sources.manifest.source,
        scales=rated.scales,
        meanings=rated.meanings,
        text_features=VERSION,
        metrics={name: one.signature for name, one in metrics.items()},
        optional=[name for name, one in metrics.items() if np.isnan(one.values).any()],
        answered=all(item.input.answer.strip() for item in rated.items),
        probes=reduce(or_, (one.probes for one in metrics.values()), probe_text(language)),
        models=reduce(or_, (one.models for one in metrics.values()), chosen.models),
        folds={digest: fold_of[group] for digest, group in rated.passages.items()},
    )
    validation = validation.assign(source=calibration.record.source)
    write_csv(validation, folder / VALIDATION)
    out_of_fold = _write_predictions(rated, calibration, predicted, folder / OUT_OF_FOLD)
    notes += filter(None, [calibration.record.obstacle])
    return Calibrated(_summary(rated, calibration), out_of_fold, validation, tuple(notes))


def _lasting(name: str | Path) -> str:
    """A model's folder must be found again from any working directory."""
    folder = Path(name).expanduser()
    return str(folder.resolve() if folder.is_dir() else name)


def _text_features(items: Sequence[Item], language: Language) -> Floats:
    def of_part(part: Sequence[Item], _: Advance) -> Floats:
        return text_table([case_of(item, ("passage", "answer")) for item in part], language)

    starts = range(0, len(items), _ITEMS_IN_A_PART)
    tasks = [partial(of_part, items[start : start + _ITEMS_IN_A_PART]) for start in starts]
    return np.concatenate(run_in_parallel(tasks))


def _validate(
    trial: Trial, tables: Mapping[str, Floats], folds: Codes, parts: Mapping[str, Part]
) -> tuple[list[Predictor], Floats, pd.DataFrame]:
    """The first table's predictors and held-out predictions, and every table's correlations."""
    everything = np.ones(len(folds), bool)
    held_out = [(folds != fold, folds == fold) for fold in range(folds.max() + 1)]
    first = next(iter(tables))
    plans = {("final", "", first): Plan(tables[first], [(everything, everything)], True)}
    for name, table in tables.items():
        plans["cross_validation", "", name] = Plan(table, held_out, name == first)
        for value, part in parts.items():
            plans["transfer", value, name] = Plan(table, part.rounds)
    fitted = trial.carry_out(plans)

    judged = {}
    for name in tables:
        predicted = fitted["cross_validation", "", name].predicted
        judged["cross_validation", "", name] = trial.judge(predicted, everything)
        for value, part in parts.items():
            transferred = fitted["transfer", value, name].predicted
            judged["cross_validation", value, name] = trial.judge(predicted, part.rows)
            judged["transfer", value, name] = trial.judge(transferred, part.rows)
    keys = ["test", "group", "features"]
    validation = pd.concat(judged, names=keys).reset_index(keys).reset_index(drop=True)
    validated, final = fitted["cross_validation", "", first], fitted["final", "", first]
    return [*validated.predictors, *final.predictors], validated.predicted, validation


def _write_predictions(
    rated: Rated, calibration: Calibration, predicted: Floats, path: Path
) -> pd.DataFrame:
    values = dict(zip(rated.scales, calibration.on_scales(predicted).T, strict=True))
    table = rated.dataset.items[[*SCORE_KEYS]].assign(**values)
    write_csv(table, path)
    source = calibration.record.source
    infos = {
        name: MetricInfo(
            signature=f"{name}|{calibration.variant}",
            model_labelled=source == "model",
            trained_on=source,
        )
        for name in rated.scales
    }
    write_infos(infos, path)
    return table


def _summary(rated: Rated, calibration: Calibration) -> str:
    record, dataset = calibration.record, rated.dataset
    responses = "comparisons" if rated.judgements else "ratings"
    by_meaning: dict[str, list[str]] = {}
    for name, meaning in rated.meanings.items():
        by_meaning.setdefault(meaning, []).append(name)
    meanings = [f" For {listed(names)}, it predicts {text}." for text, names in by_meaning.items()]
    return (
        f"Trained on {record.source} {responses} of {plural(len(rated.items), 'question')} in "
        f"{profile(record.language).name}, from {listed(['text features', *record.metrics], 20)}. "
        f"Cross-validated over {plural(dataset.clusters, dataset.unit)} in "
        f"{len(calibration.predictors) - 1} folds.{''.join(meanings)}"
    )
