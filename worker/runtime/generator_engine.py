"""Greedy and beam search on CTranslate2."""

import json
from itertools import groupby
from pathlib import Path
from typing import Any

import ctranslate2

from worker.runtime.devices import batches_at_once, engine_device, engine_threads
from worker.runtime.generator_local import Ids, LocalModel
from worker.runtime.generator_memory import reuse_freed_memory
from worker.runtime.generator_types import Decoding
from worker.runtime.hub import Checkpoint


class EngineModel(LocalModel):
    def __init__(self, checkpoint: Checkpoint, folder: Path, precision: str) -> None:
        super().__init__(checkpoint, "ctranslate2", precision)
        reuse_freed_memory()
        self._folder = folder
        kind = ctranslate2.Translator if self.encoder_decoder else ctranslate2.Generator
        self._device = engine_device()
        self._engine = kind(
            str(folder), self._device, compute_type=precision, **engine_threads(self._device)
        )

    def starts_as_trained(self) -> bool:
        """The converter guesses the decoder's first token, wrongly for some mBART checkpoints."""
        if not self.encoder_decoder:
            return True
        guessed = json.loads((self._folder / "config.json").read_bytes())["decoder_start_token"]
        trained = self.special.decoder_start_token_id
        return trained is not None and [guessed] == self._tokens([trained])

    def run(self, rows: list[Ids], decoding: Decoding, seeds: list[int]) -> list[list[Ids]]:
        assert not decoding.samples, "CTranslate2 cannot seed each row; load with samples=True."
        opening = self.opening(decoding)
        # With these, beam search equals that of transformers with early_stopping=True.
        search: dict[str, Any] = {
            "beam_size": decoding.beams,
            "num_hypotheses": decoding.count,
            "length_penalty": 1,
            "end_token": self.end_ids,
        }
        if self.encoder_decoder:
            results = self._engine.translate_batch(
                [self._tokens(row) for row in rows],
                target_prefix=[self._tokens(opening)] * len(rows) if opening else None,
                max_input_length=0,
                min_decoding_length=0,
                max_decoding_length=decoding.max_tokens,
                **search,
            )
            to_ids = self.tokenizer.convert_tokens_to_ids
            return [[to_ids(tokens) for tokens in result.hypotheses] for result in results]
        results = self._engine.generate_batch(
            [self._tokens(row + opening) for row in rows],
            include_prompt_in_result=False,
            max_length=decoding.max_tokens - len(opening),
            **search,
        )
        return [[opening + ids for ids in result.sequences_ids] for result in results]

    def _batches_at_once(self) -> int:
        return batches_at_once(self._device)

    def _batches(self, lengths: list[int], decoding: Decoding, at_once: int) -> list[list[int]]:
        batches = super()._batches(lengths, decoding, at_once)
        if self.encoder_decoder:
            return batches
        # The engine counts what a prompt has beyond the batch's shortest as generated text,
        # which would make the results depend on the neighbours.
        return [list(same) for batch in batches for _, same in groupby(batch, lengths.__getitem__)]

    def _tokens(self, ids: Ids) -> list[str]:
        return list(self.tokenizer.convert_ids_to_tokens(ids))
