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

from harness.crowd import Rater, Refused, ServerError

INPUTS, RATINGS_PER_ITEM, PANEL_ID = 128, 3, "panel-member-"
PATIENCE_SECONDS = 400
METRICS = ["chrf", "rouge_l"]
_RATERS_AT_ONCE, _RATING_SECONDS, _RETRY_SECONDS = 6, 0.5, 0.3
_REQUEST_SECONDS = 0.003
_STUDY = {
    "name": "Study",
    "systems": ["system0", "system1"],
    "sample_inputs": 40,
    "ratings_per_item": RATINGS_PER_ITEM,
    "questions_per_rater": 10,
    "attention_checks": 1,
    "recruiting": {"panel": "generic", "return_url": "https://example.org/done"},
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
        question = f"What came to town {re.search(r'town ([0-9]+)', prompt)[1]}?"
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


class Patient(Rater):
    """Like the rater's page, sends again until the server answers. A refusal is an error."""

    def __init__(self, load, bias=0):
        super().__init__(load.port, bias)
        self.load = load

    async def send(self, *arguments, **options):
        while True:
            try:
                return await super().send(*arguments, **options)
            except (OSError, asyncio.IncompleteReadError, ServerError):
                self.load.failed_requests += 1
                self.close()
                await asyncio.sleep(_RETRY_SECONDS)


class Load:
    def __init__(self, machine, token):
        self.machine, self.port, self.token = machine, machine.stack.port, token
        self.is_ending, self.failed_requests = False, 0
        # The ratings of each rater's key and step.
        self.acknowledged = {}
        self.secrets = {token, PANEL_ID}
        self._sending, self._rng = asyncio.Event(), Random(0)

    async def rating_is_sent(self):
        """Raters mostly read, so a kill at any other moment would seldom meet a request."""
        self._sending.clear()
        await asyncio.wait_for(self._sending.wait(), PATIENCE_SECONDS)
        # Before its commit or after it.
        time.sleep(self._rng.uniform(0, _REQUEST_SECONDS))

    async def call(self, path, body=None):
        headers = f"Authorization: Token {self.token}\r\n"
        data = None if body is None else json.dumps(body)
        with closing(Patient(self)) as client:
            return json.loads((await client.send(path, data, "application/json", headers))[1])

    async def api(self, path, body=None):
        return await self.call(f"/api/{path}", body)

    async def ask(self, query):
        return await asyncio.to_thread(self.machine.ask_if_up, query)

    async def run_studies(self):
        """One study after another, each rated to the end and then reported on."""
        while not self.is_ending:
            draft = await self.api("projects/1/studies/", _STUDY)
            address = f"studies/{draft['id']}/"
            # Refused if it is the repeat of a request whose answer was lost.
            with suppress(Refused):
                await self.api(f"{address}launch/", {})
            link = urlsplit((await self.api(address))["link"]).path
            self.secrets.add(link.split("/")[2])
            places = iter(range(draft["plan"]["places"]))
            await asyncio.gather(*(self._fill(link, places) for _ in range(_RATERS_AT_ONCE)))
            await self.api(f"{address}reports/", {"formats": ["csv"], "resamples": 200})

    async def _fill(self, link, places):
        for place in places:
            rater = Patient(self, bias=place)
            await rater.join(f"{link}?participantId={PANEL_ID}{place}")
            key, signature = rater.home.split("/")[2].split(".")
            self.secrets.add(signature)
            for number in range(1, rater.length + 1):
                await asyncio.sleep(0 if self.is_ending else _RATING_SECONDS)
                self._sending.set()
                self.acknowledged[key, number] = await rater.rate(number)
            await rater.finish()
            rater.close()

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
