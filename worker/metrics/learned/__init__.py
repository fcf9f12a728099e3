"""Scoring with a metric that was learned from ratings. `worker.calibration` does the learning."""
