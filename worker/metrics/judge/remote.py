"""A judge behind an endpoint. It is asked for JSON, and its reply is read."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from qgeval.judging.prompts import reply_schema
from qgeval.judging.replies import read_reply
from qgeval.judging.requests import Request
from qgeval.judging.weighting import has_one_token_options, option_probabilities
from qgeval.responses.criterion import Criterion
from qgeval.specs import operator
from qgeval.specs.scoring import ScoringSettings
from worker.metrics.judge.verdicts import (
    TOO_LONG,
    Declined,
    Fitted,
    Verdict,
    fitted_prompt,
    storable,
    verdict_for,
)
from worker.runtime.endpoint import PROBE, EndpointModel
from worker.runtime.generator_types import DeclinedError, Decoding, PromptError, Reply, TooLongError

UNREADABLE = "the judge's reply gave no single answer"
CUT_OFF = "the judge's reply was cut off before its answer"
# For each criterion. A reply that needs more gets the tokens for thinking too.
_REPLY_TOKENS = 400
# The most that OpenAI lists.
_ALTERNATIVES = 20
# How much of a prompt is sent after the service has found it too long.
_SHORTENED = 0.75


class RemoteJudge:
    step = 64

    def __init__(self, settings: ScoringSettings) -> None:
        self._settings = settings
        self._model = EndpointModel(operator.endpoint(settings.judge))

    def signature(self, criterion: Criterion) -> str:
        return self._model.signature_for(self._decoding((criterion,)))

    def is_weighted(self, criterion: Criterion) -> bool:
        can_be = criterion.level != "nominal" and has_one_token_options(criterion)
        return self._settings.judge_weighted and can_be and self._gives_probabilities

    def obstacle(self) -> str:
        return ""

    def ask(self, requests: Sequence[Request], *, stored_only: bool = False) -> list[list[Verdict]]:
        by_criteria: dict[tuple[Criterion, ...], dict[int, Request]] = defaultdict(dict)
        for row, request in enumerate(requests):
            by_criteria[request.criteria][row] = request
        verdicts: dict[int, list[Verdict]] = {}
        for criteria, alike in by_criteria.items():
            decoding = replace(self._decoding(criteria), stored_only=stored_only)
            verdicts |= self._verdicts(alike, criteria, decoding)
        return [verdicts[row] for row in range(len(requests))]

    @cached_property
    def _gives_probabilities(self) -> bool:
        """Some services refuse the setting, and others ignore it."""
        [outcome] = self._model.generate([PROBE], Decoding(16, top_logprobs=_ALTERNATIVES))
        tokens = () if isinstance(outcome, PromptError) else outcome[0].tokens
        return any(token.alternatives for token in tokens)

    def _decoding(self, criteria: Sequence[Criterion]) -> Decoding:
        return Decoding(
            max_tokens=_REPLY_TOKENS * len(criteria),
            schema=reply_schema(criteria, self._settings),
            top_logprobs=_ALTERNATIVES if any(map(self.is_weighted, criteria)) else None,
            may_think_aloud=True,
        )

    def _verdicts(
        self, requests: dict[int, Request], criteria: tuple[Criterion, ...], decoding: Decoding
    ) -> dict[int, list[Verdict]]:
        """The whole passage is sent first, since only the service knows its limit."""
        model = self._model
        verdicts = {row: [Verdict(note=TOO_LONG)] * len(criteria) for row in requests}
        limits = dict.fromkeys(requests, model.prompt_limit(decoding))
        while limits:
            fitted = {row: self._fitted(requests[row], limit) for row, limit in limits.items()}
            sent = {row: one for row, one in fitted.items() if one}
            outcomes = model.generate([one.prompt for one in sent.values()], decoding)
            limits = {}
            for (row, one), outcome in zip(sent.items(), outcomes, strict=True):
                if isinstance(outcome, TooLongError):
                    limits[row] = int(_SHORTENED * model.count_tokens(one.prompt))
                elif isinstance(outcome, PromptError):
                    kind = Declined if isinstance(outcome, DeclinedError) else Verdict
                    verdicts[row] = [kind(note=str(outcome))] * len(criteria)
                else:
                    found = self._read(outcome[0], criteria)
                    verdicts[row] = [replace(each, passage_cut=one.passage_cut) for each in found]
        return verdicts

    def _fitted(self, request: Request, limit: int) -> Fitted | None:
        count = self._model.count_tokens
        return fitted_prompt(request, self._settings, lambda prompt: count(prompt) <= limit)

    def _read(self, reply: Reply, criteria: Sequence[Criterion]) -> list[Verdict]:
        readings = read_reply(reply.text, criteria, is_cut_off=reply.truncated)
        tokens = [(token.text, token.alternatives) for token in reply.tokens]
        verdicts = []
        for criterion, reading in zip(criteria, readings, strict=True):
            rationale, weights = storable(reading.rationale), None
            if reading.number is None:
                note = CUT_OFF if reply.truncated else UNREADABLE
                verdicts.append(Verdict(rationale=rationale, note=note))
                continue
            if self.is_weighted(criterion):
                weights = option_probabilities(reply.text, reading.start, tokens, criterion)
                if reading.number not in weights:
                    note = "the service gave no probabilities for this answer"
                    verdicts.append(Verdict(rationale=rationale, note=note))
                    continue
            verdicts.append(verdict_for(reading.number, criterion, rationale, weights))
        return verdicts
