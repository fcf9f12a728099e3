"""How near BERTScore's encoder comes to the speed of plain float32 matrix products.

python -m benchmarks.encoder_limit ITEMS_CSV
"""

import sys
import time
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
import torch

from qgeval.languages import profile
from worker.runtime.encoder import load_bare_encoder
from worker.runtime.hub import fetch
from worker.runtime.windows import tokenize

MODEL, LAYER = profile("en").models["bertscore"], 17
_QUESTIONS = 250
_SIDE = 2048


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def product_limit() -> float:
    """Operations a second in the quickest of several large products, by numpy or by torch."""
    square = np.random.default_rng(0).random((_SIDE, _SIDE), np.float32)
    tensor = torch.from_numpy(square)
    products = partial(np.matmul, square, square), partial(torch.matmul, tensor, tensor)
    return 2 * _SIDE**3 / min(seconds(product) for product in products for _ in range(8))


def encoder_speed(questions: list[str]) -> float:
    """Operations a second, counting only the layers' weights and the tokens of the texts."""
    encoder = load_bare_encoder(fetch(MODEL), LAYER)
    sequences = [tokenize(encoder.tokenizer, question) for question in questions]
    encoder.run(sequences[:8], "last_hidden_state")
    taken = seconds(lambda: encoder.run(sequences, "last_hidden_state"))
    # Four square matrices for attention, and two that are four times as large.
    weights: int = LAYER * 12 * encoder.config.hidden_size**2
    return 2 * weights * sum(len(sequence.ids) for sequence in sequences) / taken


def main() -> None:
    questions = pd.read_csv(sys.argv[1])["question"].dropna().tolist()[:_QUESTIONS]
    speed, limit = encoder_speed(questions), product_limit()
    print(f"Instruction set: {torch.backends.cpu.get_cpu_capability()}")
    print(
        f"The encoder runs at {speed / 1e9:.0f} GFLOP/s, which is {speed / limit:.0%} of the "
        f"{limit / 1e9:.0f} of a large matrix product."
    )


if __name__ == "__main__":
    main()
