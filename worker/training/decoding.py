"""Writing greedy and sampled questions during training."""

from collections.abc import Sequence
from typing import Protocol

import torch
from torch import Tensor

from worker.runtime.devices import device

Ids = list[int]


class Continuation(Protocol):
    """A batch of questions that are being written, one token at a time."""

    def next_logits(self) -> Tensor:
        """A row for each question."""

    def keep(self, rows: Tensor) -> None:
        """Go on with these rows. One that is named twice is copied."""

    def append(self, tokens: Tensor) -> None: ...


@torch.no_grad()
def decode(
    batch: Continuation, end_ids: Sequence[int], limit: int, *, sample: bool = False
) -> list[Ids]:
    """Each input's greedy question; with `sample`, these are followed by a sampled one for each.

    The two share the work on their prompt, and a finished row leaves the batch.
    """
    logits = batch.next_logits()
    count = len(logits)
    questions: list[Ids] = [[] for _ in range(2 * count if sample else count)]
    ends = torch.tensor(end_ids, device=device())
    alive = torch.arange(len(questions), device=device())
    # Each living question's row in the last pass.
    rows = alive % count
    for length in range(1, limit + 1):
        own_logits = logits[rows].float()
        chosen = own_logits.argmax(1)
        if (sampled := alive >= count).any():
            chosen[sampled] = _draw(own_logits[sampled])
        for index, token in zip(alive.tolist(), chosen.tolist(), strict=True):
            questions[index].append(token)
        going = ~torch.isin(chosen, ends)
        if length == limit or not going.any():
            break
        alive, rows = alive[going], rows[going]
        if not rows.equal(torch.arange(len(logits), device=device())):
            batch.keep(rows)
            rows = torch.arange(len(rows), device=device())
        batch.append(chosen[going, None])
        logits = batch.next_logits()
    return questions


def _draw(logits: Tensor) -> Tensor:
    """One uniform number a row; torch.multinomial draws one for every word of the vocabulary."""
    sums = logits.softmax(1).cumsum(1)
    marks = torch.rand(len(sums), 1, device=sums.device) * sums[:, -1:]
    return torch.searchsorted(sums, marks).squeeze(1).clamp_max(sums.shape[1] - 1)
