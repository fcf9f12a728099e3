"""Sending several requests at once, and stopping them."""

import sys
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from threading import Event, Thread
from typing import TypeVar

Result = TypeVar("Result")

_WAITING = "Waiting for the replies under way, to store them. Press Ctrl-C again to give them up."


def in_threads(calls: Sequence[Callable[[], Result]], count: int, stopped: Event) -> list[Result]:
    """After an error or Ctrl-C, `stopped` is set and only the calls under way are waited for."""
    futures: list[Future[Result]] = [Future() for _ in calls]
    pending = iter(list(zip(calls, futures, strict=True)))

    def work() -> None:
        for call, future in pending:
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(call())
                except BaseException as error:
                    future.set_exception(error)

    try:
        for _ in calls[:count]:
            # Python would wait for a ThreadPoolExecutor's threads at its exit, for minutes.
            Thread(target=work, daemon=True).start()
        return [future.result() for future in futures]
    except BaseException as error:
        under_way = [future for future in futures if not future.cancel() and not future.done()]
        stopped.set()
        # A cancelled job raises a subclass, with nobody at the keyboard.
        if under_way and type(error) is KeyboardInterrupt:
            print(f"\n{_WAITING}", file=sys.stderr)
        wait(under_way)
        raise
