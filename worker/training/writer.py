"""The generator that is trained: what encoder-decoders and causal models have in common."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from worker.runtime.devices import device
from worker.runtime.networks import quiet_loading
from worker.training.decoding import Continuation, Ids

# What a writer keeps of a prompt that it has read, for the passes that follow.
State = Any

# A CPU gains nothing from larger groups, and pays for their padding.
GROUP_TOKENS = {"cpu": 1024, "cuda": 65536, "mps": 4096}
_MARKERS = re.compile(r"<answer>|<context>|<hl>|\[BOA]|\[EOA]")


class Writer(ABC):
    network: Any
    tokenizer: Any
    config: Mapping[str, Any]
    separator: str
    chat: bool = False
    # Whether the question simply continues the prompt's text, as it does for GPT-2.
    continues_text: bool = False
    pad: int
    # The token that ends a question in training, and all those that stop generation.
    end: int
    end_ids: Ids

    @abstractmethod
    def check_lengths(self, prompt_tokens: int, question_tokens: int) -> None:
        """Refuse limits that exceed the model's positions."""

    @abstractmethod
    def encode(self, prompt: str) -> Ids:
        """The tokens that generation gives the model for this prompt."""

    @abstractmethod
    def text(self, ids: Ids) -> str: ...

    @abstractmethod
    def read(self, prompts: Sequence[Sequence[int]]) -> list[State]:
        """A state for each prompt. One state may serve several targets, which share its work."""

    @abstractmethod
    def logits(self, states: Sequence[State], targets: Sequence[Ids]) -> Tensor:
        """A row for each token of each target, in order, that predicts that token."""

    @abstractmethod
    def continuation(self, states: Sequence[State]) -> Continuation: ...

    def read_each_once(self, prompts: Sequence[Sequence[int]]) -> list[State]:
        """As `read`, where prompts may come several times."""
        keys = [tuple(ids) for ids in prompts]
        distinct = list(dict.fromkeys(keys))
        states = dict(zip(distinct, self.read(distinct), strict=True))
        return [states[key] for key in keys]

    def add_markers(self, template: str) -> None:
        """Give each marker of the format a token of its own."""
        markers = list(dict.fromkeys(_MARKERS.findall(template)))
        self.tokenizer.add_tokens(markers, special_tokens=True)
        # T5 has spare rows.
        if len(self.tokenizer) > self.network.get_input_embeddings().num_embeddings:
            with quiet_loading():
                self._resize_vocabulary(len(self.tokenizer))

    def target(self, text: str, limit: int) -> Ids:
        ids = self.tokenizer.encode(text, add_special_tokens=False, verbose=False)
        return [*ids[: limit - 1], self.end]

    def save(self, folder: Path) -> None:
        with quiet_loading():
            self.network.save_pretrained(folder, state_dict=self._saved_tensors())
            self.tokenizer.save_pretrained(folder)

    def _resize_vocabulary(self, size: int) -> None:
        self.network.resize_token_embeddings(size)

    def _saved_tensors(self) -> dict[str, Tensor] | None:
        """None for the network's own."""
        return None


def log_likelihoods(logits: Tensor, targets: Sequence[Ids]) -> Tensor:
    """The log probability of each target, summed over its tokens."""
    labels = torch.tensor([token for ids in targets for token in ids], device=device())
    losses = cross_entropy(logits.float(), labels, reduction="none")
    by_target = losses.split([len(ids) for ids in targets])  # type: ignore[no-untyped-call]
    return -torch.stack([own.sum() for own in by_target])
