"""Reading what a report is made from, and settling what the files leave unsaid."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from qgeval.errors import QgevalError
from qgeval.languages import signed_language
from qgeval.reports.judge_files import holds_answers, read_judge_answers
from qgeval.reports.own_scores import join_scores, without_ratings_files
from qgeval.reports.references import References, find_references
from qgeval.reports.score_files import read_score_files, system_figures_beside
from qgeval.reports.unrated_scores import read_unrated_scores
from qgeval.specs.json_files import read_json
from qgeval.specs.manifest import Collection, Exclusion, Manifest, MetricInfo, Scale, info_by_name
from qgeval.specs.reading import Reading
from qgeval.specs.report import ReportSettings
from qgeval.tables.columnar import rows_error
from qgeval.tables.columns import fold
from qgeval.tables.items import ITEM_COLUMNS, items_frame, read_items
from qgeval.tables.rater_codes import RaterCodes, without_addresses
from qgeval.tables.ratings.coded import Cells
from qgeval.tables.ratings.reader import RatingFiles, read_rating_files
from qgeval.tables.ratings.scales import Scales, settle_scales
from qgeval.tables.ratings.summary import names_line, reading_lines
from qgeval.tables.records import Reason
from qgeval.tables.scores import key_columns, metric_columns
from qgeval.tables.source import Source, as_files, quoted, source_name
from qgeval.tables.spellings import refuse_respelled_systems
from qgeval.tables.unrated import is_unrated_file

FOR_THIS_REPORT = "left out of this report"
_ABOUT_RATINGS = (
    "random_sample",
    "combine_with",
    "exclude_raters",
    "slice_by",
    "judges",
    "mixed_model",
    "criteria",
    "categories",
)


@dataclass(frozen=True)
class Sources:
    # Empty if there are none.
    # Excluded raters' rows are marked as not counting. Texts are categories, to save memory.
    ratings: pd.DataFrame
    # Without the references' scores against themselves.
    scores: pd.DataFrame | None
    items: pd.DataFrame | None
    # Holds a scale for each criterion and an entry for each metric, in the report's order.
    manifest: Manifest
    # What the files of ratings were taken to hold.
    understood: tuple[str, ...]
    # What was assumed, and what the readers left out.
    notes: tuple[str, ...]
    # Which way was assumed to be better for each metric.
    direction_notes: tuple[str, ...]
    references: References
    # The scores as they were brought in.
    given_scores: pd.DataFrame | None
    # Corpus-level figures by system, for when there are no items to compute them from.
    system_figures: pd.DataFrame | None
    # What the values of the criteria that are not numeric stand for.
    cells: Cells
    # Which responses are used, if an editor has recorded final ones.
    adjudication: str = ""
    # A model judge's own answers. They never count as ratings.
    judge_answers: pd.DataFrame | None = None
    # Scores of the items that a study did not take. They serve only to be combined with ratings.
    unrated_scores: pd.DataFrame | None = None
    codes: RaterCodes = field(default_factory=RaterCodes)

    def with_codes(self, codes: RaterCodes) -> "Sources":
        """Without the raters' addresses, wherever else than in the responses they stand."""
        # The items may come from the table of responses, and so have its column of raters.
        items = self.items
        if items is not None:
            items = codes.in_columns(items, items.columns.difference([*ITEM_COLUMNS]))
        understood = tuple(map(without_addresses, self.understood))
        notes = tuple(map(without_addresses, self.notes))
        return replace(self, codes=codes, items=items, understood=understood, notes=notes)


@dataclass(frozen=True)
class _Rated:
    files: RatingFiles
    scales: Scales
    manifest: Manifest


def read_sources(
    ratings: Sequence[Source],
    scores: Source | Sequence[Source] | None,
    items: Source | Sequence[Source] | None,
    reading: Reading,
    settings: ReportSettings,
    *,
    scores_as_given: bool = False,
) -> Sources:
    """With `scores_as_given`, no column moves between the ratings and the scores."""
    counted: Counter[str] = Counter()
    directions: list[str] = []
    files = without_ratings_files(as_files(scores), () if scores_as_given else ratings)
    score_files = [file for file in files if not holds_answers(file)]
    score_files = [file for file in score_files if not is_unrated_file(source_name(file))]
    given, signed = read_score_files(score_files, reading, counted)
    judge_answers = read_judge_answers(files, counted)
    if ratings:
        # With a file of scores, `metrics` chooses among its columns and not among the ratings'.
        of_ratings = settings if given is None else settings.model_copy(update={"metrics": ()})
        rated = _rated(ratings, reading, of_ratings, counted)
        is_both = len(files) < len(as_files(scores))
        if not scores_as_given:
            given = join_scores(given, rated.files, counted, needs_own=is_both)
        table, manifest = rated.files.ratings, rated.manifest
    else:
        rated, table, manifest = None, pd.DataFrame(), _unrated(files, settings)

    listed = None
    if item_files := as_files(items):
        listed = items_frame(read_items(item_files, notes=counted, **reading))
    names = [] if given is None else metric_columns(given)
    criteria = set(map(fold, manifest.scales))
    others = [name for name in settings.directions if fold(name) not in criteria]
    check_names(others, [*names, *manifest.scales], "criterion or metric" if ratings else "metric")
    metrics, references, scored = {}, References(), None
    if given is not None:
        refuse_respelled_systems(given, ["input_id", "rank"], manifest.systems)
        metrics = _metrics(given, manifest.metrics | signed, settings, directions)
        given = given[[*key_columns(given), *metrics, "file", "row"]]
        references = find_references(given, listed, metrics)
        scored = references.blanked(given)
    elif settings.metrics:
        raise QgevalError("Metrics are named, but there are no scores. Give them with --scores.")
    notes = _assumed_scales(rated.scales) if rated else []
    notes += [f"{text[0].upper()}{text[1:]}: {count:,}." for text, count in counted.items()]
    sources = Sources(
        ratings=table,
        scores=scored,
        items=listed,
        manifest=_with_language(manifest.model_copy(update={"metrics": metrics}), settings),
        understood=_understood(rated, metrics) if rated else (),
        notes=tuple(notes),
        direction_notes=tuple(directions),
        references=references,
        given_scores=given,
        judge_answers=judge_answers,
        unrated_scores=read_unrated_scores(files, manifest.metrics, metrics) if rated else None,
        system_figures=system_figures_beside(files) if listed is None else None,
        cells=rated.files.cells if rated else {},
    )
    return sources.with_codes(rated.files.codes) if rated else sources


def _with_language(manifest: Manifest, settings: ReportSettings) -> Manifest:
    if settings.language:
        return manifest.model_copy(update={"language": settings.language})
    signed = {signed_language(info.signature) for info in manifest.metrics.values()} - {""}
    if len(signed) == 1 and "language" not in manifest.model_fields_set:
        return manifest.model_copy(update={"language": signed.pop()})
    return manifest


def check_names(asked: Iterable[str], known: Iterable[str], what: str) -> None:
    known = list(known)
    for name in asked:
        if name not in known:
            shown = ", ".join(known[:30]) + (", ..." if len(known) > 30 else "")
            raise QgevalError(f"There is no {what} {quoted(name)}. Choose from: {shown or 'none'}.")


def _rated(
    sources: Sequence[Source], reading: Reading, settings: ReportSettings, counted: Counter[str]
) -> _Rated:
    manifest = read_manifest(sources)
    files = read_rating_files(sources, reading, settings, counted, manifest, settings.scale)
    exclusions = find_exclusions(files.ratings, manifest, settings, files.codes)
    ratings = _exclude(files.ratings, [exclusion.rater for exclusion in exclusions])
    ratings = ratings.astype(dict.fromkeys(ratings.select_dtypes("str"), "category"))
    files = replace(files, ratings=ratings)
    scales = settle_scales(
        files, manifest.scales, settings.scale, settings.directions, manifest.accepted
    )
    _check_shared(ratings)
    settled = {
        "scales": scales.by_criterion,
        "accepted": (),
        "exclusions": exclusions,
        "averaged": files.averaged,
        "names_raters": files.names_raters,
    }
    return _Rated(files, scales, manifest.model_copy(update=settled))


def _understood(rated: _Rated, metrics: Iterable[str]) -> tuple[str, ...]:
    counting = rated.files.ratings[rated.files.ratings["counts"]]
    lines = [names_line("Systems", counting["system"].unique())]
    if rated.files.names_raters and not rated.files.averaged:
        lines.append(names_line("Raters", counting["rater"].unique()))
    lines.append(names_line("Criteria", rated.scales.by_criterion))
    if metrics:
        lines.append(names_line("Metrics", metrics))
    return (*lines, *reading_lines(rated.files, rated.scales))


def _assumed_scales(scales: Scales) -> list[str]:
    spans: dict[str, list[str]] = {}
    for name in scales.assumed:
        scale = scales.by_criterion[name]
        spans.setdefault(f"{scale.low} to {scale.high}", []).append(name)
    return [
        f"Assumed a scale of {span} for {', '.join(criteria)}; --scale sets another."
        for span, criteria in spans.items()
    ]


def _unrated(scores: Sequence[Source], settings: ReportSettings) -> Manifest:
    """What a study.json beside the scores says of the metrics and systems, but not of ratings."""
    for option in _ABOUT_RATINGS:
        if getattr(settings, option):
            raise QgevalError(f"--{option.replace('_', '-')} needs ratings, and none are given.")
    found = read_manifest(scores)
    given = found.model_fields_set & {"name", "language", "metrics", "systems"}
    kept = {name: getattr(found, name) for name in given}
    return Manifest(**kept, design={"outcomes": found.design.get("outcomes")})


def read_manifest(ratings: Sequence[Source]) -> Manifest:
    paths = [Path(file).parent / "study.json" for file in ratings if isinstance(file, str | Path)]
    found = [read_json(path, Manifest) for path in dict.fromkeys(paths) if path.is_file()]
    if not found:
        return Manifest()
    # Ratings that come without a study.json are taken to be people's.
    sources = {manifest.source for manifest in found}
    if len(paths) < len(ratings) or not all(path.is_file() for path in paths):
        sources.add("human")
    if len(sources) > 1:
        raise QgevalError(
            f"{' and '.join(sorted(sources))} ratings cannot share a report.".capitalize()
        )
    scales: dict[str, Scale] = {}
    metrics: dict[str, MetricInfo] = {}
    for manifest in found:
        for name, scale in manifest.scales.items():
            known = scales.setdefault(name, scale)
            if not _are_alike(known, scale):
                raise QgevalError(f"The studies rate {quoted(name)} on different scales.")
        for name, info in manifest.metrics.items():
            if metrics.setdefault(name, info).signature != info.signature:
                raise QgevalError(f"The studies' scores for {quoted(name)} differ in signature.")
    exclusions = tuple(exclusion for manifest in found for exclusion in manifest.exclusions)
    merged: dict[str, object] = {"scales": scales, "metrics": metrics, "exclusions": exclusions}
    if len(paths) < len(ratings) or len(set(paths)) > 1:
        if any(manifest.search for manifest in found):
            raise QgevalError("A search for the best system cannot share a report with others.")
        # One study's design does not describe the others' ratings.
        merged |= {"design": {}, "collection": Collection()}
    return found[0].model_copy(update=merged)


def _are_alike(one: Scale, other: Scale) -> bool:
    if one.is_numeric and other.is_numeric:
        return (one.low, one.high) == (other.low, other.high)
    return (one.kind, one.labels) == (other.kind, other.labels)


def find_exclusions(
    ratings: pd.DataFrame, manifest: Manifest, settings: ReportSettings, codes: RaterCodes
) -> tuple[Exclusion, ...]:
    asked = list(map(codes.code, settings.exclude_raters))
    check_names(asked, sorted(ratings["rater"].unique()), "rater")
    marked = ratings.loc[ratings["reason"] == Reason.EXCLUDED, "rater"].unique()
    reasons = (
        dict.fromkeys(marked, "marked in the ratings")
        | dict.fromkeys(asked, FOR_THIS_REPORT)
        | {codes.code(exclusion.rater): exclusion.reason for exclusion in manifest.exclusions}
    )
    return tuple(Exclusion(rater=rater, reason=reasons[rater]) for rater in sorted(reasons))


def _exclude(ratings: pd.DataFrame, raters: list[str]) -> pd.DataFrame:
    dropped = ratings["counts"] & ratings["rater"].isin(raters)
    ratings = ratings.assign(
        counts=ratings["counts"] & ~dropped,
        reason=ratings["reason"].mask(dropped, Reason.EXCLUDED.value),
    )
    if not ratings["counts"].any():
        reasons = ratings["reason"].replace("", "no reason given").value_counts()
        listed = "; ".join(f"{reason}: {count:,}" for reason, count in reasons.items())
        raise QgevalError(f"No rating counts, so there is nothing to report ({listed}).")
    return ratings


def _check_shared(ratings: pd.DataFrame) -> None:
    key = ["question_id", "rater", "criterion"]
    shared = ratings[ratings["counts"] & (ratings["question_id"] != "")]
    differing = shared[shared["value"] != shared.groupby(key)["value"].transform("first")]
    if len(differing):
        question = quoted(differing["question_id"].iloc[0])
        raise rows_error(differing, f"this rater gave question_id {question} another rating above.")


def _metrics(
    scores: pd.DataFrame, known: dict[str, MetricInfo], settings: ReportSettings, notes: list[str]
) -> dict[str, MetricInfo]:
    names = metric_columns(scores)
    spellings = {fold(name): name for name in names}
    asked = [one if one in names else spellings.get(fold(one), one) for one in settings.metrics]
    check_names(asked, names, "metric")
    named = (*settings.judges, *settings.combine_with)
    chosen = [*(asked or names), *(name for name in named if name in names)]
    metrics = {name: known.get(name) or info_by_name(name) for name in chosen}
    for name, is_lower in settings.directions.items():
        if name in metrics:
            metrics[name] = metrics[name].model_copy(update={"lower_is_better": is_lower})
    assumed = [name for name in metrics if name not in (*known, *settings.directions)]
    if higher := [name for name in assumed if not metrics[name].lower_is_better]:
        names_text = ", ".join(higher)
        notes.append(
            f"Assumed that higher is better for {names_text}; --lower-is-better names exceptions."
        )
    if lower := [name for name in assumed if name not in higher]:
        notes.append(f"Assumed that lower is better for {', '.join(lower)}, going by the name.")
    return metrics
