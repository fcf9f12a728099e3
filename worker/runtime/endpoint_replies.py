"""Reading a chat completion."""

import re
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from worker.runtime.endpoint_errors import NoCompletion
from worker.runtime.generator_types import DeclinedError, OutOfThinkingError, Reply, Token
from worker.runtime.thoughts import split_thoughts, thoughts_end

# Gemini adds its own reason, as in "content_filter: RECITATION", and proxies pass that on alone.
_FILTERED = re.compile(
    r"content.?filter|safety|recitation|prohibited|blocklist|spii|refusal|guardrail|sensitive", re.I
)


class _Alternative(BaseModel):
    token: str
    logprob: float | None = None


class _Token(_Alternative):
    top_logprobs: list[_Alternative] | None = None


class _Logprobs(BaseModel):
    content: list[_Token] | None = None


class _Message(BaseModel):
    # Mistral gives a list of parts, of which some are thoughts.
    content: str | list[dict[str, Any]] | None = None
    reasoning_content: Any = None
    reasoning: Any = None
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message | None = None
    finish_reason: str | None = None
    logprobs: _Logprobs | None = None


class _Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    total_tokens: int | None = None
    completion_tokens_details: dict[str, Any] | None = None


class Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None
    # Ours, not the service's: whether the request allowed for thinking.
    had_budget: bool = False

    @classmethod
    def read(cls, body: Any, *, had_budget: bool) -> "Completion":
        """Raises NoCompletion. A choice may lack its message only if it says why."""
        try:
            completion = cls.model_validate(body)
        except ValidationError:
            raise NoCompletion(200, body) from None
        if completion.choices[0].message is None and completion.is_blank:
            raise NoCompletion(200, body)
        completion.had_budget = had_budget
        return completion

    @property
    def truncated(self) -> bool:
        return self.choices[0].finish_reason in ("length", "model_length", "max_tokens")

    @property
    def is_blank(self) -> bool:
        """Services send such a reply while a model warms up."""
        has_written = self._message.content or self.shows_thinking
        return not (self.truncated or self.is_declined or has_written)

    @property
    def is_declined(self) -> bool:
        return bool(self._message.refusal or _FILTERED.search(self.choices[0].finish_reason or ""))

    @property
    def is_blocked(self) -> bool:
        """By a filter, before the model wrote anything."""
        return self.is_declined and self.choices[0].message is None

    @property
    def _message(self) -> _Message:
        return self.choices[0].message or _Message()

    @property
    def prompt_tokens(self) -> int:
        return (self.usage and self.usage.prompt_tokens) or 0

    @property
    def shows_thinking(self) -> bool:
        thoughts, text = self._texts()
        usage = self.usage or _Usage()
        counted = (usage.completion_tokens_details or {}).get("reasoning_tokens")
        # Gemini counts its thoughts only in the total.
        hidden = (usage.total_tokens or 0) - self.prompt_tokens - (usage.completion_tokens or 0)
        return bool(thoughts or counted or hidden > 0 or (self.truncated and not text))

    def reply(self, *, opened: bool) -> Reply:
        """`opened` says that the model's thoughts start without a tag. Raises PromptError."""
        thoughts, text = self._texts()
        if opened and self.truncated and not thoughts:
            thoughts, text = text, ""
        reply = Reply(text, thoughts, self.truncated, tokens=self._tokens())
        if self.is_declined:
            raise DeclinedError("the model declined to reply", self._message.refusal or reply.raw)
        if self.truncated and not text:
            raise OutOfThinkingError(reply.raw)
        return reply

    @property
    def has_tagged_thoughts(self) -> bool:
        return thoughts_end(self._content()) > 0

    def _content(self) -> str:
        return _text_of(self._message.content)

    def _texts(self) -> tuple[str, str]:
        message = self._message
        thoughts, text = split_thoughts(self._content())
        parts = message.content if isinstance(message.content, list) else []
        in_parts = "".join(_text_of(part.get("thinking")) for part in parts)
        apart = str(message.reasoning_content or message.reasoning or in_parts)
        return thoughts or apart.strip(), text

    def _tokens(self) -> tuple[Token, ...]:
        logprobs = self.choices[0].logprobs
        listed = (logprobs and logprobs.content) or []
        # Servers that run open models list the thoughts' tokens too.
        skipped = thoughts_end("".join(token.token for token in listed))
        tokens = []
        for token in listed:
            if skipped <= 0:
                alternatives = {other.token: _logprob(other) for other in token.top_logprobs or ()}
                tokens.append(Token(token.token, _logprob(token), alternatives))
            skipped -= len(token.token)
        return tuple(tokens)


def _text_of(content: Any) -> str:
    if isinstance(content, list):
        return "".join(str(part.get("text", "")) for part in content if isinstance(part, dict))
    return str(content or "")


def _logprob(token: _Alternative) -> float:
    # JSON has no infinity, so llama.cpp writes null.
    return float("-inf") if token.logprob is None else token.logprob
