"""Stopping the work on a chunk that nobody waits for any more, wherever that work is."""

import _thread
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType

if sys.platform == "win32":
    _SIGNAL = signal.SIGBREAK
else:
    _SIGNAL = signal.SIGUSR2


class Interrupted(KeyboardInterrupt):
    """Libraries clean up after a keyboard interrupt, and never swallow one."""


@contextmanager
def interruptible() -> Iterator[Callable[[], None]]:
    """Gives a function with which another thread raises `Interrupted` in this block."""
    if threading.current_thread() is not threading.main_thread():
        # Only the main thread takes signals. Workers run their jobs there.
        yield lambda: None
        return
    ended = threading.Event()

    def interrupt() -> None:
        if not ended.is_set():
            _thread.interrupt_main(_SIGNAL)

    earlier_handler = signal.signal(_SIGNAL, _raise_unless_importing)
    try:
        yield interrupt
    finally:
        ended.set()
        signal.signal(_SIGNAL, earlier_handler)


def _raise_unless_importing(number: int, frame: FrameType | None) -> None:
    """A half-imported library would break later jobs, so the caller must try again."""
    files = (outer.f_code.co_filename for outer, _ in traceback.walk_stack(frame))
    if not any("importlib._bootstrap" in file for file in files):
        raise Interrupted
