"""Raters and a researcher who keep trying, and remember what the server acknowledged."""

import asyncio
import json
import re
import threading
import time
from contextlib import closing, contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from random import Random
from urllib.parse import urlsplit

from harness.crowd import CRITERIA, Refused
from harness.faults.raters import Annotator, Patient

INPUTS, RATINGS_PER_ITEM, PANEL_ID = 128, 3, "panel-member-"
PATIENCE_SECONDS = 400
METRICS = ["chrf", "rouge_l"]
_RATING_SECONDS, _REQUEST_SECONDS = 0.5, 0.003
_CROWD_AT_ONCE, _ADJUDICATED_TASKS = 2, 8
_ANNOTATORS = [f"{PANEL_ID}{number}" for number in range(RATINGS_PER_ITEM)]
MOST_RATERS_AT_ONCE = 2 * _CROWD_AT_ONCE + len(_ANNOTATORS)
_STUDY = {
    "systems": ["system0", "system1"],
    "ratings_per_item": RATINGS_PER_ITEM,
    "attention_checks": 1,
}
_CROWD = _STUDY | {
    "questions_per_rater": 10,
    "recruiting": {"panel": "generic", "return_url": "https://example.org/done"},
}
# The inputs that give a study of each design about 60 screens.
_FEWEST_INPUTS = {"Likert": 10, "pairwise": 20, "team": 4}
DESIGNS = {
    "Likert": _CROWD,
    "pairwise": _CROWD | {"task": "pairwise"},
    "team": _STUDY
    | {
        # The first criterion makes a pass of its own, which annotators must lock.
        "criteria": [{"name": CRITERIA[0], "hides": ["passage"]}, *CRITERIA[1:]],
        "recruiting": {"panel": "team", "annotators": _ANNOTATORS},
    },
}
_GENERATING = """
    SELECT s.name, j.state,
           (SELECT count(*) FROM annotations_chunk WHERE job_id = j.id AND state = 'waiting')
    FROM annotations_job j JOIN annotations_system s ON s.id = j.system_id
"""


class _Model(BaseHTTPRequestHandler):
    """Takes a model's time without its CPU."""

    def do_POST(self):
        prompt = self.rfile.read(int(self.headers["Content-Length"])).decode()
        time.sleep(0.2)
        # A job first sends a probe, which is about no town.
        town = re.search(r"town [0-9]+", prompt)
        question = f"What came to {town[0]}?" if town else "OK"
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"message": {"content": question}}]}).encode())

    def log_message(self, *arguments):
        pass


@contextmanager
def model_endpoint():
    """Yields the variables that name it to qgeval."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Model) as server:
        # A killed worker hangs up in mid-request.
        server.handle_error = lambda *_: None
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        try:
            yield {"QGEVAL_ENDPOINT_SLOW_URL": address, "QGEVAL_ENDPOINT_SLOW_MODEL": "slow"}
        finally:
            server.shutdown()


class Load:
    def __init__(self, machine, token):
        self.machine, self.port, self.token = machine, machine.stack.port, token
        self.is_ending, self.failed_requests = False, 0
        # The ratings of each rater's key and step.
        self.acknowledged = {}
        # The editor's final responses to each of the teams' tasks.
        self.adjudicated = {}
        self.secrets = {token, PANEL_ID}
        self._sending, self._rng = asyncio.Event(), Random(0)

    async def rating_is_sent(self):
        """Raters mostly read, so a kill at any other moment would seldom meet a request."""
        self._sending.clear()
        await asyncio.wait_for(self._sending.wait(), PATIENCE_SECONDS)
        # Before its commit or after it.
        time.sleep(self._rng.uniform(0, _REQUEST_SECONDS))

    async def read(self):
        """The time that a rater takes, after which they send their screen."""
        await asyncio.sleep(0 if self.is_ending else _RATING_SECONDS)
        self._sending.set()

    async def call(self, path, body=None, method=""):
        headers = f"Authorization: Token {self.token}\r\n"
        data = None if body is None else json.dumps(body)
        with closing(Patient(self)) as client:
            _, answer = await client.send(path, data, "application/json", headers, method)
        return json.loads(answer)

    async def api(self, path, body=None, method=""):
        return await self.call(f"/api/{path}", body, method)

    async def ask(self, query):
        return await asyncio.to_thread(self.machine.ask_if_up, query)

    async def run_studies(self, design, size):
        """One study of this design after another, each rated to the end and then reported on."""
        own = {"name": design, "sample_inputs": size * _FEWEST_INPUTS[design]}
        while not self.is_ending:
            draft = await self.api("projects/1/studies/", DESIGNS[design] | own)
            address = f"studies/{draft['id']}/"
            # Refused if it is the repeat of a request whose answer was lost.
            with suppress(Refused):
                await self.api(f"{address}launch/", {})
            if design == "team":
                await self._run_team(address)
            else:
                choices = (0, 1, 2) if design == "pairwise" else (1, 2, 3, 4, 5)
                await self._run_crowd(address, draft["plan"]["places"], choices)
            await self.api(f"{address}reports/", {"formats": ["csv"], "resamples": 200})

    async def _run_crowd(self, address, places, choices):
        link = urlsplit((await self.api(address))["link"]).path
        self.secrets.add(link.split("/")[2])
        free = iter(range(places))

        async def fill():
            for place in free:
                with closing(Patient(self, place, choices=choices)) as rater:
                    await rater.work(f"{link}?participantId={PANEL_ID}{place}")

        await asyncio.gather(*(fill() for _ in range(_CROWD_AT_ONCE)))

    async def _run_team(self, address):
        """Their biases differ, so the annotators leave the editor disagreements to settle."""

        async def annotate(bias, link):
            with closing(Annotator(self, bias)) as annotator:
                await annotator.work(link)

        team = (await self.api(f"{address}team/"))["results"]
        await asyncio.gather(*(annotate(bias, one["link"]) for bias, one in enumerate(team)))
        disputed = (await self.api(f"{address}adjudication/"))["results"]
        assert disputed
        for task in disputed[:_ADJUDICATED_TASKS]:
            final = dict.fromkeys(CRITERIA, 1 + task["id"] % 5)
            await self.read()
            await self.api(f"adjudications/{task['id']}/", {"responses": final}, "PUT")
            self.adjudicated[task["id"]] = final

    async def run_jobs(self):
        """Keep the models' worker busy: generate with new systems, and score each that is done."""
        scored = set()
        for number in count():
            await asyncio.sleep(1)
            if (jobs := await self.ask(_GENERATING)) is None:
                continue
            for name in {name for name, state, _ in jobs if state == "done"} - scored:
                await self.api("projects/1/scores/", {"metrics": METRICS, "systems": [name]})
                scored.add(name)
            if self.is_ending:
                if not any(state in ("queued", "running") for _, state, _ in jobs):
                    return
            elif not any(waiting for *_, waiting in jobs):
                system = {"name": f"model{number}", "settings": {"model": "endpoint:slow"}}
                with suppress(Refused):
                    await self.api("projects/1/systems/", system)
