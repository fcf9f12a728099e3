"""A BERT-like network's body on CTranslate2, which needs no torch."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import ctranslate2
import numpy as np
from numpy.typing import NDArray

from worker.runtime.devices import engine_threads
from worker.runtime.generator_memory import reuse_freed_memory

Rows = Sequence[Sequence[int]]


class EngineEncoder:
    def __init__(self, folder: Path, precision: str) -> None:
        reuse_freed_memory()
        self._engine = ctranslate2.Encoder(
            str(folder), compute_type=precision, **engine_threads("cpu")
        )

    def hidden_states(self, ids: Rows, types: Rows | None) -> NDArray[np.floating[Any]]:
        """Those of the last layer, padded to the longest row."""
        return np.array(self._engine.forward_batch(ids, token_type_ids=types).last_hidden_state)
