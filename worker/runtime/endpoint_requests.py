"""The body of a chat request, and which of its settings to give up when it is refused."""

import json
import re
from dataclasses import dataclass, replace
from typing import Any

from qgeval.specs.operator import Endpoint
from worker.runtime.endpoint_errors import Refusal
from worker.runtime.generator_types import Decoding, Message, without_system_role

# How refusals name each setting, in the order in which they are given up.
_NAMED = {
    "max_tokens": r"max_completion_tokens|\bmax_tokens\b",
    "seed": r"\bseed\b",
    "logprobs": r"logprobs",
    "response_format": r"response_?(format|schema)|json[_ ](schema|mode)|structured output",
    "temperature": r"\btemperature\b",
    "top_p": r"\btop_?p\b",
    "system": r"system (role|message|prompt)|role.{0,40}system|developer instruction|alternate",
}
_UNNAMED = re.compile(r"invalid.argument|unsupported|not supported|unrecognized|unknown", re.I)
# Mistral takes a temperature of 0 only with a `top_p` of 1, which is not every model's default.
_GREEDY_NEEDS_TOP_P = re.compile(r"top_p must be 1 when using greedy")
_DEFAULT_TOP_P = "default top_p"
_RENAMED = {"max_tokens": "max_completion_tokens", "system": "user"}


@dataclass(frozen=True)
class Request:
    endpoint: Endpoint
    messages: tuple[Message, ...]
    decoding: Decoding
    seed: int = 0
    thinking_tokens: int = 0
    dropped: frozenset[str] = frozenset()

    @property
    def body(self) -> dict[str, Any]:
        messages = without_system_role(self.messages) if "system" in self.dropped else self.messages
        limit = "max_completion_tokens" if "max_tokens" in self.dropped else "max_tokens"
        body = {
            "model": self.endpoint.model,
            "messages": [message._asdict() for message in messages],
            limit: self.decoding.max_tokens + self.thinking_tokens,
        }
        for name, value in settings_of(self.decoding, self.seed).items():
            if name not in self.dropped:
                body[name] = value
        if _DEFAULT_TOP_P in self.dropped:
            body["top_p"] = 1
        if "logprobs" in body:
            body["top_logprobs"] = self.decoding.top_logprobs
        body |= self.endpoint.extra
        return {name: value for name, value in body.items() if value is not None}

    def adjusted(self, refusal: Refusal, *, guess: bool) -> "Request | None":
        """The same request without the setting that the service refuses, if any.

        With `guess`, a refusal that names no setting is put down to each in turn.
        """
        if not refusal.is_about_request or refusal.is_flagged or refusal.is_too_long:
            return None
        if refusal.needs_room_to_think:
            return None
        if _GREEDY_NEEDS_TOP_P.search(refusal.text) and _DEFAULT_TOP_P not in self.dropped:
            return replace(self, dropped=self.dropped | {_DEFAULT_TOP_P})
        sent = set(self.body) - set(self.endpoint.extra)
        if self.messages[0].role == "system":
            sent.add("system")
        candidates = [name for name in _NAMED if name in sent - self.dropped]
        blamed = [name for name in candidates if re.search(_NAMED[name], refusal.text, re.I)]
        # Claude takes only one of the two. The one that is at its default is no loss.
        if "top_p" in blamed and self.decoding.top_p == 1:
            blamed = ["top_p"]
        if not blamed and guess and _UNNAMED.search(refusal.text):
            blamed = [name for name in candidates if name != "max_tokens"]
        return replace(self, dropped=self.dropped | {blamed[0]}) if blamed else None


def settings_of(decoding: Decoding, seed: int = 0) -> dict[str, Any]:
    """The fields that a request can do without."""
    settings: dict[str, Any] = {"seed": seed % 2**31, "temperature": 0}
    if decoding.samples:
        settings |= {"temperature": decoding.temperature, "top_p": decoding.top_p}
    if decoding.top_logprobs:
        settings["logprobs"] = True
    if decoding.schema:
        schema = {"name": "reply", "strict": True, "schema": dict(decoding.schema)}
        settings["response_format"] = {"type": "json_schema", "json_schema": schema}
    return settings


def signed_changes(endpoint: Endpoint, dropped: frozenset[str]) -> list[str]:
    """The parts of a signature that say how requests differ from the settings."""
    renamed = [f"{old}>{new}" for old, new in _RENAMED.items() if old in dropped]
    extra = json.dumps(endpoint.extra, sort_keys=True, separators=(",", ":"))
    parts = {
        "renamed": ",".join(renamed),
        "dropped": ",".join(sorted(dropped - {*_RENAMED, _DEFAULT_TOP_P})),
        "added": "top_p" if _DEFAULT_TOP_P in dropped else "",
        "extra": extra.replace("|", "\\u007c") if endpoint.extra else "",
    }
    return [f"{name}:{text}" for name, text in parts.items() if text]
