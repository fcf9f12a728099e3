import os
import socket
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from filelock import FileLock

from harness.stack import Stack
from qgeval.errors import QgevalError
from qgeval.site import home


def test_a_second_server_on_one_folder_is_refused_and_leaves_the_links_alone(tmp_path):
    stack, folder = Stack(tmp_path), tmp_path / "home"
    folder.mkdir()
    (folder / "address").write_text("http://127.0.0.1:8123")
    with FileLock(folder / "serve.lock"):
        (line,) = stack.run("serve", "--port", stack.port, status=1).splitlines()
    assert "already, at http://127.0.0.1:8123" in line
    assert (folder / "address").read_text() == "http://127.0.0.1:8123"


def test_a_port_that_is_taken_is_named(tmp_path):
    stack = Stack(tmp_path)
    with socket.create_server(("127.0.0.1", stack.port)):
        assert "Cannot listen" in stack.run("serve", "--port", stack.port, status=1)


@pytest.mark.parametrize("command", [["serve"], ["project", "list"]])
def test_a_folder_that_cannot_be_made_gets_one_line(tmp_path, command):
    (tmp_path / "home").write_text("A file")
    (line,) = Stack(tmp_path).run(*command, status=1).splitlines()
    assert "cannot be written to" in line


@pytest.fixture
def ordinary_user():
    """Root may write anywhere."""
    before = os.geteuid()
    os.setresuid(*[before or 65534] * 2, before)
    yield
    os.setresuid(before, before, before)


@pytest.mark.parametrize("name", [".", "qgeval.sqlite3"])
def test_so_does_one_that_is_read_only(ordinary_user, monkeypatch, name):
    with TemporaryDirectory() as folder:
        monkeypatch.setattr(home, "HOME", Path(folder))
        monkeypatch.setattr(home, "FILES", Path(folder, "files"))
        Path(folder, "qgeval.sqlite3").touch()
        home.require_writable()
        Path(folder, name).chmod(0o500)
        with pytest.raises(QgevalError, match="cannot be written to"):
            home.start_lock()
