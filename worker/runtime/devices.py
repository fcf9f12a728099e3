"""Where models run, and on how many threads."""

import os
import sys
from math import ceil
from typing import Literal

from qgeval.cores import allowed_cores, usable_cores
from qgeval.errors import QgevalError

# What the drivers of NVIDIA, of its Jetson boards, of AMD and of WSL leave on Linux.
_GPU_FILES = ("/proc/driver/nvidia", "/dev/nvidiactl", "/dev/nvmap", "/dev/kfd", "/dev/dxg")
# Each batch needs memory of its own, and a chunk of work seldom fills more.
_MOST_BATCHES_AT_ONCE = 4

EngineDevice = Literal["cuda", "cpu"]


def device() -> Literal["cuda", "mps", "cpu"]:
    """For torch, which calls Apple's GPU "mps"."""
    wanted = os.environ.get("QGEVAL_DEVICE", "")
    if wanted == "cpu":
        return "cpu"
    if wanted:
        raise QgevalError(f"QGEVAL_DEVICE is {wanted!r}. Set it to cpu, or unset it to use a GPU.")
    # Importing torch only to ask would take as long as the rest of a command's start.
    if "torch" not in sys.modules and not _may_have_gpu():
        return "cpu"
    import torch

    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def engine_device() -> EngineDevice:
    """For CTranslate2, which cannot use Apple's GPU."""
    return "cuda" if device() == "cuda" else "cpu"


def engine_threads(where: EngineDevice) -> dict[str, int]:
    """CTranslate2's options. Cores take whole batches, so that they seldom wait for each other."""
    if where == "cuda":
        return {"inter_threads": 1, "intra_threads": 1}
    for_each_batch = ceil(allowed_cores() / _MOST_BATCHES_AT_ONCE)
    return {"inter_threads": allowed_cores() // for_each_batch, "intra_threads": for_each_batch}


def batches_at_once(where: EngineDevice) -> int:
    """How many the engine should be given, to stay within this process's share of the cores."""
    threads = engine_threads(where)
    within_share = max(usable_cores() // threads["intra_threads"], 1)
    return min(within_share, threads["inter_threads"])


def _may_have_gpu() -> bool:
    return sys.platform != "linux" or any(map(os.path.exists, _GPU_FILES))
