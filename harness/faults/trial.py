"""One trial: faults under load, a wait for all to end by itself, and an audit."""

import asyncio
import json
import time
from collections import Counter, defaultdict
from tempfile import TemporaryDirectory

import pandas as pd

from harness.crowd import CRITERIA, SYSTEMS, questions_table
from harness.faults.load import (
    DESIGNS,
    INPUTS,
    METRICS,
    MOST_RATERS_AT_ONCE,
    PATIENCE_SECONDS,
    RATINGS_PER_ITEM,
    Load,
    model_endpoint,
)
from harness.faults.machine import Machine, descendants, kill

FULL_DISK = "full disk"
_COMMANDS = {
    "web server": ("web",),
    "models worker": ("worker", "--queue", "models"),
    "short workers": ("worker", "--queue", "short"),
    "scheduler": ("scheduler",),
}
# Ratings that must be acknowledged after each fault, and while Redis is down.
_PROOF_OF_LIFE = 20
_RUNNING = """
    SELECT j.kind, c.id, c.attempt FROM annotations_chunk c
    JOIN annotations_job j ON j.id = c.job_id WHERE c.state = 'running'"""
_UNFINISHED = "SELECT 1 FROM annotations_job WHERE state IN ('queued', 'running')"
_SCREENS_BY_DESIGN = """
    SELECT y.name, count(s.answered_at) FROM annotations_step s
    JOIN annotations_assignment a ON a.id = s.assignment_id
    JOIN annotations_rater r ON r.id = a.rater_id
    JOIN annotations_study y ON y.id = r.study_id GROUP BY y.name"""
_MAIN_TABLES = {"Likert": "systems.csv", "pairwise": "strengths.csv", "team": "systems.csv"}
# What must be 0 at the end.
_FLAWS = {
    # By item, since a comparison is one task for each order. A team's task has two passes.
    "questions with more or fewer ratings than asked": f"""
        SELECT count(*) FROM (
            SELECT 1 FROM annotations_taskitem i JOIN annotations_task t ON t.id = i.task_id
            LEFT JOIN annotations_step s
            ON s.task_id = t.id AND CAST(s.responses AS text) LIKE '%{CRITERIA[-1]}%'
            WHERE t.kind = 'item'
            GROUP BY t.study_id, i.item_id HAVING count(s.id) != {RATINGS_PER_ITEM}) AS wrong""",
    "annotators unfinished, or with their progress miscounted": """
        SELECT count(*) FROM annotations_assignment a JOIN annotations_rater r ON r.id = a.rater_id
        WHERE a.last_number > 0 AND (r.finished_at IS NULL OR a.answered != (
            SELECT count(answered_at) FROM annotations_step
            WHERE assignment_id = a.id AND task_id IS NOT NULL))""",
    "a team's tasks never compared": """
        SELECT count(*) FROM annotations_teamtask WHERE compared_at IS NULL""",
    "jobs not done": "SELECT count(*) FROM annotations_job WHERE state != 'done' OR done != total",
    "systems with items missing or doubled": f"""
        SELECT count(*) FROM annotations_system s WHERE {INPUTS} != (
            SELECT count(*) FROM annotations_item WHERE system_id = s.id AND status = 'kept')""",
    "items with scores missing or doubled": f"""
        SELECT count(*) FROM annotations_item i JOIN annotations_system s ON s.id = i.system_id
        WHERE s.kind = 'model' AND {len(METRICS)} != (
            SELECT count(value) FROM annotations_score WHERE item_id = i.id)""",
    "scores tallied twice or not at all": """
        SELECT (SELECT coalesce(sum(count), 0) FROM annotations_scoretally) - count(*)
        FROM annotations_score""",
}


def run_trial(faults, *, embedded, study_size=6, **environment):
    """The trial's figures, and its flaws, each of which must be 0.

    A study of each design runs at all times, and has about 60 screens for each unit of size.
    """
    with TemporaryDirectory() as folder, model_endpoint() as endpoint:
        machine = Machine(folder, embedded=embedded, **endpoint, **environment)
        with machine.running():
            items = questions_table(INPUTS * SYSTEMS).assign(reference="What came to the town?")
            items.query("system <= 'system1'").to_csv(machine.folder / "items.csv", index=False)
            machine.stack.run("project", "create", "Faults")
            machine.stack.run("project", "import", 1, "items", "items.csv")
            load = Load(machine, machine.stack.run("user", "token").strip())
            try:
                pauses = asyncio.run(_suffer(machine, load, faults, study_size))
            except BaseException:
                print(machine.log.read_text()[-20_000:])
                raise
            if any((flaws := _flaws(machine, load)).values()):
                print(machine.ask("SELECT kind, error FROM annotations_job WHERE error != ''"))
                print(machine.log.read_text()[-20_000:])
            return _figures(machine, load, faults, pauses), flaws


async def _suffer(machine, load, faults, study_size):
    """Returns for each kind of fault the seconds until a rating was next acknowledged."""
    pauses, doomed = defaultdict(list), set()
    async with asyncio.TaskGroup() as group:
        tending = group.create_task(_tend(machine))
        work = [group.create_task(load.run_studies(design, study_size)) for design in DESIGNS]
        work.append(group.create_task(load.run_jobs()))
        for fault in faults:
            await _ratings(load, _PROOF_OF_LIFE)
            await _until(_new_work, load, fault, doomed)
            await _inflict(machine, load, fault)
            ended = time.monotonic()
            # One more than can have been on its way.
            await _ratings(load, MOST_RATERS_AT_ONCE + 1)
            pauses[fault].append(time.monotonic() - ended)
        load.is_ending = True
        async with asyncio.timeout(PATIENCE_SECONDS):
            await asyncio.gather(*work)
            while await load.ask(_UNFINISHED) != []:
                await asyncio.sleep(0.5)
            while (await load.call("/health/"))["status"] != "ok":
                await asyncio.sleep(0.5)
        tending.cancel()
    return pauses


async def _new_work(load, fault, doomed):
    """Whether a live worker is at a chunk. One that was killed still seems to be, for a while."""
    rows = await load.ask(_RUNNING) or ()
    running = {row for row in rows if (row[0] == "report") == (fault == "short workers")} - doomed
    if "worker" in fault:
        doomed |= running
    return running


async def _inflict(machine, load, fault):
    if fault == FULL_DISK:
        # Both databases first use up the room that their files already have.
        before = load.failed_requests
        async with asyncio.timeout(PATIENCE_SECONDS):
            while load.failed_requests < before + 50:
                machine.fill_disk()
                await asyncio.sleep(0.1)
        machine.free_disk()
    elif server := machine.servers.get(fault):
        await load.rating_is_sent()
        server.kill()
        # Long enough for the running chunk to end while the server is away.
        await asyncio.sleep(4)
        if fault == "Redis":
            await _ratings(load, _PROOF_OF_LIFE)
        server.is_held_down = False
    else:
        victims = await _until(asyncio.to_thread, machine.processes, *_COMMANDS[fault])
        pids = [pid for victim in victims for pid in descendants(victim)]
        if fault == "web server":
            await load.rating_is_sent()
        kill(pids)


async def _tend(machine):
    while True:
        for server in machine.servers.values():
            server.tend()
        await asyncio.sleep(0.5)


async def _until(question, *arguments):
    async with asyncio.timeout(PATIENCE_SECONDS):
        while not (answer := await question(*arguments)):
            await asyncio.sleep(0.2)
    return answer


async def _ratings(load, count):
    goal = len(load.acknowledged) + count
    async with asyncio.timeout(PATIENCE_SECONDS):
        while len(load.acknowledged) < goal:
            await asyncio.sleep(0.05)


def _figures(machine, load, faults, pauses):
    (lost,) = machine.ask("SELECT sum(losses) FROM annotations_chunk")[0]
    return {
        "faults": dict(Counter(faults)),
        "screens of ratings acknowledged": len(load.acknowledged),
        "screens by design": dict(machine.ask(_SCREENS_BY_DESIGN)),
        "final responses acknowledged": len(load.adjudicated),
        "requests that failed and were sent again": load.failed_requests,
        "jobs": dict(machine.ask("SELECT kind, count(*) FROM annotations_job GROUP BY kind")),
        "chunks taken back from dead workers": lost,
        "longest seconds until ratings flowed again": {
            fault: round(max(seconds), 1) for fault, seconds in pauses.items()
        },
    }


def _flaws(machine, load):
    rows = machine.ask("""
        SELECT r.key, s.number, CAST(s.responses AS text) FROM annotations_step s
        JOIN annotations_assignment a ON a.id = s.assignment_id
        JOIN annotations_rater r ON r.id = a.rater_id""")
    stored = {(key, number): json.loads(ratings or "null") for key, number, ratings in rows}
    rows = machine.ask("""
        SELECT id, CAST(final AS text), CAST(decisions AS text) FROM annotations_teamtask
        WHERE is_settled""")
    finals = {pk: (json.loads(final), len(json.loads(made))) for pk, final, made in rows}
    reports = machine.ask("""
        SELECT r.folder, y.name FROM annotations_report r
        JOIN annotations_study y ON y.id = r.study_id""")
    files = machine.disk / "home/files"
    log = machine.log.read_text()
    return {
        "acknowledged ratings lost or changed": sum(
            stored.get(step) != ratings for step, ratings in load.acknowledged.items()
        ),
        "final responses lost, changed or doubled": sum(
            finals.get(pk) != (final, 1) for pk, final in load.adjudicated.items()
        ),
        **{name: machine.ask(query)[0][0] for name, query in _FLAWS.items()},
        "reports without their tables": sum(
            pd.read_csv(files / folder / _MAIN_TABLES[design]).empty for folder, design in reports
        ),
        "tokens and panel ids in the log": sum(secret in log for secret in load.secrets),
    }
