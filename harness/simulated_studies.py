"""Simulated studies whose truth is known, for measuring coverage and error rates.

A question's quality is the sum of a system's, a passage's and its own part. A rater adds their
severity, their preference for the system and noise, and the sum is cut into the scale's points.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from qgeval.analysis.data import Design, Ratings


@dataclass(frozen=True)
class Study:
    ratings: Ratings
    scores: list[np.ndarray]
    lengths: np.ndarray


@dataclass(frozen=True)
class Case:
    name: str
    # The share of ratings at each point of the scale.
    shares: tuple[float, ...]
    passages: int = 50
    systems: int = 5
    raters: int = 3
    per_item: int = 3
    # "all": every rater sees everything. "passage": a passage has its own raters. "item": so does
    # every item.
    assignment: str = "all"
    severity: float = 0.2
    rater_by_system: float = 0.0
    # Raters' preferences differ on the first system alone.
    divisive: bool = False
    # The share of items with no rating, and of scores that are missing.
    gaps: float = 0.0
    # The share of questions that are far worse than the rest.
    failures: float = 0.0
    # The mixed model is slow, so it is fitted in few cases.
    mixed_model: bool = False

    def panel(self, rng):
        """What each rater adds to each system's questions."""
        rater_by_system = self.rater_by_system_sds * rng.normal(size=(self.raters, self.systems))
        return self.severity * rng.normal(size=(self.raters, 1)) + rater_by_system

    @property
    def rater_by_system_sds(self):
        return self.rater_by_system * (
            np.eye(self.systems)[0] if self.divisive else np.ones(self.systems)
        )

    @cached_property
    def profile(self):
        """For each system: its quality, and how far each of two metrics favours it."""
        rng = np.random.default_rng(self.systems)
        quality = np.linspace(-0.6, 0.6, self.systems) + 0.05 * rng.normal(size=self.systems)
        return np.array([quality, *rng.normal(size=(2, self.systems)) * [[0.1], [0.5]]])

    @cached_property
    def cuts(self):
        rng = np.random.default_rng(0)
        quality = self._own(rng, (400_000, 1))[:, 0] + rng.choice(self.profile[0], 400_000)
        spread = np.sqrt(self.severity**2 + self.rater_by_system**2 + 0.6**2)
        latent = quality + spread * rng.normal(size=len(quality))
        return np.quantile(latent, np.cumsum(self.shares)[:-1])

    def study(self, rng, panel=None, passages=None, profile=None):
        """With a strong and a weak metric. Without a `panel`, every rating has a new rater."""
        shape = passages or self.passages, self.systems
        profile = self.profile if profile is None else profile
        quality = profile[0] + self._own(rng, shape)
        lengths = rng.normal(size=shape) - 0.3 * quality
        strong = quality + profile[1] + 0.6 * rng.normal(size=shape) - 0.3 * lengths
        # Skewed and tied to the passage, as overlap metrics are.
        weak = 0.3 * quality + profile[2] + rng.normal(size=(shape[0], 1)) + rng.normal(size=shape)
        return self._rated(rng, quality, [strong, np.exp(weak / 2)], lengths, panel)

    def equal_metrics(self, rng, panel):
        """Four metrics that correlate equally: each sees another part of the quality.

        The first two also favour different systems, so they are far from exchangeable.
        """
        shape = self.passages, self.systems
        favour = self.profile[0] ** 2 + self.profile[0] / 2
        halves = [part + self._own(rng, shape) / np.sqrt(2) for part in (favour, favour[::-1])]
        scores = [half + 0.5 * rng.normal(size=shape) for half in halves * 2]
        return self._rated(rng, sum(halves), scores, scores[0], (panel + panel[:, ::-1]) / 2)

    def _own(self, rng, shape):
        quality = 0.5 * rng.normal(size=(shape[0], 1)) + 0.7 * rng.normal(size=shape)
        return quality - 3 * (rng.random(shape) < self.failures)

    def _rated(self, rng, quality, scores, lengths, panel):
        passage, system = np.indices(quality.shape).reshape(2, -1)
        item = np.flatnonzero(rng.random(quality.size) >= self.gaps)
        if self.assignment == "all":
            rater = np.tile(np.arange(self.raters), (len(item), 1))
        else:
            unit = passage[item] if self.assignment == "passage" else item
            rater = rng.random((unit.max() + 1, self.raters)).argsort()[unit, : self.per_item]
        item, rater = item.repeat(self.per_item), rater.ravel()
        if panel is None:
            bias = np.hypot(self.severity, self.rater_by_system_sds[system[item]]) * rng.normal(
                size=len(item)
            )
        else:
            bias = panel[rater, system[item]]
        latent = quality.ravel()[item] + bias + 0.6 * rng.normal(size=len(item))
        value = np.searchsorted(self.cuts, latent).astype(float)
        design = Design(passage, passage, system)
        ratings = Ratings(item, item, rater, value, design, 0, len(self.cuts))
        holed = [np.where(rng.random(x.size) < self.gaps, np.nan, x.ravel()) for x in scores]
        return Study(ratings, holed, lengths.ravel())


FIVE = (0.08, 0.15, 0.25, 0.3, 0.22)
SLIDER = tuple(np.diff(np.linspace(0, 1, 101) ** 2, prepend=0) * 0.9 + np.eye(101)[100] * 0.1)
CASES = (
    Case("1-5, 10 systems", FIVE, systems=10),
    Case("1-5, 10 passages, 2 raters", FIVE, passages=10, systems=3, raters=2, per_item=2),
    Case(
        "1-5, raters far apart",
        FIVE,
        mixed_model=True,
        passages=100,
        severity=0.8,
        rater_by_system=0.25,
    ),
    Case(
        "1-5, 2 systems, raters far apart",
        FIVE,
        passages=100,
        systems=2,
        severity=0.8,
        rater_by_system=0.25,
    ),
    Case("1-5, one system divides raters", FIVE, rater_by_system=0.3, divisive=True),
    Case("1-3, 91% top", (0.03, 0.06, 0.91), failures=0.03, mixed_model=True),
    Case("1-3, 99% top", (0.002, 0.008, 0.99), systems=10, failures=0.004),
    Case("1-3, 99% top, 200 passages", (0.002, 0.008, 0.99), passages=200, failures=0.004),
    Case("Binary, 30 passages", (0.2, 0.8), passages=30),
    Case(
        "Crowd of 30, 20% gaps",
        (0.02, 0.03, 0.05, 0.1, 0.2, 0.6),
        raters=30,
        assignment="passage",
        severity=0.7,
        rater_by_system=0.2,
        gaps=0.2,
        mixed_model=True,
    ),
    Case(
        "Crowd of 8, one rating each",
        FIVE,
        raters=8,
        per_item=1,
        assignment="passage",
        severity=0.7,
    ),
    Case(
        "0-100, crowd of 12",
        SLIDER,
        passages=30,
        raters=12,
        per_item=2,
        assignment="item",
        severity=0.7,
    ),
)
