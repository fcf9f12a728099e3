"""What asking a judge will cost."""

from collections.abc import Iterable
from dataclasses import dataclass

from qgeval.judging.prompts import judge_prompt
from qgeval.judging.requests import Rivals, requests_about
from qgeval.specs import operator
from qgeval.specs.scoring import ScoringSettings
from qgeval.tables.records import Item

# A usual reply on one criterion.
_NUMBER_TOKENS = 16
_RATIONALE_TOKENS = 80


@dataclass(frozen=True)
class Cost:
    requests: int
    input_tokens: int
    output_tokens: int
    # In the currency of the operator's prices; None for a local model, or without prices.
    price: float | None
    # What a reasoning model may write besides, and the price if it writes them all.
    thinking_tokens: int = 0
    price_with_thinking: float | None = None

    def times(self, factor: float) -> "Cost":
        return Cost(
            requests=round(factor * self.requests),
            input_tokens=round(factor * self.input_tokens),
            output_tokens=round(factor * self.output_tokens),
            price=self.price and factor * self.price,
            thinking_tokens=round(factor * self.thinking_tokens),
            price_with_thinking=self.price_with_thinking and factor * self.price_with_thinking,
        )

    def __str__(self) -> str:
        prompts = "prompt" if self.requests == 1 else "prompts"
        text = f"up to {self.requests:,} {prompts}, about {self.input_tokens:,} tokens in all"
        if self.price is not None:
            text += f", costing about {self.price:,.2f}"
        if self.thinking_tokens:
            text += f". A reasoning model may think for up to {self.thinking_tokens:,} tokens more"
            if self.price_with_thinking is not None:
                text += f", which would bring the cost to {self.price_with_thinking:,.2f}"
        return text


def estimate_cost(settings: ScoringSettings, items: Iterable[Item]) -> Cost:
    """As if no reply were cached. Identical prompts are sent once."""
    if settings.judge_pairs:
        items = list(items)
    rivals = Rivals(items if settings.judge_pairs else ())
    seen: set[int] = set()
    read = answers = 0
    for item in items:
        for request in requests_about(item, settings, rivals):
            if request.obstacle or request.items[0] is not item:
                continue
            prompt = judge_prompt(request.task, request.criteria, settings)
            if hash(prompt) not in seen:
                seen.add(hash(prompt))
                read += operator.estimate_tokens(prompt)
                answers += len(request.criteria)
    written = answers * (_NUMBER_TOKENS + _RATIONALE_TOKENS * settings.judge_rationale)
    if not operator.is_endpoint(settings.judge):
        return Cost(len(seen), read, written, price=None)
    service = operator.endpoint(settings.judge)
    thinking = len(seen) * service.thinking_tokens
    return Cost(
        requests=len(seen),
        input_tokens=read,
        output_tokens=written,
        price=_price(service, read, written),
        thinking_tokens=thinking,
        price_with_thinking=_price(service, read, written + thinking),
    )


def _price(service: operator.Endpoint, read: int, written: int) -> float | None:
    if service.input_price is None or service.output_price is None:
        return None
    return (read * service.input_price + written * service.output_price) / 1e6
