"""The platform's processes together: started as one, restarted if they die, stopped as one."""

import logging
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from qgeval.cores import BUSY_WORKERS
from qgeval.errors import QgevalError
from qgeval.site import QUEUES, home
from qgeval.site.ports import answers

Command = tuple[str, ...]
# A second one for short jobs, so that a large report holds up no launch or import.
WORKERS = tuple(("worker", "--queue", queue) for queue in (*QUEUES, "short"))
SUPERVISED = "QGEVAL_SUPERVISED"
_SECONDS_TO_START = 120
_SECONDS_TO_STOP = 3

logger = logging.getLogger(__name__)


class Supervisor:
    def __init__(self, commands: tuple[Command, ...]) -> None:
        self._commands = commands
        self._busy_workers = TemporaryDirectory(prefix="qgeval-", ignore_cleanup_errors=True)
        self._children = [self._spawn(command) for command in commands]

    def tend(self, seconds: float = 1) -> None:
        """Wait a moment, then restart what has died."""
        time.sleep(seconds)
        for place, command in enumerate(self._commands):
            if (status := self._children[place].poll()) is not None:
                logger.warning("`qgeval %s` ended with %s; restarting", " ".join(command), status)
                marker = Path(self._busy_workers.name, str(self._children[place].pid))
                marker.unlink(missing_ok=True)
                self._children[place] = self._spawn(command)

    def run_until_stopped(self) -> None:
        while True:
            self.tend()

    def stop(self) -> None:
        for child in self._children:
            child.terminate()
        deadline = time.monotonic() + _SECONDS_TO_STOP
        for child in self._children:
            with suppress(subprocess.TimeoutExpired):
                child.wait(max(deadline - time.monotonic(), 0))
            # A worker in the middle of a chunk loses nothing: the chunk runs again.
            child.kill()
            child.wait()
        self._busy_workers.cleanup()

    def _spawn(self, command: Command) -> subprocess.Popen[bytes]:
        # -P: a folder named `worker` where the user stands must not shadow the package.
        return subprocess.Popen(
            [sys.executable, "-P", "-m", "qgeval", *command],
            env=os.environ | {SUPERVISED: "1", BUSY_WORKERS: self._busy_workers.name},
            stdin=subprocess.DEVNULL,
        )


@contextmanager
def supervised(*commands: Command) -> Iterator[Supervisor]:
    """Ctrl-C and SIGTERM end the block quietly."""
    for stop_signal in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop_signal, signal.default_int_handler)
    supervisor = Supervisor(commands)
    try:
        with suppress(KeyboardInterrupt):
            yield supervisor
    finally:
        supervisor.stop()


@contextmanager
def platform(host: str, port: int) -> Iterator[Supervisor]:
    """The whole platform, entered once the web server answers."""
    web = ("web", "--host", host, "--port", str(port))
    with supervised(web, *WORKERS, ("scheduler",)) as supervisor:
        deadline = time.monotonic() + _SECONDS_TO_START
        while not answers(host, port):
            if time.monotonic() > deadline:
                raise QgevalError("The web server did not start; its messages are above.")
            supervisor.tend(0.2)
        yield supervisor


def claim_address(host: str, port: int) -> str:
    """Check that the data folder and the address are free, and remember the address for links.

    Returns the host as a number.
    """
    home.claim_for_serving()
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        socket.create_server((str(address[0]), port), family=family).close()
    except OSError as error:
        raise QgevalError(
            f"Cannot listen on {host}:{port}: {error.strerror}. Choose another with --port."
        ) from None
    shown = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    with home.start_lock():
        home.write(home.ADDRESS_FILE, f"http://{f'[{shown}]' if ':' in shown else shown}:{port}")
    return str(address[0])
