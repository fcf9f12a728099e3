"""What papers print beside a system's mean rating: its standard deviation and its z-score."""

from dataclasses import replace

import pandas as pd

from qgeval.analysis.data import Ratings


def system_deviations(ratings: Ratings) -> "pd.Series[float]":
    """By system: the sample standard deviation of its items' mean ratings."""
    return pd.Series(ratings.item_means).groupby(ratings.design.system).std()


def system_z_scores(ratings: Ratings) -> "pd.Series[float]":
    """By system: the mean rating once each rater's have mean 0 and standard deviation 1.

    A rater who always gave the same rating has no z-scores.
    """
    by_rater = pd.Series(ratings.once.value).groupby(ratings.once.rater)
    means, deviations = by_rater.mean(), by_rater.std()
    varied = ratings[(deviations > 0)[ratings.rater].to_numpy()]
    z_scores = (varied.value - means[varied.rater].to_numpy()) / deviations[varied.rater].to_numpy()
    item_means = replace(varied, value=z_scores).item_means
    return pd.Series(item_means).groupby(ratings.design.system).mean()
