"""Time and memory of moving a large project, and of a backup and its restore.

python -m benchmarks.archives [ITEMS]
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from harness.stack import Stack

BUILD = """
from pathlib import Path
from qgeval.cli.platform import start
user = start()
from benchmarks.large_project import build_project
build_project(user, {count}, Path({folder!r}), lambda *_: None)
"""


def measure(stack, *command):
    with stack.popen(*command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    seconds = usage.ru_utime + usage.ru_stime
    print(f"{' '.join(command[:2])}: {seconds:.0f} CPU-s, {usage.ru_maxrss // 1024} MB", flush=True)


with tempfile.TemporaryDirectory() as folder:
    source, moved, restored = (
        Stack(folder, QGEVAL_HOME=f"{folder}/{name}") for name in ("source", "moved", "restored")
    )
    script = BUILD.format(count=int(sys.argv[1]) if sys.argv[1:] else 300_000, folder=folder)
    subprocess.run([sys.executable, "-c", script], env=source.environment, check=True)
    measure(source, "project", "export-archive", "1", "--out", "project.zip")
    measure(moved, "project", "import-archive", "project.zip")
    measure(source, "backup", "--out", "backup.zip")
    measure(restored, "restore", "backup.zip")
    for name in ("source/qgeval.sqlite3", "project.zip", "backup.zip"):
        print(f"{name}: {Path(folder, name).stat().st_size / 1e6:.0f} MB")
