"""The one Celery task: run the next chunk of a job. Model libraries load only when needed."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from celery import shared_task, signals
from django.core.files.storage import default_storage
from django.db import (
    DatabaseError,
    InterfaceError,
    OperationalError,
    close_old_connections,
    connection,
)
from django.db.models import Model, QuerySet

from annotations.domain.archives import moving
from annotations.domain.items import item_storage, related, scores, systems
from annotations.domain.items.importing.staging import run_upload_job
from annotations.domain.items.judge_answers import has_answers, store_answers
from annotations.domain.jobs import chunks, job_control
from annotations.domain.jobs.interrupts import Interrupted, interruptible
from annotations.domain.large_actions import run_action
from annotations.domain.power_plans import run_plan
from annotations.domain.results import calibrations, comparisons, reports
from annotations.domain.training import splitting, trainings
from annotations.models import Chunk, Job, System
from qgeval.cores import counted_as_busy
from qgeval.errors import QgevalError
from qgeval.judging.requests import Rivals
from qgeval.specs.base import Language
from qgeval.splits.inputs import Splits
from qgeval.tables.language_check import IN_PROJECTS, check_text_language
from qgeval.tables.records import Input
from qgeval.tables.references import reference_systems

if TYPE_CHECKING:
    from worker.metrics.judge.judge import Judge

logger = logging.getLogger(__name__)

Row = TypeVar("Row", bound=Model)
_ROWS_SAMPLED = 500


@shared_task(name=job_control.TASK_NAME)
def run_job(job_id: int) -> bool:
    """Returns whether there was a chunk to run."""
    if (chunk := chunks.claim_chunk(job_id)) is None:
        return False
    try:
        with _while_claimed(chunk), counted_as_busy():
            _RUNNERS[chunk.job.kind](chunk)
    except (chunks.Superseded, Interrupted):
        pass
    except Exception as error:
        if chunks.is_outage(error):
            chunks.give_back(chunk)
        elif isinstance(error, QgevalError):
            chunks.fail_chunk(chunk, str(error))
        elif isinstance(error, OperationalError | InterfaceError):
            # Such as a deadlock. The claim goes stale, and the chunk runs again a few times.
            raise
        else:
            logger.exception("Job %s failed", job_id)
            name = type(error).__name__
            chunks.fail_chunk(chunk, f"Unexpected {name}; the worker's log has more.")
    return True


@signals.worker_ready.connect
def _announce(sender: Any, **_: Any) -> None:
    queues = list(sender.app.amqp.queues.consume_from)
    _repeat(partial(job_control.signal_alive, queues), until=threading.Event(), delay=0)


def _generate(chunk: Chunk) -> None:
    from worker.generation.generator import Generator

    project, system = chunk.job.project, chunk.job.system
    assert system is not None
    if not chunk.ids:
        _link_documents(chunk, system)
        return
    settings = systems.checked_settings(project, chunk.job.settings)
    _check_inputs(chunk.job, project.language)
    inputs = dict(
        item_storage.input_records(project.inputs.filter(pk__in=chunk.ids).order_by("pk"))
    )
    generator = Generator(settings, system=system.name, language=systems.language_of(project))
    items = generator.generate(list(inputs.values()))
    input_ids = {record.input_id: pk for pk, record in inputs.items()}
    with chunks.finishing(chunk):
        systems.store_generated(system, items, input_ids=input_ids, signature=generator.signature)
        if related.links_documents(system):
            chunks.add_closing_chunk(chunk)


def _link_documents(chunk: Chunk, system: System) -> None:
    from worker.generation.related import QuestionGraph

    count = system.settings["pipeline"]["related_questions"]
    graph = QuestionGraph(count, systems.language_of(system.project))
    for _, item in item_storage.item_records(system.items.all()):
        graph.add(item)
    items = list(graph.related(related.documents_to_link(system)))
    with chunks.finishing(chunk):
        related.store_related(system, items)


def _score_and_compare(chunk: Chunk) -> None:
    _score(chunk)
    comparisons.compare_after_scoring(chunk.job)


def _score(chunk: Chunk) -> None:
    from worker.metrics.scoring import Scorer
    from worker.metrics.systems import system_figures

    project = chunk.job.project
    settings = scores.checked_settings(project, chunk.job.settings)
    _check_items(chunk.job, settings.language)
    everything = item_storage.items_of(project)
    references = _reference_systems(chunk.job)
    if not chunk.ids:
        records = (item for _, item in item_storage.item_records(everything))
        figures = system_figures(records, settings.language, reference_systems=references)
        with chunks.finishing(chunk):
            for name, own in figures.items():
                project.systems.filter(name=name).update(figures=own)
        return
    items = dict(item_storage.item_records(everything.filter(pk__in=chunk.ids)))
    rivals = Rivals(items.values(), chunk.job.settings.get("systems", ()))
    scorer = Scorer(
        settings, partial(_corpus, chunk.job), reference_systems=references, rivals=rivals
    )
    results, answers = scorer.scores_and_answers(list(items.values()))
    with chunks.finishing(chunk):
        if scorer.judge:
            _require_answers(chunk, scorer.judge)
        for name, values in results.items():
            cells = {pk: (cell.value, cell.note) for pk, cell in zip(items, values, strict=True)}
            scores.store_scores(project, name, scorer.infos[name], cells)
        by_item = dict(zip(items, answers, strict=True))
        for name, info in scorer.judge.infos.items() if scorer.judge else ():
            store_answers(project, name, info, by_item, is_choice=name not in results)


def _require_answers(chunk: Chunk, judge: "Judge") -> None:
    """Call inside `finishing`. A chunk may hold only passages that the service declines."""
    if not judge.failure:
        return
    others = chunk.job.chunks.exclude(pk=chunk.pk).values_list("ids", flat=True)
    done = others.filter(state=Chunk.State.DONE)
    if any(has_answers(chunk.job.project, judge.infos, ids) for ids in done):
        return
    if judge.gave_up or not any(others.exclude(state=Chunk.State.DONE)):
        raise QgevalError(judge.failure)


@lru_cache(maxsize=1)
def _check_inputs(job: Job, language: Language) -> None:
    """Once for all of a job's chunks, and here, since the detector is too large for a page."""
    records = item_storage.input_records(_spread(job.project.inputs.all()))
    check_text_language((one for _, one in records), language, IN_PROJECTS)


@lru_cache(maxsize=1)
def _check_items(job: Job, language: Language) -> None:
    records = item_storage.item_records(_spread(item_storage.items_of(job.project)))
    check_text_language((one for _, one in records), language, IN_PROJECTS)


def _spread(rows: "QuerySet[Row]") -> "QuerySet[Row]":
    """A sample from all over the table."""
    ids = list(rows.order_by("pk").values_list("pk", flat=True))
    return rows.filter(pk__in=ids[:: len(ids) // _ROWS_SAMPLED + 1])


@lru_cache(maxsize=1)
def _reference_systems(job: Job) -> frozenset[str]:
    """Found once for all of a job's chunks."""
    items = item_storage.items_of(job.project).order_by("pk")
    return reference_systems(items.values_list("system__name", "question", "references").iterator())


@lru_cache(maxsize=1)
def _corpus(job: Job) -> list[Input]:
    """The references from which CIDEr takes its weights, read once for all of a job's chunks."""
    items = item_storage.items_of(job.project).exclude(system__kind=System.Kind.REFERENCES)
    references = dict(items.order_by("pk").values_list("input__key", "references"))
    return [Input(key, "", references=tuple(own)) for key, own in references.items()]


def _train(chunk: Chunk) -> None:
    from worker.runtime.hub import fetch
    from worker.training.pairs import read_pairs
    from worker.training.run import train_model

    training, project = chunk.job.training, chunk.job.project
    settings = trainings.checked_settings(project, chunk.job.settings)
    if training.pairs:
        splits, pairs = Splits((), (), ()), read_pairs(default_storage.path(training.pairs))
    else:
        _check_inputs(chunk.job, project.language)
        splits, pairs = splitting.settle_splits(training, fetch(settings.model).folder), []
    result = train_model(
        splits,
        settings,
        Path(default_storage.path(training.folder)),
        language=systems.language_of(project),
        on_point=lambda point: trainings.store_point(training, **asdict(point)),
        on_step=partial(chunks.report_progress, chunk),
        pairs=pairs,
    )
    with chunks.finishing(chunk):
        trainings.finish_training(training, asdict(result))


_RUNNERS: dict[str, Callable[[Chunk], None]] = {
    Job.Kind.GENERATE: _generate,
    Job.Kind.SCORE: _score_and_compare,
    Job.Kind.TRAIN: _train,
    Job.Kind.CALIBRATE: calibrations.run_calibration,
    Job.Kind.COMPARE: comparisons.run_comparison,
    Job.Kind.REPORT: reports.run_report,
    Job.Kind.PLAN: run_plan,
    Job.Kind.IMPORT: run_upload_job,
    Job.Kind.ACTION: run_action,
    Job.Kind.PACK: moving.run_export,
    Job.Kind.UNPACK: moving.run_import,
}


@contextmanager
def _while_claimed(chunk: Chunk) -> Iterator[None]:
    """Keeps the claim alive, and interrupts the work once the claim is lost."""
    if connection.in_atomic_block:
        # The claim is not committed, so a heartbeat's connection would take it for lost.
        yield
        return
    ended = threading.Event()
    with interruptible() as interrupt:

        def beat() -> None:
            if not chunks.keep_claim(chunk):
                interrupt()

        # The claim is fresh, so most chunks end before they need a connection for this.
        _repeat(beat, until=ended, delay=job_control.HEARTBEAT.total_seconds())
        try:
            yield
        finally:
            ended.set()


def _repeat(beat: Callable[[], None], until: threading.Event, delay: float) -> None:
    """From a thread, so that it goes on while a model keeps the worker busy."""

    def run() -> None:
        until.wait(delay)
        while not until.is_set():
            try:
                close_old_connections()
                beat()
            except (DatabaseError, InterfaceError) as error:
                logger.warning("A heartbeat was not stored: %s", error)
            until.wait(job_control.HEARTBEAT.total_seconds())
        connection.close()

    threading.Thread(target=run, daemon=True).start()
