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
from qgeval.judging.requests import Rivals
from qgeval.progress import Progress
from qgeval.specs.base import Language
from qgeval.specs.calibration import folder_as_metric
from qgeval.specs.judge import with_files_read
from qgeval.specs.manifest import MetricInfo
from qgeval.specs.reading import ReadSettings
from qgeval.specs.scoring import ScoringSettings, split_names
from qgeval.tables.items import read_items
from qgeval.tables.judge_answers import answers_path
from qgeval.tables.language_check import checking_language
from qgeval.tables.records import Item
from qgeval.tables.references import reference_systems_among
from qgeval.tables.scores import SCORE_KEYS
from qgeval.tables.source import Source, as_files
from qgeval.tables.writing import write_csv, write_table
from qgeval.text.question_types import has_types, question_type, why_no_types
from worker.metrics.judge.answer_table import AnswerTable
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
    # What the reader repaired or left out, and what the judge could not do as asked.
    notes: Counter[str]
    # One row for each answer of the judge, with its rationale. None without a judge.
    answers: pd.DataFrame | None
    # Why the judge gave no answer at all. Empty if it gave one, or was never asked.
    judge_failure: str


def score(
    items: Source | Sequence[Source],
    *,
    metrics: str | Sequence[str | Path],
    out: str | Path | None = None,
    language: Language = "en",
    models: Mapping[str, str] | None = None,
    precision: str = "float32",
    judge: str = "",
    criteria: Sequence[Any] | Path = (),
    judge_prompt: str | Path | None = None,
    judge_rationale: bool = False,
    judge_weighted: bool = False,
    judge_together: bool = False,
    judge_pairs: bool = False,
    types: bool = False,
    cache: bool = True,
    progress: Progress | None = None,
    **read_settings: Any,
) -> Scored:
    """Score the items of files or data frames. A metric is a name, or a calibration's folder.

    With `out`, the scores go to that file, their signatures to `<stem>.metrics.json` and the
    systems' figures to `<stem>.systems.csv`. `models` replaces default models by role. `types`
    adds each question's type. `precision="int8"` makes BERTScore faster and less exact.

    The metric "judge" takes `criteria`, which may be a study's YAML file, and the keywords that
    start with `judge`; its answers go to `<stem>.judge.csv`. The other keywords are those of
    `ReadSettings`.
    """
    settings = file_settings(
        {
            "metrics": metrics,
            "language": language,
            "models": models,
            "precision": precision,
            "judge": judge,
            "criteria": criteria,
            "judge_prompt": judge_prompt,
            "judge_rationale": judge_rationale,
            "judge_weighted": judge_weighted,
            "judge_together": judge_together,
            "judge_pairs": judge_pairs,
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
        rivals=Rivals(read()) if settings.judge_pairs else None,
    )
    figures = SystemFigures(language, settings.metrics, references)
    missing: Counter[tuple[str, str]] = Counter()
    if types and not has_types(language):
        missing["question_type", why_no_types(language)] = count
    answer_table = AnswerTable(scorer.judge) if scorer.judge else None

    def rows() -> Iterator[dict[str, object]]:
        for before, chunk in _chunks(read()):
            report = progress and partial(_report, progress, before, count)
            scores, answers = scorer.scores_and_answers(chunk, report)
            if answer_table:
                answer_table.add(chunk, answers)
            figures.add(chunk)
            for item, *found in zip(chunk, *scores.values(), strict=True):
                cells = dict(zip(scores, found, strict=True))
                empty = {name: cell for name, cell in cells.items() if cell.value is None}
                missing.update((name, cell.note) for name, cell in empty.items())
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
    answered = None
    if answer_table:
        answered = answer_table.frame()
        notes += answer_table.notes()
        missing += answer_table.missing_choices(scorer.infos)
    if out is not None:
        _write_answers(answered, answers_path(out))
        write_csv(systems, Path(out).with_suffix(".systems.csv"))
        write_infos(scorer.infos, Path(out))
    failure = scorer.judge.failure if scorer.judge else ""
    return Scored(count, scorer.infos, table, systems, missing, notes, answered, failure)


def file_settings(values: Mapping[str, Any]) -> ScoringSettings:
    """Settings in which a calibration's folder may stand among the metrics."""
    models = {role: str(name) for role, name in (values["models"] or {}).items()}
    given = values["metrics"]
    names = split_names(given) if isinstance(given, str) else map(str, given)
    metrics = [folder_as_metric(name, models) for name in names]
    return ScoringSettings.parse({**with_files_read(values), "metrics": metrics, "models": models})


def write_infos(infos: Mapping[str, MetricInfo], scores: Path) -> None:
    """Beside the file of scores, where a report looks for them."""
    plain = {name: info.model_dump() for name, info in infos.items()}
    scores.with_suffix(".metrics.json").write_text(json.dumps(plain, indent=2) + "\n")


def _write_answers(answers: pd.DataFrame | None, path: Path) -> None:
    if answers is None:
        # An earlier run's answers would pass for those behind the new scores.
        path.unlink(missing_ok=True)
    else:
        write_csv(answers, path)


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
