"""The model as it was before training, which DPO and the KL penalty compare with."""

from collections.abc import Sequence
from contextlib import nullcontext
from copy import copy, deepcopy
from typing import Any

import torch
from torch import Tensor

from worker.training.decoding import Ids
from worker.training.writer import Writer


class StartingModel:
    """Make it before the first step. With an adapter, it needs no copy of the weights."""

    def __init__(self, writer: Writer, adapter: Any) -> None:
        self._writer = writer if adapter else _frozen_copy(writer)
        self._unadapted = adapter.disable_adapter if adapter else nullcontext

    @torch.no_grad()
    def logits(self, prompts: Sequence[Sequence[int]], targets: Sequence[Ids]) -> Tensor:
        """As `Writer.logits`."""
        with self._unadapted():
            return self._writer.logits(self._writer.read_each_once(prompts), targets)


def _frozen_copy(writer: Writer) -> Writer:
    frozen = copy(writer)
    frozen.network = deepcopy(writer.network).requires_grad_(False).eval()
    return frozen
