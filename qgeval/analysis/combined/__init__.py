"""Prediction-powered inference: ratings of a random sample, combined with scores of all items."""
