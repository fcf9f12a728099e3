"""Finding a stored completion, also where the token limits have been raised since."""

from dataclasses import dataclass, replace
from typing import Any

from worker.runtime import text_store
from worker.runtime.endpoint_replies import Completion
from worker.runtime.endpoint_requests import Request


@dataclass(frozen=True)
class StoredCompletion:
    # Of the service and its model.
    identity: list[Any]
    request: Request
    # The tokens for thinking.
    budget: int

    def load(self) -> Completion | None:
        """A reply that ended by itself would have been the same under higher limits."""
        own = self._limits
        lower = [one for one in self._sufficient() if one[0] <= own[0] and one[1] <= own[1]]
        for limits in (own, *lower):
            if stored := text_store.load(self._key(*limits)):
                return Completion.model_validate(stored)
        return None

    def save(self, completion: Completion) -> None:
        if completion.is_blank:
            return
        text_store.save(self._key(*self._limits), completion.model_dump())
        if not completion.truncated:
            text_store.save(self._key_without_limits, [*self._sufficient(), self._limits])

    def _sufficient(self) -> list[list[int]]:
        """The limits under which the reply has ended by itself."""
        return text_store.load(self._key_without_limits) or []

    @property
    def _limits(self) -> list[int]:
        return [self.request.decoding.max_tokens, self.budget]

    @property
    def _key_without_limits(self) -> list[Any]:
        return ["limits", self._key(0, 0)]

    def _key(self, max_tokens: int, budget: int) -> list[Any]:
        decoding = replace(self.request.decoding, max_tokens=max_tokens)
        return [self.identity, replace(self.request, decoding=decoding).body, budget]
