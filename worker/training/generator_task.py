"""The generators' objectives. Each is cross-entropy, a policy gradient, or a mix of the two:

loss = imitation * cross-entropy per token
     - policy * mean((reward(sample) - reward(greedy)) * log p(sample))
"""

from array import array
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import torch
from torch import Tensor

from qgeval.errors import QgevalError
from qgeval.specs.base import Language
from qgeval.specs.training import TrainingSettings
from qgeval.splits.inputs import Splits
from qgeval.splits.training_checks import lack, needs_of
from qgeval.tables.records import Input
from worker.generation.prompts import CONFIG_KEY, choose_prompter
from worker.metrics.systems import system_figures
from worker.runtime.generator_types import PromptError
from worker.runtime.hub import fetch
from worker.runtime.vocabulary import script_problem
from worker.training.passes import decode, encode, log_likelihoods
from worker.training.rewards import Reward, as_items
from worker.training.task import Figures, chunks
from worker.training.writer import Ids, Writer


@dataclass(frozen=True, slots=True)
class Example:
    source: Input
    # An array, as a large data set's lists of numbers would fill gigabytes.
    prompt: Sequence[int]
    # A reference's tokens; none if the input has no reference.
    target: Ids


class GeneratorTask:
    def __init__(self, splits: Splits, settings: TrainingSettings, language: Language) -> None:
        checkpoint = fetch(settings.model)
        self._settings, self._language = settings, language
        self.writer = writer = Writer(checkpoint, from_bert=settings.objective == "shared_bert")
        self.network = writer.network
        longest = max(settings.max_input_tokens, settings.max_question_tokens + 1)
        if writer.positions and longest > writer.positions:
            raise QgevalError(
                f"{checkpoint.name} reads at most {writer.positions} tokens: lower "
                "max_input_tokens or max_question_tokens."
            )
        self._prompter = choose_prompter(settings.generation(), writer, language)
        # Rewards alone must start from the very model that they will be compared with.
        if settings.objective != "self_critical":
            writer.add_markers(self._prompter.template)
        self.notes: Counter[str] = Counter()
        self._needs = needs_of(settings)
        self.examples = [
            self._examples(splits.train, every_reference=not settings.reward_weights),
            self._examples(splits.validation, every_reference=False),
            self._examples(splits.test, every_reference=False),
        ]
        self.signature = f"model:{checkpoint.signature}|format:{self._prompter.name}"
        self._reward = None
        if settings.reward_weights:
            also = ("bleu4", "bleu_a") if settings.objective == "biswas" else ()
            self._reward = Reward(settings, language, splits.train, *also)
            self._reward.check([example.source for example in self.examples[0][:2]])
            self.signature += f"|{self._reward.signature}"

    def losses(self, batches: Sequence[Sequence[Example]]) -> Iterator[tuple[Tensor, Figures]]:
        # With dropout, the gradient would be that of another policy than the one sampled from.
        self.network.train(self._reward is None)
        count = sum(map(len, batches))
        tokens = sum(len(example.target) for batch in batches for example in batch)
        imitation = self._settings.imitation_weight
        for batch in batches:
            states = encode(self.writer, [example.prompt for example in batch])
            loss, figures = torch.zeros((), device=states[0].device), {}
            if imitation:
                targets = [example.target for example in batch]
                entropy = -log_likelihoods(self.writer, states, targets).sum() / tokens
                loss = imitation * entropy
            if self._reward:
                policy, sums = self._policy_loss(self._reward, batch, states)
                loss = loss + (1 - self._settings.cross_entropy_weight) * policy / count
                figures = {name: value / count for name, value in sums.items()}
            yield loss, figures

    def evaluate(self, examples: Sequence[Example], pulse: Callable[[], None]) -> Figures:
        ordered = sorted(examples, key=lambda example: len(example.prompt))
        inputs = [example.source for example in ordered]
        questions: list[str] = []
        measured: dict[str, list[float]] = {}
        entropy = 0.0
        for batch in chunks(ordered, 2 * self._settings.batch_size):
            pulse()
            states = encode(self.writer, [example.prompt for example in batch])
            if known := [index for index, example in enumerate(batch) if example.target]:
                given = [states[i] for i in known], [batch[i].target for i in known]
                entropy -= log_likelihoods(self.writer, *given).sum().item()
            _, texts = self._write(states, sample=False)
            questions += texts
            if self._reward:
                sources = [example.source for example in batch]
                for name, values in self._reward.measure(sources, texts).items():
                    measured.setdefault(name, []).extend(values)
        figures = {name: fmean(values) for name, values in measured.items()}
        if self._settings.objective == "biswas":
            figures["bleu_q"] = figures.pop("bleu4")
        if tokens := sum(len(example.target) for example in examples):
            corpus = system_figures(as_items(inputs, questions), self._language, ["bleu4"])
            figures["loss"] = entropy / tokens
            figures["corpus_bleu4"] = corpus["trained"]["corpus_bleu4"] or 0.0
        return figures

    def merit(self, figures: Figures) -> float:
        if self._settings.objective == "self_critical":
            return figures["reward"]
        return figures.get("reward", 0) - figures["loss"]

    def save(self, folder: Path) -> None:
        prompter = self._prompter
        own = prompter.name == "template"
        stored = {
            **({"template": prompter.template} if own else {"format": prompter.name}),
            "normalize_arabic": prompter.normalize_arabic,
            "remove_stop_words": prompter.remove_stop_words,
        }
        setattr(self.network.config, CONFIG_KEY, stored)
        self.writer.save(folder)

    def _policy_loss(
        self, reward: Reward, batch: Sequence[Example], states: Sequence[Tensor]
    ) -> tuple[Tensor | float, Figures]:
        """The loss and the rewards, each summed over the batch."""
        count = len(batch)
        ids, texts = self._write(states, sample=True)
        rewards = reward.measure(2 * [example.source for example in batch], texts)["reward"]
        greedy, sampled = rewards[:count], rewards[count:]
        sums = {"reward": sum(sampled), "baseline_reward": sum(greedy)}
        # A sample that ties with its baseline has no gradient, and needs no pass.
        if not (rows := [i for i in range(count) if sampled[i] != greedy[i]]):
            return 0.0, sums
        given = [states[i] for i in rows], [ids[count + i] for i in rows]
        likelihoods = log_likelihoods(self.writer, *given)
        advantages = likelihoods.new_tensor([sampled[i] - greedy[i] for i in rows])
        return -(advantages * likelihoods).sum(), sums

    def _write(self, states: Sequence[Tensor], *, sample: bool) -> tuple[list[Ids], list[str]]:
        ids = decode(self.writer, states, self._settings.max_question_tokens, sample=sample)
        label = self._prompter.output_label
        return ids, [self.writer.text(row).removeprefix(label).strip() for row in ids]

    def _examples(self, inputs: Sequence[Input], *, every_reference: bool) -> list[Example]:
        examples, reason = [], ""
        label, limit = self._prompter.output_label, self._settings.max_question_tokens
        for source in inputs:
            try:
                prompt = self._prompt(source)
            except PromptError as error:
                reason = str(error)
                self.notes[reason] += 1
                continue
            references = source.references if every_reference else source.references[:1]
            targets = [self.writer.target(f"{label} {text}".strip(), limit) for text in references]
            examples += [Example(source, prompt, target) for target in targets or [[]]]
        if not examples:
            raise QgevalError(f"No input of a split can be given to the model: {reason}.")
        return examples

    def _prompt(self, source: Input) -> Sequence[int]:
        if reason := lack(source, self._needs):
            raise PromptError(reason)
        limit, tokens = self._settings.max_input_tokens, self.writer.encode
        ids = tokens(self._prompter.prompt(source, lambda prompt: len(tokens(prompt)) <= limit))
        if problem := script_problem(ids, self.writer.tokenizer):
            raise problem
        return array("i", ids)
