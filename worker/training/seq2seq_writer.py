"""An encoder-decoder in training. One encoding serves the sample, the baseline and the loss."""

from collections.abc import Sequence
from typing import Any

from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from transformers import EncoderDecoderModel, GenerationConfig
from transformers.modeling_outputs import BaseModelOutput

from qgeval.errors import QgevalError
from worker.runtime.batching import length_batches
from worker.runtime.devices import device
from worker.runtime.hub import Checkpoint
from worker.runtime.networks import (
    load_network,
    load_tokenizer,
    padded,
    padding_mask,
    quiet_loading,
)
from worker.runtime.sharing import share_weights
from worker.training.decoding import Continuation, Ids
from worker.training.writer import GROUP_TOKENS, Writer


class Seq2SeqWriter(Writer):
    def __init__(self, checkpoint: Checkpoint, *, from_bert: bool) -> None:
        self._name = checkpoint.name
        self.tokenizer = load_tokenizer(checkpoint)
        self.separator = self.tokenizer.sep_token or self.tokenizer.eos_token
        if from_bert:
            self.network = _shared_bert(checkpoint, self.tokenizer)
        else:
            self.network = load_network(checkpoint, "AutoModelForSeq2SeqLM")
        self.config = self.network.config.to_dict()
        self._shared = bool(self.config.get("tie_encoder_decoder"))
        self.pad = self.tokenizer.pad_token_id
        self.end = self.tokenizer.convert_tokens_to_ids(self.separator)
        self.end_ids = [self.end]
        special = self.network.generation_config
        start, forced = special.decoder_start_token_id, special.forced_bos_token_id
        if forced is None and self.config["model_type"] == "bart":
            forced = self.tokenizer.bos_token_id
        # What the decoder is given before the question's first token.
        self._opening: Ids = [start] if forced is None else [start, forced]
        # A summariser's taste in lengths and beams must not outlive its training on questions.
        self.network.generation_config = GenerationConfig(  # type: ignore[no-untyped-call]
            decoder_start_token_id=start,
            forced_bos_token_id=forced,
            eos_token_id=self.end,
            pad_token_id=self.pad,
        )

    def check_lengths(self, prompt_tokens: int, question_tokens: int) -> None:
        positions = self.config.get("encoder", self.config).get("max_position_embeddings")
        if positions and max(prompt_tokens, question_tokens + 1) > positions:
            raise QgevalError(
                f"{self._name} reads at most {positions} tokens: lower max_input_tokens or "
                "max_question_tokens."
            )

    def encode(self, prompt: str) -> Ids:
        return list(self.tokenizer.encode(prompt, verbose=False))

    def text(self, ids: Ids) -> str:
        options = {"skip_special_tokens": True, "clean_up_tokenization_spaces": False}
        return str(self.tokenizer.decode(ids, **options)).strip()

    def read(self, prompts: Sequence[Sequence[int]]) -> list[Tensor]:
        """Each prompt's hidden states, without padding."""
        states: dict[int, Tensor] = {}
        for group in length_batches([len(ids) for ids in prompts], GROUP_TOKENS[device()]):
            rows = [prompts[index] for index in group]
            output = self.network.get_encoder()(
                input_ids=padded(rows, self.pad), attention_mask=padding_mask(rows)
            )
            for index, row in zip(group, output.last_hidden_state.unbind(), strict=True):
                states[index] = row[: len(prompts[index])]
        return [states[index] for index in range(len(prompts))]

    def logits(self, states: Sequence[Tensor], targets: Sequence[Ids]) -> Tensor:
        hidden, mask = _stacked(states)
        given = padded([self._opening + ids[:-1] for ids in targets], self.pad)
        logits: Tensor = _decoder(self.network, hidden, mask, given, use_cache=False).logits
        return logits[:, len(self._opening) - 1 :][padding_mask(targets).bool()]

    def continuation(self, states: Sequence[Tensor]) -> Continuation:
        return _Continuation(self.network, states, self._opening)

    def _resize_vocabulary(self, size: int) -> None:
        if not self._shared:
            super()._resize_vocabulary(size)
            return
        self.network.encoder.resize_token_embeddings(size)
        self.network.decoder.resize_token_embeddings(size)
        share_weights(self.network)

    def _saved_tensors(self) -> dict[str, Tensor] | None:
        """Shared tensors are written once for each half, so that plain transformers loads them."""
        if not self._shared:
            return None
        return {name: value.clone() for name, value in self.network.state_dict().items()}


class _Continuation:
    def __init__(self, network: Any, states: Sequence[Tensor], opening: Ids) -> None:
        self._network = network
        self._hidden, self._mask = _stacked(states)
        self._tokens = padded([opening] * len(states))
        self._cache: Any = None

    def next_logits(self) -> Tensor:
        given = self._hidden, self._mask, self._tokens
        output = _decoder(self._network, *given, cache=self._cache, use_cache=True)
        self._cache = output.cache
        logits: Tensor = output.logits
        return logits[:, -1]

    def keep(self, rows: Tensor) -> None:
        self._cache.batch_select_indices(rows)
        self._hidden, self._mask = self._hidden[rows], self._mask[rows]

    def append(self, tokens: Tensor) -> None:
        self._tokens = tokens


def _stacked(states: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
    mask = padding_mask([range(len(row)) for row in states])
    return pad_sequence(list(states), batch_first=True), mask


def _decoder(network: Any, hidden: Any, mask: Tensor, given: Tensor, **options: Any) -> Any:
    return network(
        encoder_outputs=BaseModelOutput(last_hidden_state=hidden),
        attention_mask=mask,
        decoder_input_ids=given,
        **options,
    )


def _shared_bert(checkpoint: Checkpoint, tokenizer: Any) -> Any:
    """Only the cross-attention is new, and the output layer if the checkpoint has none."""
    encoder = load_network(checkpoint, "AutoModel")
    decoder = load_network(
        checkpoint,
        "AutoModelForCausalLM",
        untrained=True,
        is_decoder=True,
        add_cross_attention=True,
    )
    with quiet_loading():
        network = EncoderDecoderModel(encoder=encoder, decoder=decoder)
    network.config.tie_encoder_decoder = True
    network.config.pad_token_id = tokenizer.pad_token_id
    for config in (network.config, network.generation_config):
        config.decoder_start_token_id = tokenizer.cls_token_id
    share_weights(network)
    return network.to(device())
