"""A platform with a small disk and servers of its own, and the ways of hurting it."""

import os
import shutil
import signal
import sqlite3
import subprocess
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

import psycopg

from harness.stack import Stack, free_port, wait_until

DISK_MEGABYTES = 400
_POSTGRES_PROGRAMS = Path("/usr/lib/postgresql")


def lacking():
    """What this computer lacks for the suite."""
    needs = {
        "root, to mount a tmpfs": os.geteuid() == 0,
        "Debian's postgresql": any(_POSTGRES_PROGRAMS.glob("*/bin/initdb")),
        "redis-server": shutil.which("redis-server"),
    }
    return [name for name, present in needs.items() if not present]


def descendants(pid):
    """The process and all that it started, parents first."""
    children = []
    for listing in Path(f"/proc/{pid}/task").glob("*/children"):
        with suppress(OSError):
            children += map(int, listing.read_text().split())
    return [pid, *(one for child in children for one in descendants(child))]


def kill(pids):
    for pid in pids:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)


class Server:
    """Stands in for a service manager, which starts a server again when it has died."""

    def __init__(self, command, **options):
        self._start = lambda: subprocess.Popen(list(map(str, command)), **options)
        self.process, self.is_held_down = self._start(), False

    def tend(self):
        if not self.is_held_down and self.process.poll() is not None:
            self.process = self._start()

    def kill(self):
        self.is_held_down = True
        if self.process.poll() is None:
            # Frozen first, so that it starts no child that the kill would miss.
            self.process.send_signal(signal.SIGSTOP)
            kill(descendants(self.process.pid))
            self.process.wait()


class Machine:
    def __init__(self, folder, *, embedded, **environment):
        self.folder, self.disk, self.embedded = Path(folder), Path(folder) / "disk", embedded
        self.log, self.servers = self.folder / "qgeval.log", {}
        places = {"QGEVAL_HOME": str(self.disk / "home"), "TMPDIR": str(self.disk)}
        self.stack = Stack(folder, OMP_NUM_THREADS="1", **places, **environment)

    @contextmanager
    def running(self):
        with ExitStack() as context:
            self.folder.chmod(0o755)
            self.disk.mkdir()
            size = f"size={DISK_MEGABYTES}m"
            subprocess.run(["mount", "-t", "tmpfs", "-o", size, "tmpfs", self.disk], check=True)
            context.callback(subprocess.run, ["umount", "--lazy", self.disk], check=True)
            if not self.embedded:
                context.callback(lambda: [server.kill() for server in self.servers.values()])
                self._start_servers(context.enter_context((self.folder / "servers.log").open("w")))
            log = context.enter_context(self.log.open("w"))
            self.platform = context.enter_context(self.stack.serving(stderr=log))
            yield self

    def _start_servers(self, log):
        programs = max(_POSTGRES_PROGRAMS.glob("*/bin"), key=lambda path: float(path.parent.name))
        data, port, redis_port = self.disk / "postgres", free_port(), free_port()
        logged = {"cwd": self.disk, "stdout": log, "stderr": log}
        as_postgres = logged | {"user": "postgres", "group": "postgres"}
        options = ["--auth=trust", "--encoding=UTF8", "--no-locale", "--wal-segsize=1"]
        subprocess.run([programs / "initdb", "-D", data, *options], check=True, **as_postgres)
        command = [programs / "postgres", "-D", data, "-p", port, "-h", "127.0.0.1", "-k", data]
        self.servers["PostgreSQL"] = Server([*command, "--max-wal-size=64MB"], **as_postgres)
        command = ["redis-server", "--bind", "127.0.0.1", "--port", redis_port, "--save", ""]
        self.servers["Redis"] = Server(command, **logged)
        self.stack.environment |= {
            "DATABASE_URL": f"postgres://postgres@127.0.0.1:{port}/postgres",
            "CELERY_BROKER_URL": f"redis://127.0.0.1:{redis_port}/0",
        }
        wait_until(lambda: self.ask_if_up("SELECT 1"))

    def ask(self, query):
        if self.embedded:
            database = sqlite3.connect(self.disk / "home/qgeval.sqlite3", timeout=60)
        else:
            database = psycopg.connect(self.stack.environment["DATABASE_URL"])
        with closing(database):
            return database.execute(query).fetchall()

    def ask_if_up(self, query):
        with suppress(sqlite3.OperationalError, psycopg.OperationalError):
            return self.ask(query)
        return None

    def processes(self, *arguments):
        """Those of `qgeval serve` that run this command."""
        found, wanted = [], "\0".join(["qgeval", *arguments]) + "\0"
        for pid in descendants(self.platform.pid):
            with suppress(OSError):
                if wanted in Path(f"/proc/{pid}/cmdline").read_text():
                    found.append(pid)
        return found

    def fill_disk(self):
        with (self.disk / "ballast").open("ab", buffering=0) as ballast, suppress(OSError):
            while ballast.write(bytes(1 << 20)):
                pass
        assert shutil.disk_usage(self.disk).free < 1 << 20

    def free_disk(self):
        (self.disk / "ballast").unlink()
