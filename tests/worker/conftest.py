import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from worker.runtime import endpoint, text_store


@pytest.fixture(autouse=True)
def _no_cached_scores(model_cache):
    (model_cache / "scores.sqlite3").unlink(missing_ok=True)
    (model_cache / text_store.FILE_NAME).unlink(missing_ok=True)


@pytest.fixture
def service(monkeypatch):
    """A stand-in for an OpenAI-compatible service, set up as `endpoint:fake`.

    `reply(prompt)` gives the text of a completion, or a status and a body. `refuse(body)` comes
    before it, sees probes too, and gives a status and a body or None. `probed` answers a probe.
    """
    state = SimpleNamespace(requests=[], prompts=[], probes=[], refused=[], models=[])
    state.reply, state.refuse = lambda prompt: "Who?", lambda body: None
    state.probed = "OK"

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.answer(
                200, {"data": [{"id": name, "owned_by": "llamacpp"} for name in state.models]}
            )

        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            prompt = body["messages"][-1]["content"]
            if reply := state.refuse(body):
                state.refused.append(body)
            elif prompt == endpoint.PROBE:
                state.probes.append(body)
                reply = state.probed
            else:
                state.requests.append((self.path, self.headers["Authorization"], body))
                state.prompts.append(prompt)
                reply = state.reply(prompt)
            if isinstance(reply, str):
                reply = 200, {"choices": [{"message": {"content": reply}}]}
            self.answer(*reply)

        def answer(self, status, body):
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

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
