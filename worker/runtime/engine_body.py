"""A CTranslate2 encoder in the place of a network's body, so that transformers' heads still run."""

from pathlib import Path
from typing import Any

import torch
from transformers.modeling_outputs import BaseModelOutputWithPoolingAndCrossAttentions

from worker.runtime.engine_encoder import EngineEncoder


class _EngineBody(torch.nn.Module):
    def __init__(self, folder: Path, pooler: Any) -> None:
        super().__init__()
        self.engine = EngineEncoder(folder, "float32")
        self.pooler = pooler

    def forward(
        self, input_ids: Any, attention_mask: Any, token_type_ids: Any = None, **_: Any
    ) -> Any:
        lengths = attention_mask.sum(dim=1).tolist()

        def unpadded(rows: Any) -> list[list[int]]:
            return [row[:length] for row, length in zip(rows.tolist(), lengths, strict=True)]

        types = None if token_type_ids is None else unpadded(token_type_ids)
        hidden: Any = torch.from_numpy(self.engine.hidden_states(unpadded(input_ids), types))
        return BaseModelOutputWithPoolingAndCrossAttentions(
            last_hidden_state=hidden, pooler_output=self.pooler(hidden) if self.pooler else None
        )


def with_engine_body(network: Any, folder: Path) -> Any:
    pooler = getattr(network.base_model, "pooler", None)
    setattr(network, network.base_model_prefix, _EngineBody(folder, pooler))
    return network
