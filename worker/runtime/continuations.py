"""How likely a local model is to go on with each of several texts, such as a scale's points."""

from collections.abc import Iterator, Sequence
from math import exp
from typing import Any, NamedTuple

import torch

from worker.runtime.generator_torch import TorchModel
from worker.runtime.networks import padded
from worker.runtime.shared_prefixes import Ids, can_share, next_token_logits, shared_length


class Branches(NamedTuple):
    prompt: Ids
    # The replies to choose from. They may start alike.
    replies: Sequence[Ids]


def reply_probabilities(model: TorchModel, asked: Sequence[Branches]) -> list[list[float]]:
    """For each prompt, its replies' probabilities, scaled to add up to 1."""
    wanted: dict[tuple[Ids, Ids], set[int]] = {}
    for branches in asked:
        for reply in branches.replies:
            for written, token in _steps(reply, branches.replies):
                wanted.setdefault((branches.prompt, written), set()).add(token)
    # Only these are kept, as a whole vocabulary's logits for each would fill the memory.
    found: dict[tuple[Ids, Ids], dict[int, float]] = {}
    with torch.inference_mode():
        for place, logits in _logits(model, list(wanted)):
            tokens = list(wanted[place])
            chosen = logits.cpu().double().log_softmax(dim=-1)[tokens].tolist()
            found[place] = dict(zip(tokens, chosen, strict=True))
    return [_probabilities(branches, found) for branches in asked]


def _steps(reply: Ids, replies: Sequence[Ids]) -> Iterator[tuple[Ids, int]]:
    """Its tokens, each after those before it. What all replies start with is taken as given."""
    given = shared_length(min(replies), max(replies))
    for place in range(given, len(reply)):
        yield reply[:place], reply[place]


def _probabilities(
    branches: Branches, found: dict[tuple[Ids, Ids], dict[int, float]]
) -> list[float]:
    shares: dict[Ids, float] = {}
    # A reply that starts with "1" may be "10", so longer replies take their share first.
    for reply in sorted(branches.replies, key=len, reverse=True):
        steps = _steps(reply, branches.replies)
        start = exp(sum(found[branches.prompt, written][token] for written, token in steps))
        longer = sum(share for other, share in shares.items() if other[: len(reply)] == reply)
        shares[reply] = max(start - longer, 0.0)
    total = sum(shares.values())
    return [shares[reply] / total for reply in branches.replies]


def _logits(
    model: TorchModel, places: Sequence[tuple[Ids, Ids]]
) -> Iterator[tuple[tuple[Ids, Ids], Any]]:
    """Each prompt and start of a reply, with the logits of the next token."""
    network = model.network
    if model.encoder_decoder:
        yield from _decoder_logits(model, places)
    elif can_share(network.config):
        by_text: dict[Ids, list[tuple[Ids, Ids]]] = {}
        for prompt, written in places:
            by_text.setdefault(prompt + written, []).append((prompt, written))
        for text, logits in next_token_logits(network, list(by_text)):
            yield from ((place, logits) for place in by_text[text])
    else:
        for prompt, written in places:
            output = network(padded([prompt + written]), use_cache=False, logits_to_keep=1)
            yield (prompt, written), output.logits[0, -1]


def _decoder_logits(
    model: TorchModel, places: Sequence[tuple[Ids, Ids]]
) -> Iterator[tuple[tuple[Ids, Ids], Any]]:
    """An encoder reads in both directions, so prompts share nothing. Each is encoded once."""
    start = [model.special.decoder_start_token_id]
    if model.special.forced_bos_token_id is not None:
        start.append(model.special.forced_bos_token_id)
    latest, encoded = None, None
    for prompt, written in sorted(places):
        if prompt != latest:
            latest, encoded = prompt, model.network.get_encoder()(padded([prompt]))
        output = model.network(
            encoder_outputs=encoded, decoder_input_ids=padded([[*start, *written]]), use_cache=False
        )
        yield (prompt, written), output.logits[0, -1]
