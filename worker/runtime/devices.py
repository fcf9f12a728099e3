"""Where models run. CUDA_VISIBLE_DEVICES and OMP_NUM_THREADS steer both engines alike."""

import os
from typing import Literal

from qgeval.errors import QgevalError


def device() -> Literal["cuda", "mps", "cpu"]:
    """For torch, which calls Apple's GPU "mps"."""
    import torch

    wanted = os.environ.get("QGEVAL_DEVICE", "")
    if wanted == "cpu":
        return "cpu"
    if wanted:
        raise QgevalError(f"QGEVAL_DEVICE is {wanted!r}. Set it to cpu, or unset it to use a GPU.")
    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def engine_device() -> Literal["cuda", "cpu"]:
    """For CTranslate2, which cannot use Apple's GPU."""
    return "cuda" if device() == "cuda" else "cpu"


def threads() -> int:
    import torch

    return torch.get_num_threads()
