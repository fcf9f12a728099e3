"""What a model judge is asked, which replies count, and what asking will cost."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from qgeval.responses.scale import ScaleCriterion
from qgeval.specs import operator
from qgeval.specs.scoring import ScoringSettings
from qgeval.tables.records import Item

REPLY_TOKENS = 16

_REPLY = re.compile(r"(?:(?:rating|score)\s*:\s*)?(\d{1,2})(?:\s*/\s*(\d{1,2}))?(.*)", re.I | re.S)
_DECORATION = " \t\r\n.:-–()"


@dataclass(frozen=True)
class Cost:
    requests: int
    input_tokens: int
    output_tokens: int
    # In the currency of the operator's prices; None for a local model, or without prices.
    price: float | None

    def times(self, factor: float) -> "Cost":
        counts = (self.requests, self.input_tokens, self.output_tokens)
        requests, read, written = (round(factor * count) for count in counts)
        return Cost(requests, read, written, self.price and factor * self.price)

    def __str__(self) -> str:
        price = "" if self.price is None else f", costing about {self.price:,.2f}"
        return f"up to {self.requests:,} prompts, about {self.input_tokens:,} tokens in all{price}"


def judge_prompt(criterion: ScaleCriterion, question: str, passage: str, answer: str) -> str:
    """What a rater would see, and no more."""
    shown = {"Passage": passage, "Answer": answer, "Question": question}
    texts = [
        f"{name}: {text}"
        for name, text in shown.items()
        if text and name.lower() not in criterion.hides
    ]
    scale = [
        str(point) if label == "-" else f"{point}: {label}"
        for point, label in zip(criterion.points, criterion.labels, strict=True)
    ]
    return "\n\n".join(
        [
            *texts,
            f"Rate the question above on this criterion. {criterion.title}: {criterion.definition}",
            "\n".join(scale),
            f"Reply with one number from {criterion.low} to {criterion.high}, and nothing else.",
        ]
    )


def read_rating(reply: str, criterion: ScaleCriterion) -> int | None:
    """A point of the scale, alone or with its own label. Anything else would be a guess."""
    if not (match := _REPLY.fullmatch(reply.replace("*", "").strip())):
        return None
    rating, out_of = int(match[1]), int(match[2] or criterion.high)
    if rating not in criterion.points or out_of != criterion.high:
        return None
    label = criterion.labels[rating - criterion.low].strip(_DECORATION).casefold()
    return rating if match[3].strip(_DECORATION).casefold() in ("", label) else None


def estimate_cost(settings: ScoringSettings, items: Iterable[Item]) -> Cost:
    """As if no reply were cached. Identical prompts are sent once."""
    seen: set[int] = set()
    tokens = 0
    for item in items:
        record = item.input
        for criterion in settings.criteria if item.question and item.status != "failed" else ():
            prompt = judge_prompt(criterion, item.question, record.context, record.answer)
            if (record.answer or not criterion.needs_answer) and hash(prompt) not in seen:
                seen.add(hash(prompt))
                tokens += operator.estimate_tokens(prompt)
    replies = REPLY_TOKENS * len(seen)
    price = None
    if operator.is_endpoint(settings.judge):
        service = operator.endpoint(settings.judge)
        if service.input_price is not None and service.output_price is not None:
            price = (tokens * service.input_price + replies * service.output_price) / 1e6
    return Cost(len(seen), tokens, replies, price)
