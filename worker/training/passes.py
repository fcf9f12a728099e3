"""The passes of an encoder-decoder. One encoding serves the sample, the baseline and the loss."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy
from torch.nn.utils.rnn import pad_sequence
from transformers.modeling_outputs import BaseModelOutput

from worker.runtime.batching import length_batches
from worker.runtime.devices import device
from worker.runtime.networks import padded, padding_mask
from worker.training.writer import Ids, Writer

# A CPU gains nothing from larger groups, and pays for their padding.
_GROUP_TOKENS = {"cpu": 1024, "cuda": 65536, "mps": 4096}
_IGNORED = -100


def encode(writer: Writer, prompts: Sequence[Sequence[int]]) -> list[Tensor]:
    """Each prompt's hidden states, without padding."""
    states: dict[int, Tensor] = {}
    for group in length_batches([len(ids) for ids in prompts], _GROUP_TOKENS[device()]):
        rows = [prompts[index] for index in group]
        output = writer.network.get_encoder()(
            input_ids=padded(rows, writer.pad), attention_mask=padding_mask(rows)
        )
        for index, row in zip(group, output.last_hidden_state.unbind(), strict=True):
            states[index] = row[: len(prompts[index])]
    return [states[index] for index in range(len(prompts))]


def log_likelihoods(writer: Writer, states: Sequence[Tensor], targets: Sequence[Ids]) -> Tensor:
    """The log probability of each target, summed over its tokens."""
    hidden, mask = _stacked(states)
    given = padded([writer.opening + ids[:-1] for ids in targets], writer.pad)
    logits = _decoder(writer, hidden, mask, given, use_cache=False).logits
    labels = padded([[_IGNORED] * (len(writer.opening) - 1) + ids for ids in targets], _IGNORED)
    losses = cross_entropy(logits.flatten(0, 1).float(), labels.flatten(), reduction="none")
    return -losses.view_as(labels).sum(1)


@torch.no_grad()
def decode(writer: Writer, states: Sequence[Tensor], limit: int, *, sample: bool) -> list[Ids]:
    """Each input's greedy question; with `sample`, these are followed by a sampled one for each.

    The two share the cross-attention's keys and values, and a finished row leaves the batch.
    """
    count = len(states)
    hidden, mask = _stacked(states)
    questions: list[Ids] = [[] for _ in range(2 * count if sample else count)]
    alive = torch.arange(len(questions), device=device())
    # Each living question's row in the last pass.
    rows = alive % count
    tokens, cache = padded([writer.opening] * count), None
    for _ in range(limit):
        output = _decoder(writer, hidden, mask, tokens, cache=cache, use_cache=True)
        logits, cache = output.logits[rows, -1].float(), output.cache
        chosen = logits.argmax(1)
        if (sampled := alive >= count).any():
            chosen[sampled] = _draw(logits[sampled])
        for index, token in zip(alive.tolist(), chosen.tolist(), strict=True):
            questions[index].append(token)
        going = chosen != writer.end
        if not going.any():
            break
        alive, rows, tokens = alive[going], rows[going], chosen[going, None]
        in_order = torch.arange(len(rows), device=device())
        if len(rows) != len(mask) or not rows.equal(in_order):
            cache.batch_select_indices(rows)
            hidden, mask, rows = hidden[rows], mask[rows], in_order
    return questions


def _draw(logits: Tensor) -> Tensor:
    """One uniform number a row; torch.multinomial draws one for every word of the vocabulary."""
    sums = logits.softmax(1).cumsum(1)
    marks = torch.rand(len(sums), 1, device=sums.device) * sums[:, -1:]
    return torch.searchsorted(sums, marks).squeeze(1).clamp_max(sums.shape[1] - 1)


def _stacked(states: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
    mask = padding_mask([range(len(row)) for row in states])
    return pad_sequence(list(states), batch_first=True), mask


def _decoder(writer: Writer, hidden: Any, mask: Tensor, given: Tensor, **options: Any) -> Any:
    return writer.network(
        encoder_outputs=BaseModelOutput(last_hidden_state=hidden),
        attention_mask=mask,
        decoder_input_ids=given,
        **options,
    )
