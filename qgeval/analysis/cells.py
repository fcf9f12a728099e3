"""Means and differences as sums over cells, and the variance that the cells show.

A cell is one rater's part of one cluster. Tables have a row for each cell and a column for each
figure, so that many figures on the same cells are worked out at once.
"""

from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from qgeval.analysis.data import Codes, Floats, Mask, Ratings, cross, group_sums
from qgeval.analysis.variance import Variance


@dataclass(frozen=True)
class Terms:
    """The terms of a weighted mean, one for each rating."""

    value: Floats
    weight: Floats
    input: Codes
    cluster: Codes
    document: Codes
    rater: Codes

    @classmethod
    def of(cls, ratings: Ratings, value: Floats, weight: Floats) -> "Terms":
        design = ratings.design
        documents = design.cluster if design.document is None else design.document
        inputs = design.input[ratings.item]
        return cls(value, weight, inputs, ratings.cluster, documents[ratings.item], ratings.rater)

    def __getitem__(self, rows: Codes | Mask) -> "Terms":
        return Terms(*(getattr(self, field.name)[rows] for field in fields(self)))

    def split(self, group: Codes) -> dict[int, "Terms"]:
        order = np.argsort(group, kind="stable")
        codes, starts = np.unique(group[order], return_index=True)
        parts = zip(codes, np.split(order, starts)[1:], strict=True)
        return {int(code): self[rows] for code, rows in parts}

    @cached_property
    def total(self) -> float:
        return float(self.weight.sum())

    @cached_property
    def mean(self) -> float:
        # Rounded so that the order of a sum breaks no tie.
        return round(float(self.value @ self.weight) / self.total, 12)


@dataclass(frozen=True)
class Side:
    """One weighted mean. Each column of `shares` adds up to 1, and of `sums` to the mean."""

    shares: Floats
    sums: Floats

    @property
    def mean(self) -> Floats:
        return np.asarray(self.sums.sum(0).round(12))


@dataclass(frozen=True)
class Cells:
    """One side's mean, or the first side's less the second's."""

    cluster: Codes
    rater: Codes
    sides: list[Side]

    @classmethod
    def of(cls, sides: list[Terms]) -> "Cells":
        """The terms' values may have a column for each of several figures."""
        clusters = np.concatenate([terms.cluster for terms in sides])
        raters = np.concatenate([terms.rater for terms in sides])
        cell = cross(clusters, raters)
        count = int(cell.max()) + 1
        cluster, rater = np.zeros((2, count), np.intp)
        cluster[cell], rater[cell] = clusters, raters
        tables = []
        for terms, own in zip(sides, np.split(cell, [len(sides[0].weight)]), strict=False):
            share = terms.weight[:, None] / terms.total
            sums = row_sums(own, share * terms.value.reshape(len(own), -1), count)
            tables.append(Side(row_sums(own, share, count), sums))
        return cls(cluster, rater, tables)

    @cached_property
    def estimate(self) -> Floats:
        return _first_less_second([side.mean for side in self.sides])

    def departures(self, centre: Floats | float) -> Floats:
        """What each cluster adds to the estimate's distance from `centre`."""
        shares = sum(side.shares for side in self.sides) / len(self.sides)
        return row_sums(self.cluster, self._residuals + shares * (self.estimate - centre))

    def variance(self) -> Variance:
        """With Bell and McCaffrey's correction for the leverage of clusters and raters."""
        cluster_shares, cluster_df = self._shares(self.cluster)
        rater_shares, rater_df = self._shares(self.rater)
        residuals = self._residuals * np.sqrt(_leverage_factor(cluster_shares))[self.cluster]
        of_clusters = row_sums(self.cluster, residuals)
        by_cluster = (of_clusters**2).sum(0)
        of_raters = row_sums(self.rater, self._residuals)

        # By chance a rater's total varies with the cells, less the rater's share of each cluster's
        # total: what all raters see alike in a cluster does not set them apart.
        crossed = row_sums(self.rater, residuals * of_clusters[self.cluster])
        chance = row_sums(self.rater, residuals**2)
        chance += rater_shares * (rater_shares * by_cluster - 2 * crossed)
        factor = _leverage_factor(rater_shares)
        parts = np.broadcast_arrays(
            np.where(cluster_df > 0, by_cluster, np.nan),
            np.where(rater_df > 0, (factor * of_raters**2).sum(0), np.nan),
            (factor * np.maximum(chance, 0)).sum(0),
            cluster_df,
            rater_df,
        )
        return Variance(*parts)

    @cached_property
    def _residuals(self) -> Floats:
        return _first_less_second([side.sums - side.shares * side.mean for side in self.sides])

    def _shares(self, group: Codes) -> tuple[Floats, Floats]:
        """Each group's greatest share of a side, and the degrees of freedom of the poorer side."""
        shares = np.array([row_sums(group, side.shares) for side in self.sides])
        concentration = (shares**2).sum(1).max(0)
        return shares.max(0), (ratio(np.ones(1), concentration) - 1).round(9)


def row_sums(group: Codes, rows: Floats, size: int = 0) -> Floats:
    width = rows.shape[1]
    places = (group[:, None] * width + np.arange(width)).ravel()
    return group_sums(places, rows.ravel(), size * width).reshape(-1, width)


def ratio(top: Floats, bottom: Floats) -> Floats:
    """Zero where there is nothing to divide by."""
    return top / np.where(bottom > 0, bottom, np.inf)


def _leverage_factor(shares: Floats) -> Floats:
    return ratio(np.ones(1), 1 - shares)


def _first_less_second(sides: list[Floats]) -> Floats:
    return sides[0] if len(sides) == 1 else sides[0] - sides[1]
