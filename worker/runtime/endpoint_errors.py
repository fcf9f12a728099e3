"""What a service's refusal means. Services agree on little, so its words are read too."""

import json
import re
from dataclasses import dataclass
from typing import Any

from qgeval.errors import QgevalError
from qgeval.specs.operator import Endpoint
from worker.runtime.generator_types import DeclinedError, PromptError, TooLongError

# Services refuse a prompt, a setting and even a key with these.
_ABOUT_THE_REQUEST = {400, 403, 413, 422}
_KEY = re.compile(r"api[ _-]?key", re.I)
_CREDIT = re.compile(r"insufficient[_ ](quota|credits|balance)|credit balance", re.I)
_FLAGGED = re.compile(r"flagged|moderation|guardrail|content[_ ](filter|policy)", re.I)
_BELOW_BUDGET = re.compile(r"greater than `?thinking\.budget_tokens")
_TOO_LONG = re.compile(
    r"context[ _](length|size|window|limit)|(prompt|input) is too long|token count.{0,30}exceeds"
    r"|max_(completion_)?tokens'? is too large|too many (input )?tokens|max_new_tokens"
    r"|maximum (prompt|model) length|prompt too long|model token limit"
    # The limit on a reply, as Claude, DeepSeek and Groq word it.
    r"|maximum allowed number of output|valid range of max_tokens|tokens` must be less than",
    re.I,
)


@dataclass
class Refusal(Exception):
    status: int
    body: Any

    @property
    def text(self) -> str:
        """All of it, since a setting may be named in `param`, in the message or in details."""
        return json.dumps(self.body, ensure_ascii=False)

    @property
    def is_about_request(self) -> bool:
        return self.status in _ABOUT_THE_REQUEST and not self.lacks_credit

    @property
    def is_flagged(self) -> bool:
        return self.is_about_request and bool(_FLAGGED.search(self.text))

    @property
    def is_too_long(self) -> bool:
        says_so = self.status == 413 or _TOO_LONG.search(self.text)
        return bool(says_so) and self.status != 429 and not self.is_flagged

    @property
    def needs_room_to_think(self) -> bool:
        """Claude, if told to think, refuses a limit that is below its own budget for that."""
        return self.is_about_request and bool(_BELOW_BUDGET.search(self.text))

    @property
    def lacks_credit(self) -> bool:
        return self.status == 402 or bool(_CREDIT.search(self.text))

    @property
    def may_pass(self) -> bool:
        is_busy = self.status in (408, 409, 429) or self.status >= 500
        return is_busy and not self.lacks_credit and not self.is_too_long

    def error(self, endpoint: Endpoint) -> PromptError | QgevalError:
        """A PromptError if the prompt may be at fault."""
        refused = f"{endpoint.name} refused the request (HTTP {self.status})"
        if self.is_too_long:
            return TooLongError(f"the prompt is too long for {endpoint.name}")
        if self.is_flagged:
            return DeclinedError(f"{endpoint.name} flagged the input (HTTP {self.status})")
        if self.lacks_credit:
            return QgevalError(f"{refused}. Its account is out of credit.")
        if self.status == 429:
            return QgevalError(f"{endpoint.name} is not available (HTTP 429). Try again later.")
        if self.may_pass:
            return PromptError(f"{endpoint.name} is not available (HTTP {self.status})")
        message = _message(self.body)
        if not self.is_about_request or _KEY.search(message):
            # The reply is not quoted: services repeat parts of a rejected key in it.
            return QgevalError(f"{refused}. The operator should check its address, model and key.")
        if endpoint.key:
            message = message.replace(endpoint.key.get_secret_value(), "[key]")
        printable = "".join(filter(str.isprintable, " ".join(message.split())))
        return PromptError(f"{refused}: {printable[:300]}" if printable else refused)


class NoCompletion(Refusal):
    """A successful answer that holds no reply. Gemini gives no choices for a blocked prompt."""

    def error(self, endpoint: Endpoint) -> PromptError:
        is_blocked = isinstance(self.body, dict) and self.body.get("choices") == []
        kind = DeclinedError if is_blocked else PromptError
        return kind(f"{endpoint.name} did not answer with a chat completion")

    @property
    def is_too_long(self) -> bool:
        return False


def refusal_in(status: int, body: Any) -> Refusal | None:
    """OpenRouter answers 200 once a model has started, and puts the real status in the body."""
    if not 200 <= status < 300:
        return Refusal(status, body)
    match body:
        case {"error": error} | {"choices": [{"error": error}, *_]} if error:
            code = str(error.get("code")) if isinstance(error, dict) else ""
            return Refusal(int(code) if re.fullmatch(r"[45]\d\d", code) else 502, error)
        case {"choices": [{"finish_reason": "error"}, *_]}:
            return Refusal(502, None)
    return None


def _message(body: Any) -> str:
    match body:
        case str():
            return body
        case {"message": inner} | {"msg": inner} | {"error": inner} | {"detail": inner}:
            return _message(inner)
        case [inner, *_]:
            return _message(inner)
    return ""
