"""Imitation and rewards. Each objective is cross-entropy, a policy gradient, or a mix of the two:

loss = imitation * cross-entropy per token
     + policy * mean(kl_weight * KL(sample) - (reward(sample) - reward(greedy)) * log p(sample))

KL is the divergence from the starting model over the whole vocabulary, summed over the tokens.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

import torch
from torch import Tensor
from torch.nn.functional import kl_div

from qgeval.specs.base import Language
from qgeval.specs.training import TrainingSettings
from qgeval.splits.inputs import Splits
from worker.metrics.systems import system_figures
from worker.runtime.devices import device
from worker.training.decoding import Ids, decode
from worker.training.rewards import Reward
from worker.training.starting_model import StartingModel
from worker.training.task import Figures, chunks
from worker.training.tracking import as_items
from worker.training.writer import State, log_likelihoods
from worker.training.writing_task import Prompted, WritingTask


@dataclass(frozen=True, slots=True)
class Example(Prompted):
    # A reference's tokens; none if the input has no reference.
    target: Ids


class GeneratorTask(WritingTask[Example]):
    def __init__(self, splits: Splits, settings: TrainingSettings, language: Language) -> None:
        super().__init__(splits, settings, language)
        self._reward = None
        if settings.reward_weights:
            also = ("bleu4", "bleu_a") if settings.objective == "biswas" else ()
            self._reward = Reward(settings, language, splits.train, *also)
            self._reward.check([example.source for example in self.examples[0][:2]])
            self.signature += f"|{self._reward.signature}"
        self._start = StartingModel(self.writer, self._adapter) if settings.kl_penalty else None

    def losses(self, batches: Sequence[Sequence[Example]]) -> Iterator[tuple[Tensor, Figures]]:
        # With dropout, the gradient would be that of another policy than the one sampled from.
        self.network.train(self._reward is None)
        count = sum(map(len, batches))
        tokens = sum(len(example.target) for batch in batches for example in batch)
        imitation = self._settings.imitation_weight
        for batch in batches:
            states = self.writer.read([example.prompt for example in batch])
            loss, figures = torch.zeros((), device=device()), {}
            if imitation:
                targets = [example.target for example in batch]
                loss = imitation * self._cross_entropy(states, targets) / tokens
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
            states = self.writer.read([example.prompt for example in batch])
            if known := [index for index, example in enumerate(batch) if example.target]:
                given = [states[i] for i in known], [batch[i].target for i in known]
                entropy += self._cross_entropy(*given).item()
            texts = self._greedy(states)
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
        if self._tracker:
            figures |= self._tracker.figures(inputs, questions, pulse)
        return figures

    def merit(self, figures: Figures) -> float:
        if self._settings.objective == "self_critical":
            return figures["reward"]
        return figures.get("reward", 0) - figures["loss"]

    def _examples_of(self, prompted: Prompted, *, training: bool) -> list[Example]:
        references = prompted.source.references
        if not training or self._settings.reward_weights:
            references = references[:1]
        targets = [self.texts.target(text) for text in references]
        return [Example(prompted.source, prompted.prompt, target) for target in targets or [[]]]

    def _cross_entropy(self, states: Sequence[State], targets: Sequence[Ids]) -> Tensor:
        """Summed over all tokens."""
        return -log_likelihoods(self.writer.logits(states, targets), targets).sum()

    def _policy_loss(
        self, reward: Reward, batch: Sequence[Example], states: Sequence[State]
    ) -> tuple[Tensor | float, Figures]:
        """The loss and the figures, each summed over the batch."""
        count, limit = len(batch), self._settings.max_question_tokens
        written = decode(self.writer.continuation(states), self.writer.end_ids, limit, sample=True)
        texts = [self.texts.question(ids) for ids in written]
        rewards = reward.measure(2 * [example.source for example in batch], texts)["reward"]
        greedy, sampled = rewards[:count], rewards[count:]
        sums = {"reward": sum(sampled), "baseline_reward": sum(greedy)}
        # Without a penalty, a sample that ties with its baseline has no gradient and needs no pass.
        if not (rows := [i for i in range(count) if self._start or sampled[i] != greedy[i]]):
            return 0.0, sums
        samples = [written[count + i] for i in rows]
        logits = self.writer.logits([states[i] for i in rows], samples)
        advantages = torch.tensor([sampled[i] - greedy[i] for i in rows], device=device())
        loss = -(advantages * log_likelihoods(logits, samples)).sum()
        if self._start:
            at_start = self._start.logits([example.prompt for example in batch], samples)
            divergence = _divergence(logits, at_start)
            sums["kl"] = divergence.item()
            loss = loss + self._settings.kl_penalty * divergence
        return loss, sums


def _divergence(logits: Tensor, at_start: Tensor) -> Tensor:
    """KL(model || starting model), summed over the rows."""
    now, before = logits.float().log_softmax(1), at_start.float().log_softmax(1)
    return kl_div(before, now, reduction="sum", log_target=True)
