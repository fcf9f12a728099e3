"""Dividing training data so that nothing held out was seen in training."""
