"""A generation job on two Celery workers, one of which is killed in mid-chunk."""

import re
import time
from contextlib import ExitStack
from pathlib import Path

import psycopg

from harness.crowd import PASSAGE
from harness.tiny_model import save_tiny_model
from qgeval.tables.writing import write_csv


def peak_megabytes(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s+(\d+)", status)[1]) // 1024


def generate_through_a_kill(stack, count):
    save_tiny_model(stack.folder / "tiny")
    stack.environment |= {
        "QGEVAL_MODEL_FOLDERS": str(stack.folder / "tiny"),
        "QGEVAL_CACHE": str(stack.folder / "cache"),
        "OMP_NUM_THREADS": "1",
    }
    rows = ({"input_id": n, "context": f"{PASSAGE}{n}.", "answer": "grain"} for n in range(count))
    write_csv(rows, stack.folder / "inputs.csv")
    stack.run("project", "create", "Scale")
    stack.run("project", "import", 1, "inputs", "inputs.csv")

    with ExitStack() as context:
        database = psycopg.connect(stack.environment["DATABASE_URL"], autocommit=True)
        context.enter_context(database)

        def ask(query):
            return database.execute(query).fetchone()

        def start(*command):
            process = context.enter_context(stack.popen(*command))
            context.callback(process.kill)
            return process

        def wait_for(query):
            while not ask(query)[0]:
                assert survivor.poll() is None
                ended = ask(
                    "SELECT state, error FROM annotations_job WHERE state IN ('done', 'failed')"
                )
                assert ended is None, ended
                time.sleep(0.02)

        survivor, victim = (start("worker", "--queue", "models") for _ in range(2))
        start("scheduler")
        wait_for("SELECT count(*) FROM annotations_workersignal")
        model = ("--model", stack.folder / "tiny", "--max-question-tokens", 4, "--keep-cut-off")
        command, started = start("project", "generate", 1, *model), time.monotonic()
        wait_for(
            f"SELECT count(*) = 2 AND max(done) > {count // 10} FROM annotations_chunk c "
            "JOIN annotations_job j ON j.id = job_id WHERE c.state = 'running'"
        )
        victim.kill()
        early = peak_megabytes(survivor)
        assert command.wait() == 0
        items, inputs = ask("SELECT count(*), count(DISTINCT input_id) FROM annotations_item")
        return {
            "items": items,
            "inputs with an item": inputs,
            "chunks run again": ask("SELECT sum(losses) FROM annotations_chunk")[0],
            "seconds": round(time.monotonic() - started),
            "worker's peak MB after a tenth": early,
            "worker's peak MB at the end": peak_megabytes(survivor),
        }
