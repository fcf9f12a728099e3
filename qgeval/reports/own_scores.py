"""Scores that stand in the file of ratings, and ratings that stand in a file of scores."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from qgeval.errors import QgevalError
from qgeval.tables.columns import fold
from qgeval.tables.ratings.reader import RatingFiles
from qgeval.tables.scores import merge_scores, metric_columns
from qgeval.tables.source import Source

_KEY = ["input_id", "system", "rank"]
_ONLY_RATINGS = (
    "The scores are the ratings themselves, and a criterion cannot be its own metric. "
    "Say which columns of the ratings are metrics with --metrics."
)


def without_ratings_files(scores: Sequence[Source], ratings: Sequence[Source]) -> list[Source]:
    """A file that is given as both is read once, with the ratings."""
    return [one for one in scores if not any(_is_same(one, other) for other in ratings)]


def join_scores(
    given: pd.DataFrame | None, files: RatingFiles, notes: Counter[str], *, needs_own: bool
) -> pd.DataFrame | None:
    """The `given` scores, less any that are ratings, and the metrics that only the ratings have."""
    if needs_own and files.scores is None:
        raise QgevalError(_ONLY_RATINGS)
    if given is None:
        return files.scores
    copies = [name for name in metric_columns(given) if _is_criterion(given, name, files.ratings)]
    notes.update(f"columns of the scores left out, being ratings ({name})" for name in copies)
    given = given.drop(columns=copies)
    if files.scores is not None:
        repeated = set(metric_columns(given)) & set(metric_columns(files.scores))
        own = files.scores.drop(columns=list(repeated))
        given = merge_scores([given, own]) if metric_columns(own) else given
    if not metric_columns(given):
        raise QgevalError(_ONLY_RATINGS)
    return given


def _is_same(one: Source, other: Source) -> bool:
    if isinstance(one, str | Path) and isinstance(other, str | Path):
        return Path(one).resolve() == Path(other).resolve()
    return one is other


def _is_criterion(scores: pd.DataFrame, metric: str, ratings: pd.DataFrame) -> bool:
    """Whether the column has a criterion's name and its mean ratings, to two decimals."""
    names = [name for name in ratings["criterion"].unique() if fold(name) == fold(metric)]
    if not names:
        return False
    rated = ratings[ratings["counts"] & ratings["criterion"].isin(names)]
    means = rated.groupby(_KEY, as_index=False).agg(mean_rating=("value", "mean"))
    both = scores[[*_KEY, metric]].dropna().merge(means.astype(scores.dtypes[_KEY]), on=_KEY)
    return len(both) > 0 and bool(np.allclose(both[metric], both["mean_rating"], rtol=0, atol=0.01))
