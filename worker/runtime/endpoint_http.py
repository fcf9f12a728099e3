"""Reaching an endpoint, and asking again while it is busy."""

from functools import cache
from threading import Event
from typing import Any

import httpx

from qgeval.errors import QgevalError
from qgeval.specs.operator import Endpoint
from worker.runtime.endpoint_errors import Refusal, refusal_in

_LONGEST_WAIT = 120


@cache
def _client() -> httpx.Client:
    return httpx.Client(timeout=httpx.Timeout(900, connect=10))


class Connection:
    """`waits` are the seconds before each further attempt, unless the service asks for others."""

    def __init__(self, endpoint: Endpoint, waits: tuple[float, ...]) -> None:
        self._endpoint, self._waits = endpoint, waits
        # Set after an error or Ctrl-C, when other threads would go on retrying for minutes.
        self.stopped = Event()

    def complete(self, body: dict[str, Any]) -> Any:
        """The service's answer to a chat request. Raises Refusal."""
        return self._request("POST", "chat/completions", body)

    def sole_model(self) -> str | None:
        """The model that vLLM or llama.cpp has loaded, whatever name it is asked for by."""
        try:
            listing = self._request("GET", "models")
        except Refusal:
            return None
        match listing:
            case {"data": [{"root": str(name)}] | [{"id": str(name), "owned_by": "llamacpp"}]}:
                return name
        return None

    def _request(self, method: str, path: str, body: Any = None) -> Any:
        base = httpx.URL(str(self._endpoint.url))
        url = base.copy_with(path=f"{base.path.rstrip('/')}/{path}")
        key = self._endpoint.key
        headers = {"Authorization": f"Bearer {key.get_secret_value()}"} if key else {}
        problem: Exception = QgevalError("The run has stopped.")
        wait: float = 0
        for next_wait in (*self._waits, 0):
            if self.stopped.wait(wait):
                break
            wait = next_wait
            try:
                response = _client().request(method, url, json=body, headers=headers)
            except httpx.RequestError as error:
                unavailable = f"{self._endpoint.name} is not available ({type(error).__name__})"
                problem = QgevalError(f"{unavailable}. Try again later.")
                continue
            answer = _json(response)
            if (refusal := refusal_in(response.status_code, answer)) is None:
                return answer
            # Some servers answer 500 or 501 for a list of models that they do not have.
            if not refusal.may_pass or (method == "GET" and refusal.status in (500, 501)):
                raise refusal
            problem = refusal
            if (asked := response.headers.get("Retry-After", "")).isdecimal():
                wait = min(int(asked), _LONGEST_WAIT)
        raise problem


def _json(response: httpx.Response) -> Any:
    try:
        return response.json()
    except ValueError:
        return None
