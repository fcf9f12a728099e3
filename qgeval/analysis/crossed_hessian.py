"""The Hessian of two crossed sets of random effects: first the clusters', then the raters'."""

from functools import cached_property

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import cg

from qgeval.analysis.data import Codes, Floats, cross, group_sums

_ROWS_AT_ONCE = 512


class Crossing:
    """Which clusters and raters meet. A cell is one cluster with one rater."""

    def __init__(self, cluster: Codes, rater: Codes) -> None:
        self.clusters = int(cluster.max()) + 1
        self.size = self.clusters + int(rater.max()) + 1
        self.cell = cross(cluster, rater)
        # The places of each cell's two effects.
        self.ends = np.zeros((2, self.cell.max() + 1), np.intp)
        self.ends[:, self.cell] = cluster, self.clusters + rater


class CrossedHessian:
    """Each set's own block is diagonal, so only the smaller set's complement is inverted."""

    def __init__(self, crossing: Crossing, weight: Floats, sd: Floats) -> None:
        self._crossing, self._sd = crossing, sd
        of_cells = group_sums(crossing.cell, weight)
        self._diagonal = np.ones(crossing.size)
        for end, deviation in zip(crossing.ends, sd, strict=True):
            self._diagonal += deviation**2 * group_sums(end, of_cells, crossing.size)
        coupling = sd[0] * sd[1] * of_cells
        every_effect = np.arange(crossing.size)
        rows = np.concatenate([every_effect, *crossing.ends])
        columns = np.concatenate([every_effect, *crossing.ends[::-1]])
        entries = np.concatenate([self._diagonal, coupling, coupling])
        self._matrix = sparse.csr_array((entries, (rows, columns)))
        sets = [slice(0, crossing.clusters), slice(crossing.clusters, crossing.size)]
        self._smaller, self._larger = sorted(sets, key=lambda one: one.stop - one.start)

    def solve(self, right: Floats) -> Floats:
        """By conjugate gradients, whose steps each take time in proportion to the cells."""
        scaling = sparse.diags_array(1 / self._diagonal)
        solution, _ = cg(self._matrix, right, rtol=1e-10, atol=1e-13, M=scaling)
        return np.asarray(solution)

    @property
    def log_determinant(self) -> float:
        of_larger = np.log(self._diagonal[self._larger]).sum()
        return float(of_larger + 2 * np.log(self._cholesky.diagonal()).sum())

    def inverse_per_rating(self) -> Floats:
        """The inverse times each rating's row of the design, at its own cluster and rater."""
        diagonal, of_cells = self._inverse_entries()
        cell, (first, second) = self._crossing.cell, self._sd
        of_cluster, of_rater = diagonal[self._crossing.ends]
        by_cell = [first * of_cluster + second * of_cells, first * of_cells + second * of_rater]
        return np.array(by_cell)[:, cell]

    @cached_property
    def _ratio(self) -> sparse.csr_array:
        scaling = sparse.diags_array(1 / self._diagonal[self._larger])
        return scaling @ self._matrix[self._larger, self._smaller]

    @cached_property
    def _cholesky(self) -> Floats:
        """Of the Schur complement that is left when the larger set is eliminated."""
        own = self._matrix[self._smaller, self._smaller]
        complement = own - self._matrix[self._smaller, self._larger] @ self._ratio
        return np.asarray(linalg.cholesky(complement.toarray(order="F"), overwrite_a=True))

    def _inverse_entries(self) -> tuple[Floats, Floats]:
        """The inverse's diagonal, and its entry for each cell."""
        upper, _ = linalg.lapack.dpotri(self._cholesky)
        inverse = np.ascontiguousarray(upper + np.triu(upper, 1).T)
        ends = self._crossing.ends
        in_smaller, in_larger = ends if self._smaller.start == 0 else ends[::-1]
        rows, columns = in_larger - self._larger.start, in_smaller - self._smaller.start

        of_cells = np.empty(len(rows))
        for start in range(0, self._ratio.shape[0], _ROWS_AT_ONCE):
            block = self._ratio[start : start + _ROWS_AT_ONCE] @ inverse
            cells = np.flatnonzero((rows >= start) & (rows < start + _ROWS_AT_ONCE))
            of_cells[cells] = -block[rows[cells] - start, columns[cells]]

        diagonal = np.empty(self._crossing.size)
        diagonal[self._smaller] = inverse.diagonal()
        through_smaller = group_sums(rows, of_cells * self._ratio[rows, columns])
        diagonal[self._larger] = 1 / self._diagonal[self._larger] - through_smaller
        return diagonal, of_cells
