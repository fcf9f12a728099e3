"""Reading a chat completion."""

from typing import Any

from pydantic import BaseModel, Field, ValidationError

from qgeval.errors import QgevalError
from worker.runtime.generator_types import OutOfThinkingError, PromptError, Reply, Token
from worker.runtime.thoughts import split_thoughts, thoughts_end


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
    message: _Message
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

    @classmethod
    def read(cls, body: Any, name: str) -> "Completion":
        try:
            return cls.model_validate(body)
        except ValidationError:
            raise QgevalError(f"{name} did not answer with a chat completion.") from None

    @property
    def truncated(self) -> bool:
        return self.choices[0].finish_reason in ("length", "model_length", "max_tokens")

    @property
    def is_blank(self) -> bool:
        """Services send such a reply while a model warms up."""
        return not (self.truncated or self._is_declined or self.choices[0].message.content)

    @property
    def _is_declined(self) -> bool:
        choice = self.choices[0]
        return bool(choice.message.refusal) or choice.finish_reason == "content_filter"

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
        choice = self.choices[0]
        thoughts, text = self._texts()
        if opened and self.truncated and not thoughts:
            thoughts, text = text, ""
        reply = Reply(text, thoughts, self.truncated, tokens=self._tokens())
        if self._is_declined:
            raise PromptError("the model declined to reply", choice.message.refusal or reply.raw)
        if self.truncated and not text:
            raise OutOfThinkingError(reply.raw)
        return reply

    @property
    def has_tagged_thoughts(self) -> bool:
        return thoughts_end(self._content()) > 0

    def _content(self) -> str:
        return _text_of(self.choices[0].message.content)

    def _texts(self) -> tuple[str, str]:
        message = self.choices[0].message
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
