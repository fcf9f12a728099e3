import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from worker.runtime import endpoint


@pytest.fixture(autouse=True)
def _no_cached_scores(model_cache):
    (model_cache / "scores.sqlite3").unlink(missing_ok=True)


@pytest.fixture
def service(monkeypatch):
    """A stand-in for an OpenAI-compatible service, set up as `endpoint:fake`.

    `reply(prompt)` gives the text of a completion, or a status and a body.
    """
    state = SimpleNamespace(requests=[], prompts=[], reply=lambda prompt: "Who?")

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            state.requests.append((self.path, self.headers["Authorization"], body))
            state.prompts.append(prompt := body["messages"][0]["content"])
            reply = state.reply(prompt)
            if isinstance(reply, str):
                reply = 200, {"choices": [{"message": {"content": reply}}]}
            self.send_response(reply[0])
            self.end_headers()
            self.wfile.write(json.dumps(reply[1]).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        monkeypatch.setenv("QGEVAL_ENDPOINT_FAKE_URL", f"http://127.0.0.1:{server.server_port}/v1/")
        monkeypatch.setenv("QGEVAL_ENDPOINT_FAKE_MODEL", "big-model")
        monkeypatch.setenv("QGEVAL_ENDPOINT_FAKE_KEY", "sk-secret")
        monkeypatch.setattr(endpoint, "RETRY_WAITS", (0, 0))
        yield state
        server.shutdown()
