"""A judge that runs here. Its verdict is read from its probabilities, so it always gives one."""

import re
import sys
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import TYPE_CHECKING

from qgeval.judging.options import options_of
from qgeval.judging.prompts import judge_prompt, reply_opening
from qgeval.judging.requests import Request
from qgeval.languages import profile
from qgeval.responses.criterion import Criterion
from qgeval.signatures import versions
from qgeval.specs.scoring import ScoringSettings
from worker.metrics.judge.verdicts import TOO_LONG, Fitted, Verdict, fitted_prompt, verdict_for
from worker.runtime import text_store
from worker.runtime.generator import load_text_model
from worker.runtime.generator_types import Decoding, PromptError
from worker.runtime.hub import fetch
from worker.runtime.vocabulary import covers

if TYPE_CHECKING:
    from worker.runtime.continuations import Branches
    from worker.runtime.generator_torch import TorchModel

_RATIONALE_TOKENS = 128
# Room for "Score:" and a number.
_NUMBER_TOKENS = 16
# T5 states no limit, but its memory grows with the square of the length.
_TOKENS_WITHOUT_A_LIMIT = 4096


class LocalJudge:
    def __init__(self, settings: ScoringSettings, *, cache: bool) -> None:
        self._settings, self._cache = settings, cache
        self._checkpoint = fetch(settings.judge)
        self.step = 16 if settings.judge_rationale else 256

    def signature(self, criterion: Criterion) -> str:
        return f"model:{self._checkpoint.signature}|float32|{versions('transformers')}"

    def is_weighted(self, criterion: Criterion) -> bool:
        return self._settings.judge_weighted and criterion.level != "nominal"

    def obstacle(self) -> str:
        language = self._settings.language
        if covers(self._checkpoint, language):
            return ""
        return f"the model {self._checkpoint.name} does not read {profile(language).name}"

    def ask(self, requests: Sequence[Request]) -> list[list[Verdict]]:
        keys = [self._key(request) for request in requests]
        stored = [text_store.load(key) if self._cache else None for key in keys]
        verdicts = {row: Verdict(**found) for row, found in enumerate(stored) if found}
        pending = {row: request for row, request in enumerate(requests) if row not in verdicts}
        if pending:
            verdicts |= self._verdicts(pending)
        for row in pending if self._cache else ():
            if verdicts[row].response:
                text_store.save(keys[row], asdict(verdicts[row]))
        return [[verdicts[row]] for row in range(len(requests))]

    def _key(self, request: Request) -> list[object]:
        (criterion,) = request.criteria
        prompt = judge_prompt(request.task, request.criteria, self._settings)
        method = [self.signature(criterion), self.is_weighted(criterion), versions("qgeval")]
        return ["judge", method, prompt, options_of(criterion)]

    def _verdicts(self, requests: dict[int, Request]) -> dict[int, Verdict]:
        # Imported here, since they load torch.
        from worker.runtime.continuations import reply_probabilities
        from worker.runtime.generator_torch import TorchModel

        model = load_text_model(self._settings.judge, samples=True)
        assert isinstance(model, TorchModel)
        verdicts = dict.fromkeys(requests, Verdict(note=TOO_LONG))
        fitted = {row: one for row in requests if (one := self._fitted(requests[row], model))}
        rationales = {}
        for row, rationale in zip(fitted, self._rationales(fitted, model), strict=True):
            if isinstance(rationale, PromptError):
                verdicts[row] = Verdict(note=str(rationale))
            else:
                rationales[row] = _before_number(rationale, requests[row].criteria[0])
        asked = [
            _branches(fitted[row].prompt, rationale, requests[row].criteria[0], model)
            for row, rationale in rationales.items()
        ]
        for row, shares in zip(rationales, reply_probabilities(model, asked), strict=True):
            verdict = self._verdict(requests[row].criteria[0], shares, rationales[row])
            verdicts[row] = replace(verdict, passage_cut=fitted[row].passage_cut)
        return verdicts

    def _fitted(self, request: Request, model: "TorchModel") -> Fitted | None:
        written = _NUMBER_TOKENS + _RATIONALE_TOKENS * self._settings.judge_rationale
        limit = model.prompt_limit(Decoding(max_tokens=written))
        if limit == sys.maxsize:
            limit = _TOKENS_WITHOUT_A_LIMIT
        return fitted_prompt(
            request, self._settings, lambda text: model.count_tokens(text) <= limit
        )

    def _rationales(
        self, fitted: dict[int, Fitted], model: "TorchModel"
    ) -> list[str | PromptError]:
        if not self._settings.judge_rationale:
            return [""] * len(fitted)
        prompts = [one.prompt for one in fitted.values()]
        outcomes = model.generate(prompts, Decoding(max_tokens=_RATIONALE_TOKENS))
        return [one if isinstance(one, PromptError) else one[0].text for one in outcomes]

    def _verdict(self, criterion: Criterion, shares: list[float], rationale: str) -> Verdict:
        probabilities = dict(zip(options_of(criterion), shares, strict=True))
        likeliest = max(probabilities, key=probabilities.__getitem__)
        weights = probabilities if self.is_weighted(criterion) else None
        return verdict_for(likeliest, criterion, rationale, weights)


def _before_number(reply: str, criterion: Criterion) -> str:
    """The model goes on from its reason. If it gave its number first, the reason follows."""
    parts = re.split(rf"(?i)[*#]*{reply_opening(criterion)}[*\s]*\d*\S*", reply)
    return next(filter(None, map(str.strip, parts)), "")


def _branches(prompt: str, rationale: str, criterion: Criterion, model: "TorchModel") -> "Branches":
    from worker.runtime.continuations import Branches

    ids = model.encode(prompt)
    opening = "\n".join(filter(None, [rationale, reply_opening(criterion)]))
    if not model.chat and not model.encoder_decoder:
        opening = f"\n\n{opening}"
    elif model.tokenizer.decode(ids[-4:]).rstrip().endswith("<think>"):
        opening = f"</think>\n\n{opening}"
    texts = [f"{opening} {number}" for number in options_of(criterion)]
    replies = model.tokenizer(texts, add_special_tokens=False)["input_ids"]
    return Branches(tuple(ids), [tuple(reply) for reply in replies])
