"""Scoring a file of items: `qgeval.score`, and the work behind `qgeval score`."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from qgeval.errors import QgevalError
from qgeval.progress import Progress
from qgeval.specs.base import Language
from qgeval.specs.calibration import folder_as_metric
from qgeval.specs.manifest import MetricInfo
from qgeval.specs.reading import ReadSettings
from qgeval.specs.scoring import ScoringSettings, split_names
from qgeval.tables.items import read_items
from qgeval.tables.language_check import checking_language
from qgeval.tables.records import Item
from qgeval.tables.references import reference_systems_among
from qgeval.tables.scores import SCORE_KEYS
from qgeval.tables.source import Source, as_files
from qgeval.tables.writing import write_csv, write_table
from qgeval.text.question_types import has_types, question_type, why_no_types
from worker.metrics.results import Score
from worker.metrics.scoring import Scorer
from worker.metrics.systems import SystemFigures

_CHUNK = 4096


@dataclass(frozen=True)
class Scored:
    count: int
    infos: dict[str, MetricInfo]
    # One row for each item. None if they went to a file, which then need not fit in memory.
    scores: pd.DataFrame | None
    # One row for each system: corpus BLEU and chrF, diversity, and question types.
    systems: pd.DataFrame
    # How many cells are empty, by column and reason.
    missing: Counter[tuple[str, str]]
    # What the reader repaired or left out.
    notes: Counter[str]


def score(
    items: Source | Sequence[Source],
    *,
    metrics: str | Sequence[str | Path],
    out: str | Path | None = None,
    language: Language = "en",
    models: Mapping[str, str] | None = None,
    judge: str = "",
    criteria: Sequence[Any] = (),
    types: bool = False,
    cache: bool = True,
    progress: Progress | None = None,
    **read_settings: Any,
) -> Scored:
    """Score the items of files or data frames. A metric is a name, or a calibration's folder.

    With `out`, the scores go to that file, their signatures to `<stem>.metrics.json` and the
    systems' figures to `<stem>.systems.csv`. `models` replaces default models by role. `judge`
    and `criteria` serve the metric "judge". `types` adds each question's type. The other
    keywords are those of `ReadSettings`.
    """
    settings = file_settings(
        {
            "metrics": metrics,
            "language": language,
            "models": models,
            "judge": judge,
            "criteria": criteria,
        }
    )
    language = settings.language
    for file in as_files(items):
        if out and isinstance(file, str | Path) and Path(file).resolve() == Path(out).resolve():
            raise QgevalError(f"The scores would overwrite the items in {file}. Name another file.")
    reading = ReadSettings.parse(read_settings).reading(language)
    read = partial(read_items, items, **reading)
    notes: Counter[str] = Counter()
    # A whole pass first, so that a bad last row does not come after hours of scoring.
    statuses = Counter(item.status for item in checking_language(read(notes=notes), language))
    count = statuses.total()
    # A report must know which items to leave out of a system's means.
    has_status = statuses["kept"] < count
    references = reference_systems_among(read())
    scorer = Scorer(
        settings,
        lambda: (item.input for item in read()),
        cache=cache,
        reference_systems=references,
    )
    figures = SystemFigures(language, settings.metrics, references)
    missing: Counter[tuple[str, str]] = Counter()
    if types and not has_types(language):
        missing["question_type", why_no_types(language)] = count

    def rows() -> Iterator[dict[str, object]]:
        for before, chunk in _chunks(read()):
            scores = scorer.score(chunk, progress and partial(_report, progress, before, count))
            figures.add(chunk)
            for item, *found in zip(chunk, *scores.values(), strict=True):
                cells = dict(zip(scores, found, strict=True))
                missing.update((name, cell.note) for name, cell in cells.items() if cell.note)
                kind = {"question_type": question_type(item.question, language)} if types else {}
                status = {"status": item.status} if has_status else {}
                yield _row(item, cells) | kind | status
            if progress:
                progress(before + len(chunk), count)

    further = ["question_type"] * types + ["status"] * has_status
    header = [*SCORE_KEYS, *scorer.infos, *further, "note"]
    table = None
    if out is None:
        table = pd.DataFrame(rows(), columns=header).astype(dict.fromkeys(scorer.infos, float))
    else:
        write_table(rows(), Path(out), first=header)
    systems = pd.DataFrame({"system": name, **row} for name, row in figures.figures().items())
    if out is not None:
        write_csv(systems, Path(out).with_suffix(".systems.csv"))
        write_infos(scorer.infos, Path(out))
    return Scored(count, scorer.infos, table, systems, missing, notes)


def file_settings(values: Mapping[str, Any]) -> ScoringSettings:
    """Settings in which a calibration's folder may stand among the metrics."""
    models = {role: str(name) for role, name in (values["models"] or {}).items()}
    given = values["metrics"]
    names = split_names(given) if isinstance(given, str) else map(str, given)
    metrics = [folder_as_metric(name, models) for name in names]
    return ScoringSettings.parse({**values, "metrics": metrics, "models": models})


def write_infos(infos: Mapping[str, MetricInfo], scores: Path) -> None:
    """Beside the file of scores, where a report looks for them."""
    plain = {name: info.model_dump() for name, info in infos.items()}
    scores.with_suffix(".metrics.json").write_text(json.dumps(plain, indent=2) + "\n")


def _chunks(items: Iterable[Item]) -> Iterator[tuple[int, list[Item]]]:
    """Each chunk, after the number of items before it."""
    stream, before = iter(items), 0
    while chunk := list(islice(stream, _CHUNK)):
        yield before, chunk
        before += len(chunk)


def _report(progress: Progress, before: int, count: int, done: int, _: int) -> None:
    progress(before + done, count)


def _row(item: Item, cells: dict[str, Score]) -> dict[str, object]:
    empty = defaultdict(list)
    for name, cell in cells.items():
        if cell.note:
            empty[cell.note].append(name)
    return {
        "input_id": item.input.input_id,
        "system": item.system,
        "rank": item.rank,
        "passage_id": item.input.passage_id,
        "document_id": item.input.document_id,
        **{name: cell.value for name, cell in cells.items()},
        "note": "; ".join(f"{', '.join(names)}: {reason}" for reason, names in empty.items()),
    }
