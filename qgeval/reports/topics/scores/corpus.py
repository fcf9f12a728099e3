"""Corpus-level BLEU and chrF, which pool the counts of all of a system's questions."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import pandas as pd

from qgeval.analysis.data import Codes, Design, Floats, Mask
from qgeval.languages import signed_language
from qgeval.reports.shared_inputs import system_inputs
from qgeval.specs.base import Language
from qgeval.specs.manifest import Manifest
from qgeval.tables.columns import fold, is_reference
from qgeval.text import overlap

PREFIX = "corpus_"
# Names as `fold` gives them, so that "BLEU-4" from elsewhere is known too.
_METRICS = {"bleu": "bleu4", "chrf": "chrf", **{f"bleu{n}": f"bleu{n}" for n in range(1, 5)}}


def corpus_metric(column: str) -> str | None:
    """The metric of qgeval's that gives this column's corpus-level figure, if it has one."""
    return _METRICS.get(fold(column))


class Corpus:
    """One metric's counts for the items that are `wanted` and have a reference."""

    def __init__(self, metric: str, items: pd.DataFrame, wanted: Mask, language: Language) -> None:
        count = overlap.chrf_counts if metric == "chrf" else overlap.bleu_counts
        self._score: Callable[[Sequence[int]], float] = overlap.chrf
        if metric != "chrf":
            self._score = partial(overlap.bleu, order=int(metric.removeprefix("bleu")))
        references = items[[name for name in items.columns if is_reference(name)]]
        counts = {}
        for item, (question, texts) in enumerate(
            zip(items["question"], references.to_numpy().tolist(), strict=True)
        ):
            given = tuple(text.strip() for text in texts if text.strip())
            if given and wanted[item]:
                counts[item] = count(question.strip(), given, language)
        self.present = np.isin(np.arange(len(items)), list(counts))
        self._counts = pd.DataFrame.from_dict(counts, orient="index", dtype=int)

    def item_values(self, design: Design) -> Floats:
        """Values whose mean for a system is its corpus score over all of its items."""
        return self._pseudo_values(design, self._counts)

    def input_values(self, design: Design, items: Mask) -> Floats:
        """The same over these items, with one value and the same weight for each input."""
        chosen = np.flatnonzero(items)
        first, cell = system_inputs(design, chosen)
        means = self._counts.loc[chosen].groupby(cell).mean().set_axis(first)
        # sacrebleu takes whole counts, so every input is scaled up to the most items that one has.
        counts = (means * np.bincount(cell).max(initial=1)).round().astype(int)
        return self._pseudo_values(design, counts)

    def _pseudo_values(self, design: Design, counts: pd.DataFrame) -> Floats:
        """The jackknife's, centred on the score. They turn it into a mean, to test like others."""
        values = np.full(len(design.system), np.nan)
        items: Codes = counts.index.to_numpy(np.intp)
        for _, own in counts.groupby(design.system[items]):
            total = own.to_numpy().sum(axis=0)
            without = np.array([self._score(rest) for rest in (total - own.to_numpy()).tolist()])
            influence = (len(own) - 1) * (without.mean() - without)
            values[own.index] = self._score(total.tolist()) + influence
        return values


def language_of(manifest: Manifest, column: str) -> Language:
    """The language that the column was scored in, or else the study's."""
    return signed_language(manifest.metrics[column].signature) or manifest.language
