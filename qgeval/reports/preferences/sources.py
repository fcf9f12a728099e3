"""Reading what a report on judgements is made from."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from qgeval.analysis.data import recode
from qgeval.analysis.preferences.data import Judgements
from qgeval.errors import QgevalError
from qgeval.reports.dataset import KEY, Dataset, build_dataset
from qgeval.reports.sources import (
    Sources,
    check_names,
    find_exclusions,
    read_manifest,
    read_sources,
)
from qgeval.specs.manifest import Manifest
from qgeval.specs.reading import Reading
from qgeval.specs.report import ReportSettings
from qgeval.tables.judgements.reader import JudgementFiles, read_judgement_files
from qgeval.tables.judgements.rows import leave_out
from qgeval.tables.ratings.headers import criterion_name
from qgeval.tables.ratings.summary import names_line
from qgeval.tables.records import Reason
from qgeval.tables.source import Source


@dataclass(frozen=True)
class JudgedSources:
    # The scores, the items and study.json. It holds no ratings.
    sources: Sources
    # With excluded raters' rows marked, and only the criteria asked for.
    files: JudgementFiles
    # As `JudgementFiles.placings` gives them, whether or not they count.
    placings: pd.DataFrame
    # The judged items.
    dataset: Dataset
    by_criterion: dict[str, Judgements]


def read_judged_sources(
    judgements: Sequence[Source],
    scores: Source | Sequence[Source] | None,
    items: Source | Sequence[Source] | None,
    reading: Reading,
    settings: ReportSettings,
) -> JudgedSources:
    settings.check_for_judgements()
    counted: Counter[str] = Counter()
    files = read_judgement_files(judgements, reading, counted)
    manifest = read_manifest(judgements)
    rows = pd.concat(files.tables.values())
    asked = [criterion_name(name) for name in settings.criteria]
    check_names(asked, rows["criterion"].unique(), "criterion")
    exclusions = find_exclusions(rows, manifest, settings, files.codes)
    files = _chosen(files, asked, [exclusion.rater for exclusion in exclusions])
    placings = files.placings()
    counting = _counting(placings)

    of_scores = settings.model_copy(update={"criteria": (), "exclude_raters": ()})
    sources = read_sources((), scores, items, reading, of_scores)
    settled = {"scales": {}, "exclusions": exclusions, "metrics": sources.manifest.metrics}
    notes = [f"{text[0].upper()}{text[1:]}: {count:,}." for text, count in counted.items()]
    sources = replace(
        sources,
        manifest=manifest.model_copy(update=settled),
        understood=tuple(files.understood),
        notes=(*notes, *sources.notes),
    ).with_codes(files.codes)
    dataset = _judged_items(sources, counting)
    criteria = _in_order(counting, manifest)
    sources = replace(sources, understood=(*sources.understood, *_name_lines(dataset, criteria)))
    return JudgedSources(sources, files, placings, dataset, _as_arrays(counting, dataset, criteria))


def with_placings(judged: JudgedSources, placings: pd.DataFrame) -> JudgedSources:
    """The same sources, had the judgements been these."""
    counting = _counting(placings)
    dataset = _judged_items(judged.sources, counting)
    criteria = [name for name in judged.by_criterion if (counting["criterion"] == name).any()]
    by_criterion = _as_arrays(counting, dataset, criteria)
    return replace(judged, placings=placings, dataset=dataset, by_criterion=by_criterion)


def _judged_items(sources: Sources, counting: pd.DataFrame) -> Dataset:
    dataset = build_dataset(sources, counting.assign(question_id="", value=np.nan))
    return replace(dataset, raters=[rater for rater in dataset.raters if rater])


def _chosen(files: JudgementFiles, criteria: Sequence[str], excluded: list[str]) -> JudgementFiles:
    tables = {}
    for name, table in files.tables.items():
        kept = table[table["criterion"].isin(criteria)] if criteria else table
        if len(kept):
            tables[name] = leave_out(kept, kept["rater"].isin(excluded), Reason.EXCLUDED.value)
    return replace(files, tables=tables)


def _counting(placings: pd.DataFrame) -> pd.DataFrame:
    if not placings["counts"].any():
        reasons = placings.drop_duplicates("original")["reason"].replace("", "no reason given")
        listed = "; ".join(f"{why}: {count:,}" for why, count in reasons.value_counts().items())
        raise QgevalError(f"No judgement counts, so there is nothing to report ({listed}).")
    return placings[placings["counts"]]


def _in_order(counting: pd.DataFrame, manifest: Manifest) -> list[str]:
    """The criteria as the study lists them, and then the others by name."""
    judged = sorted(counting["criterion"].unique())
    designed = [criterion.get("name") for criterion in manifest.design.get("criteria", ())]
    return [name for name in dict.fromkeys([*designed, *judged]) if name in judged]


def _name_lines(dataset: Dataset, criteria: list[str]) -> Iterator[str]:
    yield names_line("Systems", dataset.systems)
    if dataset.raters:
        yield names_line("Raters", dataset.raters)
    yield names_line("Criteria", criteria)
    if dataset.scores:
        yield names_line("Metrics", dataset.scores)


def _as_arrays(rows: pd.DataFrame, dataset: Dataset, criteria: list[str]) -> dict[str, Judgements]:
    # The same codes as `build_dataset` gives the items.
    item = np.asarray(rows.groupby(KEY).ngroup(), dtype=np.intp)
    rater = pd.factorize(rows["rater"], sort=True)[0]
    is_identical = rows["reason"] == Reason.IDENTICAL
    is_automatic = is_identical.groupby(rows["judgement"]).transform("all") & (rows["rater"] == "")
    judged_by = np.where(is_automatic, -1, rater)
    by_criterion = {}
    for criterion in criteria:
        own = (rows["criterion"] == criterion).to_numpy()
        by_criterion[criterion] = Judgements(
            judgement=recode(rows["judgement"].to_numpy()[own]),
            response=recode(rows["original"].to_numpy()[own]),
            item=item[own],
            judged_by=judged_by[own],
            place=rows["place"].to_numpy()[own],
            is_identical=is_identical.to_numpy()[own],
            position=rows["position"].to_numpy()[own],
            design=dataset.design,
        )
    return by_criterion
