"""Training C-Rel, CA-Rel, CAQ-Rel and QPP: binary classifiers of a pair of texts."""

from array import array
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from torch import Tensor
from torch.nn.functional import cross_entropy

from qgeval.errors import QgevalError
from qgeval.specs.training import TrainingSettings
from qgeval.splits.inputs import Splits
from qgeval.splits.training_checks import lack, needs_of
from qgeval.tables.records import Input
from worker.generation.prompts import CONFIG_KEY
from worker.generation.window import window_passage
from worker.metrics.relevance import first_text
from worker.runtime.encoder import network_inputs
from worker.runtime.generator_types import PromptError
from worker.runtime.hub import fetch
from worker.runtime.networks import (
    load_config,
    load_network,
    load_tokenizer,
    max_length,
    padded,
    quiet_loading,
)
from worker.runtime.vocabulary import script_problem
from worker.runtime.windows import Tokens, tokenize
from worker.training.pairs import Pair, sample_pairs, split_pairs
from worker.training.task import Figures, chunks


@dataclass(frozen=True, slots=True)
class Example:
    ids: Sequence[int]
    types: bytes
    label: bool


class ClassifierTask:
    def __init__(self, splits: Splits, settings: TrainingSettings, pairs: Sequence[Pair]) -> None:
        checkpoint = fetch(settings.model)
        self._settings, self._role = settings, settings.objective
        self._tokenizer = load_tokenizer(checkpoint)
        config = load_config(checkpoint)
        if config.is_encoder_decoder or not self._tokenizer.sep_token:
            raise QgevalError(
                f"A classifier starts from a BERT-like model, and {checkpoint.name} is a "
                f"{config.model_type}. Choose one such as google-bert/bert-base-cased."
            )
        self.network = load_network(
            checkpoint,
            "AutoModelForSequenceClassification",
            untrained=True,
            ignore_mismatched_sizes=True,
            id2label={0: "other", 1: self._role},
            label2id={"other": 0, self._role: 1},
            problem_type="single_label_classification",
        )
        self._limit = min(settings.max_input_tokens, max_length(self._tokenizer, config))
        self.signature = f"model:{checkpoint.signature}"
        self.notes: Counter[str] = Counter()
        if pairs:
            parts = split_pairs(pairs, settings.split_seed)
        else:
            parts = [self._sampled(part) for part in (splits.train, splits.validation, splits.test)]
        self.examples = [self._examples(part) for part in parts]

    def losses(self, batches: Sequence[Sequence[Example]]) -> Iterator[tuple[Tensor, Figures]]:
        self.network.train()
        count = sum(map(len, batches))
        for batch in batches:
            yield cross_entropy(*self._logits_and_labels(batch), reduction="sum") / count, {}

    def evaluate(self, examples: Sequence[Example], pulse: Callable[[], None]) -> Figures:
        loss = right = 0.0
        ordered = sorted(examples, key=lambda example: len(example.ids))
        for batch in chunks(ordered, self._settings.batch_size):
            pulse()
            logits, labels = self._logits_and_labels(batch)
            loss += cross_entropy(logits, labels, reduction="sum").item()
            right += (logits.argmax(1) == labels).sum().item()
        return {"loss": loss / len(examples), "accuracy": right / len(examples)}

    def merit(self, figures: Figures) -> float:
        return -figures["loss"]

    def sample_questions(self) -> list[tuple[Input, str]]:
        return []

    def save(self, folder: Path) -> None:
        setattr(self.network.config, CONFIG_KEY, {"role": self._role})
        # Scoring then reads windows of the length that was trained on.
        self._tokenizer.model_max_length = self._limit
        with quiet_loading():
            self.network.save_pretrained(folder)
            self._tokenizer.save_pretrained(folder)

    def _logits_and_labels(self, batch: Sequence[Example]) -> tuple[Tensor, Tensor]:
        sequences = [Tokens(list(example.ids), list(example.types)) for example in batch]
        output = self.network(**network_inputs(sequences, self._tokenizer, self.network.config))
        return output.logits.float(), padded([[int(example.label) for example in batch]])[0]

    def _sampled(self, inputs: Sequence[Input]) -> list[Pair]:
        needs = needs_of(self._settings)
        self.notes.update(filter(None, (lack(source, needs) for source in inputs)))
        usable = [source for source in inputs if not lack(source, needs)]
        return sample_pairs(usable, self._role, self._settings.split_seed)

    def _examples(self, pairs: Sequence[Pair]) -> list[Example]:
        examples, reason = [], "it has too few passages and answers to sample negatives from"
        for pair in pairs:
            try:
                tokens = self._tokens(pair)
            except PromptError as error:
                reason = str(error)
                self.notes[reason] += 1
            else:
                examples.append(Example(array("i", tokens.ids), bytes(tokens.types), pair.label))
        if not examples:
            raise QgevalError(f"A split has nothing for {self._role} to learn from: {reason}.")
        return examples

    def _tokens(self, pair: Pair) -> Tokens:
        answer = pair.source.answer if pair.source else ""
        first = first_text(
            self._role, pair.question, answer, pair.reference, self._tokenizer.sep_token
        )

        def fits(second: str) -> bool:
            return len(tokenize(self._tokenizer, first, second).ids) <= self._limit

        if pair.source and self._role != "qpp":
            second = window_passage(pair.source, fits)
        elif not fits(second := pair.reference):
            raise PromptError("the two questions exceed max_input_tokens")
        tokens = tokenize(self._tokenizer, first, second)
        if problem := script_problem(tokens.ids, self._tokenizer):
            raise problem
        return tokens
