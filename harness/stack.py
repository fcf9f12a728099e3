"""A running `qgeval serve`, for tests and benchmarks."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
import uuid
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import psycopg
import yaml

from qgeval.site.ports import answers


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def wait_until(condition, seconds=200):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.2)


@contextmanager
def fresh_database(server_url):
    """The address of a new PostgreSQL database, which is dropped afterwards."""
    name, address = f"qgeval_{uuid.uuid4().hex}", urlsplit(server_url)
    with psycopg.connect(address._replace(path="/postgres").geturl(), autocommit=True) as server:
        server.execute(f"CREATE DATABASE {name}")
        try:
            yield address._replace(path=f"/{name}").geturl()
        finally:
            server.execute(f"DROP DATABASE {name} WITH (FORCE)")


class Stack:
    python = sys.executable

    def __init__(self, folder, **environment):
        self.folder, self.port = Path(folder), free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.environment = os.environ | {
            "QGEVAL_HOME": str(self.folder / "home"),
            "DJANGO_SETTINGS_MODULE": "qgeval.site.settings",
            **environment,
        }

    def popen(self, *arguments, **options):
        command = [self.python, "-m", "qgeval", *map(str, arguments)]
        return subprocess.Popen(
            command, env=self.environment, cwd=self.folder, text=True, **options
        )

    def run(self, *arguments, status=0):
        """What the command printed: its output, or its errors if it is meant to fail."""
        process = self.popen(*arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        output, errors = process.communicate()
        assert process.returncode == status, errors
        return errors if status else output

    def launch(self, items, **settings):
        """Launches a study on a data frame of items, and returns its id and link."""
        items.to_csv(self.folder / "items.csv", index=False)
        study = {"name": "Study", "items": "items.csv", "attention_checks": 0, **settings}
        (self.folder / "study.yaml").write_text(yaml.safe_dump(study))
        return json.loads(self.run("study", "launch", "study.yaml", "--json"))

    @contextmanager
    def serving_pages(self):
        """Only the web server, which starts much sooner."""
        self.environment["QGEVAL_BASE_URL"] = self.url
        with self.popen("web", "--port", self.port) as server:
            try:
                wait_until(lambda: answers("127.0.0.1", self.port))
                yield
            finally:
                server.terminate()

    @contextmanager
    def serving(self, command="serve", ready="Sign in: ", terminal=True, **options):
        """Yields the process, with what it printed up to the `ready` line as `printed`."""
        ours, theirs = os.openpty() if terminal else os.pipe()
        with (
            os.fdopen(ours) as output,
            self.popen(command, "--port", self.port, stdout=theirs, **options) as process,
        ):
            os.close(theirs)
            try:
                process.printed = ""
                while ready not in process.printed:
                    line = output.readline()
                    assert line, process.printed
                    process.printed += line
                yield process
            finally:
                process.send_signal(signal.SIGINT)
