"""Low-rank adapters (Hu et al., 2021), through PEFT."""

from typing import Any

from peft import LoraConfig, get_peft_model
from transformers.pytorch_utils import Conv1D

# With a fixed alpha, one learning rate suits every rank.
_ALPHA = 16


def add_adapter(network: Any, rank: int) -> Any:
    """Freezes the network, and adds an adapter to each linear layer but the output layer.

    The network is changed in place. What is returned can switch the adapters off, or merge them.
    """
    # GPT-2 stores its linear layers transposed.
    transposed = any(isinstance(layer, Conv1D) for layer in network.modules())
    config = LoraConfig(
        r=rank, lora_alpha=_ALPHA, target_modules="all-linear", fan_in_fan_out=transposed
    )
    return get_peft_model(network, config)
