"""Running independent pieces of a report on several cores."""

import multiprocessing
import os
import sys
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor, wait
from functools import partial
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from qgeval.cores import usable_cores

_Result = TypeVar("_Result")
Advance = Callable[[], None]

# Each worker needs its own working memory, and a report seldom has work for more.
_MOST_WORKERS = 4
_SECONDS_BETWEEN_UPDATES = 0.1


def run_in_parallel(
    tasks: Sequence[Callable[[Advance], _Result]], advance: Advance = lambda: None
) -> list[_Result]:
    """The tasks' results, in order. Each step that a task reports reaches `advance` in this thread.

    Tasks may run in other processes, so they must return all that they produce.
    """
    workers = min(usable_cores(), len(tasks), _MOST_WORKERS)
    # The matrices are small, and idle threads of the linear algebra library keep a core busy.
    with threadpool_limits(limits=1, user_api="blas"):
        if workers < 2:
            return [task(advance) for task in tasks]
        batch = _Batch(tasks)
        executor, run = _start_workers(batch, workers)
        try:
            futures = [executor.submit(run, number) for number in range(len(tasks))]
            while wait(futures, _SECONDS_BETWEEN_UPDATES).not_done:
                batch.report_steps(advance)
            batch.report_steps(advance)
            return [future.result() for future in futures]
        finally:
            batch.stop()
            executor.shutdown(cancel_futures=True)


class _Stopped(Exception):
    """Nobody waits for the task's result any more."""


class _Batch:
    """Tasks, with counts of their steps in memory that forked processes share."""

    def __init__(self, tasks: Sequence[Callable[[Advance], Any]]) -> None:
        self._tasks = tasks
        self._steps = multiprocessing.RawArray("q", len(tasks))
        self._is_stopped = multiprocessing.RawValue("b", False)
        self._reported = 0

    def run(self, number: int) -> Any:
        return self._tasks[number](partial(self._count_step, number))

    def report_steps(self, advance: Advance) -> None:
        while self._reported < sum(self._steps):
            self._reported += 1
            advance()

    def stop(self) -> None:
        self._is_stopped.value = True

    def _count_step(self, number: int) -> None:
        if self._is_stopped.value:
            raise _Stopped
        self._steps[number] += 1


def _start_workers(batch: _Batch, workers: int) -> tuple[Executor, Callable[[int], Any]]:
    """Forked processes need no copy of the data, and unlike threads they all run Python at once.

    But forking is safe only on Linux, and only while no other thread may hold a lock.
    """
    if sys.platform != "linux" or threading.active_count() > 1:
        return ThreadPoolExecutor(workers), batch.run
    context = multiprocessing.get_context("fork")
    return ProcessPoolExecutor(workers, context, _prepare_child, (batch,)), _run_in_child


_childs_batch: _Batch


def _prepare_child(batch: _Batch) -> None:
    global _childs_batch
    _childs_batch = batch
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _run_in_child(number: int) -> Any:
    return _childs_batch.run(number)


def _exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
