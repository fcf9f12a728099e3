"""How often DPO's 95% intervals cover the truth, on simulated pairs that go together by passage.

python benchmarks/training_intervals.py
"""

import numpy as np
from scipy import stats

from worker.training.preference_rates import preference_rates

RUNS = 1000
# Passages; the mean margin before and after; its standard deviation between passages (within one,
# that is 1); and the correlation of a passage's margins before and after.
SCENARIOS = [
    (3, 0, 0, 1, 0),
    (8, 0, 0, 1, 0),
    (8, 0, 0, 2, 0),
    (8, 0.5, 0.5, 0.4, 0),
    (8, 1.2, 1.2, 1, 0),
    (8, 1.2, 1.7, 1, 0.9),
    (25, 0.5, 0.8, 1, 0.8),
]


def main() -> None:
    rng = np.random.default_rng(1)
    for scenario in SCENARIOS:
        count, mean_before, mean_after, spread, correlation = scenario
        means = [mean_before, mean_after]
        covariance = spread**2 * np.array([[1, correlation], [correlation, 1]])
        old, new = stats.norm.cdf(np.array(means) / np.hypot(1, spread))
        shares = gains = 0
        for _ in range(RUNS):
            passages = np.repeat(np.arange(count), rng.integers(3, 40, count))
            of_passages = rng.multivariate_normal(means, covariance, count)[passages]
            before, after = of_passages.T + rng.normal(size=len(passages))
            rates = preference_rates(before, after, list(map(str, passages)))
            shares += rates.after.low <= new <= rates.after.high
            gains += rates.gain.low <= new - old <= rates.gain.high
        print(*scenario, f"share {shares / RUNS:.1%}, gain {gains / RUNS:.1%}")


if __name__ == "__main__":
    main()
