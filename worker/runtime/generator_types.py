"""What every text generator offers, whether it runs on CTranslate2, on torch or elsewhere."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Protocol


class PromptError(Exception):
    """One prompt cannot be used, though the model works."""

    def __init__(self, reason: str, raw: str = "") -> None:
        super().__init__(reason)
        # What the model wrote, if it wrote anything.
        self.raw = raw


class TooLongError(PromptError):
    """The prompt exceeds the model's context. A shorter one may do."""


class DeclinedError(PromptError):
    """The service or its model objects to what the prompt says."""


class OutOfThinkingError(PromptError):
    def __init__(self, raw: str) -> None:
        super().__init__("the model spent all its tokens on reasoning", raw)


class Message(NamedTuple):
    role: Literal["system", "user", "assistant"]
    content: str


# A text alone is the user's message.
Prompt = str | tuple[Message, ...]


def messages_of(prompt: Prompt) -> tuple[Message, ...]:
    return (Message("user", prompt),) if isinstance(prompt, str) else prompt


def without_system_role(messages: tuple[Message, ...]) -> tuple[Message, ...]:
    """For models that lack the role: the system message opens the user's first one."""
    if messages[0].role != "system":
        return messages
    system, first, *rest = messages
    return (Message("user", f"{system.content}\n\n{first.content}"), *rest)


@dataclass(frozen=True, slots=True)
class Decoding:
    max_tokens: int = 96
    beams: int = 1
    # Texts for each prompt: the best beams, or samples.
    count: int = 1
    top_k: int | None = None
    top_p: float | None = None
    temperature: float = 1.0
    # Words that every text starts with.
    prefix: str = ""
    # Further tokens for a model that thinks before it replies. None leaves it to the model.
    thinking_tokens: int | None = None
    # Endpoints only: a JSON schema for the reply, and how many alternatives each token lists.
    schema: Mapping[str, Any] | None = None
    top_logprobs: int | None = None
    # Endpoints only: the reply itself may use the thinking tokens, as its answer may come last.
    may_think_aloud: bool = False
    # Endpoints only: a prompt whose reply is not stored fails, and is not sent.
    stored_only: bool = False

    @property
    def samples(self) -> bool:
        return self.top_k is not None or self.top_p is not None


class Token(NamedTuple):
    text: str
    logprob: float
    # The likeliest tokens in this place, with their log-probabilities.
    alternatives: dict[str, float]


@dataclass(frozen=True, slots=True)
class Reply:
    # Without the model's thoughts.
    text: str
    thoughts: str = ""
    # Whether it stopped at the token limit.
    truncated: bool = False
    # Whether it may be the start of thoughts that have no opening tag.
    may_be_thoughts: bool = False
    # Whether it has a gap where the model wanted a letter that its vocabulary lacks.
    garbled: bool = False
    # Empty unless they were asked for and the service has them.
    tokens: tuple[Token, ...] = ()

    @property
    def raw(self) -> str:
        return f"<think>{self.thoughts}</think>\n{self.text}" if self.thoughts else self.text


Outcome = list[Reply] | PromptError


class Prompted(Protocol):
    """What decides how a prompt is written for a model."""

    @property
    def chat(self) -> bool:
        """Whether a prompt becomes a user's message."""

    @property
    def separator(self) -> str:
        """What the model expects between two texts."""

    @property
    def config(self) -> Mapping[str, Any]:
        """The model's config.json, where it has one."""


class TextModel(Prompted, Protocol):
    @property
    def signature(self) -> str: ...

    @property
    def usual_limit(self) -> int:
        """The prompt tokens that it was built for. T5 takes more than that, and does worse."""

    def unwritable(self, text: str) -> list[str]:
        """The letters of the text that the model cannot write."""

    def signature_for(self, decoding: Decoding) -> str:
        """The signature, and whatever the model does otherwise than `decoding` says."""

    def count_tokens(self, prompt: Prompt) -> int: ...

    def prompt_limit(self, decoding: Decoding) -> int:
        """The most tokens that the model can take in a prompt."""

    def generate(
        self, prompts: Sequence[Prompt], decoding: Decoding, seeds: Sequence[int] | None = None
    ) -> list[Outcome]:
        """Replies to each prompt. They depend on that prompt and its seed alone."""
