"""Direct preference optimisation (Rafailov et al., 2023).

gain(question) = log p(question) - log p(question) under the starting model
loss = mean(-log sigmoid(beta * (gain(chosen) - gain(rejected))))
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import logsigmoid

from qgeval.specs.base import Language
from qgeval.specs.training import TrainingSettings
from qgeval.splits.inputs import Splits
from qgeval.tables.preferences import preferences_of
from worker.runtime.devices import device
from worker.training.decoding import Ids
from worker.training.preference_rates import PreferenceRates, preference_rates, wins
from worker.training.starting_model import StartingModel
from worker.training.task import Figures, chunks
from worker.training.writer import log_likelihoods
from worker.training.writing_task import Prompted, WritingTask, distinct_inputs

# A smaller margin is rounding: the starting model reads a prompt in another batch.
_TIED_MARGIN = 1e-3


@dataclass(frozen=True, slots=True)
class Pair(Prompted):
    # All the questions on this input. Its pairs share the list.
    questions: list[Ids]
    # Places in that list.
    chosen: int
    rejected: int


class PreferenceTask(WritingTask[Pair]):
    # Of the pairs that were evaluated last.
    rates: PreferenceRates

    def __init__(self, splits: Splits, settings: TrainingSettings, language: Language) -> None:
        super().__init__(splits, settings, language)
        self._start = StartingModel(self.writer, self._adapter)
        # By the identity of an input's list of questions.
        self._known_at_start: dict[int, list[float]] = {}

    def losses(self, batches: Sequence[Sequence[Pair]]) -> Iterator[tuple[Tensor, Figures]]:
        # With dropout, the model would differ from its starting self before the first step.
        self.network.eval()
        count = sum(map(len, batches))
        tokens = sum(len(pair.questions[pair.chosen]) for batch in batches for pair in batch)
        imitation = self._settings.cross_entropy_weight
        for batch in batches:
            before = self._likelihoods_at_start(batch)
            now = self._likelihoods(batch)
            preference = self._pair_losses(now, before).sum() / count
            entropy = -now[:, 0].sum() / tokens
            yield (1 - imitation) * preference + imitation * entropy, {}

    def evaluate(self, examples: Sequence[Pair], pulse: Callable[[], None]) -> Figures:
        # An input's pairs come together, so that they share its prompt and its questions.
        pairs = sorted(examples, key=lambda pair: (len(pair.prompt), pair.source.input_id))
        parts_before, parts_now = [], []
        for batch in chunks(pairs, 2 * self._settings.batch_size):
            pulse()
            parts_before.append(self._likelihoods_at_start(batch))
            parts_now.append(self._likelihoods(batch))
        before, now = torch.cat(parts_before), torch.cat(parts_now)
        lengths = now.new_tensor([[len(ids) for ids in _questions(pair)] for pair in pairs])
        passages = [pair.source.context for pair in pairs]
        self.rates = preference_rates(_margins(before).tolist(), _margins(now).tolist(), passages)
        figures = {
            "loss": self._pair_losses(now, before).mean().item(),
            "prefers_chosen": self.rates.after.value,
            "prefers_chosen_per_token": wins(_margins(now / lengths).tolist()).mean().item(),
            "reward_accuracy": wins(_margins(now - before).tolist(), _TIED_MARGIN).mean().item(),
        }
        if self._tracker:
            asked = distinct_inputs(pairs)
            inputs = [pair.source for pair in asked]
            figures |= self._tracker.figures(inputs, self._ask(asked, pulse), pulse)
        return figures

    def merit(self, figures: Figures) -> float:
        return -figures["loss"]

    def _examples_of(self, prompted: Prompted, *, training: bool) -> list[Pair]:
        questions: list[Ids] = []

        def place_of(text: str) -> int:
            ids = self.texts.target(text)
            if ids not in questions:
                questions.append(ids)
            return questions.index(ids)

        pairs = []
        for preference in preferences_of(prompted.source):
            chosen, rejected = place_of(preference.chosen), place_of(preference.rejected)
            if chosen == rejected:
                self.notes["the model reads the pair's two questions alike"] += 1
            else:
                pairs.append(Pair(prompted.source, prompted.prompt, questions, chosen, rejected))
        return pairs

    def _pair_losses(self, now: Tensor, before: Tensor) -> Tensor:
        return -logsigmoid(self._settings.beta * _margins(now - before))

    def _likelihoods(self, pairs: Sequence[Pair]) -> Tensor:
        """A row for each pair: the log probabilities of its chosen and its rejected question."""
        wanted = [(tuple(pair.prompt), tuple(ids)) for pair in pairs for ids in _questions(pair)]
        distinct = list(dict.fromkeys(wanted))
        states = self.writer.read_each_once([prompt for prompt, _ in distinct])
        targets = [list(ids) for _, ids in distinct]
        values = log_likelihoods(self.writer.logits(states, targets), targets)
        places = {key: place for place, key in enumerate(distinct)}
        return values[[places[key] for key in wanted]].view(-1, 2)

    def _likelihoods_at_start(self, pairs: Sequence[Pair]) -> Tensor:
        """As `_likelihoods`. Each input is read once in a run.

        It is read alone, so that a resumed run, with other batches, finds the very same values.
        """
        rows = []
        for pair in pairs:
            key, questions = id(pair.questions), pair.questions
            if key not in self._known_at_start:
                logits = self._start.logits([pair.prompt] * len(questions), questions)
                self._known_at_start[key] = log_likelihoods(logits, questions).tolist()
            known = self._known_at_start[key]
            rows.append([known[pair.chosen], known[pair.rejected]])
        return torch.tensor(rows, device=device())


def _questions(pair: Pair) -> tuple[Ids, Ids]:
    return pair.questions[pair.chosen], pair.questions[pair.rejected]


def _margins(values: Tensor) -> Tensor:
    return values[:, 0] - values[:, 1]
