"""Generated studies with the flaws that real ones have."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from hypothesis import strategies as st

KEY = ["input_id", "system", "rank"]


@dataclass(frozen=True)
class Layout:
    seed: int
    inputs: int
    systems: int
    raters: int
    documents: int
    # Who rates what, and which questions the systems give.
    assignment: str
    coverage: str
    # The systems' distance, the raters' noise and their severity, against the questions' spread.
    gap: float
    noise: float
    severity: float
    # At 2, nearly every rating is the top one; at 9, all are.
    skew: float
    scored_share: float
    has_references: bool


layouts = st.builds(
    Layout,
    seed=st.integers(0, 10_000),
    inputs=st.sampled_from([60, 30, 12, 4]),
    systems=st.sampled_from([3, 2, 8, 1]),
    raters=st.sampled_from([3, 2, 8, 1]),
    documents=st.sampled_from([0, 3, 7, 12]),
    assignment=st.sampled_from(["overlap", "alike overlap", "all", "single", "nested", "sparse"]),
    coverage=st.sampled_from(["all", "easy inputs", "several", "disjoint", "gaps"]),
    gap=st.sampled_from([1.0, 0.3, 0.0]),
    noise=st.sampled_from([0.4, 1.2, 0.05]),
    severity=st.sampled_from([0.2, 1.0]),
    skew=st.sampled_from([0, 1, 2, 9]),
    scored_share=st.sampled_from([1.0, 0.7, 0.2]),
    has_references=st.booleans(),
)


def awkward_study(layout):
    """The tables that `analyze` takes, with one criterion and three metrics."""
    rng = np.random.default_rng(layout.seed)
    ease = rng.normal(size=layout.inputs)
    items = _items(layout, ease, rng)
    number, system = items.pop("number").to_numpy(), items.pop("code").to_numpy()
    advantage = layout.gap * np.linspace(-1, 1, layout.systems)
    quality = ease[number] + advantage[system] + 0.7 * rng.normal(size=len(items))

    row, rater = np.nonzero(_assigned(layout, number, system, quality, rng))
    severity = layout.severity * rng.normal(size=layout.raters)
    latent = quality[row] - severity[rater] + layout.noise * rng.normal(size=len(row))
    values = np.round(3 + 2 * layout.skew + latent).clip(1, 5)
    ratings = items[KEY].iloc[row].assign(rater=[f"r{code}" for code in rater], fluency=values)

    scores = items[KEY].assign(
        strong=quality + 0.3 * rng.normal(size=len(items)),
        bleu4=0.8 / (1 + np.exp(-0.3 * quality - rng.normal(size=len(items)))),
        constant=0.5,
    )
    scores["strong"] = scores["strong"].where(rng.random(len(items)) < layout.scored_share)
    if layout.has_references:
        own = system == layout.systems - 1
        items["question"] = items["question"].mask(own, items["reference"])
        scores["bleu4"] = scores["bleu4"].mask(own, 1.0)
    return {"ratings": ratings, "scores": scores, "items": items}


def _items(layout, ease, rng):
    number, system = np.indices((layout.inputs, layout.systems)).reshape(2, -1)
    is_easy = ease[number] > np.median(ease)
    copies = {
        "all": np.ones(len(number), int),
        "easy inputs": (system > 0) | is_easy,
        "several": np.where(is_easy == (system == 0), 3, 1),
        "disjoint": number % layout.systems == system,
        "gaps": (rng.random(len(number)) < 0.7) | (number == 0),
    }[layout.coverage].astype(int)
    items = pd.DataFrame({"number": number.repeat(copies), "code": system.repeat(copies)})
    items["input_id"] = "in" + items["number"].astype(str)
    items["system"] = "s" + items["code"].astype(str)
    items["rank"] = items.groupby(["input_id", "system"]).cumcount() + 1
    items["context"] = "Passage " + items["input_id"]
    items["reference"] = "Who wrote " + items["input_id"] + "?"
    items["question"] = [f"What{' else' * (row % 4)} is {row}?" for row in range(len(items))]
    if layout.documents:
        items["title"] = "Book " + (items["number"] % layout.documents).astype(str)
    return items


def _assigned(layout, number, system, quality, rng):
    """Whether each rater (columns) rates each item."""
    raters = np.arange(layout.raters)
    first = number[:, None] % layout.raters == raters
    second = (number[:, None] + 1) % layout.raters == raters
    is_middling = np.abs(quality - np.median(quality)) < 0.4
    return {
        "all": np.ones_like(first),
        "single": first,
        "overlap": first | second & (number < layout.inputs / 5)[:, None],
        "alike overlap": first | second & is_middling[:, None],
        "nested": system[:, None] % min(layout.systems, layout.raters) == raters % layout.systems,
        "sparse": first | (rng.random(first.shape) < 0.2),
    }[layout.assignment]
