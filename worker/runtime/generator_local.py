"""What the two local engines share: tokenising, batching, and containing a failure."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any
from unicodedata import normalize

from jinja2 import TemplateError
from transformers import GenerationConfig

from worker.runtime.batching import even_batches, run_batches
from worker.runtime.generator_types import (
    Decoding,
    Message,
    Outcome,
    OutOfThinkingError,
    Prompt,
    PromptError,
    Reply,
    TooLongError,
    messages_of,
    without_system_role,
)
from worker.runtime.hub import Checkpoint
from worker.runtime.networks import describe, load_tokenizer, max_length, quiet_loading
from worker.runtime.thoughts import TAGS, is_thinking, split_thoughts
from worker.runtime.vocabulary import script_problem

Ids = list[int]

# Prompt tokens in a batch, padding included. Larger batches gain nothing on a CPU.
BATCH_TOKENS = 5000
THINKING_TOKENS = 2048


class LocalModel(ABC):
    def __init__(self, checkpoint: Checkpoint, engine: str, precision: str) -> None:
        config = describe(checkpoint)
        self.signature = f"model:{checkpoint.signature}|engine:{engine}|precision:{precision}"
        self.config: Mapping[str, Any] = config.settings
        self.encoder_decoder: bool = config.is_encoder_decoder
        self.tokenizer = load_tokenizer(checkpoint)
        self.chat = bool(self.tokenizer.chat_template)
        self.separator: str = self.tokenizer.sep_token or self.tokenizer.eos_token or "\n"
        # Only its token ids are used: a checkpoint's own taste in decoding would be unrecorded.
        self.special = _generation_config(checkpoint)
        ends = self.special.eos_token_id
        if ends is None:
            ends = self.tokenizer.convert_tokens_to_ids(self.separator)
        self.end_ids: Ids = ends if isinstance(ends, list) else [ends]
        self._positions: int = config.max_position_embeddings or sys.maxsize
        self.usual_limit = sys.maxsize
        if self.encoder_decoder:
            self.usual_limit = max_length(self.tokenizer, config)
        # Such a template ends with the opening tag, so the model writes only the closing one.
        self._opens_thoughts = self.chat and is_thinking(self._as_chat(messages_of("Hello")))

    def signature_for(self, decoding: Decoding) -> str:
        return self.signature

    def unwritable(self, text: str) -> list[str]:
        ids = self.tokenizer.encode(text, add_special_tokens=False)
        return sorted(_letters(text) - _letters(self._decode(ids)))

    def encode(self, prompt: Prompt) -> Ids:
        messages = messages_of(prompt)
        text = self._as_chat(messages) if self.chat else _as_text(messages)
        return list(self.tokenizer.encode(text, add_special_tokens=not self.chat, verbose=False))

    def count_tokens(self, prompt: Prompt) -> int:
        return len(self.encode(prompt))

    def prompt_limit(self, decoding: Decoding) -> int:
        return self._positions - (0 if self.encoder_decoder else decoding.max_tokens)

    def generate(
        self, prompts: Sequence[Prompt], decoding: Decoding, seeds: Sequence[int] | None = None
    ) -> list[Outcome]:
        rows = [self.encode(prompt) for prompt in prompts]
        seeds = seeds or [0] * len(rows)
        outcomes: list[Outcome] = [self._problem(row, decoding) or [] for row in rows]
        usable = [index for index, outcome in enumerate(outcomes) if outcome == []]

        def run_batch(places: list[int]) -> list[Outcome]:
            indices = [usable[place] for place in places]
            return self._attempt([rows[i] for i in indices], decoding, [seeds[i] for i in indices])

        at_once = self._batches_at_once()
        batches = self._batches([len(rows[index]) for index in usable], decoding, at_once)
        for place, result in run_batches(run_batch, batches, at_once).items():
            outcomes[usable[place]] = result
        for index, outcome in enumerate(outcomes):
            if isinstance(outcome, list) and any(r.truncated and r.thoughts for r in outcome):
                outcomes[index] = self._with_thinking(rows[index], decoding, seeds[index])
        return outcomes

    def opening(self, decoding: Decoding) -> Ids:
        """The tokens that every output is made to start with."""
        forced = self.special.forced_bos_token_id if self.encoder_decoder else None
        words = self.tokenizer.encode(decoding.prefix, add_special_tokens=False)
        return [*([] if forced is None else [forced]), *words]

    @abstractmethod
    def run(self, rows: list[Ids], decoding: Decoding, seeds: list[int]) -> list[list[Ids]]:
        """`decoding.count` outputs for each row of one batch."""

    def _as_chat(self, messages: tuple[Message, ...]) -> str:
        try:
            text: str = self.tokenizer.apply_chat_template(
                [message._asdict() for message in messages],
                add_generation_prompt=True,
                tokenize=False,
                enable_thinking=False,
            )
        except TemplateError:
            if messages[0].role != "system":
                raise
            # Gemma's and Mistral's templates refuse a system message.
            return self._as_chat(without_system_role(messages))
        return text

    def _with_thinking(self, row: Ids, decoding: Decoding, seed: int) -> Outcome:
        """Run a prompt again, with a budget for the thoughts that used up its reply's tokens."""
        budget = THINKING_TOKENS if decoding.thinking_tokens is None else decoding.thinking_tokens
        room = self.prompt_limit(decoding) - len(row)
        longer = replace(decoding, max_tokens=decoding.max_tokens + min(budget, room))
        [outcome] = self._attempt([row], longer, [seed])
        if isinstance(outcome, list) and not any(reply.text for reply in outcome):
            return OutOfThinkingError(outcome[0].raw)
        return outcome

    def _problem(self, row: Ids, decoding: Decoding) -> PromptError | None:
        if not 0 < len(row) <= (limit := self.prompt_limit(decoding)):
            return TooLongError(f"the prompt has {len(row)} tokens; the model takes 1 to {limit}")
        if decoding.prefix and len(self.opening(decoding)) >= decoding.max_tokens:
            return PromptError("its opening words fill the question; raise max_question_tokens")
        return script_problem(row, self.tokenizer)

    def _batches(self, lengths: list[int], decoding: Decoding, at_once: int) -> list[list[int]]:
        copies = max(decoding.beams, decoding.count)
        return even_batches(lengths, min(BATCH_TOKENS, 5 * BATCH_TOKENS // copies), at_once)

    def _batches_at_once(self) -> int:
        return 1

    def _attempt(self, rows: list[Ids], decoding: Decoding, seeds: list[int]) -> list[Outcome]:
        try:
            outputs = self.run(rows, decoding, seeds)
            return [[self.reply(ids, decoding) for ids in found] for found in outputs]
        except (RuntimeError, ValueError, IndexError) as error:
            if len(rows) == 1:
                return [PromptError(f"the model failed on it: {str(error).strip()[:200]}")]
        # Halving finds the row at fault, and also gets past a batch too large for the memory.
        half = len(rows) // 2
        first = self._attempt(rows[:half], decoding, seeds[:half])
        return first + self._attempt(rows[half:], decoding, seeds[half:])

    def reply(self, ids: Ids, decoding: Decoding) -> Reply:
        end = next((place for place, token in enumerate(ids) if token in self.end_ids), len(ids))
        truncated = end >= decoding.max_tokens
        if self.chat:
            thoughts, text = split_thoughts(self._with_tags(ids[:end]), opened=self._opens_thoughts)
            return Reply(text, thoughts, truncated)
        text = self._decode(ids[:end]).strip()
        if not self.encoder_decoder and "\n" in text:
            # A plain language model does not stop; it goes on to invent the next example.
            return Reply(text.partition("\n")[0])
        return Reply(text, truncated=truncated, garbled=self.tokenizer.unk_token_id in ids[:end])

    def _with_tags(self, ids: Ids) -> str:
        """The tags around thoughts stay, even where the tokeniser counts them as special."""
        for place, token in enumerate(self.tokenizer.convert_ids_to_tokens(ids)):
            if token in TAGS:
                return self._decode(ids[:place]) + str(token) + self._with_tags(ids[place + 1 :])
        return self._decode(ids)

    def _decode(self, ids: Ids) -> str:
        text: str = self.tokenizer.decode(
            ids, skip_special_tokens=True, clean_up_tokenization_spaces=False
        )
        return text


def _letters(text: str) -> set[str]:
    return set(filter(str.isalpha, normalize("NFKC", text).casefold()))


def _as_text(messages: tuple[Message, ...]) -> str:
    """For a model without a chat template: an example's reply follows its prompt directly."""
    parts = [messages[0].content]
    for message in messages[1:]:
        parts += ["\n" if message.role == "assistant" else "\n\n", message.content]
    return "".join(parts)


def _generation_config(checkpoint: Checkpoint) -> Any:
    # Older checkpoints keep these settings in config.json.
    own = "generation_config.json"
    name = own if (checkpoint.folder / own).is_file() else "config.json"
    with quiet_loading():
        return GenerationConfig.from_pretrained(checkpoint.folder, name)
