"""Sentence embeddings, as the mean-pooling models of sentence-transformers define them."""

from collections.abc import Sequence

import numpy as np

from worker.runtime.encoder import Floats, load_bare_encoder
from worker.runtime.hub import Checkpoint
from worker.runtime.windows import text_windows


def embed(checkpoint: Checkpoint, texts: Sequence[str]) -> Floats:
    """One unit-length row per text: the mean over the tokens of all its windows."""
    encoder = load_bare_encoder(checkpoint)
    groups = {
        text: text_windows(encoder.tokenizer, text, encoder.max_length)
        for text in dict.fromkeys(texts)
    }
    every = [tokens for group in groups.values() for tokens in group]
    states = iter(encoder.run(every, "last_hidden_state"))
    sums = {text: sum(next(states)[0].sum(axis=0) for _ in group) for text, group in groups.items()}
    rows = np.array([sums[text] for text in texts]).reshape(len(texts), encoder.config.hidden_size)
    unit: Floats = rows / np.linalg.norm(rows, axis=1, keepdims=True)
    return unit
