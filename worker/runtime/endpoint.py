"""A model behind one of the OpenAI-compatible endpoints that the operator has set up."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import regex

from qgeval.errors import QgevalError
from qgeval.specs.operator import Endpoint, estimate_tokens
from worker.runtime import text_store
from worker.runtime.endpoint_errors import NoCompletion, Refusal
from worker.runtime.endpoint_http import Connection
from worker.runtime.endpoint_replies import Completion
from worker.runtime.endpoint_requests import Request, settings_of, signed_changes
from worker.runtime.endpoint_store import StoredCompletion
from worker.runtime.endpoint_threads import in_threads
from worker.runtime.generator_types import (
    Decoding,
    Message,
    Outcome,
    OutOfThinkingError,
    Prompt,
    PromptError,
    Reply,
    TooLongError,
    messages_of,
)

RETRY_WAITS: tuple[float, ...] = (1, 4, 15, 40)
# Sent to learn what the service accepts, whether its model thinks, and whose fault a failure is.
PROBE = "Say OK."
_PROBE_TOKENS = 16
# Enough to show thoughts, and little for a model that runs on.
_PROBE_THINKING = 1024
_LEAST_THINKING = 256
# A run stops when so many replies are all thoughts, and none is more.
_MOST_WASTED = 8
# No service that cuts prompts by itself has a context smaller than this.
_SMALLEST_CONTEXT = 1000
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]")


class EndpointModel:
    chat = True
    separator = "\n"
    config: Mapping[str, Any] = {}
    usual_limit = sys.maxsize

    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self._connection = Connection(endpoint, RETRY_WAITS)
        self._wasted, self._has_replied = 0, False
        self._thinks_aloud = False
        # The reasons for failing that a probe has put down to the prompt.
        self._probed_reasons: set[str] = set()

    @cached_property
    def signature(self) -> str:
        # A server that has been given another model must not be taken for the same.
        sole = self._connection.sole_model()
        loaded = "" if sole in (None, self.endpoint.model) else f"|loaded:{sole}"
        return f"model:{self.endpoint.name}|served:{self.endpoint.model}{loaded}"

    def signature_for(self, decoding: Decoding) -> str:
        return "|".join([self.signature, *signed_changes(self.endpoint, self.dropped(decoding))])

    def dropped(self, decoding: Decoding) -> frozenset[str]:
        """The settings that the service refuses. If they are not known yet, it is asked."""
        if self._recall(_refusals_of(decoding)) is None:
            self._probe(decoding)
        return frozenset(self._recall(_refusals_of(decoding)))

    def unwritable(self, text: str) -> list[str]:
        return []

    def count_tokens(self, prompt: Prompt) -> int:
        return sum(estimate_tokens(message.content) for message in messages_of(prompt))

    def prompt_limit(self, decoding: Decoding) -> int:
        context = self.endpoint.context_tokens
        return context - decoding.max_tokens if context else sys.maxsize

    def generate(
        self, prompts: Sequence[Prompt], decoding: Decoding, seeds: Sequence[int] | None = None
    ) -> list[Outcome]:
        seeded = zip(prompts, seeds or [0] * len(prompts), strict=True)
        calls = [partial(self._outcome, prompt, seed, decoding) for prompt, seed in seeded]
        if prompts:
            self.dropped(decoding)
        # If the probe did not show whether the model thinks, one prompt finds out for the others.
        ahead = 0 if self._recall("thinking") else 1
        count, stopped = self.endpoint.concurrency, self._connection.stopped
        try:
            first = in_threads(calls[:ahead], count, stopped)
            return first + in_threads(calls[ahead:], count, stopped)
        finally:
            self._connection = Connection(self.endpoint, RETRY_WAITS)

    def _outcome(self, prompt: Prompt, seed: int, decoding: Decoding) -> Outcome:
        *earlier, last = messages_of(prompt)
        if decoding.prefix:
            last = Message("user", f'{last.content}\nStart your reply with "{decoding.prefix}".')
        request = Request(self.endpoint, (*earlier, last), decoding)
        try:
            # One request for each sample, as many services ignore `n`.
            replies = [self._reply(replace(request, seed=seed + n)) for n in range(decoding.count)]
        except OutOfThinkingError as error:
            self._count_wasted(decoding)
            return error
        except PromptError as error:
            return error
        self._has_replied = True
        return replies

    def _reply(self, request: Request) -> Reply:
        budget = self._thinking_tokens(request.decoding)
        stored = StoredCompletion(self._identity, request, budget)
        completion = stored.load()
        if completion is None or _deserves_budget(completion, request.decoding, budget):
            if request.decoding.stored_only:
                raise PromptError("no reply is stored")
            try:
                completion = self._with_thinking(request, budget)
            except Refusal as refusal:
                raise self._blamed(refusal, request.decoding) from None
            stored.save(completion)
        # Ollama cuts a long prompt without a word.
        if _SMALLEST_CONTEXT <= completion.prompt_tokens < _fewest_tokens(request.messages):
            raise TooLongError(f"the prompt is too long for {self.endpoint.name}")
        thinking = self._recall("thinking")
        reply = completion.reply(opened=thinking == "tagged")
        return replace(reply, may_be_thoughts=reply.truncated and thinking is None)

    def _with_thinking(self, request: Request, budget: int) -> Completion:
        """Only a model that thinks gets the budget for it; another would use it to ramble."""
        if self._thinks or (self._thinks_aloud and request.decoding.may_think_aloud):
            return self._send_within_context(request, budget)
        brief = self._send(request)
        if _deserves_budget(brief, request.decoding, budget):
            self._thinks_aloud = True
            return self._send_within_context(request, budget)
        if not brief.truncated or not budget or self._recall("thinking") == "none":
            return brief
        # Thoughts that are cut off may look like a reply: some start without a tag.
        longer = self._send_within_context(request, budget)
        if brief.shows_thinking or longer.shows_thinking:
            return longer
        return brief

    def _send_within_context(self, request: Request, budget: int) -> Completion:
        try:
            return self._send(replace(request, thinking_tokens=budget))
        except Refusal as refusal:
            if not refusal.is_too_long or budget <= _LEAST_THINKING:
                raise
        return self._send_within_context(request, budget // 2)

    def _send(self, request: Request) -> Completion:
        """Gives up refused settings one by one, and remembers those that it succeeds without."""
        topic = _refusals_of(request.decoding)
        known = self._recall(topic)
        request = replace(request, dropped=frozenset(known or ()))
        while True:
            try:
                answer = self._connection.complete(request.body)
                break
            except Refusal as refusal:
                if refusal.needs_room_to_think:
                    self._remember("thinking", "apart")
                if (adjusted := request.adjusted(refusal, guess=known is None)) is None:
                    raise
                request = adjusted
        completion = Completion.read(answer, had_budget=request.thinking_tokens > 0)
        if sorted(request.dropped) != known:
            self._remember(topic, sorted(request.dropped.union(self._recall(topic) or ())))
        # A model that thinks may see no need to, for so simple a prompt.
        if completion.shows_thinking or request.messages != messages_of(PROBE):
            self._note_thinking(completion)
        return completion

    def _note_thinking(self, completion: Completion) -> None:
        """Remember whether the model's thoughts are `tagged` in its text, `apart`, or `none`."""
        known = self._recall("thinking")
        is_whole = not (completion.truncated or completion.is_blank or completion.is_declined)
        if completion.shows_thinking and known != "tagged":
            seen = "tagged" if completion.has_tagged_thoughts else "apart"
        elif known is None and is_whole:
            seen = "none"
        else:
            return
        if seen != known:
            self._remember("thinking", seen)

    def _blamed(self, refusal: Refusal, decoding: Decoding) -> Exception:
        """A prompt is at fault only if the service answers another."""
        error = refusal.error(self.endpoint)
        if not isinstance(error, PromptError) or isinstance(error, TooLongError):
            return error
        # An outage may start at any time, and looks like one prompt's failure.
        if refusal.may_pass or str(error) not in self._probed_reasons:
            self._probed_reasons.add(str(error))
            self._probe(decoding)
        return error

    def _probe(self, decoding: Decoding) -> None:
        brief = replace(decoding, max_tokens=_PROBE_TOKENS)
        budget, knew = self._thinking_tokens(decoding), self._thinks
        try:
            request = Request(self.endpoint, messages_of(PROBE), brief)
            thinking = budget if knew else min(budget, _PROBE_THINKING)
            if self._send_within_context(request, thinking).is_blocked:
                raise NoCompletion(200, None)
        except Refusal as refusal:
            if self._thinks and not knew:
                return self._probe(decoding)
            error = refusal.error(self.endpoint)
            if isinstance(error, PromptError):
                error = QgevalError(f"Every request fails alike, as {error}")
            raise error from None

    def _count_wasted(self, decoding: Decoding) -> None:
        self._wasted += 1
        if self._wasted >= _MOST_WASTED and not self._has_replied:
            raise QgevalError(
                f"{self.endpoint.name} spent all its tokens on reasoning, {_MOST_WASTED} times "
                f"over. Allow it more than {self._thinking_tokens(decoding):,} thinking tokens."
            )

    @property
    def _thinks(self) -> bool:
        return self._recall("thinking") in ("tagged", "apart")

    def _thinking_tokens(self, decoding: Decoding) -> int:
        asked = decoding.thinking_tokens
        return self.endpoint.thinking_tokens if asked is None else asked

    @cached_property
    def _identity(self) -> list[Any]:
        return [str(self.endpoint.url), self.signature, self.endpoint.extra]

    def _recall(self, topic: Any) -> Any:
        return text_store.load([self._identity, topic])

    def _remember(self, topic: Any, value: Any) -> None:
        text_store.save([self._identity, topic], value)


def _deserves_budget(completion: Completion, decoding: Decoding, budget: int) -> bool:
    lacked_room = completion.truncated and not completion.had_budget
    return lacked_room and decoding.may_think_aloud and budget > 0


def _fewest_tokens(messages: Sequence[Message]) -> int:
    """A word takes a token at least, and so do three characters of a script without spaces."""
    text = " ".join(message.content for message in messages)
    return max(len(text.split()), len(_UNSPACED.findall(text)) // 3)


def _refusals_of(decoding: Decoding) -> dict[str, Any]:
    """A service may refuse one value and take another, so each set of settings has its own."""
    return settings_of(decoding) | {"response_format": bool(decoding.schema)}
