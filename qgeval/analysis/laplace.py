"""The Laplace likelihood of a cumulative logit model with two crossed random intercepts."""

import numpy as np
from scipy import special

from qgeval.analysis.crossed_hessian import CrossedHessian, Crossing
from qgeval.analysis.data import Codes, Floats, group_sums


class Laplace:
    """The parameters are the thresholds, the effects after the first, and the two deviations."""

    def __init__(self, point: Codes, system: Codes, cluster: Codes, rater: Codes) -> None:
        self.point, self.system, self.cluster, self.rater = point, system, cluster, rater
        self.cuts, self.clusters = int(point.max()), int(cluster.max()) + 1
        # The random effects' modes, in deviations; each evaluation starts from the last one's.
        self.modes = np.zeros(self.clusters + rater.max() + 1)
        self.crossing = Crossing(cluster, rater)

    def maximise(self) -> tuple[Floats, Floats] | None:
        """The estimates and their covariance."""
        shares = np.bincount(self.point).cumsum()[:-1] / len(self.point)
        start = np.r_[special.logit(shares), np.zeros(self.system.max()), 0.7, 0.7]
        # Logarithms of the steps between thresholds keep these in order.
        steps = slice(1, self.cuts)
        start[steps] = np.log(np.diff(start[: self.cuts]))

        def unfold(free: Floats) -> Floats:
            return np.append(np.r_[free[0], np.exp(free[steps])].cumsum(), free[self.cuts :])

        def loss(free: Floats) -> tuple[float, Floats]:
            value, scores = self.evaluate(unfold(free))
            gradient = scores.sum(axis=0)
            gradient[: self.cuts] = gradient[: self.cuts][::-1].cumsum()[::-1]
            gradient[steps] *= np.exp(free[steps])
            return -value, -gradient

        # Imported here, since every report would wait for it.
        from scipy import optimize

        bounds = [(-30, 30)] * len(start)
        bounds[steps] = [(-15, 4)] * (self.cuts - 1)
        options = {"ftol": 1e-13, "gtol": 1e-6, "maxcor": 30}
        found = optimize.minimize(loss, start, jac=True, bounds=bounds, options=options)
        parameters = unfold(found.x)

        def gradient(at: Floats) -> Floats:
            return np.asarray(self.evaluate(at)[1].sum(axis=0))

        slope = gradient(parameters)
        nudges = 1e-6 * np.eye(len(start))
        curvature = np.array([slope - gradient(parameters + nudge) for nudge in nudges]) / 1e-6
        curvature = (curvature + curvature.T) / 2
        if np.linalg.eigvalsh(curvature)[0] < 1e-5:
            return None
        covariance = np.linalg.inv(curvature)
        return (parameters, covariance) if slope @ covariance @ slope < 1e-4 else None

    def evaluate(self, parameters: Floats, group: Codes | None = None) -> tuple[float, Floats]:
        """The log-likelihood, and each group of ratings' share of its gradient."""
        group = np.zeros_like(self.point) if group is None else group
        cuts = np.r_[-np.inf, parameters[: self.cuts], np.inf]
        fixed = np.r_[0, parameters[self.cuts : -2]][self.system]
        sd = parameters[-2:]
        top, bottom = cuts[self.point + 1] - fixed, cuts[self.point] - fixed
        log_gap = np.log(-np.expm1(bottom - top))

        def penalised(modes: Floats) -> float:
            shift = sd @ self._per_rating(modes)
            tails = special.log_expit(top - shift) + special.log_expit(shift - bottom)
            return float((tails + log_gap).sum() - modes @ modes / 2)

        value = penalised(self.modes)
        for _ in range(100):
            own = self._per_rating(self.modes)
            upper, lower = special.expit(top - sd @ own), special.expit(bottom - sd @ own)
            slope = upper + lower - 1
            upper_density, lower_density = upper * (1 - upper), lower * (1 - lower)
            weight = upper_density + lower_density
            hessian = CrossedHessian(self.crossing, weight, sd)
            step = hessian.solve(self._per_effect(slope, sd) - self.modes)
            if np.abs(step).max() < 1e-11:
                break
            while (better := penalised(self.modes + step)) < value - 1e-12 * abs(value):
                step /= 2
            self.modes, value = self.modes + step, better

        # The log determinant moves with the weights, both directly and through the modes.
        spread = hessian.inverse_per_rating()
        leverage = sd @ spread
        upper_bend, lower_bend = upper_density * (1 - 2 * upper), lower_density * (1 - 2 * lower)
        pull = leverage * (upper_bend + lower_bend) / 2
        adjoint = self._per_rating(hessian.solve(self._per_effect(pull, sd)))
        follow = sd @ adjoint
        gap = 1 / np.expm1(np.minimum(top - bottom, 700))
        by_top = 1 - upper + gap - leverage * upper_bend / 2 + follow * upper_density
        by_bottom = -lower - gap - leverage * lower_bend / 2 + follow * lower_density
        by_shift = -by_top - by_bottom
        by_sd = by_shift * own + slope * adjoint - weight * spread

        def table(column: Codes, terms: Floats, width: int) -> Floats:
            cells = group_sums(group * width + column, terms, (group.max() + 1) * width)
            return cells.reshape(-1, width)

        by_cut = table(self.point + 1, by_top, len(cuts)) + table(self.point, by_bottom, len(cuts))
        by_system = table(self.system, by_shift, self.system.max() + 1)
        deviations = [group_sums(group, terms) for terms in by_sd]
        scores = np.column_stack([by_cut[:, 1:-1], by_system[:, 1:], *deviations])
        return value - hessian.log_determinant / 2, scores

    def _per_rating(self, effects: Floats) -> Floats:
        return np.array([effects[self.cluster], effects[self.clusters + self.rater]])

    def _per_effect(self, terms: Floats, sd: Floats) -> Floats:
        clusters, raters = group_sums(self.cluster, terms), group_sums(self.rater, terms)
        return np.append(sd[0] * clusters, sd[1] * raters)
