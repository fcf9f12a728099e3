"""What `cheaper_designs` rates: QGEval's passages drawn with replacement, and simulated crowds.

A world draws a study's questions as tasks, and rates whatever workloads are dealt from them.
"""

import csv
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import ndtr

from harness.quiz_design import read_quiz_design
from qgeval.allocation.dealing import TaskInfo
from qgeval.analysis.data import Design, Ratings


@dataclass(frozen=True)
class Draw:
    tasks: list[TaskInfo]
    # By passage and system: the id of the task, which duplicate questions share.
    questions: np.ndarray
    # From passages, masks of the systems that asked, and raters, to ratings.
    rate: Callable
    scale: tuple[int, int]

    def collect(self, workloads, systems, first_rater=0):
        """Rows of item, question, rater and value, each workload from a rater of its own."""
        question = np.concatenate([ids for _, ids in workloads])
        rater = first_rater + np.arange(len(workloads)).repeat([len(ids) for _, ids in workloads])
        passage = self._passages[question]
        askers = self.questions[passage] == question[:, None]
        value = self.rate(passage, askers, rater)
        row, system = np.nonzero(askers & np.isin(np.arange(askers.shape[1]), list(systems)))
        return passage[row] * askers.shape[1] + system, question[row], rater[row], value[row]

    def ratings(self, parts):
        return Ratings(*map(np.concatenate, zip(*parts, strict=True)), self._design, *self.scale)

    @cached_property
    def _passages(self):
        passages = np.zeros(self.questions.max() + 1, int)
        passages[self.questions] = np.arange(len(self.questions))[:, None]
        return passages

    @cached_property
    def _design(self):
        return design_of(*self.questions.shape)


def design_of(passages, systems):
    passage, system = np.indices((passages, systems)).reshape(2, -1)
    return Design(passage, passage, system)


def tasks_of(name, same_as, characters, ids):
    """One passage's tasks, and each system's. `same_as` is equal for duplicate questions."""
    tasks = {}
    for key in dict.fromkeys(same_as):
        askers = frozenset(system for system, own in enumerate(same_as) if own == key)
        tasks[key] = TaskInfo(next(ids), name, name, 0, characters, askers)
    return list(tasks.values()), [tasks[key].id for key in same_as]


class Replay:
    """Each workload is rated as one of QGEval's three annotators rated it."""

    scale = 1, 3

    def __init__(self, data: Path):
        with (data / "qgeval" / "items.csv").open(encoding="utf-8", newline="") as file:
            items = sorted(csv.DictReader(file), key=lambda row: (row["input_id"], row["system"]))
        table = pd.read_csv(data / "qgeval" / "ratings.csv", dtype={"input_id": str})
        table = table.set_index(["input_id", "system", "rater"]).sort_index()
        self.criteria = list(table.columns)
        # By criterion, passage, system and annotator.
        self.values = table.to_numpy(float).T.reshape(len(self.criteria), -1, 15, 3)
        self.texts = np.array([row["question"].strip() for row in items]).reshape(-1, 15)
        self.characters = [len(row["context"]) for row in items[::15]]
        self._copies, self._ids = [[] for _ in self.texts], count()

    @cached_property
    def truth(self):
        """The systems' means, once duplicate questions share their ratings."""
        same = self.texts[:, :, None] == self.texts[:, None, :]
        shares = same / same.sum(2, keepdims=True)
        return np.einsum("pst,cpt->cs", shares, self.values.mean(3)) / len(self.texts)

    def draw(self, rng, passages):
        """The same passages, duplicates and raters for each criterion."""
        drawn = rng.integers(len(self.texts), size=passages)
        used = [0] * len(self.texts)
        tasks, questions = [], []
        for passage in drawn.tolist():
            own, ids = self._copy(passage, used[passage])
            used[passage] += 1
            tasks += own
            questions.append(ids)
        # Neighbours share questions, so they must be different people.
        annotator = (rng.integers(3) + rng.integers(1, 3, size=10 * passages).cumsum()) % 3

        def rating(values):
            def rate(passage, askers, rater):
                # The annotators rated every copy of a duplicate; any one of those ratings will do.
                system = (askers * rng.random(askers.shape)).argmax(1)
                return values[drawn[passage], system, annotator[rater]]

            return rate

        questions = np.array(questions)
        return [Draw(tasks, questions, rating(values), self.scale) for values in self.values]

    def _copy(self, passage, number):
        """A passage that is drawn again counts as a new one."""
        copies = self._copies[passage]
        if number == len(copies):
            texts, characters = self.texts[passage].tolist(), self.characters[passage]
            copies.append(tasks_of(f"{passage}-{number}", texts, characters, self._ids))
        return copies[number]


class QuizDesignReplay(Replay):
    """Each input has one teacher's verdicts, so a second rating only repeats the first."""

    scale = 1, 2

    def __init__(self, data: Path):
        self.table = read_quiz_design(data)
        by_input = self.table.set_index(["input_id", "system"]).sort_index()
        shape = -1, self.table["system"].nunique()
        verdicts = 1.0 + by_input["accepted"].to_numpy().reshape(shape)
        self.criteria, self.values = ["accepted"], verdicts[None, :, :, None].repeat(3, axis=3)
        self.texts = by_input["question"].to_numpy().reshape(shape)
        self.characters = by_input["context"].str.len().tolist()[:: shape[1]]
        self._copies, self._ids = [[] for _ in self.texts], count()


@dataclass(frozen=True)
class Crowd:
    """Every workload has a new rater. The first system is best, and all others are equal."""

    name: str
    # Where the sum of quality, leniency, preference and noise is cut into the scale's points.
    cuts: tuple[float, ...]
    systems: int = 5
    # The first system's lead in quality.
    lead: float = 0.0
    leniency: float = 0.5
    rater_by_system: float = 0.0
    # The share of the other systems' questions that everyone rates lowest.
    failures: float = 0.0
    # The share of passages on which all systems ask the first one's question.
    duplicates: float = 0.0
    passages: int = 600

    @property
    def scale(self):
        return 1, len(self.cuts) + 1

    @cached_property
    def truth(self):

        spread = np.sqrt(0.5**2 + 0.7**2 + 0.6**2 + self.leniency**2 + self.rater_by_system**2)
        best, usual = (1 + ndtr((x - np.array(self.cuts)) / spread).sum() for x in (self.lead, 0))
        own = usual + self.failures * (1 - usual)
        return np.r_[best, [own + self.duplicates * (best - own)] * (self.systems - 1)]

    def draw(self, rng, passages):
        shape = passages, self.systems
        quality = 0.5 * rng.normal(size=(passages, 1)) + 0.7 * rng.normal(size=shape)
        quality[:, 1:] -= 99 * (rng.random(shape) < self.failures)[:, 1:]
        quality[:, 0] += self.lead
        bias = self.leniency * rng.normal(size=(passages, 1)) + self.rater_by_system * rng.normal(
            size=shape
        )

        def rate(passage, askers, rater):
            system = askers.argmax(1)
            felt = quality[passage, system] + bias[rater, system]
            return 1.0 + np.searchsorted(self.cuts, felt + 0.6 * rng.normal(size=len(felt)))

        tasks, questions = [], []
        for passage, is_shared in enumerate((rng.random(passages) < self.duplicates).tolist()):
            own, at = self._passage(passage, is_shared)
            tasks += own
            questions.append(at)
        return [Draw(tasks, np.array(questions), rate, self.scale)]

    def _passage(self, passage, is_shared):
        if (passage, is_shared) not in self._made:
            same_as = [0] * self.systems if is_shared else range(self.systems)
            ids = count(passage * self.systems)
            self._made[passage, is_shared] = tasks_of(str(passage), same_as, 800, ids)
        return self._made[passage, is_shared]

    @cached_property
    def _made(self):
        return {}


FIVE = (-1.7, -0.9, -0.05, 0.9)
CROWDS = (
    Crowd("1-3, 91% top, duplicates", (-2.05, -1.45), lead=0.75, duplicates=0.2),
    Crowd("1-3, only rare failures differ", (-9, -8), failures=0.05),
    Crowd("1-3, best near the top, raters far apart", (-3.0, -2.2), lead=1.2, leniency=1.0),
    Crowd("1-5, raters far apart", FIVE, lead=0.3, leniency=0.8, rater_by_system=0.25),
    Crowd(
        "1-5, 2 systems, raters far apart",
        FIVE,
        systems=2,
        lead=0.3,
        leniency=0.8,
        rater_by_system=0.25,
    ),
)
