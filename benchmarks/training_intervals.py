"""How often DPO's 95% intervals cover the truth, on simulated pairs that go together by passage.

python benchmarks/training_intervals.py
"""

import numpy as np
from scipy import stats

from worker.training.preference_rates import preference_rates

RUNS = 1000
# Passages, the mean margin, and its standard deviation between passages. Within one, that is 1.
SCENARIOS = [(3, 0, 1), (8, 0, 1), (8, 0.5, 0.4), (8, 1.2, 1), (25, 0.5, 1)]


def main() -> None:
    rng = np.random.default_rng(1)
    for count, mean, spread in SCENARIOS:
        truth = stats.norm.cdf(mean / np.hypot(1, spread))
        shares = gains = 0
        for _ in range(RUNS):
            passages = np.repeat(np.arange(count), rng.integers(3, 40, count))
            shared = rng.normal(size=len(passages)) + mean
            before, after = (shared + spread * rng.normal(size=count)[passages] for _ in range(2))
            rates = preference_rates(before, after, list(map(str, passages)))
            shares += rates.after.low <= truth <= rates.after.high
            gains += rates.gain.low <= 0 <= rates.gain.high
        print(count, mean, spread, f"share {shares / RUNS:.1%}, gain {gains / RUNS:.1%}")


if __name__ == "__main__":
    main()
